// Running folds over a warp and a block. All threads call them together.
#pragma once

#include "kernels/collective/reduce.hpp"

namespace colwarp::detail {

// Each lane gets the fold of the lanes up to itself.
template <block B, class A>
COLWARP_DEVICE state_of<A> scan_warp(B block, state_of<A> mine, const A& fold) {
  COLWARP_UNROLL
  for (int distance = 1; distance < B::warp_width; distance *= 2) {
    const auto earlier = block.shuffle(mine, block.lane() - distance);
    if (block.lane() >= distance) mine = fold.combine(earlier, mine);
  }
  return mine;
}

template <class State>
struct scanned {
  State before;  // of the earlier threads
  State total;   // of the block
};

// `totals` is free after the next sync.
template <block B, class A>
COLWARP_DEVICE scanned<state_of<A>> scan_block(B block, const state_of<A>& mine, const A& fold,
                                               per_warp<B, state_of<A>>& totals) {
  const auto through_mine = scan_warp(block, mine, fold);
  const auto in_warp = block.shuffle(through_mine, block.lane() - 1);
  if (block.lane() == B::warp_width - 1) totals[block.warp()] = through_mine;
  block.sync();

  scanned<state_of<A>> result{fold.identity(), fold.identity()};
  COLWARP_UNROLL
  for (int warp = 0; warp < B::warps; ++warp) {
    if (warp == block.warp()) result.before = result.total;
    result.total = fold.combine(result.total, totals[warp]);
  }
  if (block.lane() > 0) result.before = fold.combine(result.before, in_warp);
  return result;
}

enum class sweep { prefixes, suffixes };

// Cuts a tile in shared storage into segments of `length` items and scans each.
//   prefixes: out[i] folds the items of i's segment that come before i.
//   suffixes: out[i] folds item i and those after it in its segment.
// The items must be synced. `out` may be `in`; it and `totals` are ready after the next sync.
template <sweep Sweep, block B, class A>
COLWARP_DEVICE void scan_equal_segments(B block, const state_of<A>* in, state_of<A>* out, int length,
                                        const A& fold, per_warp<B, state_of<A>>& totals) {
  using state = state_of<A>;
  constexpr bool backward = Sweep == sweep::suffixes;
  constexpr int step = backward ? -1 : 1;
  const auto extend = [&](const state& run, const state& next) {
    return backward ? fold.combine(next, run) : fold.combine(run, next);
  };
  const int first = backward ? B::tile - 1 - block.thread() * B::items : block.thread() * B::items;
  const int place = static_cast<int>(static_cast<u32>(first) % static_cast<u32>(length));
  const int inherited = backward ? length - 1 - place : place;  // items of this segment in earlier threads
  const int first_restart = inherited == 0 ? 0 : length - inherited;

  uninitialized<state, B::items> mine;
  state run = fold.identity();
  int restart = first_restart;
  COLWARP_UNROLL
  for (int i = 0; i < B::items; ++i) {
    if (i == restart) {
      run = fold.identity();
      restart += length;
    }
    if (!backward) mine[i] = run;
    run = extend(run, in[first + i * step]);
    if (backward) mine[i] = run;
  }

  // Segments are all one length, so a thread knows how far back its own goes without exchanging flags.
  const int reach = first_restart < B::items ? 0 : inherited;
  COLWARP_UNROLL
  for (int distance = 1; distance < B::warp_width; distance *= 2) {
    if (distance * B::items >= length) break;
    const state earlier = block.shuffle(run, block.lane() - distance);
    if (block.lane() >= distance && reach > (distance - 1) * B::items) run = extend(earlier, run);
  }
  if (block.lane() == B::warp_width - 1) totals[block.warp()] = run;
  state carry = block.shuffle(run, block.lane() - 1);
  if (block.lane() == 0) carry = fold.identity();
  block.sync();
  int missing = inherited - block.lane() * B::items;
  for (int warp = block.warp() - 1; warp >= 0 && missing > 0; --warp) {
    carry = extend(totals[warp], carry);
    missing -= B::warp_width * B::items;
  }

  COLWARP_UNROLL
  for (int i = 0; i < B::items; ++i)
    out[first + i * step] = i < first_restart ? extend(carry, mine[i]) : mine[i];
}

}  // namespace colwarp::detail
