// A row number of 64 bits has room for a key of up to 32, its rider. The sort by one key then brings the next
// key into that order too, which otherwise takes a random gather.
#pragma once

#include "kernels/collective/column_view.hpp"
#include "kernels/collective/tile.hpp"

namespace colwarp::detail {

inline constexpr launch_shape rider_shape{.threads = 256, .items = 4};

struct pack_riders {
  static constexpr launch_shape shape = rider_shape;
  template <block B>
  using shared = no_storage;

  column_view keys;
  int key_bytes;
  u64* words;

  template <block B>
  COLWARP_DEVICE void operator()(B block, no_storage&) const {
    const i64 first = block.index() * B::tile;
    with_unsigned(key_bytes, [&]<class U>(U) {
      const auto riders = load_striped(block, span<const U>{keys.data<U>(), keys.size}, first);
      COLWARP_UNROLL
      for (int i = 0; i < B::items; ++i) {
        const i64 row = first + striped_index(block, i);
        if (row < keys.size) words[row] = u64{riders[i]} << 32 | row;
      }
    });
  }
};

struct unpack_riders {
  static constexpr launch_shape shape = rider_shape;
  template <block B>
  using shared = no_storage;

  span<const u64> words;
  int key_bytes;
  void* keys;
  u32* numbers;

  template <block B>
  COLWARP_DEVICE void operator()(B block, no_storage&) const {
    const i64 first = block.index() * B::tile;
    const auto mine = load_striped(block, words, first);
    with_unsigned(key_bytes, [&]<class U>(U) {
      COLWARP_UNROLL
      for (int i = 0; i < B::items; ++i) {
        const i64 row = first + striped_index(block, i);
        if (row >= words.size) break;
        static_cast<U*>(keys)[row] = static_cast<U>(mine[i] >> 32);
        numbers[row] = static_cast<u32>(mine[i]);
      }
    });
  }
};

}  // namespace colwarp::detail
