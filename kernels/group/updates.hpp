// What a row adds to its group. Each update has
//
//   using cell_word; cell_words                        its cell in a block's cache, which starts as zeros
//   bool reads_group();                                whether lift needs the group's slot
//   operand lift(bits, row, slot);
//   bool add_to_cell(block, cell, operand);            false if the cell cannot hold it
//   void add_to_group(block, slot, operand);
//   void flush(block, slot, first cell, copies);
//
// A group's state lies in planes of one word for each slot, which start as zeros too.
#pragma once

#include "kernels/group/fixed_point.hpp"
#include "kernels/segments/aggregators.hpp"

namespace colwarp::detail {

inline constexpr int cache_cells = 2048;   // the words of one cell lie this far apart
inline constexpr int cache_row_bits = 20;  // a block adds fewer rows than two to this

// For counts and keys alone.
struct add_nothing {
  using cell_word = u32;
  static constexpr int cell_words = 1;

  COLWARP_DEVICE bool reads_group() const { return false; }
  COLWARP_DEVICE no_value lift(u64, i64, i64) const { return {}; }
  template <block B>
  COLWARP_DEVICE bool add_to_cell(B, u32*, no_value) const {
    return true;
  }
  template <block B>
  COLWARP_DEVICE void add_to_group(B, i64, no_value) const {}
  template <block B>
  COLWARP_DEVICE void flush(B, i64, const u32*, int) const {}
};

// Only 32-bit atomics are fast in shared storage, so a cell is three of them that pass their carries up.
struct add_exactly {
  using cell_word = u32;
  static constexpr int cell_words = 3;
  static constexpr int cell_value_bits = 32 * cell_words - 1 - cache_row_bits;

  number_column values;
  fixed_window window;
  int cell_unit, cell_top;
  u64* planes;  // special values, and then the digits
  i64 plane_size;
  bit_extent* extent;  // grows to take in any value that misses the window

  COLWARP_DEVICE bool reads_group() const { return false; }
  COLWARP_DEVICE scaled_number lift(u64 bits, i64, i64) const {
    return values.format.mantissa_bits != 0 ? scaled_number::of(values.real_of(bits))
                                            : scaled_number::of(values.read_integer(bits));
  }

  template <block B>
  COLWARP_DEVICE bool add_to_cell(B block, u32* cell, const scaled_number& value) const {
    if (value.magnitude == 0) return value.special == 0;
    if (!value.fits(cell_unit, cell_top)) return false;
    const u128 amount = static_cast<u128>(value.signed_at(cell_unit)) << value.shift_at(cell_unit);
    u64 carry = 0;
    COLWARP_UNROLL
    for (int i = 0; i < cell_words; ++i) {
      carry += static_cast<u32>(amount >> (32 * i));
      carry = (carry + block.atomic_add(cell + i * cache_cells, static_cast<u32>(carry), scope::block)) >> 32;
    }
    return true;
  }

  template <block B>
  COLWARP_DEVICE void add_to_group(B block, i64 slot, const scaled_number& value) const {
    if (value.magnitude == 0) {
      if (value.special != 0 && (block.load_cached(planes + slot) & value.special) == 0)
        block.atomic_or(planes + slot, value.special, scope::device);
    } else if (value.fits(window.unit, window.top)) {
      add(block, slot, value.signed_at(window.unit), value.shift_at(window.unit));
    } else {
      extent->include(block, bit_extent::of(block, value));
      if (block.load_cached(&extent->has_misses) == 0) block.store_relaxed(&extent->has_misses, u32{1});
    }
  }

  template <block B>
  COLWARP_DEVICE void flush(B block, i64 slot, const u32* cells, int copies) const {
    i128 total = 0;
    for (const u32* cell = cells; cell < cells + copies; ++cell)
      total += i128{static_cast<i32>(cell[2 * cache_cells])} * (i128{1} << 64) +
               (u64{cell[cache_cells]} << 32 | cell[0]);
    add(block, slot, total, cell_unit - window.unit);
  }

 private:
  template <block B>
  COLWARP_DEVICE void add(B block, i64 slot, i128 value, int shift) const {
    add_to_digits(value, shift, window.digits, [&](int digit, u64 amount) {
      return block.atomic_add(planes + (1 + digit) * plane_size + slot, amount, scope::device);
    });
  }
};

// Plain float adds: of the values, or of their distances from their group's centre, which may be squared.
struct add_floats {
  using cell_word = double;
  static constexpr int cell_words = 1;

  number_column values;
  double* sums;
  const u64* centres = nullptr;  // a double, or for integers an integer
  bool squares = false;

  COLWARP_DEVICE bool reads_group() const { return centres != nullptr; }
  COLWARP_DEVICE double lift(u64 bits, i64, i64 slot) const {
    if (centres == nullptr) return values.real_of(bits);
    const double distance = distance_from(centres[slot], bits);
    return squares ? distance * distance : distance;
  }

  template <block B>
  COLWARP_DEVICE bool add_to_cell(B block, double* cell, double value) const {
    block.atomic_add(cell, value, scope::block);
    return true;
  }
  template <block B>
  COLWARP_DEVICE void add_to_group(B block, i64 slot, double value) const {
    block.atomic_add(sums + slot, value, scope::device);
  }
  template <block B>
  COLWARP_DEVICE void flush(B block, i64 slot, const double* cells, int copies) const {
    double total = 0;
    for (int i = 0; i < copies; ++i) total += cells[i];
    add_to_group(block, slot, total);
  }

 private:
  COLWARP_DEVICE double distance_from(u64 centre, u64 bits) const {
    if (values.format.mantissa_bits != 0) return values.real_of(bits) - bit_cast<double>(centre);
    const u64 value = values.read_integer(bits).low;
    const u64 sign = values.format.is_signed ? u64{1} << 63 : 0;
    return (value ^ sign) < (centre ^ sign) ? -static_cast<double>(centre - value)
                                            : static_cast<double>(value - centre);
  }
};

// The highest rank of a group's values. With `wanted`, the complement of the first row that has that rank.
struct keep_largest {
  using cell_word = u64;
  static constexpr int cell_words = 1;

  ranking<u64> order;
  u64* largest;
  const u64* wanted = nullptr;

  COLWARP_DEVICE bool reads_group() const { return wanted != nullptr; }
  COLWARP_DEVICE u64 lift(u64 bits, i64 row, i64 slot) const {
    const u64 rank = order.rank(bits);
    return wanted == nullptr ? rank : rank == wanted[slot] ? ~static_cast<u64>(row) : 0;
  }

  template <block B>
  COLWARP_DEVICE bool add_to_cell(B block, u64* cell, u64 rank) const {
    if (block.load_cached(cell) < rank) block.atomic_max(cell, rank, scope::block);
    return true;
  }
  template <block B>
  COLWARP_DEVICE void add_to_group(B block, i64 slot, u64 rank) const {
    if (block.load_cached(largest + slot) < rank) block.atomic_max(largest + slot, rank, scope::device);
  }
  template <block B>
  COLWARP_DEVICE void flush(B block, i64 slot, const u64* cells, int copies) const {
    u64 rank = 0;
    for (int i = 0; i < copies; ++i) rank = max(rank, cells[i]);
    add_to_group(block, slot, rank);
  }
};

}  // namespace colwarp::detail
