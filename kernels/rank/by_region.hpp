// Ranks reach their rows in steps, since stores to random rows are slow even where the cache holds them.
//   1. partition_ranks puts each row's number and rank among those of its region of the result.
//      Further passes split the regions, until each is one tile.
//   2. write_region puts a tile's ranks in order in shared storage, and stores them.
// Every row occurs once, so a region's pairs take as many places as it has rows, and nothing is counted
// first.
#pragma once

#include "kernels/collective/bin_tile.hpp"
#include "kernels/collective/tile.hpp"
#include "kernels/device/each_index.hpp"
#include "kernels/rank/kernels.hpp"

namespace colwarp::detail {

// A pair is as wide as a rank, so the result's memory can hold pairs too.
COLWARP_DEVICE u64 ranked_pair(u32 row, u32 number) { return u64{number} << 32 | row; }
COLWARP_DEVICE u32 row_of_pair(u64 pair) { return static_cast<u32>(pair); }
COLWARP_DEVICE u32 number_of_pair(u64 pair) { return static_cast<u32>(pair >> 32); }

struct partition_ranks {
  static constexpr launch_shape shape{.threads = 512, .items = 8, .min_resident = 3};
  static constexpr int most_bits = 8;
  // Every block adds to the first pass's counters, and atomics on one cache line take turns.
  static constexpr int counter_step = 32;

  template <block B>
  struct shared {
    u64 pairs[B::tile];
    u32 offsets[1 << most_bits];  // from a slot of the tile to its place in `to`, modulo 2^32
    tile_bins<B, 1 << most_bits> bins;
  };

  write_rank ranks;  // with a 32-bit order
  i64 size;
  int earlier_shift;  // from a row to its region of the pass before, in which a whole tile lies
  int shift;          // and of this one
  u32* filled;        // places of each region, from 0
  const u64* from;    // null in the first pass
  u64* to;

  template <block B>
  COLWARP_DEVICE void operator()(B block, shared<B>& storage) const {
    const i64 first = block.index() * B::tile;
    const auto count = static_cast<int>(min<i64>(B::tile, size - first));
    const auto base = static_cast<u32>(first >> earlier_shift << earlier_shift);
    u32 rows[B::items], numbers[B::items], slots[B::items] = {};
    load(block, first, count, rows, numbers);
    for (u32& row : rows) row -= base;
    storage.bins.find_slots(block, count, rows, shift, slots, [&](int bin, u32 first_slot, u32 pairs) {
      if (pairs == 0) return;
      const u32 region = (base >> shift) + bin;
      storage.offsets[bin] = (region << shift) +
                             block.atomic_add(filled + region * counter_step, pairs, scope::device) -
                             first_slot;
    });
    for_my_striped(block, count,
                   [&](int i, int) { storage.pairs[slots[i]] = ranked_pair(base + rows[i], numbers[i]); });
    block.sync();
    for_my_striped(block, count, [&](int, int slot) {
      const u64 pair = storage.pairs[slot];
      to[storage.offsets[(row_of_pair(pair) - base) >> shift] + static_cast<u32>(slot)] = pair;
    });
  }

 private:
  // Each loop has no branch, so that its loads overlap.
  template <block B>
  COLWARP_DEVICE void load(B block, i64 first, int count, u32 (&rows)[B::items],
                           u32 (&numbers)[B::items]) const {
    const auto for_places = [&](auto use) {
      COLWARP_UNROLL
      for (int i = 0; i < B::items; ++i) use(i, first + min(striped_index(block, i), count - 1));
    };
    if (from != nullptr) {
      return for_places([&](int i, i64 place) {
        const u64 pair = from[place];
        rows[i] = row_of_pair(pair);
        numbers[i] = number_of_pair(pair);
      });
    }
    for_places([&](int i, i64 place) { rows[i] = static_cast<const u32*>(ranks.order.data)[place]; });
    if (ranks.follows_edges()) {
      for_places([&](int i, i64 place) {
        numbers[i] = static_cast<u32>(ranks.number_of_run(ranks.runs.around(block, place), 0));
      });
    } else {
      for_places(
          [&](int i, i64 place) { numbers[i] = static_cast<u32>(ranks.counted_number(block, place, 0)); });
    }
  }
};

// The pairs may lie where their ranks go.
struct write_region {
  static constexpr launch_shape shape{.threads = 512, .items = 16, .min_resident = 2};
  static constexpr int region_bits = 13;
  static_assert(shape.tile() == 1 << region_bits && shape.tile() % partition_ranks::shape.tile() == 0);
  template <block B>
  using shared = uninitialized<u32, B::tile>;

  write_rank ranks;
  span<const u64> pairs;

  template <block B>
  COLWARP_DEVICE void operator()(B block, shared<B>& numbers) const {
    const i64 first = block.index() * B::tile;
    const auto count = static_cast<int>(min<i64>(B::tile, pairs.size - first));
    const auto mine = load_striped(block, pairs.slice(first, count), 0);
    for_my_striped(block, count,
                   [&](int i, int) { numbers[row_of_pair(mine[i]) % B::tile] = number_of_pair(mine[i]); });
    block.sync();
    for_my_striped(block, count, [&](int, int row) { ranks.store(first + row, numbers[row]); });
  }
};

struct write_ranks_request {
  i64 size;
  write_rank ranks;
};

template <executor E>
void write_ranks(E& device, i64 size, const write_rank& ranks) {
  // Contiguous groups keep the stores close together as they are.
  const bool is_grouped = ranks.groups.edges != nullptr;
  if (size == 0 || is_grouped || ranks.order.bytes != 4) return launch_each(device, size, ranks);
  const buffer<u64> pairs(device, size);
  const u64* from = nullptr;
  int shift = max(bin_shift(size, 0), write_region::region_bits);
  do {
    const int bits_left = shift - write_region::region_bits;
    const int passes_left = max(static_cast<int>(divide_up(bits_left, partition_ranks::most_bits)), 1);
    const int next_shift = shift - bits_left / passes_left;
    const auto filled =
        zeroed_buffer<u32>(device, (((size - 1) >> next_shift) + 1) * partition_ranks::counter_step);
    u64* to = from == pairs.data() ? ranks.out : pairs.data();
    launch_over(device,
                partition_ranks{.ranks = ranks,
                                .size = size,
                                .earlier_shift = shift,
                                .shift = next_shift,
                                .filled = filled.data(),
                                .from = from,
                                .to = to},
                size);
    from = to;
    shift = next_shift;
  } while (shift != write_region::region_bits);
  launch_over(device, write_region{ranks, {from, size}}, size);
}

}  // namespace colwarp::detail
