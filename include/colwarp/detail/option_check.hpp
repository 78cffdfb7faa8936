#pragma once

#include "colwarp/error.hpp"

namespace colwarp::detail {

// For an enum that counts from 0 to `last`. A cast from a number can give it any other value.
template <class Enum>
void require_option(std::string_view operation, std::string_view argument, Enum value, Enum last) {
  if (value < Enum{} || value > last)
    fail(error_kind::value, operation, "there is no ", argument, " number ", static_cast<int>(value));
}

}  // namespace colwarp::detail
