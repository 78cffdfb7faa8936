// Ranks reach their rows in two steps, since a store to a random row of a long column makes the memory read
// and write a whole sector.
//   1. partition_ranks puts each row's number and rank among those of its region of the result.
//   2. write_partitioned_rank goes through them in order, so the cache holds a region until it is whole.
// Every row occurs once, so a region's pairs take as many places as it has rows, and nothing is counted
// first.
#pragma once

#include "kernels/collective/bin_tile.hpp"
#include "kernels/device/each_index.hpp"
#include "kernels/rank/kernels.hpp"

namespace colwarp::detail {

struct alignas(8) ranked_row {
  u32 row, number;
};

struct partition_ranks {
  static constexpr launch_shape shape{.threads = 512, .items = 8, .min_resident = 2};
  static constexpr int region_bits = 8;
  static constexpr int regions = 1 << region_bits;

  template <block B>
  struct shared {
    ranked_row pairs[B::tile];
    u32 offsets[regions];  // from a slot of the tile to its place in `out`, modulo 2^32
    tile_bins<B, regions> bins;
  };

  write_rank ranks;  // with a 32-bit order
  i64 size;
  int shift;    // from a row to its region
  u32* filled;  // places of each region, from 0
  ranked_row* out;

  template <block B>
  COLWARP_DEVICE void operator()(B block, shared<B>& storage) const {
    const i64 first = block.index() * B::tile;
    const auto count = static_cast<int>(min<i64>(B::tile, size - first));
    const u32* order = static_cast<const u32*>(ranks.order.data) + first;
    u32 rows[B::items] = {}, slots[B::items] = {};
    for_my_striped(block, count, [&](int i, int place) { rows[i] = order[place]; });
    storage.bins.find_slots(block, count, rows, shift, slots, [&](int region, u32 first_slot, u32 pairs) {
      if (pairs == 0) return;
      const u32 earlier = block.atomic_add(filled + region, pairs, scope::device);
      storage.offsets[region] = (static_cast<u32>(region) << shift) + earlier - first_slot;
    });
    for_my_striped(block, count, [&](int i, int place) {
      storage.pairs[slots[i]] = {rows[i], static_cast<u32>(ranks.number_at(block, first + place))};
    });
    block.sync();
    for_my_striped(block, count, [&](int, int slot) {
      const ranked_row pair = storage.pairs[slot];
      out[storage.offsets[pair.row >> shift] + static_cast<u32>(slot)] = pair;
    });
  }
};

struct write_partitioned_rank {
  static constexpr int min_resident = 8;

  write_rank ranks;
  const ranked_row* pairs;

  template <block B>
  COLWARP_DEVICE void operator()(B, i64 index) const {
    const ranked_row pair = pairs[index];
    ranks.store(pair.row, pair.number);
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
  const buffer<ranked_row> pairs(device, size);
  const auto filled = zeroed_buffer<u32>(device, partition_ranks::regions);
  launch_over(device,
              partition_ranks{.ranks = ranks,
                              .size = size,
                              .shift = bin_shift(size, partition_ranks::region_bits),
                              .filled = filled.data(),
                              .out = pairs.data()},
              size);
  launch_each(device, size, write_partitioned_rank{ranks, pairs.data()});
}

}  // namespace colwarp::detail
