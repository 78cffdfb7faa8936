// Arithmetic on the exact total of a summary.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>

#include "colwarp/detail/summary.hpp"
#include "kernels/device/prelude.hpp"

namespace colwarp::detail {

using big_total = decltype(summary::total);

// The total of digit(i) * 2^(32 i), where a digit may be negative or overfull.
template <class Digit>
big_total carry_digits(Digit digit) {
  big_total total;
  i64 carry = 0;
  for (int i = 0; i < summary::total_words; ++i) {
    carry += digit(i);
    total[i] = static_cast<u32>(carry);
    carry >>= 32;
  }
  return total;
}

inline bool is_negative(const big_total& total) { return total.back() >> 31 != 0; }

// total * 2^unit_exponent / divisor, rounded once to the nearest double, ties to even.
inline double round_quotient(const big_total& total, int unit_exponent, u64 divisor) {
  // With this many more bits, even the smallest quotient has a full mantissa and a rounding bit.
  constexpr int fraction_words = 4;
  const i64 sign = is_negative(total) ? -1 : 1;
  const big_total magnitude = carry_digits([&](int i) { return sign * total[i]; });
  std::array<u32, summary::total_words + fraction_words> quotient{};
  std::ranges::copy(magnitude, quotient.begin() + fraction_words);

  __extension__ unsigned __int128 remainder = 0;
  for (auto word = quotient.rbegin(); divisor != 1 && word != quotient.rend(); ++word) {
    remainder = remainder << 32 | *word;
    *word = static_cast<u32>(remainder / divisor);
    remainder %= divisor;
  }

  const auto is_set = [](u32 word) { return word != 0; };
  const auto top = std::find_if(quotient.rbegin(), quotient.rend(), is_set);
  if (top == quotient.rend()) return 0;
  const auto bottom = std::ranges::find_if(quotient, is_set);
  const int highest = static_cast<int>(quotient.rend() - top) * 32 - 1 - std::countl_zero(*top);
  const int lowest = static_cast<int>(bottom - quotient.begin()) * 32 + std::countr_zero(*bottom);

  const int exponent = unit_exponent - 32 * fraction_words;
  const int last_kept = std::max(highest - 52, -1074 - exponent);
  const auto bit = [&](int i) -> u64 { return (quotient[i / 32] >> (i % 32)) & 1; };
  u64 mantissa = 0;
  for (int i = highest; i >= last_kept; --i) mantissa = mantissa << 1 | bit(i);
  const bool is_past_half = lowest < last_kept - 1 || remainder != 0;
  if (bit(last_kept - 1) != 0 && (is_past_half || mantissa % 2 != 0)) ++mantissa;
  return static_cast<double>(sign) * std::ldexp(static_cast<double>(mantissa), last_kept + exponent);
}

}  // namespace colwarp::detail
