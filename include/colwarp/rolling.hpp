#pragma once

#include <cstdint>
#include <variant>

#include "colwarp/aggregate.hpp"
#include "colwarp/context.hpp"

namespace colwarp {

// One number of rows for every window, or an integer column without nulls that has one for each.
using window_bound = std::variant<std::monostate, std::int64_t, column>;

// Row i sees rows (i - preceding, i + following], clamped to the column.
struct window {
  window_bound preceding;  // counts the row itself, and has no default
  window_bound following = std::int64_t{0};
  std::int64_t min_periods = 1;  // a window with fewer non-null values gives null
  bool nan_as_null = false;
};

// Count, sum, mean, min or max of each row's window.
COLWARP_API column rolling(const context& on, const column& values, agg aggregate, const window& frame,
                           const output& out = {});

}  // namespace colwarp
