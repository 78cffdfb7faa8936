// The exact sum of a device array, by schoolbook addition in base 2^32.
#pragma once

#include <cmath>

#include "bench/loops.cuh"
#include "colwarp/reduce.hpp"

namespace colwarp::bench {

// Digit d counts units of 2^(32 d - 1074). With fewer than 2^31 values it never needs to carry.
struct long_number {
  static constexpr int digit_count = 66;
  int64_t digits[digit_count] = {};

  __device__ void add(double value) {
    const auto bits = static_cast<uint64_t>(__double_as_longlong(value));
    const int exponent = static_cast<int>((bits >> 52) & 0x7FF);
    const uint64_t implicit_one = uint64_t{1} << 52;
    const uint64_t mantissa = bits % implicit_one + (exponent > 0 ? implicit_one : 0);
    const int shift = exponent > 0 ? exponent - 1 : 0;
    unsigned __int128 rest = static_cast<unsigned __int128>(mantissa) << (shift % 32);
    for (int digit = shift / 32; rest != 0; ++digit, rest >>= 32) {
      const int64_t amount = static_cast<uint32_t>(rest);
      digits[digit] += value < 0 ? -amount : amount;
    }
  }
};

// Half a digit fits a double, so all that is left to the reference backend is the one rounding.
inline double round_digits(std::span<const int64_t> digits) {
  std::vector<double> terms;
  for (int digit = 0; digit < long_number::digit_count; ++digit) {
    const int unit = 32 * digit - 1074;
    terms.push_back(std::ldexp(static_cast<double>(digits[digit] % two_to(32)), unit));
    terms.push_back(std::ldexp(static_cast<double>(digits[digit] / two_to(32)), unit + 32));
  }
  return reduce(context::open("reference"), column::view(terms), agg::sum).get().as<double>();
}

template <class T>
double exact_sum(const device_array<T>& input) {
  const T* values = input.data();
  const auto partials = partial_results(
      input.size(), long_number{}, [=] __device__(long_number & sum, int64_t row) { sum.add(values[row]); });
  long_number total;
  for (const long_number& partial : partials) {
    for (int digit = 0; digit < long_number::digit_count; ++digit)
      total.digits[digit] += partial.digits[digit];
  }
  return round_digits(total.digits);
}

}  // namespace colwarp::bench
