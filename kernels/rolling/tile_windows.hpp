// Short windows of a sliding_frame, from a tile that holds all their rows.
//
// 1. Stage the rows, and find the windows. Each thread has a few neighbouring ones.
// 2. Turn the values into items, and build a tree over them (tile_rows.hpp).
// 3. A thread cuts its windows at a row that they share. Each is then the previous one's prefix from the cut
//    plus the rows that entered, and the next one's suffix plus the rows that left. Only the shortest suffix
//    is long, and comes from the tree. Where windows share no row, as at a group's start, there is a new cut.
// 4. The results go out through shared storage, so that stores coalesce.
#pragma once

#include "kernels/collective/load.hpp"
#include "kernels/groups/conditional.hpp"
#include "kernels/rolling/stage_words.hpp"
#include "kernels/rolling/tile_job.hpp"
#include "kernels/rolling/tile_rows.hpp"

namespace colwarp::detail {

// Step i checks that tile i can hold its windows.
struct find_long_hull {
  sliding_frame frame;
  int tile, capacity;
  tile_leftovers* leftovers;

  template <block B>
  COLWARP_DEVICE void operator()(B block, i64 index) const {
    if (frame.hull_of({index * tile, min((index + 1) * tile, frame.size)}).size() <= capacity) return;
    raise_flag(block, &leftovers->has_any);
    raise_flag(block, &leftovers->has_every_row);
  }
};

template <class F>
struct roll_tile {
  using state = state_of<F>;
  static constexpr launch_shape shape = F::tuning.shape;
  static constexpr int run_rows = shape.items;
  static constexpr int runs = shape.threads;

  struct storage {
    tile_rows<F> rows;  // whose first items then take the results
    u8 valid_results[runs];
  };
  template <block B>
  using shared = storage;

  tile_job job;
  F fold;

  template <block B>
  COLWARP_DEVICE void operator()(B block, storage& tile) const {
    if (job.leftovers->has_every_row != 0) return;
    const i64 first_row = block.index() * B::tile;
    const auto size = static_cast<int>(min<i64>(B::tile, job.frame.size - first_row));
    const row_range hull = job.frame.hull_of({first_row, first_row + size});
    const auto staged = static_cast<int>(hull.size());
    stage(block, hull, tile.rows);
    read_later_rows(block, {first_row, first_row + size});

    constexpr int warp_rows = B::tile / B::warps;
    const i64 warp_row = first_row + block.warp() * warp_rows;
    const bool is_steady = job.frame.end - job.frame.begin >= run_rows - 1 &&
                           job.frame.is_steady(block, {warp_row, warp_row + warp_rows});
    constexpr int my_runs = runs / B::threads;
    const auto first_of = [&](int n) { return (block.thread() + n * B::threads) * run_rows; };
    window_run<run_rows> windows[my_runs];
    for (int n = 0; n < my_runs; ++n)
      windows[n] = find_windows(block, first_row + first_of(n), size - first_of(n), hull, is_steady);
    block.sync_staged();

    if (tile.rows.fold_leaves(block, fold, staged, has_nulls())) raise_flag(block, &job.leftovers->has_any);
    block.sync();
    tile.rows.fold_levels(block, fold, staged,
                          job.frame.is_fixed() ? min(job.frame.end - job.frame.begin, staged) : staged);

    u64 results[my_runs][run_rows];
    for (int n = 0; n < my_runs; ++n) {
      totals mine;
      is_steady ? fold_steady(block, windows[n], tile.rows, mine)
                : fold_any(block, windows[n], tile.rows, mine);
      u32 valid = 0;
      COLWARP_UNROLL
      for (int i = 0; i < run_rows; ++i) {
        const int begin = windows[n].begins[i], end = windows[n].ends[i];
        const int count = has_nulls() ? tile.rows.present.within(block, begin, end) : end - begin;
        const bool is_valid = count >= job.min_periods && first_of(n) + i < size;
        results[n][i] =
            is_valid ? finish(block, first_row + first_of(n) + i, mine[i], count, hull.begin, tile.rows) : 0;
        valid |= is_valid ? u32{1} << i : 0;
      }
      tile.valid_results[first_of(n) / run_rows] = static_cast<u8>(valid);
    }
    block.sync();
    for (int n = 0; n < my_runs; ++n) {
      COLWARP_UNROLL
      for (int i = 0; i < run_rows; ++i) tile.rows.items[0][first_of(n) + i] = results[n][i];
    }
    block.sync();
    store(block, first_row, size, tile);
  }

 private:
  using totals = uninitialized<state, run_rows>;

  COLWARP_DEVICE bool has_nulls() const { return job.columns[0].rows.validity.is_present(); }

  template <block B>
  COLWARP_DEVICE void stage(B block, row_range hull, tile_rows<F>& rows) const {
    COLWARP_UNROLL
    for (int column = 0; column < tile_rows<F>::columns; ++column)
      stage_words(block, rows.items[column], job.columns[column], hull.begin, static_cast<int>(hull.size()));
    if (has_nulls()) rows.present.build(block, job.columns[0].rows, [&](int i) { return hull.begin + i; });
  }

  template <block B>
  COLWARP_DEVICE void read_later_rows(B block, row_range own) const {
    COLWARP_UNROLL
    for (int column = 0; column < tile_rows<F>::columns; ++column)
      read_later_tile(block, job.columns[column].get(), job.columns[column].bytes, own);
    if (job.frame.is_fixed()) return;
    read_later_tile(block, {job.frame.preceding, 0, {}, job.frame.size}, sizeof(i32), own);
    read_later_tile(block, {job.frame.following, 0, {}, job.frame.size}, sizeof(i32), own);
  }

  // They count from the first staged row. Also with unsorted times, they stay inside the hull and in order.
  template <block B>
  COLWARP_DEVICE window_run<run_rows> find_windows(B block, i64 row, int rows_left, row_range hull,
                                                   bool is_steady) const {
    const auto own = static_cast<u32>(row - hull.begin);
    const auto place_of = [&](int offset) { return static_cast<int>(own + offset); };
    window_run<run_rows> run;
    if (is_steady) {
      COLWARP_UNROLL
      for (int i = 0; i < run_rows; ++i) {
        run.begins[i] = place_of(job.frame.begin + i);
        run.ends[i] = place_of(job.frame.end + i);
      }
      return run;
    }
    run = job.frame.windows_from<run_rows>(block, row, clamp(rows_left, 0, int{run_rows}));
    const auto staged = static_cast<int>(hull.size());
    int begin = 0, end = 0;
    COLWARP_UNROLL
    for (int i = 0; i < run_rows; ++i) {
      run.begins[i] = begin = clamp(place_of(run.begins[i]), begin, staged);
      run.ends[i] = end = clamp(place_of(run.ends[i]), max(begin, end), staged);
    }
    return run;
  }

  // One row enters and one leaves at each step, and one cut serves all the windows.
  template <block B>
  COLWARP_DEVICE void fold_steady(B block, const window_run<run_rows>& run, const tile_rows<F>& rows,
                                  totals& mine) const {
    const int begin = run.begins[0], cut = run.ends[0];
    state suffix = mine[run_rows - 1] =
        rows.add_range(block, fold, fold.identity(), begin + run_rows - 1, cut);
    COLWARP_UNROLL
    for (int i = run_rows - 2; i >= 0; --i) mine[i] = suffix = rows.add_row(fold, suffix, begin + i);
    state prefix = fold.identity();
    COLWARP_UNROLL
    for (int i = 1; i < run_rows; ++i) {
      prefix = rows.add_row(fold, prefix, cut + i - 1);
      mine[i] = fold.combine(mine[i], prefix);
    }
  }

  template <block B>
  COLWARP_DEVICE void fold_any(B block, const window_run<run_rows>& run, const tile_rows<F>& rows,
                               totals& mine) const {
    int cuts[run_rows];
    mine[0] = fold.identity();
    cuts[0] = run.ends[0];
    COLWARP_UNROLL
    for (int i = 1; i < run_rows; ++i) {
      const bool is_new =
          run.begins[i] > cuts[i - 1] || run.ends[i] - run.ends[i - 1] > tile_rows<F>::longest_walk;
      cuts[i] = is_new ? run.ends[i] : cuts[i - 1];
      mine[i] = fold.identity();
      if (!is_new) mine[i] = rows.add_rows(fold, mine[i - 1], run.ends[i - 1], run.ends[i]);
    }
    state suffix = fold.identity();
    int suffix_begin = cuts[run_rows - 1];
    COLWARP_UNROLL
    for (int i = run_rows - 1; i >= 0; --i) {
      if (cuts[i] != cuts[min(i + 1, run_rows - 1)]) {
        suffix = fold.identity();
        suffix_begin = cuts[i];
      }
      suffix = rows.add_range(block, fold, suffix, run.begins[i], suffix_begin);
      suffix_begin = run.begins[i];
      mine[i] = fold.combine(suffix, mine[i]);
    }
  }

  template <block B>
  COLWARP_DEVICE u64 finish([[maybe_unused]] B block, [[maybe_unused]] i64 row, const state& total, int count,
                            [[maybe_unused]] i64 origin, [[maybe_unused]] const tile_rows<F>& rows) const {
    if constexpr (requires { fold.overflows_result(total); }) {
      if (fold.overflows_result(total)) job.out.overflow->record(block, job.out.input_rows[row]);
    }
    if constexpr (requires { F::gives_place; }) {
      auto place = static_cast<u32>(fold.finish(total, count));
      COLWARP_LOOP
      while (has_nulls() && !rows.present[place]) ++place;
      return origin + place;
    } else {
      return fold.finish(total, count);
    }
  }

  template <block B>
  COLWARP_DEVICE void store(B block, i64 first_row, int size, const storage& tile) const {
    with_unsigned(job.result_bytes, [&]<class U>(U) {
      U* to = reinterpret_cast<U*>(job.out.values) + first_row;
      COLWARP_UNROLL
      for (int step = 0; step < B::tile; step += B::threads) {
        const int i = step + block.thread();
        if (i < size) to[i] = static_cast<U>(tile.rows.items[0][i]);
      }
    });
    if (job.out.validity == nullptr) return;
    COLWARP_LOOP
    for (int i = block.thread(); i < B::tile; i += B::threads) {
      write_bit(block, job.out.validity + first_row / 32, i, size,
                ((tile.valid_results[i / run_rows] >> (i % run_rows)) & 1) != 0);
    }
  }
};

}  // namespace colwarp::detail
