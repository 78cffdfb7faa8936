#pragma once

#include "kernels/device/block.hpp"

namespace colwarp::detail {

// The first row at which a kernel met bad data, and the value there. It starts as zeros.
//
// Each part is the complemented row above a piece of the value, so three independent maxima agree on the
// first row with no lock.
struct fault {
  static constexpr int piece_bits = 22;
  static constexpr u64 piece_mask = (u64{1} << piece_bits) - 1;
  static constexpr u64 null_flag = u64{1} << (piece_bits - 1);  // above the last piece
  u64 parts[3];

  template <block B>
  COLWARP_DEVICE void record(B block, i64 row, u64 value = 0, bool is_null = false) {
    for (int i = 0; i < 3; ++i) {
      const u64 piece = ((value >> (i * piece_bits)) & piece_mask) | (i == 2 && is_null ? null_flag : 0);
      const u64 part = ~static_cast<u64>(row) << piece_bits | piece;
      if (block.load_relaxed(&parts[i]) < part) block.atomic_max(&parts[i], part, scope::device);
    }
  }

  COLWARP_DEVICE bool happened() const { return parts[0] != 0; }
  i64 row() const { return static_cast<i64>(~parts[0] >> piece_bits); }
  bool is_about_null() const { return (parts[2] & null_flag) != 0; }
  u64 value() const {
    return (parts[0] & piece_mask) | (parts[1] & piece_mask) << piece_bits | parts[2] << (2 * piece_bits);
  }
};

}  // namespace colwarp::detail
