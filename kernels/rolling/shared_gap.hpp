// The gaps (slide_job.hpp) of long windows, with no pass of their own.
//
// A block's gap is a few rows of its own, and then the tiles that enter the windows of the blocks just before
// it. So each block publishes the total of that tile, and folds those of the others. It waits only for their
// loads, as no total depends on another. The aggregator must commute.
#pragma once

#include "kernels/bitmap/bit_counts.hpp"
#include "kernels/collective/look_back.hpp"

namespace colwarp::detail {

struct shared_gap {
  static constexpr int most_tiles = 1024;

  int tiles = 0;           // in a gap. With none, gaps are not shared
  int leading_blocks = 0;  // before block 0, which only publish. The tiles of earlier ones have no row
  u64* words = nullptr;
  u32* tickets = nullptr;
  bit_counts valid = {};

  COLWARP_DEVICE bool is_on() const { return tiles != 0; }

  // In place of the block's index(). It syncs the block.
  template <block B>
  COLWARP_DEVICE i64 take_index(B block, u32& shared_ticket) const {
    return take_ticket(block, tickets, shared_ticket) - leading_blocks;
  }

  template <block B, class A>
  COLWARP_DEVICE void publish(B block, const A& fold, i64 index, const state_of<A>& total) const {
    tile_chain<A>{fold, words}.publish(block, leading_blocks + index, progress::own_total, total);
  }

  // This warp's share of the tiles, in lane 0.
  template <block B, class A>
  COLWARP_DEVICE state_of<A> fold_by_warp(B block, const A& fold, i64 index) const {
    const tile_chain<A> chain{fold, words};
    const i64 end = leading_blocks + index;
    state_of<A> total = fold.identity();
    COLWARP_LOOP
    for (i64 first = max(end - tiles, i64{0}) + block.warp() * B::warp_width; first < end;
         first += B::threads) {
      const i64 mine = first + block.lane();
      state_of<A> seen = fold.identity();
      while (block.ballot(mine < end && chain.read(block, mine, seen) == progress::nothing) != 0)
        block.pause();
      total = fold.combine(total, seen);
    }
    return reduce_warp(block, total, fold);
  }
};

}  // namespace colwarp::detail
