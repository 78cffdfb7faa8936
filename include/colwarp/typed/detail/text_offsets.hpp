// The offsets of a user's text result: a scan of its lengths, in one pass with look-back.
#pragma once

#include "colwarp/typed/kit.hpp"

namespace colwarp::detail {

struct text_extent {
  i64 bytes;
  u64 negative_lengths;
};

struct scan_text_lengths {
  static constexpr launch_shape shape{.threads = 256, .items = 4};
  template <block B>
  struct shared {
    per_warp<B, i64> totals;
    look_back_ref<plus<i64>>::shared chain;
  };

  column_ref<i32> lengths;
  look_back_ref<plus<i64>> chain;
  row_numbers offsets;  // the first is zero already
  text_extent* extent;  // zeroed

  template <block B>
  COLWARP_DEVICE void operator()(B block, shared<B>& storage) const {
    const i64 first = chain.take_tile(block, storage.chain) * B::tile;
    const auto mine = load_blocked(block, lengths, first);
    i64 sum = 0;
    COLWARP_UNROLL
    for (int item = 0; item < B::items; ++item) {
      sum += mine[item];
      if (mine[item] < 0) block.atomic_add(&extent->negative_lengths, u64{1}, scope::device);
    }
    const auto in_tile = exclusive_scan_block(block, sum, plus<i64>{}, storage.totals);
    i64 end = chain.exclusive_prefix(block, in_tile.total, storage.chain) + in_tile.before;
    COLWARP_UNROLL
    for (int item = 0; item < B::items; ++item) {
      const i64 row = first + blocked_index(block, item);
      end += mine[item];
      if (row < lengths.size) offsets.set(row + 1, end);
      if (row == lengths.size - 1) extent->bytes = end;
    }
  }
};

// Waits.
template <executor E>
text_extent write_text_offsets(E& device, const column_ref<i32>& lengths, row_numbers offsets) {
  const look_back chain(device, divide_up(lengths.size, scan_text_lengths::shape.tile()), plus<i64>{});
  const auto extent = zeroed_buffer<text_extent>(device, 1);
  device.fill(offsets.data, 0, offsets.bytes);
  launch_over(device, scan_text_lengths{lengths, chain.for_next_launch(), offsets, extent.data()},
              lengths.size);
  return to_host(device, extent)[0];
}

}  // namespace colwarp::detail
