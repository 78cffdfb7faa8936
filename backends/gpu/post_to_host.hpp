// A download of a few bytes, such as the size of a result. A query waits for dozens of those, and a kernel
// brings each sooner than the runtime's copy and wait do.
#pragma once

#include "kernels/device/each_index.hpp"

namespace colwarp::detail {

// Step i writes four bytes to word i of pinned memory, beside a mark. A host that sees the mark has the
// bytes, with no fence and without asking the runtime.
struct post_to_host {
  static constexpr i64 most_bytes = 8192;
  static constexpr int bytes_per_word = 4;
  static constexpr u64 arrived = u64{1} << 32;

  const u8* from;
  i64 bytes;
  u64* words;  // start as zeros

  template <block B>
  COLWARP_DEVICE void operator()(B block, i64 index) const {
    u64 word = arrived;
    COLWARP_UNROLL
    for (int i = 0; i < bytes_per_word; ++i) {
      if (index * bytes_per_word + i < bytes) word |= u64{from[index * bytes_per_word + i]} << (8 * i);
    }
    block.store_relaxed(words + index, word);
  }
};

}  // namespace colwarp::detail
