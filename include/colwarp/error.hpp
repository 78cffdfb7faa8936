#pragma once

#include <cstdint>
#include <sstream>
#include <stdexcept>
#include <string>
#include <string_view>

#include "colwarp/detail/export.hpp"

namespace colwarp {

enum class error_kind {
  value,     // a wrong length, device, width or option
  type,      // a type that the operation does not take
  index,     // a row outside its column
  overflow,  // a total or a size that does not fit
  memory,    // an allocation that failed
  backend,   // a backend that is missing, or a failure of its runtime
  mismatch,  // in verify mode, a result that differs from the reference's
};

// Every failure. The message starts with the operation and names the argument and its value.
class COLWARP_API error : public std::runtime_error {
 public:
  error(error_kind kind, const std::string& message) : std::runtime_error(message), kind_(kind) {}
  error_kind kind() const noexcept { return kind_; }

 private:
  error_kind kind_;
};

namespace detail {

template <class... Parts>
[[noreturn]] void fail(error_kind kind, std::string_view operation, const Parts&... parts) {
  std::ostringstream message;
  message << operation << ": ";
  (message << ... << parts);
  throw error(kind, message.str());
}

inline std::int64_t checked_product(std::string_view operation, std::int64_t a, std::int64_t b) {
  std::int64_t product = 0;
  if (__builtin_mul_overflow(a, b, &product)) {
    fail(error_kind::overflow, operation, "a size of ", a, " x ", b, " does not fit in 64 bits");
  }
  return product;
}

inline std::int64_t checked_sum(std::string_view operation, std::int64_t a, std::int64_t b) {
  std::int64_t sum = 0;
  if (__builtin_add_overflow(a, b, &sum)) {
    fail(error_kind::overflow, operation, "a size of ", a, " + ", b, " does not fit in 64 bits");
  }
  return sum;
}

inline void require_not_negative(std::string_view operation, std::string_view argument, std::int64_t value) {
  if (value < 0) fail(error_kind::value, operation, argument, " is ", value, ", but must not be negative");
}

inline void require_rows(std::string_view operation, std::string_view argument, std::int64_t rows,
                         std::int64_t expected) {
  if (rows != expected) fail(error_kind::value, operation, argument, " has ", rows, " rows, not ", expected);
}

}  // namespace detail
}  // namespace colwarp
