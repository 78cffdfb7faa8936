// The weighted mean and variance of a run of values, as aggregators.
//
// A value's step is an affine map of the totals before it. Composing those is associative, so a parallel scan
// computes them all. See Blelloch, "Prefix Sums and Their Applications" (1990). A state's `kept` is the share
// of everything before its run that is left at the end.
//
// Number is double or wide_float. A result in doubles holds only if no is_doubtful() was true on the way.
#pragma once

#include "kernels/ewm/decay.hpp"

namespace colwarp::detail {

// Values are the bits of doubles.
template <class Number>
struct weighted_mean {
  using number = Number;
  static constexpr bool reads_integers = false;
  struct state {
    Number kept, weight, sum;
  };

  COLWARP_DEVICE state identity() const { return {.kept = 1.0, .weight = 0.0, .sum = 0.0}; }
  COLWARP_DEVICE state lift(u64 value, const ewm_step<Number>& step) const {
    return {.kept = step.keep, .weight = step.take, .sum = step.take * bit_cast<double>(value)};
  }

  COLWARP_DEVICE state combine(const state& a, const state& b) const {
    // A wide share never underflows, so this is an alpha of 1, which forgets even a NaN.
    if (!is_same<Number, double> && b.kept == 0.0) return b;
    return {.kept = a.kept * b.kept, .weight = a.weight * b.kept + b.weight, .sum = a.sum * b.kept + b.sum};
  }

  COLWARP_DEVICE double finish(const state& all) const { return mean_of(all.sum, all.weight); }
  template <block B>
    requires is_same<Number, double>
  COLWARP_DEVICE double finish(B block, const state& all, i64) const {
    return block.divide_by_weight(all.sum, all.weight);
  }

  // A large value still counts when its share has underflowed.
  COLWARP_DEVICE bool is_doubtful(u64 value, const ewm_step<double>&, const state&) const {
    const auto real = bit_cast<double>(value);
    return !is_within(real, -900, 128) && real == real;
  }
};

// With the weights w, their sum W and the weighted squares S about the mean, pandas' unbiased variance is
// S * W / (W^2 - sum(w^2)). That divisor is twice the sum of w[i] * w[j] over all pairs, which is kept
// instead, so that nothing cancels. Runs combine as in Chan, Golub and LeVeque (1979).
//
// The mean is held as its distance from the last value. So a large common offset costs no digits, and the
// variance keeps falling while the values stay the same.
template <class Number>
struct weighted_variance {
  using number = Number;
  static constexpr bool reads_integers = true;
  struct state {
    Number kept, weight, pairs, squares;
    Number mean_from_last;
    u64 last;
  };
  bool is_root;
  bool has_integers;  // values are 64-bit integers, whose differences are exact, and not the bits of doubles
  u64 sign;           // the bit that makes those sort as unsigned

  COLWARP_DEVICE state identity() const {
    return {.kept = 1.0, .weight = 0.0, .pairs = 0.0, .squares = 0.0, .mean_from_last = 0.0, .last = 0};
  }
  COLWARP_DEVICE state lift(u64 value, const ewm_step<Number>& step) const {
    return {.kept = step.keep,
            .weight = step.take,
            .pairs = 0.0,
            .squares = nan_unless(has_integers || is_finite(bit_cast<double>(value)), 0),
            .mean_from_last = 0.0,
            .last = value};
  }

  COLWARP_DEVICE state combine(const state& a, const state& b) const {
    if (b.weight == 0.0) return a;
    const Number earlier = a.weight * b.kept;
    const Number weight = earlier + b.weight;
    const Number distance = difference(a.last, b.last) + (a.mean_from_last + b.mean_from_last * -1.0);
    const Number shift = distance * (earlier / weight);
    return {.kept = a.kept * b.kept,
            .weight = weight,
            .pairs = a.pairs * b.kept * b.kept + earlier * b.weight + b.pairs,
            .squares = a.squares * b.kept + shift * distance * b.weight + b.squares,
            .mean_from_last = b.mean_from_last + shift,
            .last = b.last};
  }

  COLWARP_DEVICE double finish(const state& all) const {
    const Number variance = all.squares * all.weight / (all.pairs * 2.0);
    return is_root ? root_of(variance) : static_cast<double>(variance);
  }

  // The squares shrink by at most `keep` in a step, so they are seen here before they underflow.
  COLWARP_DEVICE bool is_doubtful(u64 value, const ewm_step<double>& step, const state& through) const {
    const auto real = bit_cast<double>(value);
    return (!has_integers && !is_within(real, -200, 128) && is_finite(real)) ||
           step.keep < least_plain_weight || (through.squares > 0 && through.squares < 0x1p-600);
  }

 private:
  COLWARP_DEVICE Number difference(u64 a, u64 b) const {
    if (!has_integers) return Number(bit_cast<double>(a)) + -bit_cast<double>(b);
    const bool is_below = (a ^ sign) < (b ^ sign);
    const auto magnitude = static_cast<double>(is_below ? b - a : a - b);
    return is_below ? -magnitude : magnitude;
  }

  COLWARP_DEVICE static double root_of(double variance) { return __builtin_sqrt(variance); }
  COLWARP_DEVICE static double root_of(wide_float variance) {
    const int scale = scale_for(max(static_cast<double>(variance), 0x1p-1000));
    return __builtin_sqrt(static_cast<double>(variance * wide_float(1, -1200 * scale))) *
           unit_of_scale(scale);
  }
};

}  // namespace colwarp::detail
