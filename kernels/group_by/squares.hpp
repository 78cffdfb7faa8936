// A variance from the same pass as its sum.
//
// Each value's square is cut to a whole number of units and added exactly. The total of the squares, less
// what the mean accounts for, then has a known error. Where that is too large for some group, as for a small
// spread on a high level, the plan falls back on passes over the distances from each group's mean.
#pragma once

#include "kernels/collective/flag.hpp"
#include "kernels/group_by/partials.hpp"
#include "kernels/group_by/updates.hpp"

namespace colwarp::detail {

struct add_squares : add_digits {
  static constexpr int bits = 62;  // of a square
  static constexpr u64 too_large = u64{1} << bits;

  number_column source;
  double units_in_one;
  u32* is_unsure;

  // The sum has the NaNs and infinities.
  template <int Items>
  COLWARP_DEVICE void lift(u64 (&stored)[Items]) const {
    widen_items(source, stored);
    if (source.format.mantissa_bits == 0) {
      for_items(stored, [&](u64 each, int) {
        const bool is_negative = source.format.is_signed && each >> 63 != 0;
        return bit_cast<u64>(static_cast<double>(is_negative ? 0 - each : each));
      });
    }
    for_items(stored, [&](u64 each, int) {
      const auto value = bit_cast<double>(each);
      const double units = value * value * units_in_one;
      return units < static_cast<double>(too_large) ? static_cast<u64>(units)
             : is_finite(value)                     ? too_large
                                                    : 0;
    });
  }

  template <block B>
  COLWARP_DEVICE bool add_to_cell(B block, u32* cell, u64 square) const {
    return square != too_large && add_digits::add_to_cell(block, cell, square);
  }
  template <block B>
  COLWARP_DEVICE void add_to_group(B block, i64 slot, u64 square) const {
    if (square != too_large) return add_digits::add_to_group(block, slot, square);
    raise_flag(block, is_unsure);
  }
};

// Step i writes the moments of group i, or says that they cannot be trusted.
struct variance_from_squares {
  partial_rows sums;
  slot_planes squares;  // two digits
  double unit;
  partial_rows out;
  u32* is_unsure;

  template <block B>
  COLWARP_DEVICE void operator()(B block, i64 group) const {
    constexpr double most_error = 0x1p-36;  // of the result
    const u64* sum = sums[group];
    const auto count = static_cast<double>(sum[0]);
    const double mean = sum[0] == 0 ? 0 : round_digits(sum[1], {sum + 2}, sums.window, sum[0]);
    moments result = moments::of(mean);
    if (sum[0] > 1 && is_finite(mean)) {
      const u64 digits[] = {squares.at(0, group), squares.at(1, group)};
      const double total = integer_of_digits({digits}).to_double() * unit;
      result.squared_deviations = total - mean * mean * count;
      // Each square lost up to a unit, and the rest is a few roundings.
      const double error = count * unit + 0x1p-50 * total;
      if (error > most_error * result.squared_deviations) raise_flag(block, is_unsure);
    }
    out[group][0] = sum[0];
    put_moments(out[group], result);
  }
};

}  // namespace colwarp::detail
