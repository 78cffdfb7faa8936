// Arithmetic on numbers whose squares or totals leave the range of a double.
#pragma once

#include "kernels/device/prelude.hpp"

namespace colwarp::detail {

// Sums of squared differences neither overflow nor underflow for values from 2^lowest up to 2^highest.
inline constexpr int lowest_plain_exponent = -400;
inline constexpr int highest_plain_exponent = 450;
// No sum of values below 2^this overflows.
inline constexpr int highest_summed_exponent = 960;

COLWARP_DEVICE double two_to(int exponent) {
  return bit_cast<double>(static_cast<u64>(1023 + exponent) << 52);
}

COLWARP_DEVICE int exponent_of(double value) {
  return (static_cast<int>(bit_cast<u64>(value) >> 52) & 0x7ff) - 1023;
}

COLWARP_DEVICE bool is_finite(double value) { return exponent_of(value) != 1024; }

// Zero, or a magnitude from 2^lowest up to 2^highest.
COLWARP_DEVICE bool is_within(double value, int lowest, int highest) {
  return static_cast<u32>(exponent_of(value) - lowest) < static_cast<u32>(highest - lowest) || value == 0;
}

COLWARP_DEVICE double nan_unless(bool condition, double value) {
  return condition ? value : bit_cast<double>(u64{0x7ff8} << 48);
}

// A number at scale s counts units of 2^(600 s). The scales -1, 0 and 1 hold the square of any double.
COLWARP_DEVICE double unit_of_scale(int scale) { return scale < -1 ? 0 : two_to(600 * scale); }

// The scale for values of at most this magnitude.
COLWARP_DEVICE int scale_for(double largest) {
  return is_within(largest, lowest_plain_exponent, highest_plain_exponent) ? 0 : largest < 1 ? -1 : 1;
}

// A product of two numbers at these scales, as a plain double.
COLWARP_DEVICE double unscaled_product(double product, int first, int second) {
  return first == second ? product * unit_of_scale(first) * unit_of_scale(first)
                         : product * unit_of_scale(first + second);
}

// A double's precision, with an exponent that never overflows or underflows.
class wide_float {
 public:
  wide_float() = default;
  COLWARP_DEVICE wide_float(double value, i64 exponent = 0) : fraction_(value), exponent_(0) {
    if (value == 0 || !is_finite(value)) return;
    const int scale = scale_for(value < 0 ? -value : value);
    const double normal = value * unit_of_scale(-scale);
    fraction_ = normal * two_to(-exponent_of(normal));
    exponent_ = exponent + 600 * scale + exponent_of(normal);
  }

  COLWARP_DEVICE explicit operator double() const {
    const auto exponent = static_cast<int>(clamp<i64>(exponent_, -1100, 1100));
    return fraction_ * two_to(exponent / 2) * two_to(exponent - exponent / 2);
  }

  COLWARP_DEVICE friend bool operator==(wide_float a, wide_float b) {
    return a.fraction_ == b.fraction_ && a.exponent_ == b.exponent_;
  }
  COLWARP_DEVICE friend wide_float operator*(wide_float a, wide_float b) {
    return {a.fraction_ * b.fraction_, a.exponent_ + b.exponent_};
  }
  COLWARP_DEVICE friend wide_float operator/(wide_float a, wide_float b) {
    return {a.fraction_ / b.fraction_, a.exponent_ - b.exponent_};
  }
  COLWARP_DEVICE friend wide_float operator+(wide_float a, wide_float b) {
    const i64 exponent = a.fraction_ == 0   ? b.exponent_
                         : b.fraction_ == 0 ? a.exponent_
                                            : max(a.exponent_, b.exponent_);
    return {a.in_units_of(exponent) + b.in_units_of(exponent), exponent};
  }

 private:
  // What is smaller than the clamp cannot change a sum.
  COLWARP_DEVICE double in_units_of(i64 exponent) const {
    return fraction_ * two_to(static_cast<int>(clamp<i64>(exponent_ - exponent, -100, 0)));
  }

  double fraction_;  // from 1 up to 2 in magnitude, unless it is zero or not finite
  i64 exponent_;
};

// A mean of finite values is finite, though its last rounding may say otherwise.
COLWARP_DEVICE double mean_of(wide_float total, wide_float weight) {
  constexpr double largest = 0x1.fffffffffffffp1023;
  const auto mean = static_cast<double>(total / weight);
  return total * 0 == 0 ? clamp(mean, -largest, largest) : mean;
}

}  // namespace colwarp::detail
