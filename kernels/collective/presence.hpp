// Which items of a tile hold a value, in shared storage.
#pragma once

#include "kernels/collective/column_view.hpp"

namespace colwarp::detail {

// A stretch of N bits in registers.
template <int N>
struct bit_run {
  u32 words[divide_up(N, 32)];

  COLWARP_DEVICE bool operator[](int i) const { return ((words[i / 32] >> (i % 32)) & 1) != 0; }

  COLWARP_DEVICE static bit_run all() {
    bit_run bits;
    for (u32& word : bits.words) word = ~u32{0};
    return bits;
  }

  // The set bits among the first `limit`, which may be any number.
  template <block B>
  COLWARP_DEVICE int count(B block, int limit) const {
    int ones = 0;
    COLWARP_UNROLL
    for (int i = 0; i < N; i += 32) {
      const int bits = clamp(min(limit, N) - i, 0, 32);
      ones += block.count_ones(words[i / 32] & static_cast<u32>((u64{1} << bits) - 1));
    }
    return ones;
  }
};

template <int Items>
class presence {
 public:
  // Item i is row row_of(i), and rows outside the column are absent. Ready after the next sync.
  template <block B, class RowOf>
  COLWARP_DEVICE void build(B block, const column_view& rows, RowOf row_of) {
    for (int i = block.thread(); i < word_count; i += B::threads) {
      const i64 row = row_of(i * 32);
      const i64 missing = max(-row, i64{0});
      words_[i] =
          missing >= 32 ? 0 : static_cast<u32>(rows.validity.word(row + missing, rows.size) << missing);
    }
  }

  // The bits from `item` on, with junk above the N.
  template <int N>
  COLWARP_DEVICE bit_run<N> run(u32 item) const {
    bit_run<N> bits;
    COLWARP_UNROLL
    for (int i = 0; i < divide_up(N, 32); ++i) {
      const u32* pair = words_ + item / 32 + i;
      bits.words[i] = static_cast<u32>((pair[0] | u64{pair[1]} << 32) >> (item % 32));
    }
    return bits;
  }

 private:
  static constexpr int word_count = Items / 32 + 1;
  u32 words_[word_count];
};

}  // namespace colwarp::detail
