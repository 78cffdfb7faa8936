#pragma once

#include <cstdint>
#include <string_view>

#include "colwarp/data_type.hpp"

namespace colwarp {

// Stored accumulator states hold these numbers, so they never change.
enum class agg : std::uint8_t {
  count = 0,
  sum = 1,
  mean = 2,
  min = 3,
  max = 4,
  first = 5,
  last = 6,
  argmin = 7,
  argmax = 8,
  var = 9,
  std = 10,
  median = 11,  // these two only in rolling and group_by
  quantile = 12,
  cov = 13,  // these two only in rolling
  corr = 14,
  row_count = 15,  // of a group, null or not
};

// What a quantile is when its rank, q * (count - 1), falls a fraction f of the way from value a to value b.
// Both are float64 by then, and with f = 0 every method gives a.
enum class interpolation : std::uint8_t {
  linear,    // a if a == b, else a + (b - a) * f, or a * (1 - f) + b * f if b - a is not finite
  lower,     // a
  higher,    // b
  nearest,   // at f = 0.5, the one with the even rank
  midpoint,  // linear with f = 0.5
};

COLWARP_API std::string_view name_of(agg aggregate);
COLWARP_API agg parse_agg(std::string_view name);

// Throws for an input that the aggregate does not take. Count takes any type, min to argmax any ordered one,
// and the others numbers and booleans. Durations have them too, and their sum is a duration.
COLWARP_API data_type result_type(agg aggregate, const data_type& input);

struct aggregate_options {
  std::int64_t ddof = 1;  // var and std divide by count - ddof
  bool nan_as_null = false;

  friend bool operator==(aggregate_options, aggregate_options) = default;
};

}  // namespace colwarp
