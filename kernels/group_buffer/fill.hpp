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

// Most tables fit in a kernel's arguments, which spares their upload.
struct short_pattern_table {
  static constexpr int most_regions = 12;
  static constexpr int most_vectors = 20;
  pattern_region regions[most_regions];
  bytes16 patterns[most_vectors];
};

struct uploaded_pattern_table {
  const pattern_region* regions;
  const bytes16* patterns;
};

inline constexpr launch_shape fill_shape{.threads = 512, .items = 4};

// One block writes one tile of 16-byte vectors, from as many regions as it overlaps.
template <class Table>
struct fill_patterns {
  static constexpr launch_shape shape = fill_shape;
  template <block B>
  using shared = no_storage;

  u8* base;
  int region_count;
  Table table;  // its regions are in ascending order

  template <block B>
  COLWARP_DEVICE void operator()(B block, no_storage&) const {
    const row_range tile{block.index() * B::tile * width, (block.index() + 1) * B::tile * width};
    const int first =
        partition_point(0, region_count, [&](int i) { return table.regions[i].bytes.end <= tile.begin; });
    for (int i = first; i < region_count && table.regions[i].bytes.begin < tile.end; ++i) {
      const pattern_region region = table.regions[i];
      fill(block, region, {max(region.bytes.begin, tile.begin), min(region.bytes.end, tile.end)});
    }
  }

 private:
  static constexpr int width = sizeof(bytes16);

  template <block B>
  COLWARP_DEVICE void fill(B block, const pattern_region& region, row_range bytes) const {
    const auto period = static_cast<u32>(region.period);
    const auto phase_of = [&](u64 byte) {
      return period == 1 ? 0 : static_cast<u32>((byte / width - region.bytes.begin / width) % period);
    };
    const i64 body_begin = min(round_up(bytes.begin, width), bytes.end);
    const auto vectors = static_cast<u32>((bytes.end - body_begin) / width);

    auto* body = reinterpret_cast<bytes16*>(base + body_begin);
    // Lanes that read different arguments take turns. So where whole warps cover whole periods, the other
    // threads rest, and each of these reads its vector once.
    const bool keeps_vector = period <= B::warps;
    const u32 stride = keeps_vector ? B::warps / period * period * B::warp_width : B::threads;
    const u32 step = keeps_vector ? 0 : B::threads % period;
    u32 phase = (phase_of(body_begin) + block.thread()) % period;
    bytes16 own = table.patterns[region.first_vector + phase];
    for (u32 i = block.thread(); i < vectors && static_cast<u32>(block.thread()) < stride; i += stride) {
      body[i] = own;
      if (step == 0) continue;
      phase += phase + step < period ? step : step - period;
      own = table.patterns[region.first_vector + phase];
    }
    COLWARP_LOOP
    for (i64 i = bytes.begin + block.thread(); i < bytes.end - i64{vectors} * width; i += B::threads) {
      const i64 byte = i < body_begin ? i : i + i64{vectors} * width;
      const bytes16 vector = table.patterns[region.first_vector + phase_of(byte)];
      base[byte] = static_cast<u8>((byte % width < 8 ? vector.low : vector.high) >> (byte % 8 * 8));
    }
  }
};

}  // namespace colwarp::detail
