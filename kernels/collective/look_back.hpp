// Decoupled look-back: a prefix scan across the tiles of one launch.
//   1. A tile publishes its own total (the paper's "aggregate").
//   2. It walks back over earlier tiles and adds their totals, until it meets one that has published a
//      running total (an "inclusive prefix").
//   3. It publishes its own running total, which ends the walks of later tiles.
//
// Only through a tile_chain or a counter_chain does a block wait for another. Tiles are taken by ticket, so
// the blocks that it waits for have already started, on any hardware.
//
// See Merrill and Garland, "Single-pass Parallel Prefix Scan with Decoupled Look-back" (2016).
#pragma once

#include "kernels/collective/reduce.hpp"

namespace colwarp {
namespace detail {

// `tickets` starts at zero, and a launch of one tile needs none. It syncs the block.
template <block B>
COLWARP_DEVICE i64 take_ticket(B block, u32* tickets, u32& shared_ticket) {
  if (block.thread() == 0)
    shared_ticket = tickets == nullptr ? 0 : block.atomic_add(tickets, u32{1}, scope::device);
  block.sync();
  return shared_ticket;
}

// What a tile has published so far. Memory starts as zeros.
enum class progress : u32 { nothing, own_total, running_total };

// Whether any grouping of an aggregator's combines gives the same bits.
template <class A>
inline constexpr bool never_rounds = requires { requires A::never_rounds; };

COLWARP_DEVICE constexpr int chain_words(i64 state_bytes) {
  return static_cast<int>(divide_up(state_bytes, 7));
}

// The published state of each tile. Every word holds seven bytes of it beside the progress, so a reader that
// finds the same progress in all of them has one whole state, with no fence.
template <class A>
struct tile_chain {
  using state = state_of<A>;
  static constexpr int tile_words = chain_words(sizeof(state));

  A fold;
  u64* words;  // none in a launch of one tile

  // One whole warp calls this, with the tile's total in every lane. Each gets the total of all earlier tiles.
  template <block B>
  COLWARP_DEVICE state look_back(B block, i64 tile, const state& own) const {
    if (block.lane() == 0) publish(block, tile, first_progress(own), own);
    state before = fold.identity();
    for (i64 window_end = tile;; window_end -= B::warp_width) {
      state seen = fold.identity();
      const int start = wait_for_window(block, window_end - B::warp_width + block.lane(), seen);
      if constexpr (never_rounds<A>) {
        const state total = reduce_warp(block, block.lane() < start ? fold.identity() : seen, fold);
        before = fold.combine(block.shuffle(total, 0), before);
      } else {
        // From left to right, as the tiles would have done themselves, so that timing cannot change the bits.
        before = block.shuffle(seen, start);
        for (int lane = start + 1; lane < B::warp_width; ++lane)
          before = fold.combine(before, block.shuffle(seen, lane));
      }
      if (start >= 0) break;
    }
    if (block.lane() == 0) publish(block, tile, progress::running_total, fold.combine(before, own));
    return before;
  }

  template <block B>
  COLWARP_DEVICE void publish(B block, i64 tile, progress reached, const state& total) const {
    if (words == nullptr) return;
    u64 bits[tile_words + 1] = {};
    __builtin_memcpy(bits, &total, sizeof total);
    COLWARP_UNROLL
    for (int i = 0; i < tile_words; ++i) {
      const int shift = i * 56 % 64;
      const u64 piece = bits[i * 56 / 64] >> shift | bits[i * 56 / 64 + 1] << 1 << (63 - shift);
      block.store_relaxed(words + tile * tile_words + i, piece << 8 | static_cast<u64>(reached));
    }
  }

  template <block B>
  COLWARP_DEVICE progress read(B block, i64 tile, state& total) const {
    u64 bits[tile_words + 1] = {};
    u64 agreed = 3;  // two different kinds of progress share no bit
    COLWARP_UNROLL
    for (int i = 0; i < tile_words; ++i) {
      const u64 word = block.load_relaxed(words + tile * tile_words + i);
      const int shift = i * 56 % 64;
      agreed &= word;
      bits[i * 56 / 64] |= word >> 8 << shift;
      bits[i * 56 / 64 + 1] |= word >> 8 >> 1 >> (63 - shift);
    }
    __builtin_memcpy(static_cast<void*>(&total), bits, sizeof total);
    return static_cast<progress>(agreed);
  }

 private:
  // A tile in which a segment starts knows its running total at once, so later tiles need not wait for its
  // walk.
  COLWARP_DEVICE progress first_progress([[maybe_unused]] const state& own) const {
    if constexpr (requires { fold.forgets_earlier(own); }) {
      if (fold.forgets_earlier(own)) return progress::running_total;
    }
    return progress::own_total;
  }

  // Returns the last lane that sees a running total, or -1, once every later lane sees a total.
  template <block B>
  COLWARP_DEVICE int wait_for_window(B block, i64 tile, state& seen) const {
    for (;; block.pause()) {
      const progress found = tile < 0 ? progress::running_total : read(block, tile, seen);
      const int start = 63 - block.leading_zeros(block.ballot(found == progress::running_total));
      const bool is_whole = block.ballot(found == progress::nothing && block.lane() > start) == 0;
      if (is_whole && (start >= 0 || never_rounds<A>)) return start;
    }
  }
};

// The same for many counters a tile, each under 2^30 and each looked after by one thread.
template <int Counters>
struct counter_chain {
  u32* words;

  template <block B>
  COLWARP_DEVICE void publish_own(B block, int tile, int counter, u32 count) const {
    block.store_relaxed(words + tile * Counters + counter, pack(progress::own_total, count));
  }

  // Adds up the earlier tiles' counts, and publishes the running total.
  template <block B>
  COLWARP_DEVICE u32 look_back(B block, int tile, int counter, u32 count) const {
    constexpr int depth = 8;  // tiles start far more often than one load returns
    u32 before = 0;
    u32 reached = 0;
    for (int next = tile - 1; reached != static_cast<u32>(progress::running_total);) {
      u32 seen[depth];
      COLWARP_UNROLL
      for (int i = 0; i < depth; ++i) {
        seen[i] = next < i ? pack(progress::running_total, 0)
                           : block.load_relaxed(words + (next - i) * Counters + counter);
      }
      COLWARP_UNROLL
      for (int i = 0; i < depth; ++i) {
        before += seen[i] >> 2;
        reached = seen[i] & 3;
        if (reached != static_cast<u32>(progress::own_total)) break;
        --next;
      }
      if (reached == static_cast<u32>(progress::nothing)) block.pause();
    }
    block.store_relaxed(words + tile * Counters + counter, pack(progress::running_total, before + count));
    return before;
  }

 private:
  COLWARP_DEVICE static u32 pack(progress reached, u32 count) {
    return count << 2 | static_cast<u32>(reached);
  }
};

}  // namespace detail

// Look-back for a whole block, which takes one tile. All threads call each member together, and it syncs
// them. A `look_back` owns the memory.
template <class Op>
class look_back_ref {
 public:
  using value_type = detail::state_of<Op>;
  struct shared {
    uninitialized<value_type, 1> before;
    u32 ticket;
  };

  look_back_ref(const detail::tile_chain<Op>& chain, u32* tickets) : chain_(chain), tickets_(tickets) {}

  // The block's tile, in place of its index().
  template <block B>
  COLWARP_DEVICE i64 take_tile(B block, shared& storage) const {
    return detail::take_ticket(block, tickets_, storage.ticket);
  }

  // Given the tile's total in thread 0, every thread gets the total of all earlier tiles.
  template <block B>
  COLWARP_DEVICE value_type exclusive_prefix(B block, const value_type& total, shared& storage) const {
    if (block.warp() == 0) {
      const value_type before = chain_.look_back(block, storage.ticket, block.shuffle(total, 0));
      if (block.lane() == 0) storage.before[0] = before;
    }
    block.sync();
    return storage.before[0];
  }

 private:
  detail::tile_chain<Op> chain_;
  u32* tickets_;
};

}  // namespace colwarp
