#pragma once

#include <cstdint>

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
  median = 11,  // these four only in reduce, rolling and group_by
  quantile = 12,
  cov = 13,
  corr = 14,
  row_count = 15,       // of a group, null or not
  count_distinct = 16,  // only in reduce and group_by
  any = 17,             // these two are of booleans, and not in scan or rolling
  all = 18,
};

// What a quantile is when its rank, q * (count - 1), falls a fraction f of the way from value a to value b.
// With f = 0 every method gives a. Floats follow the formulas below, and other types are exact until rounded
// once.
enum class interpolation : std::uint8_t {
  linear,    // a if a == b, else a + (b - a) * f, or a * (1 - f) + b * f if b - a is not finite
  lower,     // a
  higher,    // b
  nearest,   // at f = 0.5, the one with the even rank
  midpoint,  // linear with f = 0.5
};

}  // namespace colwarp
