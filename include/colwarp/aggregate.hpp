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
};

COLWARP_API std::string_view name_of(agg aggregate);
COLWARP_API agg parse_agg(std::string_view name);

// Throws for an input that the aggregate does not take. Count takes any type, min to argmax any ordered one,
// and the others numbers and booleans. Durations also have a sum (a duration), mean, var and std.
COLWARP_API data_type result_type(agg aggregate, const data_type& input);

struct aggregate_options {
  std::int64_t ddof = 1;  // var and std divide by count - ddof
  bool nan_as_null = false;

  friend bool operator==(aggregate_options, aggregate_options) = default;
};

}  // namespace colwarp
