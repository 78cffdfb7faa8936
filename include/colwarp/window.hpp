// Which rows each row's window holds.
#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string_view>
#include <variant>

#include "colwarp/table.hpp"

namespace colwarp {

// A bound that reaches the edge of the column, or of the group. As `preceding` it makes an expanding window.
inline constexpr struct unbounded_t {
} unbounded;

// An integer counts rows, or with `on` that column's own unit, and a column without nulls has one for each
// row. A duration needs `on` to be a date, a timestamp or a duration; it may be finer than their unit, but a
// column of durations must have the same one.
using window_bound =
    std::variant<std::monostate, std::int64_t, column, std::chrono::nanoseconds, unbounded_t>;

// Which ends of an interval belong to it.
enum class closed_ends { right, left, both, neither };

// Row i sees rows (i - preceding, i + following], clamped to the column or its group.
struct window {
  window_bound preceding;  // counts the row itself, and has no default
  window_bound following = std::int64_t{0};
  std::int64_t min_periods = 1;  // a window with fewer non-null values gives null
  bool nan_as_null = false;

  // Integers or times without nulls, ascending within each group. A row at t then sees those in
  // (t - preceding, t + following].
  std::optional<column> on = {};
  closed_ends closed = closed_ends::right;  // another needs `on`
  // Windows hold only rows that are equal in all of these. Groups may be interleaved.
  table by = {};
  // `preceding` is the whole width w, and `following` stays 0. The window is rows i - floor(w / 2) to
  // i + floor((w - 1) / 2), or with `on` the interval from t - w / 2 to t + w / 2.
  bool center = false;
};

// Whole numbers with the units w or W, d or D, h, m or min, s, ms, us and ns, such as "24h", "1h30m" or
// "-5s".
COLWARP_API std::chrono::nanoseconds parse_duration(std::string_view text);

}  // namespace colwarp
