// Kernels that copy, combine, convert and count bitmaps.
#pragma once

#include "kernels/bitmap/bit_counts.hpp"
#include "kernels/bitmap/byte_flags.hpp"
#include "kernels/collective/column_view.hpp"
#include "kernels/collective/fault.hpp"
#include "kernels/collective/look_back.hpp"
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

// Builds bit_counts for the rows that are set in both bitmaps, as one scan with look-back. Each warp has a
// stretch of the tile's words.
struct count_bits {
  static constexpr launch_shape shape{.threads = 256, .items = 2, .min_resident = 8};
  template <block B>
  struct shared {
    per_warp<B, int> totals;
    look_back_ref<plus<i64>>::shared chain;
  };

  bitmap first, second;
  byte_flags flags;  // a third condition, if it has bytes
  i64 size;
  span<counted_word> words;
  look_back_ref<plus<i64>> chain;
  const u32* is_needed;  // if it is there and 0, nothing is written

  template <block B>
  COLWARP_DEVICE void operator()(B block, shared<B>& storage) const {
    if (is_needed != nullptr && *is_needed == 0) return;
    const i64 tile = chain.take_tile(block, storage.chain);
    const i64 mine = tile * B::tile + block.warp() * B::warp_width * B::items + block.lane();
    u64 bits[B::items];
    read_words(block, tile, mine, bits);

    int before[B::items];
    int in_warp = 0;
    COLWARP_UNROLL
    for (int item = 0; item < B::items; ++item) {
      const auto sums = exclusive_scan_warp(block, block.count_ones(bits[item]), plus<int>{});
      before[item] = in_warp + sums.before;
      in_warp += sums.total;
    }
    const int from_last_lane = block.lane() == B::warp_width - 1 ? in_warp : 0;
    const auto in_tile = exclusive_scan_block(block, from_last_lane, plus<int>{}, storage.totals);
    const i64 earlier = chain.exclusive_prefix(block, in_tile.total, storage.chain) + in_tile.before;
    COLWARP_UNROLL
    for (int item = 0; item < B::items; ++item) {
      const i64 index = mine + item * B::warp_width;
      if (index < words.size) words[index] = {bits[item], earlier + before[item]};
    }
  }

 private:
  template <block B>
  COLWARP_DEVICE void read_words(B block, i64 tile, i64 mine, u64 (&bits)[B::items]) const {
    const auto read_each = [&](auto read) {
      COLWARP_UNROLL
      for (int item = 0; item < B::items; ++item) bits[item] = read(mine + item * B::warp_width);
    };
    read_later_bytes(block, flags.bytes, {tile * B::tile * 64, (tile + 1) * B::tile * 64});
    // Flags are eight times the bytes, so their loads must overlap, which takes a loop with no branch.
    const bool has_only_flags = flags.bytes.data != nullptr && !first.is_present() && !second.is_present();
    if (has_only_flags && flags.is_aligned() && (tile + 1) * B::tile * 64 <= size)
      return read_each([&](i64 index) {
        return flags.whole_word(2 * index) | u64{flags.whole_word(2 * index + 1)} << 32;
      });
    read_each([&](i64 index) { return word_at(index); });
  }

  COLWARP_DEVICE u64 word_at(i64 index) const {
    if (index >= words.size) return 0;
    const u64 bits = first.word(index * 64, size) & second.word(index * 64, size);
    return flags.bytes.data == nullptr
               ? bits
               : bits & (flags.word(2 * index) | u64{flags.word(2 * index + 1)} << 32);
  }
};

}  // namespace colwarp::detail
