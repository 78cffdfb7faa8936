// A few floats outside the window of an exact sum wait in a list, so that only their own groups need more
// digits.
#pragma once

#include "kernels/group_by/partials.hpp"

namespace colwarp::detail {

// For digits that only this thread uses.
COLWARP_DEVICE void add_to_own_digits(i128 value, int shift, u64* digits, const fixed_window& window) {
  add_to_digits(value, shift, window.digits,
                [&](int digit, u64 amount) { return (digits[digit] += amount) - amount; });
}

struct stray_values {
  span<const stray_value> list;
  const i64* slots;  // of each group, or none where the list has the numbers of groups

  COLWARP_DEVICE i64 slot_of(i64 group) const { return slots == nullptr ? group : slots[group]; }

  COLWARP_DEVICE void add_those_of(i64 slot, u64* digits, const fixed_window& window) const {
    for (i64 i = 0; i < list.size; ++i) {
      if (list[i].slot != slot) continue;
      const scaled_number value = scaled_number::of(list[i].value);
      add_to_own_digits(value.signed_at(window.unit), value.shift_at(window.unit), digits, window);
    }
  }
};

// Step i writes the sum or mean of group i again, if it has strays.
struct finish_with_strays {
  partial_rows sums;
  stray_values strays;
  fixed_window window;  // which holds all
  u64* scratch;         // zeroed digits for each stray. A group takes those of its first
  bool is_mean;
  bool is_by_slot;  // or else `out` is by group
  double* out;

  template <block B>
  COLWARP_DEVICE void operator()(B, i64 group) const {
    const u64* sum = sums[group];
    if ((sum[1] & has_strays) == 0) return;
    const i64 slot = strays.slot_of(group);
    i64 first = 0;
    while (strays.list[first].slot != slot) ++first;
    u64* digits = scratch + first * window.digits;
    for (int i = 0; i < sums.window.digits; ++i)
      add_to_own_digits(static_cast<i64>(sum[2 + i]), 64 * i + sums.window.unit - window.unit, digits,
                        window);
    strays.add_those_of(slot, digits, window);
    out[is_by_slot ? slot : group] =
        round_digits(sum[1] & ~u64{has_strays}, {digits}, window, is_mean ? sum[0] : 1);
  }
};

// Step i adds the strays of group i to its digits, whose window now holds them.
struct take_in_strays {
  partial_rows sums;
  stray_values strays;

  template <block B>
  COLWARP_DEVICE void operator()(B, i64 group) const {
    u64* sum = sums[group];
    if ((sum[1] & has_strays) == 0) return;
    sum[1] &= ~u64{has_strays};
    strays.add_those_of(strays.slot_of(group), sum + 2, sums.window);
  }
};

// Step i copies the strays of a batch's group i, with the number that an accumulator has for that group.
struct hold_strays {
  partial_rows sums;
  stray_values strays;
  integer_column targets;
  stray_value* out;

  template <block B>
  COLWARP_DEVICE void operator()(B, i64 group) const {
    if ((sums[group][1] & has_strays) == 0) return;
    const i64 slot = strays.slot_of(group);
    for (i64 i = 0; i < strays.list.size; ++i) {
      if (strays.list[i].slot == slot) out[i] = {targets[group], strays.list[i].value};
    }
  }
};

}  // namespace colwarp::detail
