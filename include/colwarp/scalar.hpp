#pragma once

#include <cstdint>
#include <variant>

#include "colwarp/data_type.hpp"
#include "colwarp/error.hpp"

namespace colwarp {

// One value on the host, widened without loss: signed integers, dates and times to int64, unsigned
// integers to uint64, and floats to double.
struct scalar {
  data_type type;
  std::variant<std::monostate, bool, std::int64_t, std::uint64_t, double> value = {};

  bool is_null() const { return value.index() == 0; }

  template <class T>
  T as() const {
    return std::visit(
        []<class Held>(Held held) -> T {
          if constexpr (std::is_same_v<Held, std::monostate>) {
            detail::fail(error_kind::value, "scalar", "the value is null");
          } else {
            return static_cast<T>(held);
          }
        },
        value);
  }
};

}  // namespace colwarp
