// One pass of the radix sort: a stable partition by one digit, in one read and one write of the data. It is
// the binning kernel of Onesweep (see radix_plan.hpp). A bin holds the keys with one value of the digit.
//
// Each block takes a tile, and
//   1. ranks each key among the keys of its warp and bin, which also gives each warp's histogram,
//   2. scans those histograms, and publishes the tile's bin sizes for later tiles,
//   3. sorts the tile in shared storage, so that the writes to each bin coalesce,
//   4. finds where each of its bins starts in the output, by decoupled look-back, and
//   5. scatters the keys, and then the values.
#pragma once

#include "kernels/collective/column_view.hpp"
#include "kernels/collective/look_back.hpp"
#include "kernels/collective/scan.hpp"
#include "kernels/sort/radix_buffers.hpp"
#include "kernels/sort/radix_histogram.hpp"
#include "kernels/sort/radix_schedule.hpp"

namespace colwarp::detail {

constexpr launch_shape radix_shape(u64 key_bytes, bool carries) {
  if (key_bytes <= 4 && !carries) return {.threads = 512, .items = 18, .min_resident = 2};
  return {.threads = 384, .items = 12, .min_resident = 2};
}

// A launch sorts a portion of this many tiles, which bounds the look-back's memory and its counts.
inline constexpr i64 portion_tiles = 1 << 14;

template <class U, class Order, bool Carries>
struct sort_digit {
  static constexpr launch_shape shape = radix_shape(sizeof(U), Carries);
  // Blocks that loop over the tiles make a needless launch cheap. Other shapes have no registers for it.
  static constexpr bool loops = sizeof(U) == 8;

  template <block B>
  struct shared {
    union {
      U keys[B::tile];
      u64 values[Carries ? B::tile : 1];
    };
    // For each bin, what to add to a rank in the tile to get a row of the output.
    i64 scatter_offsets[digit_values];
    // Each warp's histogram, and after the scan the rank in the tile of its first key of each bin.
    u16 warp_bins[B::warps][digit_values];
    per_warp<B, u32> totals;
    u32 ticket;
  };

  sort_arrays arrays;
  Order order;
  int digit;
  const radix_schedule* schedule;
  bool is_prefix_pass;
  i64 portion_first;
  const i64* starts;  // of each bin in the output, after the earlier portions
  i64* next_starts;
  counter_chain<digit_values> chain;
  u32* tickets;
  span<bytes16> next_words;  // the look-back of the next launch, which this one clears

  template <block B>
  COLWARP_DEVICE void operator()(B block, shared<B>& storage) const {
    clear_next_look_back(block);
    if ((is_prefix_pass ? schedule->uses_prefix : schedule->uses_all_digits) == 0) return;
    const radix_schedule::pass pass = (is_prefix_pass ? schedule->prefix_passes : schedule->passes)[digit];
    if (!pass.is_needed) return;
    COLWARP_LOOP
    while (sort_next_tile(block, pass, storage) && loops) {
    }
  }

 private:
  // False if none is left.
  template <block B>
  COLWARP_DEVICE bool sort_next_tile(B block, const radix_schedule::pass& pass, shared<B>& storage) const {
    const row_range rows = schedule->rows;
    const u32 mask = schedule->digit_mask;

    clear_warp_histogram(block, storage);
    const auto tile = static_cast<int>(take_ticket(block, tickets, storage.ticket));
    const i64 first = rows.begin + portion_first + i64{tile} * B::tile;
    if (tile >= portion_tiles || first >= rows.end) return false;
    const auto size = static_cast<int>(min<i64>(B::tile, rows.end - first));

    U keys[B::items];
    int ranks[B::items];
    load_warp_striped(block, arrays.keys_in<U>(pass.from) + first, size, keys);
    read_later_rows(block, pass.from, {first, first + size}, rows.end);
    rank_in_warp(block, keys, mask, size, storage.warp_bins[block.warp()], ranks);
    block.sync();
    const auto bins = scan_warp_histograms(block, tile, storage);
    block.sync();
    sort_tile(block, keys, ranks, storage);

    u64 values[Carries ? B::items : 1];
    if constexpr (Carries) load_values(block, pass.from, first, size, values);
    find_scatter_offsets(block, tile, rows.begin, bins, storage);
    block.sync();

    u8 digits[B::items];
    scatter_keys(block, pass, mask, size, digits, storage);
    if constexpr (Carries) scatter_values(block, pass, size, values, ranks, digits, storage);
    return true;
  }

  template <block B>
  COLWARP_DEVICE void clear_next_look_back(B block) const {
    for (i64 i = block.index() * B::threads + block.thread(); i < next_words.size;
         i += block.count() * B::threads)
      next_words[i] = {};
  }

  template <block B>
  COLWARP_DEVICE static void clear_warp_histogram(B block, shared<B>& storage) {
    for (int i = block.lane(); i < digit_values; i += B::warp_width) storage.warp_bins[block.warp()][i] = 0;
  }

  COLWARP_DEVICE u32 digit_of(U key, u32 mask) const {
    return static_cast<u32>(order.sortable_key(key) >> (digit * digit_bits)) & mask;
  }

  // Warp-striped: a warp holds a stretch of the tile, and its lanes hold neighbouring rows of that.
  template <block B>
  COLWARP_DEVICE static int row_of(B block, int item) {
    return block.warp() * B::warp_width * B::items + block.lane() + item * B::warp_width;
  }

  template <block B, class Stored, class Held>
  COLWARP_DEVICE static void load_warp_striped(B block, const Stored* from, int size,
                                               Held (&mine)[B::items]) {
    const int first = row_of(block, 0);
    COLWARP_UNROLL
    for (int i = 0; i < B::items; ++i) {
      mine[i] = i * B::warp_width < size - first ? (from + first)[i * B::warp_width] : Held{};
    }
  }

  // The block's own values are loaded only once it has ranked the keys, so it asks for those too.
  // Wide ones gain nothing by that.
  template <block B>
  COLWARP_DEVICE void read_later_rows(B block, sort_buffer from, row_range own, i64 end) const {
    read_later_tile(block, {arrays.keys_in<U>(from), 0, {}, end}, sizeof(U), own, usual_lead_bytes / 2);
    const u8* values = Carries ? arrays.values_in<u8>(from) : nullptr;
    if (values != nullptr && arrays.value_bytes <= 4 && block.thread() == 0)
      block.read_ahead(values + own.begin * arrays.value_bytes,
                       static_cast<int>(own.size()) * arrays.value_bytes);
  }

  template <block B>
  COLWARP_DEVICE void load_values(B block, sort_buffer from, i64 first, int size,
                                  u64 (&mine)[B::items]) const {
    if (arrays.values_in<void>(from) == nullptr) {
      COLWARP_UNROLL
      for (int i = 0; i < B::items; ++i) mine[i] = first + row_of(block, i);
    } else {
      with_unsigned(arrays.value_bytes, [&]<class V>(V) {
        load_warp_striped(block, arrays.values_in<V>(from) + first, size, mine);
      });
    }
  }

  // Sets ranks[i] to the number of earlier keys of the warp in the same bin, with the bin in the low bits.
  // Padding goes to the last bin, so it stays behind the real keys.
  template <block B>
  COLWARP_DEVICE void rank_in_warp(B block, const U (&keys)[B::items], u32 mask, int size, u16* counts,
                                   int (&ranks)[B::items]) const {
    using lanes = typename B::lane_mask;
    const lanes earlier = (lanes{1} << block.lane()) - 1;
    COLWARP_UNROLL
    for (int i = 0; i < B::items; ++i) {
      const u32 bin =
          i * B::warp_width < size - row_of(block, 0) ? digit_of(keys[i], mask) : digit_values - 1;
      const lanes peers = block.match(bin, digit_bits);
      const int rank = counts[bin] + block.count_ones(peers & earlier);
      ranks[i] = rank << digit_bits | static_cast<int>(bin);
      block.sync_warp();
      const bool is_last_peer = (peers & ~earlier) == earlier + 1;
      if (is_last_peer) counts[bin] = static_cast<u16>(rank + 1);
      block.sync_warp();
    }
  }

  // The bins that one thread looks after, and where they lie in the sorted tile.
  template <block B>
  struct my_bins {
    static constexpr int count = divide_up(digit_values, B::threads);
    u32 sizes[count];
    u32 first_rank;

    template <class Use>
    COLWARP_DEVICE static void for_each(B block, Use use) {
      for (int i = 0; i < count && block.thread() * count < digit_values; ++i)
        use(i, block.thread() * count + i);
    }
  };

  template <block B>
  COLWARP_DEVICE my_bins<B> scan_warp_histograms(B block, int tile, shared<B>& storage) const {
    my_bins<B> bins{};
    u32 total = 0;
    bins.for_each(block, [&](int i, int bin) {
      COLWARP_UNROLL
      for (int warp = 0; warp < B::warps; ++warp) bins.sizes[i] += storage.warp_bins[warp][bin];
      // Padding swells the last bin's count, but only in the last tile, which nobody reads.
      chain.publish_own(block, tile, bin, bins.sizes[i]);
      total += bins.sizes[i];
    });
    u32 rank = bins.first_rank = exclusive_scan_block(block, total, plus<u32>{}, storage.totals).before;
    bins.for_each(block, [&](int, int bin) {
      COLWARP_UNROLL
      for (int warp = 0; warp < B::warps; ++warp) {
        const u32 count = storage.warp_bins[warp][bin];
        storage.warp_bins[warp][bin] = static_cast<u16>(rank);
        rank += count;
      }
    });
    return bins;
  }

  // Turns ranks in the warp into ranks in the tile, and puts each key at its rank in shared storage.
  template <block B>
  COLWARP_DEVICE static void sort_tile(B block, const U (&keys)[B::items], int (&ranks)[B::items],
                                       shared<B>& storage) {
    COLWARP_UNROLL
    for (int i = 0; i < B::items; ++i) {
      ranks[i] = (ranks[i] >> digit_bits) + storage.warp_bins[block.warp()][ranks[i] & (digit_values - 1)];
      storage.keys[ranks[i]] = keys[i];
    }
  }

  // Waits for the bin sizes of earlier tiles. A portion's last tile leaves the bin starts for the next
  // portion.
  template <block B>
  COLWARP_DEVICE void find_scatter_offsets(B block, int tile, i64 result_first, const my_bins<B>& bins,
                                           shared<B>& storage) const {
    u32 rank = bins.first_rank;
    bins.for_each(block, [&](int i, int bin) {
      const i64 start = starts[bin] + chain.look_back(block, tile, bin, bins.sizes[i]);
      storage.scatter_offsets[bin] = result_first + start - rank;
      rank += bins.sizes[i];
      if (tile == portion_tiles - 1) next_starts[bin] = start + bins.sizes[i];
    });
  }

  // Striped: neighbouring threads visit neighbouring ranks.
  template <block B, class Use>
  COLWARP_DEVICE static void for_my_ranks(B block, int size, Use use) {
    COLWARP_UNROLL
    for (int i = 0; i < B::items; ++i) {
      if (i * B::threads < size - block.thread()) use(i, block.thread() + i * B::threads);
    }
  }

  // Keeps each key's digit for scatter_values, which overwrites the keys in shared storage.
  template <block B>
  COLWARP_DEVICE void scatter_keys(B block, const radix_schedule::pass& pass, u32 mask, int size,
                                   u8 (&digits)[B::items], const shared<B>& storage) const {
    U* to = arrays.keys_in<U>(pass.to);
    for_my_ranks(block, size, [&](int i, int rank) {
      const U key = storage.keys[rank];
      digits[i] = static_cast<u8>(digit_of(key, mask));
      if (!Carries || arrays.wants_keys || !pass.is_last) to[storage.scatter_offsets[digits[i]] + rank] = key;
    });
  }

  template <block B>
  COLWARP_DEVICE void scatter_values(B block, const radix_schedule::pass& pass, int size,
                                     const u64 (&values)[B::items], const int (&ranks)[B::items],
                                     const u8 (&digits)[B::items], shared<B>& storage) const {
    block.sync();
    COLWARP_UNROLL
    for (int i = 0; i < B::items; ++i) storage.values[ranks[i]] = values[i];
    block.sync();
    with_unsigned(pass.is_last ? arrays.final_value_bytes : arrays.value_bytes, [&]<class V>(V) {
      V* to = arrays.values_in<V>(pass.to);
      for_my_ranks(block, size, [&](int i, int rank) {
        to[storage.scatter_offsets[digits[i]] + rank] = static_cast<V>(storage.values[rank]);
      });
    });
  }
};

}  // namespace colwarp::detail
