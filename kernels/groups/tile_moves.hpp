// A move of rows to their 32-bit places, or back from them, that wastes little of each cache line.
//
// Rows that are close in the input and share a group have neighbouring places. So a block orders its tile by
// the high bits of the places, and a warp then touches a few runs and not a line for each lane. The next tile
// continues those runs. Blocks take tiles by ticket, since with a fixed stride they would drift apart, and
// the cache would drop a line before its other rows came.
#pragma once

#include "kernels/collective/bin_tile.hpp"
#include "kernels/collective/look_back.hpp"
#include "kernels/groups/moves.hpp"

namespace colwarp::detail {

template <bool ToPlaces>
struct move_tiles {
  static constexpr launch_shape shape{.threads = 512, .items = 8, .min_resident = 2};
  static constexpr int bin_bits = 10;

  template <block B>
  struct shared {
    union {
      u32 places[B::tile];
      u64 values[B::tile];
    };
    tile_bins<B, 1 << bin_bits> bins;
    u32 ticket;
  };

  move_rows move;
  int shift;  // from a place to its bin

  template <block B>
  COLWARP_DEVICE void operator()(B block, shared<B>& storage) const {
    if (!move.when.holds() || !move.and_when.holds()) return;
    COLWARP_LOOP
    while (true) {
      const i64 tile = take_ticket(block, move.tickets, storage.ticket);
      const i64 first = tile * B::tile;
      // Every block ends on one ticket too many, so this one is the last.
      if (tile + 1 == divide_up(move.size, B::tile) + block.count() && block.thread() == 0)
        block.store_relaxed(move.tickets, u32{0});
      if (first >= move.size) return;
      move_tile(block, first, static_cast<int>(min<i64>(B::tile, move.size - first)), storage);
    }
  }

 private:
  template <block B>
  COLWARP_DEVICE void move_tile(B block, i64 first, int count, shared<B>& storage) const {
    const auto for_mine = [&](auto use) { for_my_striped(block, count, use); };
    const u32* stored_places =
        static_cast<const u32*>((ToPlaces ? move.to_rows : move.from_rows).data) + first;
    u32 places[B::items] = {}, slots[B::items] = {};
    u64 values[B::items] = {};
    for_mine([&](int i, int row) { places[i] = stored_places[row]; });
    if constexpr (ToPlaces) load(block, count, values, [&](int, int row) { return first + row; });

    storage.bins.find_slots(block, count, places, shift, slots, [](int, u32, u32) {});
    for_mine([&](int i, int) { storage.places[slots[i]] = places[i]; });
    block.sync();
    for_mine([&](int i, int slot) { places[i] = storage.places[slot]; });
    if constexpr (!ToPlaces) load(block, count, values, [&](int i, int) { return i64{places[i]}; });
    block.sync();

    for_mine(
        [&](int i, int own) { storage.values[ToPlaces ? static_cast<int>(slots[i]) : own] = values[i]; });
    block.sync();
    with_unsigned(move.bytes, [&]<class U>(U) {
      U* to = static_cast<U*>(move.to);
      for_mine([&](int i, int own) {
        if constexpr (ToPlaces) {
          to[places[i]] = static_cast<U>(storage.values[own]);
        } else {
          to[first + own] = static_cast<U>(storage.values[slots[i]]);
        }
      });
    });
  }

  template <block B, class Source>
  COLWARP_DEVICE void load(B block, int count, u64 (&values)[B::items], Source source) const {
    if (move.from == nullptr)
      return for_my_striped(block, count, [&](int i, int own) { values[i] = source(i, own); });
    with_unsigned(move.bytes, [&]<class U>(U) {
      const U* from = static_cast<const U*>(move.from);
      for_my_striped(block, count, [&](int i, int own) { values[i] = from[source(i, own)]; });
    });
  }
};

}  // namespace colwarp::detail
