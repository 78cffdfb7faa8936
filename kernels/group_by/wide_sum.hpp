// Exact sums of floats whose exponents span more than a cell of add_exactly holds.
#pragma once

#include "kernels/group_by/updates.hpp"

namespace colwarp::detail {

// A cell is the whole window as one two's complement number, in words of 32 bits. A value touches the three
// that it may lie in, so its cost does not grow with the window.
struct add_widely : add_exactly {
  // One is spare: with an odd number, neighbouring cells start in different banks.
  int cell_words = 2 * window.digits + 1;

  template <block B>
  COLWARP_DEVICE bool add_to_cell(B block, u32* cell, u64 operand) const {
    const scaled_number value = scaled_number::of(bit_cast<double>(operand));
    // As shift_at and signed_at, with their rare case behind the one branch, and in 64 bits.
    u64 magnitude = value.magnitude;
    int shift = value.exponent - window.unit;
    if (shift < 0 || value.top > window.top || magnitude == 0) {
      if (magnitude == 0) return value.special == 0;
      if (!value.fits(window.unit, window.top)) return false;
      magnitude >>= -shift;
      shift = 0;
    }
    const auto amount = static_cast<i64>(value.is_negative ? 0 - magnitude : magnitude);
    u32* word = cell + shift / 32;
    i64 rest = amount >> (32 - shift % 32);
    const auto add_piece = [&](u32 piece) {
      return static_cast<i64>((u64{piece} + block.atomic_add(word++, piece, scope::block)) >> 32);
    };
    rest += add_piece(static_cast<u32>(amount) << (shift % 32));
    // The window has room for three pieces, and a carry seldom goes further.
    rest = (rest >> 32) + add_piece(static_cast<u32>(rest));
    rest = (rest >> 32) + add_piece(static_cast<u32>(rest));
    COLWARP_LOOP
    while (rest != 0 && word < cell + cell_words) rest = (rest >> 32) + add_piece(static_cast<u32>(rest));
    return true;
  }

  // The digits wrap around where the cell does, so its sign needs no care.
  template <block B>
  COLWARP_DEVICE void flush(B block, i64 slot, const u32* cells, int copies) const {
    COLWARP_LOOP
    for (int digit = 0; digit < window.digits; ++digit) {
      i128 total = 0;
      for (int copy = 0; copy < copies; ++copy) {
        const u32* pair = cells + copy * cell_words + 2 * digit;
        total += u64{pair[1]} << 32 | pair[0];
      }
      add(block, slot, total, 64 * digit);
    }
  }
};

}  // namespace colwarp::detail
