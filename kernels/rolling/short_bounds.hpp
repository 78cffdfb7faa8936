// The bounds of short windows over time, from a tile of the times.
//
// 1. find_time_hull searches for the first and the last row that a tile's windows touch.
// 2. If all tiles can hold theirs, find_short_bounds stages them. A thread takes a few neighbouring rows, and
//    moves each end of the window on from one row to the next.
#pragma once

#include "kernels/collective/fault.hpp"
#include "kernels/collective/int128.hpp"
#include "kernels/collective/load.hpp"
#include "kernels/collective/partition_point.hpp"
#include "kernels/groups/conditional.hpp"
#include "kernels/rolling/sliding_frame.hpp"
#include "kernels/rolling/stage_words.hpp"

namespace colwarp::detail {

// A window_edge that is the same for all rows. Times are sortable keys.
struct time_edge {
  bool is_later;  // than the row's own time
  u64 distance;   // to the last time before the edge if it is later, and else to the first one after it

  static time_edge at(i128 offset) {
    return {offset > 0, static_cast<u64>(min(offset > 0 ? offset - 1 : -offset, i128{~u64{0}}))};
  }

  // The first row past the edge of row `own`, which is known to be among `rows` or their end.
  template <class Index, class TimeAt>
  COLWARP_DEVICE Index find(Index own, Index begin, Index end, int walk, TimeAt time_at) const {
    const u64 time = time_at(own);
    if (is_later ? distance >= ~time : distance >= time) return is_later ? end : begin;
    const u64 limit = is_later ? time + distance + 1 : time - distance;
    if (is_later) begin = max(begin, own + 1);
    if (!is_later) end = own;
    COLWARP_LOOP
    for (const Index stop = min(begin + walk, end); begin < stop; ++begin) {
      if (time_at(begin) >= limit) return begin;
    }
    return partition_point(begin, end, [&](Index row) { return time_at(row) < limit; });
  }
};

struct short_bounds_job {
  static constexpr launch_shape shape{.threads = 256, .items = 7, .min_resident = 5};
  static constexpr int capacity = 2 * shape.tile();

  struct hull {
    i64 begin;
    int size;
    bool is_one_group;
  };

  arranged_view times;
  u64 sign;
  time_edge begin, end;
  nearby_starts groups;
  hull* hulls;
  u32* is_too_long;
  arranged_order input_rows;
  fault* unsorted;
  i32* preceding;
  i32* following;
};

// Step i is for tile i.
struct find_time_hull {
  short_bounds_job job;

  template <block B>
  COLWARP_DEVICE void operator()(B block, i64 index) const {
    constexpr int tile = short_bounds_job::shape.tile();
    const integer_column times{job.times.get(), job.times.bytes};
    const auto time_at = [&](i64 row) { return times.stored(row) ^ job.sign; };
    const i64 first = index * tile;
    const i64 last = min(first + tile, times.rows.size) - 1;

    // The searches stop where the hull is too long in any case.
    row_range around{max(first - job.capacity, i64{0}), min(last + 1 + job.capacity, times.rows.size)};
    bool is_one_group = true;
    if (job.groups.words != nullptr) {
      around = {job.groups.start_of(block, first, around.begin), job.groups.end_of(block, last, around.end)};
      is_one_group = job.groups.end_of(block, first, last + 1) > last;
    }
    row_range hull{max(first - 1, around.begin), last + 1};
    const auto include = [&](const time_edge& edge) {
      const i64 found = edge.find(edge.is_later ? last : first, around.begin, around.end, 0, time_at);
      hull = {min(hull.begin, found), max(hull.end, found)};
    };
    include(job.begin);
    include(job.end);
    job.hulls[index] = {hull.begin, static_cast<int>(hull.size()), is_one_group};
    if (hull.size() > job.capacity) raise_flag(block, job.is_too_long);
  }
};

struct find_short_bounds {
  static constexpr launch_shape shape = short_bounds_job::shape;
  static constexpr int longest_walk = 12;  // an edge that moves farther is searched for

  struct storage {
    struct alignas(4) bounds {
      i16 preceding, following;
    };
    u64 times[short_bounds_job::capacity];
    bounds found[shape.tile()];
  };
  template <block B>
  using shared = storage;

  short_bounds_job job;

  template <block B>
  COLWARP_DEVICE void operator()(B block, storage& tile) const {
    if (*job.is_too_long != 0) return;
    const i64 first_row = block.index() * B::tile;
    const auto size = static_cast<int>(min<i64>(B::tile, job.times.rows.size - first_row));
    const short_bounds_job::hull hull = job.hulls[block.index()];
    stage_words(block, tile.times, job.times, hull.begin, hull.size);
    read_later_tile(block, job.times.get(), job.times.bytes, {first_row, first_row + size});
    block.sync_staged();
    constexpr int run_rows = shape.items;
    for (int first = block.thread() * run_rows; first < size; first += B::threads * run_rows)
      bound_run(block, hull, first_row + first, min(size - first, run_rows), tile.times, tile.found + first);
    block.sync();
    COLWARP_UNROLL
    for (int step = 0; step < B::tile; step += B::threads) {
      const int i = step + block.thread();
      if (i >= size) break;
      const storage::bounds found = tile.found[i];
      (job.preceding + first_row)[i] = found.preceding;
      (job.following + first_row)[i] = found.following;
    }
  }

 private:
  template <block B>
  COLWARP_DEVICE void bound_run(B block, const short_bounds_job::hull& hull, i64 first_row, int count,
                                const u64* times, storage::bounds* found) const {
    const auto time_at = [&](int place) { return times[place] ^ job.sign; };
    const auto first = static_cast<int>(first_row - hull.begin);
    const u32 starts = hull.is_one_group ? 0 : job.groups.run(first_row, count);
    int begin = 0, end = 0, group_end = hull.size;
    if (!hull.is_one_group)
      begin = end = static_cast<int>(job.groups.start_of(block, first_row, hull.begin) - hull.begin);
    COLWARP_LOOP
    for (int i = 0; i < count; ++i) {
      const int own = first + i;
      if (((starts >> i) & 1) != 0) {
        begin = end = own;
      } else if (own != 0 && time_at(own) < time_at(own - 1)) {
        job.unsorted->record(block, job.input_rows[first_row + i]);
      }
      if (!hull.is_one_group && (i == 0 || own == group_end))
        group_end =
            static_cast<int>(job.groups.end_of(block, first_row + i, hull.begin + hull.size) - hull.begin);
      begin = job.begin.find(own, begin, group_end, i == 0 ? 0 : longest_walk, time_at);
      end = job.end.find(own, end, group_end, i == 0 ? 1 : longest_walk, time_at);
      found[i] = {static_cast<i16>(own + 1 - begin), static_cast<i16>(end - own - 1)};
    }
  }
};

}  // namespace colwarp::detail
