// Segmented scans of a tile whose segments all have one length, forward or backward.
#pragma once

#include "kernels/collective/tile_validity.hpp"

namespace colwarp::detail {

enum class sweep { forward, backward };

// Marks every `length`-th item from `first` on. An unrolled loop tests bits more cheaply than it counts.
template <int Items>
COLWARP_DEVICE bit_run<Items> segment_starts(int first, int length) {
  bit_run<Items> starts{};
  COLWARP_LOOP
  for (int i = first; i < Items; i += length) starts.set(i);
  return starts;
}

// As scan_equal_segments, for a block of one thread, and it returns the fold of the sweep's last segment.
// Each step waits for the one before it, so several segments go side by side.
template <sweep Sweep, int Tile, class A>
COLWARP_DEVICE state_of<A> scan_segments_alone(const state_of<A>* in, state_of<A>* out, int length,
                                               const A& fold) {
  using state = state_of<A>;
  constexpr bool backward = Sweep == sweep::backward;
  const auto scan = [&]<int Count>(uninitialized<state, Count> runs, int first, int size) {
    for (int n = 0; n < Count; ++n) runs[n] = fold.identity();
    for (int i = 0; i < size; ++i) {
      for (int n = 0; n < Count; ++n) {
        const int item = first + n * size + (backward ? size - 1 - i : i);
        const state before = runs[n];
        runs[n] = backward ? fold.combine(in[item], before) : fold.combine(before, in[item]);
        out[item] = backward ? runs[n] : before;
      }
    }
    return runs;
  };
  constexpr int abreast = 4;
  state total = fold.identity();
  for (int first = 0; first < Tile;) {
    if (first + abreast * i64{length} <= Tile) {
      const auto runs = scan(uninitialized<state, abreast>{}, first, length);
      if (!backward || first == 0) total = runs[backward ? 0 : abreast - 1];
      first += abreast * length;
    } else {
      const auto runs = scan(uninitialized<state, 1>{}, first, min(length, Tile - first));
      if (!backward || first == 0) total = runs[0];
      first += length;
    }
  }
  return total;
}

// For states in shared storage.
//   forward: out[i] folds the items of i's segment that come before i.
//   backward: out[i] folds item i and those after it in its segment.
// The items must be synced. `out` may be `in`; it and `totals` are ready after the next sync. Nobody reads
// the first `unwanted` results in the sweep's direction, which are whole segments.
template <sweep Sweep, block B, class A>
COLWARP_DEVICE void scan_equal_segments(B block, const state_of<A>* in, state_of<A>* out, int length,
                                        int unwanted, const A& fold, per_warp<B, state_of<A>>& totals) {
  using state = state_of<A>;
  if constexpr (B::threads == 1) {
    totals[0] = scan_segments_alone<Sweep, B::tile>(in, out, length, fold);
    return;
  }
  const bool is_wanted = (block.warp() + 1) * B::warp_width * B::items > unwanted;
  constexpr bool backward = Sweep == sweep::backward;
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
  state carry = run;
  bit_run<B::items> restarts{};
  if (is_wanted) {
    restarts = segment_starts<B::items>(first_restart, length);
    COLWARP_UNROLL
    for (int i = 0; i < B::items; ++i) {
      if (restarts[i]) run = fold.identity();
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
    carry = block.shuffle(run, block.lane() - 1);
    if (block.lane() == 0) carry = fold.identity();
  }
  if (block.lane() == B::warp_width - 1) totals[block.warp()] = run;
  block.sync();
  if (!is_wanted) return;
  int missing = inherited - block.lane() * B::items;
  COLWARP_LOOP
  for (int warp = block.warp() - 1; warp >= 0 && missing > 0; --warp) {
    carry = extend(totals[warp], carry);
    missing -= B::warp_width * B::items;
  }

  COLWARP_UNROLL
  for (int i = 0; i < B::items; ++i) {
    if (restarts[i]) carry = fold.identity();
    out[first + i * step] = extend(carry, mine[i]);
  }
}

// For states that each thread makes in its own registers. All threads call share() together, then sync, and
// then each may scan(). item(i) is the state of the thread's item i, and every segment starts from `seed`.
template <sweep Sweep, block B, class A, class Item>
class segment_sweep {
 public:
  using state = state_of<A>;

  COLWARP_DEVICE segment_sweep(B block, int length, const A& fold, const state& seed, Item item)
      : block_(block), length_(length), fold_(fold), seed_(seed), item_(item), carry_(fold.identity()) {
    const auto place = static_cast<int>(static_cast<u32>(block.thread() * B::items + in_turn(0, B::items)) %
                                        static_cast<u32>(length));
    inherited_ = in_turn(place, length);
    restarts_ = segment_starts<B::items>(first_restart(), length);
  }

  COLWARP_DEVICE void share(per_warp<B, state>& totals) {
    if constexpr (B::threads > 1) {
      state run = walk(fold_.identity(), [](int, const state&, const state&) {});
      // Segments are all one length, so a thread knows how far back its own goes without exchanging flags.
      const int reach = first_restart() < B::items ? 0 : inherited_;
      const int lane = in_turn(block_.lane(), B::warp_width);
      COLWARP_UNROLL
      for (int distance = 1; distance < B::warp_width; distance *= 2) {
        if (distance * B::items >= length_) break;
        const state earlier = block_.shuffle(run, in_turn(lane - distance, B::warp_width));
        if (lane >= distance && reach > (distance - 1) * B::items) run = extend(earlier, run);
      }
      if (lane == B::warp_width - 1) totals[in_turn(block_.warp(), B::warps)] = run;
      run = block_.shuffle(run, in_turn(lane - 1, B::warp_width));
      if (lane != 0) carry_ = run;
    }
  }

  // Calls visit(i, the fold of the segment before item i, the same with item i) in the sweep's direction.
  template <class Visit>
  COLWARP_DEVICE void scan(const per_warp<B, state>& totals, Visit visit) const {
    state carry = carry_;
    int missing = inherited_ - in_turn(block_.lane(), B::warp_width) * B::items;
    COLWARP_LOOP
    for (int warp = in_turn(block_.warp(), B::warps) - 1; warp >= 0 && missing > 0; --warp) {
      carry = extend(totals[warp], carry);
      missing -= B::warp_width * B::items;
    }
    walk(carry, visit);
  }

 private:
  // The index that comes n-th of `count`, and the reverse.
  COLWARP_DEVICE static int in_turn(int n, int count) { return Sweep == sweep::backward ? count - 1 - n : n; }

  COLWARP_DEVICE state extend(const state& run, const state& next) const {
    return Sweep == sweep::backward ? fold_.combine(next, run) : fold_.combine(run, next);
  }

  COLWARP_DEVICE int first_restart() const { return inherited_ == 0 ? 0 : length_ - inherited_; }

  template <class Visit>
  COLWARP_DEVICE state walk(state run, Visit visit) const {
    COLWARP_UNROLL
    for (int n = 0; n < B::items; ++n) {
      if (restarts_[n]) run = seed_;
      const state before = run;
      run = extend(run, item_(in_turn(n, B::items)));
      visit(in_turn(n, B::items), before, run);
    }
    return run;
  }

  B block_;
  int length_;
  const A& fold_;
  state seed_;
  Item item_;
  state carry_;    // from the earlier lanes
  int inherited_;  // items of the first segment that earlier threads hold
  bit_run<B::items> restarts_;
};

template <sweep Sweep, block B, class A, class Item>
COLWARP_DEVICE auto sweep_segments(B block, int length, const A& fold, const state_of<A>& seed, Item item,
                                   per_warp<B, state_of<A>>& totals) {
  segment_sweep<Sweep, B, A, Item> started(block, length, fold, seed, item);
  started.share(totals);
  return started;
}

}  // namespace colwarp::detail
