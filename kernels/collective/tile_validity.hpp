// The validity bitmap of a tile in shared storage, with prefix counts that give the non-null rows of any
// range in constant time.
#pragma once

#include "kernels/collective/column_view.hpp"
#include "kernels/collective/scan.hpp"

namespace colwarp::detail {

// A stretch of N bits in registers.
template <int N>
struct bit_run {
  u32 words[divide_up(N, 32)];

  COLWARP_DEVICE bool operator[](int i) const { return ((words[i / 32] >> (i % 32)) & 1) != 0; }

  // Constant indices keep a word or two in their registers.
  COLWARP_DEVICE void set(u32 i) {
    if constexpr (N > 32 && N <= 64) {
      const u64 bit = u64{1} << i;
      words[0] |= static_cast<u32>(bit);
      words[1] |= static_cast<u32>(bit >> 32);
    } else {
      words[N <= 32 ? 0 : i / 32] |= u32{1} << (i % 32);
    }
  }

  COLWARP_DEVICE static bit_run all() {
    bit_run bits;
    for (u32& word : bits.words) word = ~u32{0};
    return bits;
  }
};

template <int Items>
class tile_validity {
 public:
  // Item i is row row_of(i), and rows outside the column are absent. Ready after the next sync.
  template <block B, class RowOf>
  COLWARP_DEVICE void build(B block, const column_view& rows, RowOf row_of) {
    for (int i = block.thread(); i < word_count; i += B::threads) {
      const i64 row = row_of(i * 32);
      const i64 missing = max(-row, i64{0});
      words_[i].bits =
          missing >= 32 ? 0 : static_cast<u32>(rows.validity.word(row + missing, rows.size) << missing);
    }
  }

  // Once the bits are ready, this makes before() and within() ready after the next sync.
  template <block B>
  COLWARP_DEVICE void scan_counts(B block) {
    if (block.warp() != 0) return;
    u32 total = 0;
    for (int i = block.lane(); i < round_up(word_count, B::warp_width); i += B::warp_width) {
      const u32 ones = i < word_count ? block.count_ones(words_[i].bits) : 0;
      const u32 through = total + inclusive_scan_warp(block, ones, plus<u32>{});
      if (i < word_count) words_[i].ones_before = through - ones;
      total = block.shuffle(through, B::warp_width - 1);
    }
  }

  // The set bits before item + step. In an unrolled loop, steps of whole words cost no arithmetic.
  template <block B>
  COLWARP_DEVICE int before(B block, u32 item, u32 step = 0) const {
    const u32 bit = item % 32 + step;
    const word held = (words_ + item / 32)[bit / 32];
    return static_cast<int>(held.ones_before + block.count_ones(held.bits & ((u32{1} << (bit % 32)) - 1)));
  }

  template <block B>
  COLWARP_DEVICE int within(B block, u32 begin, u32 end) const {
    return before(block, end) - before(block, begin);
  }

  // The first item from `low` to `high` by which `count` bits are set, counting its own, or else `high`.
  template <block B>
  COLWARP_DEVICE int first_to_count(B block, int count, int low, int high) const {
    COLWARP_LOOP
    while (low < high) {
      const int middle = (low + high) / 2;
      if (before(block, middle + 1) >= count) {
        high = middle;
      } else {
        low = middle + 1;
      }
    }
    return low;
  }

  COLWARP_DEVICE bool is_set(u32 item, u32 step) const {
    const u32 bit = item % 32 + step;
    return ((words_ + item / 32)[bit / 32].bits & (u32{1} << (bit % 32))) != 0;
  }
  COLWARP_DEVICE bool operator[](u32 item) const { return is_set(item, 0); }

  // The bits from `item` on, with junk above the N.
  template <int N>
  COLWARP_DEVICE bit_run<N> run(u32 item) const {
    bit_run<N> bits;
    COLWARP_UNROLL
    for (int i = 0; i < divide_up(N, 32); ++i) {
      const word* pair = words_ + item / 32 + i;
      bits.words[i] = static_cast<u32>((pair[0].bits | u64{pair[1].bits} << 32) >> (item % 32));
    }
    return bits;
  }

 private:
  static constexpr int word_count = Items / 32 + 1;
  struct alignas(8) word {
    u32 bits, ones_before;
  };
  word words_[word_count];
};

}  // namespace colwarp::detail
