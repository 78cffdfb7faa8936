// Writes the bounds of short windows over time (time_frame.hpp), for aggregates that no tile computes.
#pragma once

#include "kernels/collective/load.hpp"
#include "kernels/rolling/time_frame.hpp"

namespace colwarp::detail {

struct find_short_bounds {
  static constexpr launch_shape shape{.threads = 256, .items = 7, .min_resident = 5, .copies_in_bulk = true};
  static constexpr int run_rows = shape.items;
  static constexpr int capacity = 2 * shape.tile();
  static_assert(capacity < 1 << time_frame::place_bits);

  struct storage {
    struct alignas(4) bounds {
      i16 preceding, following;
    };
    alignas(bytes16) u64 times[capacity];
    bounds found[shape.tile()];
  };
  template <block B>
  using shared = storage;

  time_frame frame;
  const u32* is_too_long;
  i32* preceding;
  i32* following;

  template <block B>
  COLWARP_DEVICE void operator()(B block, storage& tile) const {
    const time_hull hull = frame.hulls[block.index()];
    if (*is_too_long != 0) return;
    const i64 first_row = block.index() * B::tile;
    const auto size = static_cast<int>(min<i64>(B::tile, frame.times.rows.size - first_row));
    read_later_tile(block, frame.times.get(), frame.times.bytes, {first_row, first_row + size});
    frame.stage(block, hull, tile.times);
    for (int first = block.thread() * run_rows; first < size; first += B::threads * run_rows) {
      const auto run = frame.windows_from<run_rows>(block, hull, tile.times, first_row + first,
                                                    min(size - first, int{run_rows}));
      const auto place = static_cast<int>(first_row + first - hull.staged().begin);
      COLWARP_UNROLL
      for (int i = 0; i < run_rows; ++i)
        tile.found[first + i] = {static_cast<i16>(place + i + 1 - run.begins[i]),
                                 static_cast<i16>(run.ends[i] - place - i - 1)};
    }
    block.sync();
    COLWARP_UNROLL
    for (int step = 0; step < B::tile; step += B::threads) {
      const int i = step + block.thread();
      if (i >= size) break;
      const storage::bounds found = tile.found[i];
      (preceding + first_row)[i] = found.preceding;
      (following + first_row)[i] = found.following;
    }
  }
};

}  // namespace colwarp::detail
