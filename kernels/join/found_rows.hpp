// What the kernels that fill and search a join's table leave behind.
#pragma once

#include "kernels/collective/bitmap.hpp"
#include "kernels/collective/flag.hpp"
#include "kernels/collective/row_numbers.hpp"

namespace colwarp::detail {

// The outcome of a search for each row of some keys.
struct found_rows {
  u32* bits;         // set where the table has the row's keys
  row_numbers rows;  // the table's row, or 0. Without memory they are not wanted
  // Each stretch of so many rows, a power of two, has those that were found at its start, and nothing after
  // them. So few matches write few bytes. With 1, each row has its own place.
  int packed_stretch = 1;
};

template <block B>
COLWARP_DEVICE typename B::lane_mask earlier_lanes(B block) {
  return (typename B::lane_mask{1} << block.lane()) - 1;
}

// As N calls of write_bit for the consecutive rows from `start` on, given their ballots, in one store.
template <block B, class Mask, int N>
COLWARP_DEVICE void write_ballots(B block, u32* words, u32 start, u32 size, const Mask (&votes)[N]) {
  if constexpr (B::warp_width == 1) {
    static_assert(N % 32 == 0);
    for (u32 bit = 0; bit < N && start + bit < size; bit += 32) {
      u32 word = 0;
      for (u32 i = 0; i < 32; ++i) word |= votes[bit + i] << i;
      words[(start + bit) / 32] = word;
    }
  } else {
    const u32 bit = 32 * block.lane();
    Mask own = votes[0];
    COLWARP_UNROLL
    for (u32 i = 1; i < N; ++i) own = bit / B::warp_width == i ? votes[i] : own;
    if (bit < N * B::warp_width && start + bit < size)
      words[(start + bit) / 32] = static_cast<u32>(own >> bit % B::warp_width);
  }
}

template <block B>
COLWARP_DEVICE void store_number(B block, row_numbers numbers, i64 index, i64 number) {
  if (numbers.bytes == 4) {
    block.store_once(static_cast<u32*>(numbers.data) + index, static_cast<u32>(number));
  } else {
    block.store_once(static_cast<u64*>(numbers.data) + index, static_cast<u64>(number));
  }
}

}  // namespace colwarp::detail
