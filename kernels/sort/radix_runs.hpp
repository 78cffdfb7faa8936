// The last phase of a radix sort by prefix. Keys that share a prefix form a run, which is nearly always
// short, and an enumeration sort orders it.
#pragma once

#include "kernels/collective/column_view.hpp"
#include "kernels/collective/tile.hpp"
#include "kernels/sort/radix_buffers.hpp"
#include "kernels/sort/radix_schedule.hpp"

namespace colwarp::detail {

// Each row counts those of its run that come before it, and moves from the spare buffer to that place. A
// block holds a tile's sortable keys in shared storage, with a margin of one run on each side.
template <class U, class Order>
struct sort_short_runs {
  static constexpr launch_shape shape{.threads = 256, .items = 6, .min_resident = 4};
  static constexpr int longest_run = 64;
  template <block B>
  struct shared {
    U sortable[B::tile + 2 * longest_run];
    u32 has_failed;
  };

  sort_arrays arrays;
  Order order;
  radix_schedule* schedule;
  bool feeds_full_sort;  // which otherwise starts from the input again

  template <block B>
  COLWARP_DEVICE void operator()(B block, shared<B>& storage) const {
    if (schedule->uses_prefix == 0) return;
    const row_range rows = schedule->rows;
    const int shift = schedule->prefix_shift;
    for (i64 first = rows.begin + block.index() * B::tile; first < rows.end;
         first += block.count() * B::tile) {
      const reach near{static_cast<int>(max<i64>(rows.begin - first, -longest_run)),
                       static_cast<int>(min<i64>(rows.end - first, B::tile + longest_run)) - 1};
      U keys[B::items];
      u64 values[B::items] = {};
      load_tile(block, arrays.keys_in<U>(sort_buffer::spare) + first, near, keys);
      if (arrays.value_bytes != 0) {
        with_unsigned(arrays.value_bytes, [&]<class V>(V) {
          load_tile(block, arrays.values_in<V>(sort_buffer::spare) + first, near, values);
        });
      }
      share_keys(block, first, near, keys, storage);
      if (storage.has_failed != 0 && !feeds_full_sort) return;

      int places[B::items];
      bool fails = false;
      COLWARP_UNROLL
      for (int i = 0; i < B::items; ++i)
        places[i] = place_of(storage.sortable + longest_run, striped_index(block, i), near, shift, fails);
      if (fails && storage.has_failed == 0) block.store_relaxed(&schedule->uses_all_digits, u32{1});

      if (arrays.wants_keys || feeds_full_sort)
        store_tile(block, keys, places, near, arrays.keys_in<U>(sort_buffer::result) + first);
      if (arrays.value_bytes != 0) {
        with_unsigned(arrays.final_value_bytes, [&]<class V>(V) {
          store_tile(block, values, places, near, arrays.values_in<V>(sort_buffer::result) + first);
        });
      }
      block.sync();
    }
  }

 private:
  // The rows of a tile and its margins that exist, counted from the tile's first.
  struct reach {
    int first, last;
  };

  // The last row stands in for any past the end. With no branch, the loads overlap.
  template <block B, class Stored, class Held>
  COLWARP_DEVICE static void load_tile(B block, const Stored* from, reach near, Held (&mine)[B::items]) {
    COLWARP_UNROLL
    for (int i = 0; i < B::items; ++i) mine[i] = from[min(striped_index(block, i), near.last)];
  }

  template <block B, class Held, class Stored>
  COLWARP_DEVICE static void store_tile(B block, const Held (&mine)[B::items], const int (&places)[B::items],
                                        reach near, Stored* to) {
    COLWARP_UNROLL
    for (int i = 0; i < B::items; ++i) {
      if (striped_index(block, i) <= near.last) to[places[i]] = static_cast<Stored>(mine[i]);
    }
  }

  template <block B>
  COLWARP_DEVICE void share_keys(B block, i64 first, reach near, const U (&keys)[B::items],
                                 shared<B>& storage) const {
    U* tile = storage.sortable + longest_run;
    if (block.thread() == B::threads - 1) storage.has_failed = block.load_relaxed(&schedule->uses_all_digits);
    for (int i = block.thread(); i < 2 * longest_run; i += B::threads) {
      const int row = i - longest_run + (i < longest_run ? 0 : B::tile);
      tile[row] = order.sortable_key(
          arrays.keys_in<U>(sort_buffer::spare)[first + clamp(row, near.first, near.last)]);
    }
    COLWARP_UNROLL
    for (int i = 0; i < B::items; ++i) tile[striped_index(block, i)] = order.sortable_key(keys[i]);
    block.sync();
  }

  // All rows of a long run stay where they are. If it is unsorted, this sets `fails`.
  COLWARP_DEVICE static int place_of(const U* tile, int row, reach near, int shift, bool& fails) {
    const U mine = tile[row];
    const U prefix_mask = ~U{0} << shift;
    const auto shares_prefix = [&](int other) { return ((tile[other] ^ mine) & prefix_mask) == 0; };
    if (row > near.last || (!shares_prefix(row - 1) && !shares_prefix(row + 1))) return row;

    const auto is_in_run = [&](int other) {
      return near.first <= other && other <= near.last && shares_prefix(other);
    };
    if (!is_in_run(row - longest_run) && !is_in_run(row + longest_run)) {
      int place = row;
      int before = row - 1;
      int after = row + 1;
      COLWARP_LOOP
      for (; is_in_run(before); --before) place -= mine < tile[before] ? 1 : 0;
      COLWARP_LOOP
      for (; is_in_run(after); ++after) place += tile[after] < mine ? 1 : 0;
      if (after - before - 1 <= longest_run) return place;
    }
    fails |= mine < tile[row - 1];
    return row;
  }
};

}  // namespace colwarp::detail
