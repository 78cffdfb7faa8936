// Sums and means.
//
// Integers add up in 128 bits, so only the final result can overflow. Floats in windows and scans add up in
// doubles. Reductions add floats without rounding, which is in exact_sum.hpp.
#pragma once

#include "kernels/aggregators/magnitudes.hpp"
#include "kernels/aggregators/number_column.hpp"
#include "kernels/aggregators/rounding.hpp"
#include "kernels/collective/aggregator.hpp"
#include "kernels/collective/number_format.hpp"
#include "kernels/device/block.hpp"

namespace colwarp::detail {

template <class T>
struct integer_sum {
  static constexpr bool commutes = true;
  static constexpr bool never_rounds = true;
  integer_reader<T> read;

  COLWARP_DEVICE wide_integer identity() const { return {}; }
  COLWARP_DEVICE wide_integer lift(T value) const { return read(value); }
  COLWARP_DEVICE wide_integer combine(wide_integer a, wide_integer b) const { return a + b; }
};

// The result is the bits of a 64-bit integer, or of a double for a mean.
template <class U>
struct window_integer_sum : integer_sum<U> {
  bool is_mean;

  COLWARP_DEVICE bool overflows_result(wide_integer sum) const {
    return !is_mean && !sum.fits(this->read.sign != 0);
  }
  COLWARP_DEVICE u64 finish(wide_integer sum, i64 count) const {
    return is_mean ? bit_cast<u64>(sum.to_double() / static_cast<double>(count)) : sum.low;
  }
};

// The result is the bits of a 64-bit integer, or of a double for a mean.
struct segment_integer_sum {
  number_column values;
  bool is_mean;

  COLWARP_DEVICE wide_integer identity() const { return {}; }
  COLWARP_DEVICE wide_integer lift(no_value, i64 row) const { return values.integer(row); }
  COLWARP_DEVICE wide_integer combine(wide_integer a, wide_integer b) const { return a + b; }
  COLWARP_DEVICE bool overflows_result(wide_integer sum) const {
    return !is_mean && !sum.fits(values.format.is_signed);
  }
  COLWARP_DEVICE u64 finish(wide_integer sum, i64 count) const {
    return is_mean ? bit_cast<u64>(round_quotient(sum, count)) : sum.low;
  }
};

template <class U>
struct window_float_sum {
  static constexpr bool commutes = true;
  static constexpr bool is_repaired = sizeof(U) == 8;
  float_reader<U> read;
  bool is_mean;

  COLWARP_DEVICE double identity() const { return 0; }
  COLWARP_DEVICE double lift(U bits) const { return read(bits); }
  COLWARP_DEVICE double combine(double a, double b) const { return a + b; }
  COLWARP_DEVICE double finish(double sum, i64 count) const {
    return is_mean ? sum / static_cast<double>(count) : sum;
  }
  template <block B>
  COLWARP_DEVICE double finish(B block, double sum, i64 count) const {
    return is_mean ? block.divide_by_weight(sum, static_cast<double>(count)) : sum;
  }
};

// For the repair of float64 sums that have overflowed on the way.
struct wide_float_sum {
  bool is_mean;

  COLWARP_DEVICE wide_float identity() const { return 0.0; }
  COLWARP_DEVICE wide_float lift(u64 bits) const { return bit_cast<double>(bits); }
  COLWARP_DEVICE wide_float combine(wide_float a, wide_float b) const { return a + b; }
  COLWARP_DEVICE double finish(wide_float sum, i64 count) const {
    return is_mean ? mean_of(sum, static_cast<double>(count)) : static_cast<double>(sum);
  }
  COLWARP_DEVICE static bool is_extreme(double value) {
    return exponent_of(value) >= highest_summed_exponent;
  }
};

}  // namespace colwarp::detail
