// The kernels of stream compaction. The mask comes as bit_counts, so each row finds its place with no scan.
#pragma once

#include "kernels/bitmap/bit_counts.hpp"
#include "kernels/collective/load.hpp"

namespace colwarp::detail {

// Values of one Unit each, with zeros for nulls. Without values, a row's value is its number.
template <class Unit>
struct keep_values {
  static constexpr launch_shape shape{.threads = 256, .items = sizeof(Unit) <= 8 ? 8 : 4, .min_resident = 5};
  static constexpr bool is_compute_bound = sizeof(Unit) >= 4;  // the common widths
  template <block B>
  using shared = no_storage;

  column_view rows;
  bit_counts kept;
  Unit* out;

  template <block B>
  COLWARP_DEVICE void operator()(B block, no_storage&) const {
    const i64 first = block.index() * B::tile;
    const auto size = static_cast<u32>(min<i64>(B::tile, rows.size - first));
    const counted_word* words = kept.words + first / 64;
    // The loads of the values wait for these words.
    constexpr int lead_tiles = 96;
    constexpr int word_bytes = sizeof(counted_word);
    read_later_bytes(block, {reinterpret_cast<const u8*>(kept.words), rows.size / 64 * word_bytes},
                     {first / 64 * word_bytes, (first + B::tile) / 64 * word_bytes},
                     lead_tiles * B::tile / 64 * word_bytes);
    const i64 first_place = words->ones_before;

    int places[B::items];
    COLWARP_UNROLL
    for (int item = 0; item < B::items; ++item) {
      const u32 i = block.thread() + item * B::threads;
      const counted_word word = words[min(i, size) / 64];
      const u64 through_mine = word.bits << (63 - i % 64);
      const int place = static_cast<int>(word.ones_before - first_place) + block.count_ones(through_mine) - 1;
      places[item] = i < size && through_mine >> 63 != 0 ? place : -1;
    }
    const auto for_kept = [&](auto use) {
      COLWARP_UNROLL
      for (int item = 0; item < B::items; ++item) {
        if (places[item] >= 0) use(item, first + block.thread() + item * B::threads);
      }
    };

    Unit values[B::items];
    if (rows.values != nullptr) {
      for_kept([&](int item, i64 row) { values[item] = rows.get<Unit>(row); });
    } else if constexpr (is_same<Unit, u64>) {
      for_kept([&](int item, i64 row) { values[item] = row; });
    }
    if (rows.validity.is_present())
      for_kept([&](int item, i64 row) { values[item] = rows.validity[row] ? values[item] : Unit{}; });
    for_kept([&](int item, i64) { (out + first_place)[places[item]] = values[item]; });
  }
};

// Step i filters word i of the rows that are set in both bitmaps, into a zeroed bitmap.
struct keep_bits {
  bitmap first, second;
  i64 size;
  bit_counts kept;
  u32* out;

  template <block B>
  COLWARP_DEVICE void operator()(B block, i64 index) const {
    const counted_word mask = kept.words[index];
    const u64 bits = first.word(index * 64, size) & second.word(index * 64, size);
    u64 packed = 0;
    u64 next = 1;
    for (u64 rest = mask.bits; rest != 0; rest &= rest - 1, next *= 2) {
      if ((bits & rest & (0 - rest)) != 0) packed |= next;
    }
    int shift = static_cast<int>(mask.ones_before % 32);
    for (u32* word = out + mask.ones_before / 32; packed != 0; ++word, packed >>= 32 - shift, shift = 0) {
      block.atomic_or(word, static_cast<u32>(packed << shift), scope::device);
    }
  }
};

template <class T, class Predicate>
struct test_row {
  span<const T> rows;
  Predicate keeps;
  u32* mask;

  template <block B>
  COLWARP_DEVICE void operator()(B block, i64 row) const {
    write_bit(block, mask, row, rows.size, row < rows.size && keeps(rows[row]));
  }
};

}  // namespace colwarp::detail
