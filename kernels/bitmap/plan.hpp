#pragma once

#include "kernels/bitmap/kernels.hpp"
#include "kernels/collective/look_back_plan.hpp"
#include "kernels/device/each_index.hpp"

namespace colwarp::detail {

// The two must not overlap.
template <executor E>
void copy_bitmap(E& device, bitmap from, u8* to, i64 to_offset, i64 size) {
  if (size == 0) return;
  launch_each(device, divide_up(to_offset % 8 + size, 8),
              copy_bitmap_byte{from, to + to_offset / 8, to_offset % 8, size});
}

// Fills in the words of a bit_counts, over the rows that are set in both bitmaps.
template <executor E>
void fill_bit_counts(E& device, i64 size, bitmap first, bitmap second, counted_word* words,
                     byte_flags flags = {}, const u32* is_needed = nullptr) {
  const span<counted_word> all{words, bit_count_words(size)};
  const i64 tiles = divide_up(all.size, tile_on<count_bits>(device));
  const chain_memory chain(device, tiles, sizeof(i64));
  device.launch(count_bits{.first = first,
                           .second = second,
                           .flags = flags,
                           .size = size,
                           .words = all,
                           .chain = {{{}, chain.words()}, chain.tickets()},
                           .is_needed = is_needed},
                tiles);
}

// No words where there is no bitmap.
template <executor E>
buffer<counted_word> build_bit_counts(E& device, i64 size, bitmap first, bitmap second = {}) {
  if (!first.is_present() && !second.is_present()) return {};
  buffer<counted_word> words(device, bit_count_words(size));
  fill_bit_counts(device, size, first, second, words.data());
  return words;
}

}  // namespace colwarp::detail
