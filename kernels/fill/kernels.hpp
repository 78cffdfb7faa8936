#pragma once

#include "kernels/collective/column_view.hpp"
#include "kernels/collective/partition_point.hpp"

namespace colwarp::detail {

// A stretch of bytes that repeats a pattern. Offsets count from a 16-byte boundary, and the pattern is given
// as whole vectors, the first of which holds the stretch's first byte.
struct alignas(16) pattern_region {
  row_range bytes;
  i64 first_vector;
  i64 period;  // in vectors
};

// One block writes one tile of 16-byte vectors, from as many regions as it overlaps.
struct fill_patterns {
  static constexpr launch_shape shape{.threads = 256, .items = 4};
  template <block B>
  using shared = no_storage;

  u8* base;
  span<const pattern_region> regions;  // in ascending order
  const bytes16* patterns;

  template <block B>
  COLWARP_DEVICE void operator()(B block, no_storage&) const {
    const row_range tile{block.index() * B::tile * width, (block.index() + 1) * B::tile * width};
    const i64 first =
        partition_point(i64{0}, regions.size, [&](i64 i) { return regions[i].bytes.end <= tile.begin; });
    for (i64 i = first; i < regions.size && regions[i].bytes.begin < tile.end; ++i) {
      const pattern_region region = regions[i];
      fill(block, region, {max(region.bytes.begin, tile.begin), min(region.bytes.end, tile.end)});
    }
  }

 private:
  static constexpr int width = sizeof(bytes16);

  template <block B>
  COLWARP_DEVICE void fill(B block, const pattern_region& region, row_range bytes) const {
    const bytes16* pattern = patterns + region.first_vector;
    const auto period = static_cast<int>(region.period);
    const auto phase_of = [&](i64 byte) {
      return static_cast<int>((byte / width - region.bytes.begin / width) % period);
    };
    const i64 body_begin = min(round_up(bytes.begin, width), bytes.end);
    const i64 body_bytes = (bytes.end - body_begin) / width * width;

    auto* body = reinterpret_cast<bytes16*>(base + body_begin);
    const int step = B::threads % period;
    int phase = (phase_of(body_begin) + block.thread()) % period;
    for (int i = block.thread(); i < body_bytes / width; i += B::threads) {
      body[i] = pattern[phase];
      phase += phase + step < period ? step : step - period;
    }
    for (i64 i = bytes.begin + block.thread(); i < bytes.end - body_bytes; i += B::threads) {
      const i64 byte = i < body_begin ? i : i + body_bytes;
      base[byte] = reinterpret_cast<const u8*>(pattern + phase_of(byte))[byte % width];
    }
  }
};

}  // namespace colwarp::detail
