#pragma once

#include <chrono>
#include <cstdint>
#include <variant>

#include "colwarp/asof_direction.hpp"
#include "colwarp/context.hpp"
#include "colwarp/table.hpp"

namespace colwarp {

// An integer tolerance that may pass the range of int64, as the distance between two int64 values can.
// Unlike a decimal, it also goes with times, where it counts the unit of `left`.
struct unsigned_tolerance {
  std::uint64_t distance;
};

// A length of time, which may pass the 292 years of std::chrono::nanoseconds.
struct time_tolerance {
  using wide_nanoseconds = std::chrono::duration<__int128_t, std::nano>;

  template <class Rep, class Period>
    requires std::is_convertible_v<std::chrono::duration<Rep, Period>, wide_nanoseconds>
  time_tolerance(std::chrono::duration<Rep, Period> length, std::chrono::nanoseconds more = {})
      : nanoseconds(wide_nanoseconds(length).count() + more.count()) {}

  __int128_t nanoseconds;
};

struct asof_options {
  asof_direction direction = asof_direction::backward;
  // The greatest distance that still matches. For times it is a std::chrono duration, or an integer that
  // counts the unit of `left`. For numbers it is an integer or a decimal, so 1 means 1.00 whatever the scale.
  // A double needs a float column.
  std::variant<std::monostate, std::int64_t, double, unsigned_tolerance, time_tolerance, decimal> tolerance =
      {};
  bool allow_exact_matches = true;
  // Rows match only where these are equal. Null equals null, and NaN equals NaN.
  table left_by = {};
  table right_by = {};
  // The order of `right` is not checked. If it is wrong, the matches are unspecified.
  bool assume_sorted = false;
};

// For each row of `left`, the int64 row of `right` that matches it, or null. Both are numbers or times, which
// compare by exact value, and a null or NaN matches nothing. `left` may be in any order. `right` ascends
// within each group, with such rows last, or else the result carries an error that names the first bad row.
COLWARP_API column asof_join(const context& on, const column& left, const column& right,
                             const asof_options& options = {}, const output& out = {});

}  // namespace colwarp
