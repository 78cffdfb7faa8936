// What a row adds to its group. Each update has
//
//   using cell_word; cell_words                 its cell in a block's cache, which starts as zeros
//   void lift(items);                           turns stored bits into operands of 64 bits
//   bool add_to_cell(block, cell, operand);     false if the cell cannot hold it
//   void add_to_group(block, slot, operand);
//   void flush(block, slot, first cell, copies);
//
// and may have reads_group(), where relate(operand, row, slot) then gives the operand to add. One that
// reads_wide_rows, of 16 bytes, makes its own operands with load().
//
// A group's state lies in planes of one word for each slot, which start as zeros too.
#pragma once

#include "kernels/aggregators/magnitudes.hpp"
#include "kernels/aggregators/number_column.hpp"
#include "kernels/collective/flag.hpp"
#include "kernels/group_by/cache_layout.hpp"
#include "kernels/group_by/fixed_point.hpp"
#include "kernels/group_by/word_keys.hpp"
#include "kernels/keys/sortable_key.hpp"

namespace colwarp::detail {

// Floats become doubles, and integers are extended to 64 bits.
template <int Items>
COLWARP_DEVICE void widen_items(const number_column& values, u64 (&bits)[Items]) {
  if (values.stored.bytes == 8) return;
  if (values.format.mantissa_bits == 0)
    return for_items(bits, [&](u64 each, int) { return values.read_integer(each).low; });
  for_items(bits, [&](u64 each, int) { return bit_cast<u64>(values.real_of(each)); });
}

// For counts and keys alone.
struct add_nothing {
  using cell_word = u32;
  static constexpr int cell_words = 1;

  template <int Items>
  COLWARP_DEVICE void lift(u64 (&)[Items]) const {}
  template <block B>
  COLWARP_DEVICE bool add_to_cell(B, u32*, u64) const {
    return true;
  }
  template <block B>
  COLWARP_DEVICE void add_to_group(B, i64, u64) const {}
  template <block B>
  COLWARP_DEVICE void flush(B, i64, const u32*, int) const {}
};

// Only 32-bit atomics are fast in shared storage, so a cell is three of them that pass their carries up.
// Without AnyNumber, the operands are 64-bit integers.
template <bool AnyNumber>
struct exact_adder {
  using cell_word = u32;
  static constexpr int cell_words = 3;
  static constexpr int cell_value_bits = 32 * cell_words - 1 - cache_row_bits;

  number_column values;
  fixed_window window;
  u64* planes;  // special values, and then the digits
  i64 plane_size;
  bit_extent* extent;  // grows to take in any value that misses the window

  // The rest is for floats. A cell counts units of 2^cell_unit, for values below cell_limit.
  int cell_unit = 0;
  double cell_limit = 0;
  // 1.5 * 2^52 of those units, and 2^32 times that; see split().
  double fine_offset = 0;
  double coarse_offset = 0;
  // Most values are a whole number of this digit's units. A scale of 0 turns that fast path off.
  int main_digit = 0;
  double main_scale = 0;
  stray_value* strays = nullptr;  // for the first misses, if there is a list

  template <int Items>
  COLWARP_DEVICE void lift(u64 (&bits)[Items]) const {
    if constexpr (AnyNumber) widen_items(values, bits);
  }

  template <block B>
  COLWARP_DEVICE bool add_to_cell(B block, u32* cell, u64 operand) const {
    auto lowest = static_cast<u32>(operand);
    u64 upper = 0;
    if (!is_float()) {
      upper = values.format.is_signed ? static_cast<i64>(operand) >> 32 : operand >> 32;
    } else if (!split(bit_cast<double>(operand), lowest, upper)) {
      return false;
    }
    add_amount(block, cell, lowest, upper);
    return true;
  }

  // The two halves of add_to_cell(), for cache_steps. An operand that no cell holds gets `lowest` past 2^32.
  template <int Items>
  COLWARP_DEVICE void split_all(const u64 (&operands)[Items], u64 (&lowest)[Items],
                                u64 (&upper)[Items]) const {
    const exact_adder own = *this;  // which the stores cannot change
    if (is_float()) {
      for (int i = 0; i < Items; ++i) {
        u32 low = 0;
        const bool fits = own.split<true>(bit_cast<double>(operands[i]), low, upper[i]);
        lowest[i] = low | (fits ? 0 : u64{1} << 32);
      }
      return;
    }
    for (int i = 0; i < Items; ++i) {
      lowest[i] = static_cast<u32>(operands[i]);
      upper[i] = own.values.format.is_signed ? static_cast<i64>(operands[i]) >> 32 : operands[i] >> 32;
    }
  }
  template <block B>
  COLWARP_DEVICE static void add_amount(B block, u32* cell, u32 lowest, u64 upper) {
    if constexpr (B::threads == 1) {
      // No other thread shares the cell, so its upper words take one add.
      u64 held = 0;
      __builtin_memcpy(&held, cell + 1, sizeof held);
      held += upper + ((cell[0] += lowest) < lowest ? 1 : 0);
      __builtin_memcpy(cell + 1, &held, sizeof held);
      return;
    }
    upper += (u64{lowest} + block.atomic_add(cell, lowest, scope::block)) >> 32;
    upper += block.atomic_add(cell + 1, static_cast<u32>(upper), scope::block);
    // Integers seldom reach the last word, while floats nearly always do.
    if (AnyNumber || upper >> 32 != 0)
      block.atomic_add(cell + 2, static_cast<u32>(upper >> 32), scope::block);
  }

  template <block B>
  COLWARP_DEVICE void add_to_group(B block, i64 slot, u64 operand) const {
    auto amount = static_cast<i64>(operand);
    bool is_one_digit = values.format.is_signed || amount >= 0;
    if (is_float()) {
      const double scaled = bit_cast<double>(operand) * main_scale;
      amount = scaled > -0x1p62 && scaled < 0x1p62 ? static_cast<i64>(scaled) : 0;
      is_one_digit = amount != 0 && static_cast<double>(amount) == scaled;
    }
    scaled_number rest{};
    if (is_one_digit) {
      const u64 before =
          block.atomic_add(digit_at(main_digit, slot), static_cast<u64>(amount), scope::device);
      if (!wraps(before, amount)) return;
      rest = {1, window.unit + 64 * (main_digit + 1), window.top, amount < 0};
    } else {
      rest = is_float() ? scaled_number::of(bit_cast<double>(operand))
                        : scaled_number::of(wide_integer{operand, 0});
    }
    if (!add_any(block, slot, rest)) set_aside(block, slot, bit_cast<double>(operand));
  }

  template <block B>
  COLWARP_DEVICE void flush(B block, i64 slot, const u32* cells, int copies) const {
    i128 total = 0;
    for (const u32* cell = cells; cell < cells + copies * cell_words; cell += cell_words)
      total += i128{static_cast<i32>(cell[2])} * (i128{1} << 64) + (u64{cell[1]} << 32 | cell[0]);
    add(block, slot, total, cell_unit - window.unit);
  }

 protected:
  template <block B>
  COLWARP_DEVICE void add(B block, i64 slot, i128 value, int shift) const {
    add_to_digits(value, shift, window.digits, [&](int digit, u64 amount) {
      return block.atomic_add(digit_at(digit, slot), amount, scope::device);
    });
  }

 private:
  COLWARP_DEVICE bool is_float() const { return AnyNumber && values.format.mantissa_bits != 0; }
  COLWARP_DEVICE u64* digit_at(int digit, i64 slot) const { return planes + (1 + digit) * plane_size + slot; }

  // Adding 1.5 * 2^52 units rounds a value to whole units, and leaves their number in the low bits.
  template <bool Branchless = false>
  COLWARP_DEVICE bool split(double value, u32& lowest, u64& upper) const {
    const double coarse = value + coarse_offset;
    const double rest = value - (coarse - coarse_offset);
    const double fine = rest + fine_offset;
    const auto high_word = [](double each) { return static_cast<u32>(bit_cast<u64>(each) >> 32); };
    lowest = static_cast<u32>(bit_cast<u64>(fine));
    upper = bit_cast<u64>(coarse) - bit_cast<u64>(coarse_offset) +
            static_cast<i32>(high_word(fine) - high_word(fine_offset));
    if constexpr (Branchless) return (__builtin_fabs(value) < cell_limit) & (fine - fine_offset == rest);
    return __builtin_fabs(value) < cell_limit && fine - fine_offset == rest;
  }

  // Returns whether the window holds it.
  template <block B>
  COLWARP_DEVICE bool add_any(B block, i64 slot, const scaled_number& value) const {
    if (value.magnitude == 0) {
      if (value.special != 0 && (block.load_cached(planes + slot) & value.special) == 0)
        block.atomic_or(planes + slot, value.special, scope::device);
      return true;
    }
    if (!value.fits(window.unit, window.top)) return false;
    add(block, slot, value.signed_at(window.unit), value.shift_at(window.unit));
    return true;
  }

  template <block B>
  COLWARP_DEVICE void set_aside(B block, i64 slot, double value) const {
    if constexpr (AnyNumber) {
      extent->include(block, bit_extent::of(block, scaled_number::of(value)));
      if (block.load_relaxed(&extent->misses) > most_strays) return;
      const u32 index = block.atomic_add(&extent->misses, u32{1}, scope::device);
      if (strays == nullptr || index >= most_strays) return;
      strays[index] = {slot, value};
      block.atomic_or(planes + slot, u64{has_strays}, scope::device);
    }
  }
};

using add_exactly = exact_adder<true>;
using add_digits = exact_adder<false>;

// Up to 2^31 integers of up to 32 bits never carry, so nothing waits for the atomic's answer.
struct add_small_integers : add_exactly {
  static constexpr i64 most_rows = i64{1} << 31;

  COLWARP_DEVICE u64* totals() const { return planes + plane_size; }

  template <block B>
  COLWARP_DEVICE bool add_to_cell(B block, u32* cell, u64 operand) const {
    const auto lowest = static_cast<u32>(operand);
    const u64 carry = (u64{lowest} + block.atomic_add(cell, lowest, scope::block)) >> 32;
    u64 upper = static_cast<u64>(static_cast<i64>(operand) >> 32) + carry;
    if (upper == 0) return true;
    upper += block.atomic_add(cell + 1, static_cast<u32>(upper), scope::block);
    block.atomic_add(cell + 2, static_cast<u32>(upper >> 32), scope::block);
    return true;
  }
  template <block B>
  COLWARP_DEVICE void add_to_group(B block, i64 slot, u64 operand) const {
    if (operand != 0) block.atomic_add(totals() + slot, operand, scope::device);
  }
};

// Plain float adds: of the values, or of their distances from their group's centre, which may be squared.
struct add_floats {
  using cell_word = double;
  static constexpr int cell_words = 1;

  number_column values;
  double* sums;
  const u64* centres = nullptr;  // a double, or for integers an integer
  // For sums of squares: what their roundings lost, which would otherwise grow with the rows.
  double* square_errors = nullptr;
  // Each group's largest magnitude, where distances must be at the scale for that.
  const double* magnitudes = nullptr;
  // For sums of float64: set by a value that could make one overflow on the way.
  u32* has_huge_value = nullptr;

  template <int Items>
  COLWARP_DEVICE void lift(u64 (&bits)[Items]) const {
    widen_items(values, bits);
  }
  COLWARP_DEVICE bool reads_group() const { return centres != nullptr; }
  COLWARP_DEVICE u64 relate(u64 operand, i64, i64 slot) const {
    const double distance =
        magnitudes == nullptr ? distance_from(centres[slot], operand) : scaled_distance(slot, operand);
    return bit_cast<u64>(square_errors != nullptr ? distance * distance : distance);
  }

  template <block B>
  COLWARP_DEVICE bool add_to_cell(B block, double* cell, u64 operand) const {
    if (is_huge(bit_cast<double>(operand))) return false;
    block.atomic_add(cell, bit_cast<double>(operand), scope::block);
    return true;
  }
  template <block B>
  COLWARP_DEVICE void add_to_group(B block, i64 slot, u64 operand) const {
    const auto value = bit_cast<double>(operand);
    if (is_huge(value)) raise_flag(block, has_huge_value);
    if (square_errors == nullptr)
      return static_cast<void>(block.atomic_add(sums + slot, value, scope::executor));
    const double error = two_sum(block.atomic_add(sums + slot, value, scope::executor), value).error;
    if (error * 0 == 0) block.atomic_add(square_errors + slot, error, scope::executor);
  }
  template <block B>
  COLWARP_DEVICE void flush(B block, i64 slot, const double* cells, int copies) const {
    double total = 0;
    for (int i = 0; i < copies; ++i) total += cells[i];
    add_to_group(block, slot, bit_cast<u64>(total));
  }

 private:
  COLWARP_DEVICE bool is_huge(double value) const {
    return exponent_of(value) >= highest_summed_exponent && is_finite(value) && has_huge_value != nullptr;
  }
  COLWARP_DEVICE double scaled_distance(i64 slot, u64 value) const {
    const double factor = unit_of_scale(-scale_for(magnitudes[slot]));
    return bit_cast<double>(value) * factor - bit_cast<double>(centres[slot]) * factor;
  }
  COLWARP_DEVICE double distance_from(u64 centre, u64 value) const {
    if (values.format.mantissa_bits != 0) return bit_cast<double>(value) - bit_cast<double>(centre);
    const u64 sign = values.format.is_signed ? u64{1} << 63 : 0;
    return (value ^ sign) < (centre ^ sign) ? -static_cast<double>(centre - value)
                                            : static_cast<double>(value - centre);
  }
};

// The highest sortable key of a group's values. With `wanted`, the complement of the first row that has it.
struct keep_largest {
  using cell_word = u64;
  static constexpr int cell_words = 1;

  sort_order<u64> order;
  u64* largest;
  const u64* wanted = nullptr;
  u64 kept_bits = ~u64{0};  // of each value

  COLWARP_DEVICE bool reads_group() const { return wanted != nullptr; }
  COLWARP_DEVICE u64 relate(u64 key, i64 row, i64 slot) const {
    return key == wanted[slot] ? ~static_cast<u64>(row) : 0;
  }
  template <int Items>
  COLWARP_DEVICE void lift(u64 (&bits)[Items]) const {
    for_items(bits, [&](u64 each, int) { return each & kept_bits; });
    word_keys{{}, order}.make_words(bits);
  }

  template <block B>
  COLWARP_DEVICE bool add_to_cell(B block, u64* cell, u64 key) const {
    if (block.load_cached(cell) < key) block.atomic_max(cell, key, scope::block);
    return true;
  }
  template <block B>
  COLWARP_DEVICE void add_to_group(B block, i64 slot, u64 key) const {
    if (block.load_cached(largest + slot) < key) block.atomic_max(largest + slot, key, scope::device);
  }
  template <block B>
  COLWARP_DEVICE void flush(B block, i64 slot, const u64* cells, int copies) const {
    u64 key = 0;
    for (int i = 0; i < copies; ++i) key = max(key, cells[i]);
    add_to_group(block, slot, key);
  }
};

}  // namespace colwarp::detail
