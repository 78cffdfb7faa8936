// Kernels that copy, combine, convert and count bitmaps.
#pragma once

#include "kernels/bitmap/bit_counts.hpp"
#include "kernels/bitmap/byte_flags.hpp"
#include "kernels/collective/column_view.hpp"
#include "kernels/collective/fault.hpp"
#include "kernels/collective/row_numbers.hpp"
#include "kernels/collective/scan.hpp"
#include "kernels/keys/sortable_key.hpp"

namespace colwarp::detail {

// Step i writes byte i of a bitmap that starts `offset` bits into `to`, and keeps the bits around it.
struct copy_bitmap_byte {
  bitmap from;
  u8* to;
  i64 offset;  // under 8
  i64 size;

  template <block B>
  COLWARP_DEVICE void operator()(B, i64 index) const {
    const i64 first = index * 8 - offset;
    if (first >= 0 && first + 8 <= size) {
      to[index] = static_cast<u8>(from.run<8>(first));
      return;
    }
    u32 byte = to[index];
    for (i64 row = max(first, i64{0}); row < min(first + 8, size); ++row) {
      byte = (byte & ~(1U << (row - first))) | u32{from[row]} << (row - first);
    }
    to[index] = static_cast<u8>(byte);
  }
};

// Step i looks for a null in word i.
struct find_null {
  bitmap validity;
  i64 size;
  fault* found;

  template <block B>
  COLWARP_DEVICE void operator()(B block, i64 index) const {
    const u64 nulls = ~validity.word(index * 64, size);
    const i64 row = index * 64 + block.count_ones(~nulls & (nulls - 1));
    if (nulls != 0 && row < size) found->record(block, row);
  }
};

struct mark_non_nan {
  integer_column stored;
  sort_order<u64> order;
  u32* validity;

  template <block B>
  COLWARP_DEVICE void operator()(B block, i64 row) const {
    const i64 size = stored.rows.size;
    write_bit(block, validity, row, size,
              row < size && stored.rows.validity[row] && !order.is_nan(stored.stored(row)));
  }
};

// Step i writes word i of the rows that are set in both bitmaps.
struct intersect_word {
  bitmap first, second;
  i64 size;
  u32* words;

  template <block B>
  COLWARP_DEVICE void operator()(B, i64 index) const {
    words[index] = static_cast<u32>(first.word(index * 32, size) & second.word(index * 32, size));
  }
};

struct unpack_bit {
  bitmap bits;
  u8* bytes;

  template <block B>
  COLWARP_DEVICE void operator()(B, i64 row) const {
    bytes[row] = bits[row] ? 1 : 0;
  }
};

struct pack_word {
  byte_flags flags;
  u32* words;

  template <block B>
  COLWARP_DEVICE void operator()(B, i64 index) const {
    words[index] = flags.word(index);
  }
};

// Step i lists the rows that are set in word i. With few of them, that is faster than a thread for each row.
struct list_set_bits {
  static constexpr i64 least_rows_per_bit = 12;

  bit_counts counts;
  row_numbers out;

  template <block B>
  COLWARP_DEVICE void operator()(B block, i64 index) const {
    const counted_word word = counts.words[index];
    i64 place = word.ones_before;
    COLWARP_LOOP
    for (u64 rest = word.bits; rest != 0; rest &= rest - 1)
      out.set(place++, 64 * index + block.count_ones(~rest & (rest - 1)));
  }
};

// Builds bit_counts for the rows that are set in both bitmaps. The first pass fills in the bits and totals
// each block's share of the words, and the second scans them (reduce-then-scan).
template <bool FirstPass>
struct count_bits {
  static constexpr launch_shape shape{.threads = 512, .items = 1};
  template <block B>
  struct shared {
    per_warp<B, i64> totals;
    per_warp<B, int> step_totals;
  };

  bitmap first, second;
  i64 size;
  span<counted_word> words;
  i64 share;
  i64* share_totals;
  byte_flags flags;  // a third condition, if it has bytes

  template <block B>
  COLWARP_DEVICE void operator()(B block, shared<B>& storage) const {
    const row_range mine{block.index() * share, min((block.index() + 1) * share, words.size)};
    i64 ones = 0;
    if constexpr (FirstPass) {
      for (i64 i = mine.begin + block.thread(); i < mine.end; i += B::threads) {
        u64 bits = first.word(i * 64, size) & second.word(i * 64, size);
        if (flags.bytes.data != nullptr) bits &= flags.word(2 * i) | u64{flags.word(2 * i + 1)} << 32;
        words[i] = {bits, 0};
        ones += block.count_ones(bits);
      }
      ones = reduce_block(block, ones, plus<i64>{}, storage.totals);
      if (block.thread() == 0) share_totals[block.index()] = ones;
    } else {
      for (i64 i = block.thread(); i < block.index(); i += B::threads) ones += share_totals[i];
      ones = exclusive_scan_block(block, ones, plus<i64>{}, storage.totals).total;
      const auto bits_at = [&](i64 i) { return i < mine.end ? words[i].bits : 0; };
      u64 next = bits_at(mine.begin + block.thread());  // a step ahead, so that its wait overlaps the scan
      for (i64 step = mine.begin; step < mine.end; step += B::threads) {
        const i64 i = step + block.thread();
        const u64 bits = next;
        next = bits_at(i + B::threads);
        block.sync();
        const auto sums =
            exclusive_scan_block(block, block.count_ones(bits), plus<int>{}, storage.step_totals);
        if (i < mine.end) words[i] = {bits, ones + sums.before};
        ones += sums.total;
      }
    }
  }
};

}  // namespace colwarp::detail
