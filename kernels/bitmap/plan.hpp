#pragma once

#include "kernels/bitmap/kernels.hpp"
#include "kernels/collective/each_index.hpp"

namespace colwarp::detail {

// The two must not overlap.
template <executor E>
void copy_bitmap(E& device, bitmap from, u8* to, i64 to_offset, i64 size) {
  if (size == 0) return;
  launch_each(device, divide_up(to_offset % 8 + size, 8),
              copy_bitmap_byte{from, to + to_offset / 8, to_offset % 8, size});
}

// The words of a bit_counts, over the rows that are set in both bitmaps.
template <executor E>
buffer<counted_word> build_bit_counts(E& device, i64 size, bitmap first, bitmap second = {}) {
  if (!first.is_present() && !second.is_present()) return {};
  buffer<counted_word> words(device, size / 64 + 1);
  const i64 share = round_up(divide_up(words.size(), device.template resident_blocks<count_bits<true>>()),
                             count_bits<true>::shape.tile());
  const buffer<i64> totals(device, divide_up(words.size(), share));
  const span<counted_word> all{words.data(), words.size()};
  device.launch(count_bits<true>{first, second, size, all, share, totals.data()}, totals.size());
  device.launch(count_bits<false>{first, second, size, all, share, totals.data()}, totals.size());
  return words;
}

}  // namespace colwarp::detail
