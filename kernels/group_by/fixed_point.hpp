// A group's exact sum: a few signed 64-bit digits over just the exponents that the values use.
//
// Digits are signed so that a total that crosses zero carries nothing, and most adds touch one of them.
#pragma once

#include "kernels/aggregators/magnitudes.hpp"
#include "kernels/aggregators/rounding.hpp"
#include "kernels/collective/int128.hpp"

namespace colwarp::detail {

// The largest values fill this many bits of one digit, which then has room for some hundred before it
// carries.
inline constexpr int aligned_bits = 59;

// Values are multiples of 2^unit, and smaller than 2^top.
struct fixed_window {
  int unit = 0;
  int top = 64;
  int digits = 2;
};

enum special_value : u64 {
  has_nan = 1,
  has_positive_infinity = 2,
  has_negative_infinity = 4,
  has_strays = 8
};

// A value that missed the window; see strays.hpp.
struct stray_value {
  i64 slot;
  double value;
};
inline constexpr u32 most_strays = 4096;

// magnitude * 2^exponent, which is below 2^top.
struct scaled_number {
  u64 magnitude;
  int exponent;
  int top;
  bool is_negative;
  u64 special = 0;

  COLWARP_DEVICE static scaled_number of(wide_integer value) {
    return {value.high < 0 ? 0 - value.low : value.low, 0, 64, value.high < 0};
  }

  COLWARP_DEVICE static scaled_number of(double value) {
    const u64 bits = bit_cast<u64>(value);
    const int field = static_cast<int>(bits >> 52) & 0x7ff;
    const u64 fraction = bits & ((u64{1} << 52) - 1);
    const bool is_negative = bits >> 63 != 0;
    if (field == 0x7ff)
      return {0, 0, 0, false,
              fraction != 0 ? has_nan
              : is_negative ? has_negative_infinity
                            : has_positive_infinity};
    const int exponent = max(field, 1) - 1 + float_unit_exponent;
    return {field == 0 ? fraction : fraction | u64{1} << 52, exponent, exponent + 53, is_negative};
  }

  COLWARP_DEVICE bool fits(int unit, int limit) const {
    return top <= limit && (magnitude & ((u64{1} << clamp(unit - exponent, 0, 63)) - 1)) == 0;
  }

  // Where it fits, it is signed_at(unit) * 2^(unit + shift_at(unit)).
  COLWARP_DEVICE int shift_at(int unit) const { return max(exponent - unit, 0); }
  COLWARP_DEVICE i128 signed_at(int unit) const {
    const i128 value = magnitude >> max(unit - exponent, 0);
    return is_negative ? -value : value;
  }
};

// The exponents that some values span. It starts as zeros.
struct bit_extent {
  static constexpr int bias = 2000;
  u32 above_top;     // bias + top
  u32 below_lowest;  // bias - the lowest set bit
  u32 misses;        // the count stops soon after most_strays

  template <block B>
  COLWARP_DEVICE static bit_extent of(B block, const scaled_number& value) {
    if (value.magnitude == 0) return {};
    const int lowest = value.exponent + block.count_ones(~value.magnitude & (value.magnitude - 1));
    return {static_cast<u32>(bias + value.top), static_cast<u32>(bias - lowest), 0};
  }

  template <block B>
  COLWARP_DEVICE void include(B block, const bit_extent& other) {
    if (block.load_cached(&above_top) < other.above_top)
      block.atomic_max(&above_top, other.above_top, scope::device);
    if (block.load_cached(&below_lowest) < other.below_lowest)
      block.atomic_max(&below_lowest, other.below_lowest, scope::device);
  }

  int top() const { return above_top == 0 ? 0 : static_cast<int>(above_top) - bias; }
  int lowest() const { return below_lowest == 0 ? 0 : bias - static_cast<int>(below_lowest); }
};

COLWARP_DEVICE bool wraps(u64 digit, i64 amount) {
  const u64 after = digit + amount;
  return ((digit ^ after) & (amount ^ after)) >> 63 != 0;
}

// Adds value * 2^shift. add(digit, amount) adds with wrap-around, and returns what the digit was.
template <class Add>
COLWARP_DEVICE void add_to_digits(i128 value, u32 shift, int digits, Add add) {
  auto amount = static_cast<i64>(static_cast<u64>(value) << (shift % 64));
  i128 rest = value >> (64 - shift % 64);
  COLWARP_LOOP
  for (auto digit = static_cast<int>(shift / 64); digit < digits; ++digit) {
    int carry = amount < 0 ? 1 : 0;
    if (amount != 0 && wraps(add(digit, static_cast<u64>(amount)), amount)) carry += amount < 0 ? -1 : 1;
    rest += carry;
    if (rest == 0) break;
    amount = static_cast<i64>(rest);
    rest >>= 64;
  }
}

// A group's words, which lie side by side or one in each plane.
struct spaced_words {
  const u64* first;
  i64 step = 1;

  COLWARP_DEVICE u64 operator[](int index) const { return first[index * step]; }
  COLWARP_DEVICE spaced_words from(int index) const { return {first + index * step, step}; }
};

// A total of integers, which is under 2^127.
COLWARP_DEVICE wide_integer integer_of_digits(spaced_words digits) {
  return {digits[0], static_cast<i64>(digits[1] - (digits[0] >> 63))};
}

// The total over `divisor`, rounded once.
COLWARP_DEVICE double round_digits(u64 specials, spaced_words digits, const fixed_window& window,
                                   u64 divisor) {
  constexpr u64 infinity = u64{0x7ff} << 52;
  if (specials == has_positive_infinity) return bit_cast<double>(infinity);
  if (specials != 0)
    return bit_cast<double>(infinity | u64{1} << (specials == has_negative_infinity ? 63 : 51));

  // In base 2^32.
  const auto half = [&](int index) -> i64 {
    if (index >= 2 * window.digits) return 0;
    return index % 2 == 0 ? static_cast<u32>(digits[index / 2]) : static_cast<i64>(digits[index / 2]) >> 32;
  };
  bool is_held = window.unit > -700 && window.unit + 64 * window.digits < 900;
  double_pair_total held;
  for (int index = 2 * window.digits - 1; is_held && index >= 0; --index)
    is_held = held.add(static_cast<double>(half(index)) * two_to(window.unit + 32 * index)) == 0;
  double quotient = 0;
  if (is_held && try_round_quotient(held, divisor, quotient)) return quotient;
  return long_number(half).round_quotient(window.unit, divisor);
}

}  // namespace colwarp::detail
