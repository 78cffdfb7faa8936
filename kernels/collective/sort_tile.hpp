// A stable radix sort of one tile in shared storage, like CUB's BlockRadixSort. Each pass ranks the items of
// a warp by matching their 8-bit digits, scans the warps' histograms, and scatters the items to their ranks.
#pragma once

#include "kernels/collective/scan.hpp"

namespace colwarp::detail {

// Keys stay where they are, and an order lists their items. All threads make each call together, with the
// keys and the order synced, and the order is synced again on return.
template <block B>
class tile_sorter {
 public:
  u64 keys[B::tile];

  // Only the bits in which keys differ count. The highest of those nearly always settle the order, so they
  // are tried alone first.
  COLWARP_DEVICE void sort(B block, u16* order) {
    const u64 differing = reduce_or(block, [&](int i) { return keys[i] ^ keys[0]; });
    const int end = 64 - block.leading_zeros(differing);
    const int lowest = block.count_ones(~differing & (differing - 1));
    COLWARP_LOOP
    for (int begin = max(lowest, end - prefix_bits);; begin = lowest) {
      COLWARP_LOOP
      for (int shift = begin; shift < end; shift += bin_bits)
        sort_by(block, order, [&](u32 item) { return static_cast<u32>(keys[item] >> shift) % bins; });
      if (begin == lowest) return;
      if (reduce_or(block, [&](int i) { return keys[order[i]] < keys[order[max(i - 1, 0)]] ? 1 : 0; }) == 0)
        return;
    }
  }

  // bin_of(item) is under 256.
  template <class BinOf>
  COLWARP_DEVICE void sort_by(B block, u16* order, BinOf bin_of) {
    if constexpr (B::threads == 1) return sort_alone(order, bin_of);
    using lanes = typename B::lane_mask;
    const lanes earlier = (lanes{1} << block.lane()) - 1;
    u16* places = places_[block.warp()];
    for (int bin = block.lane(); bin < bins; bin += B::warp_width) places[bin] = 0;
    block.sync_warp();

    entry mine[B::items];  // an item, its bin, and how many of the warp's items come before it there
    COLWARP_UNROLL
    for (int i = 0; i < B::items; ++i) {
      const u32 item = order[(block.warp() * B::items + i) * B::warp_width + block.lane()];
      const u32 bin = bin_of(item);
      const lanes peers = block.match(bin, bin_bits);
      const u32 before = places[bin] + block.count_ones(peers & earlier);
      mine[i] = (entry{before} << item_bits | item) << bin_bits | bin;
      block.sync_warp();
      if ((peers & ~earlier) == earlier + 1) places[bin] = static_cast<u16>(before + 1);
      block.sync_warp();
    }
    block.sync();
    scan_histograms(block);
    block.sync();
    COLWARP_UNROLL
    for (int i = 0; i < B::items; ++i) {
      const auto before = static_cast<u32>(mine[i] >> (item_bits + bin_bits));
      order[places[mine[i] % bins] + before] = static_cast<u16>((mine[i] >> bin_bits) % (1 << item_bits));
    }
    block.sync();
  }

 private:
  static constexpr int bin_bits = 8;
  static constexpr int bins = 1 << bin_bits;
  static constexpr int item_bits = B::tile <= 1 << 12 ? 12 : 14;
  static constexpr int prefix_bits = 40;
  static_assert(B::tile <= 1 << item_bits);
  using entry = choose<B::tile / B::warps <= 1 << (32 - item_bits - bin_bits), u32, u64>;

  // A lone thread has no peers to match, and is faster with all its bins looked up first.
  template <class BinOf>
  COLWARP_DEVICE static void sort_alone(u16* order, BinOf bin_of) {
    u32 entries[B::tile];
    for (int i = 0; i < B::tile; ++i) entries[i] = u32{order[i]} << bin_bits | bin_of(order[i]);
    u32 places[bins] = {};
    for (const u32 each : entries) ++places[each % bins];
    u32 total = 0;
    for (u32& place : places) {
      const u32 count = place;
      place = total;
      total += count;
    }
    for (const u32 each : entries) order[places[each % bins]++] = static_cast<u16>(each >> bin_bits);
  }

  struct bit_or {
    COLWARP_DEVICE u64 identity() const { return 0; }
    COLWARP_DEVICE u64 combine(u64 a, u64 b) const { return a | b; }
  };

  // The bits that are set in any bits_of(i) of the tile.
  template <class BitsOf>
  COLWARP_DEVICE u64 reduce_or(B block, BitsOf bits_of) {
    u64 bits = 0;
    for (int i = block.thread(); i < B::tile; i += B::threads) bits |= bits_of(i);
    bits = exclusive_scan_block(block, bits, bit_or{}, totals_).total;
    block.sync();
    return bits;
  }

  COLWARP_DEVICE void scan_histograms(B block) {
    const auto for_my_counts = [&](auto use) {
      constexpr int my_bins = divide_up(bins, B::threads);
      for (int bin = block.thread() * my_bins; bin < min((block.thread() + 1) * my_bins, int{bins}); ++bin) {
        for (int warp = 0; warp < B::warps; ++warp) use(places_[warp][bin]);
      }
    };
    u64 total = 0;
    for_my_counts([&](u16 count) { total += count; });
    u64 place = exclusive_scan_block(block, total, plus<u64>{}, totals_).before;
    for_my_counts([&](u16& count) {
      const u64 next = place + count;
      count = static_cast<u16>(place);
      place = next;
    });
  }

  u16 places_[B::warps][bins];  // each warp's count of a bin, and then its first place in the order
  per_warp<B, u64> totals_;
};

}  // namespace colwarp::detail
