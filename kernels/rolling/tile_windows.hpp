// Short windows of a tile_frame, from a tile that holds all their rows.
//
// 1. Find the windows. Each thread has a few neighbouring ones. Times come first for that.
// 2. Stage the values, turn them into items, and build trees over them (tile_rows.hpp).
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

template <class F>
struct roll_tile {
  using state = state_of<F>;
  static constexpr launch_shape shape = F::tuning.shape_in_bulk();
  static constexpr int run_rows = shape.items;
  static constexpr int runs = shape.threads;
  static_assert(F::tuning.capacity() < 1 << time_frame::place_bits);
  static constexpr int time_words = (sizeof(tile_rows<F>::items) + sizeof(tile_rows<F>::nodes)) / sizeof(u64);

  struct storage {
    union {
      tile_rows<F> rows;      // whose first items then take the results
      u64 times[time_words];  // before that, as far back as they fit
    };
    u8 valid_results[runs];
  };
  template <block B>
  using shared = storage;

  tile_job job;
  F fold;

  template <block B>
  COLWARP_DEVICE void operator()(B block, storage& tile) const {
    const sliding_frame& fixed = job.frame.fixed;
    const time_frame& over_time = job.frame.over_time;
    const i64 first_row = block.index() * B::tile;
    const auto size = static_cast<int>(min<i64>(B::tile, fixed.size - first_row));
    constexpr int my_runs = runs / B::threads;
    const auto first_of = [&](int n) { return (block.thread() + n * B::threads) * run_rows; };
    const auto rows_of = [&](int n) { return clamp(size - first_of(n), 0, int{run_rows}); };

    window_run<run_rows> windows[my_runs];
    row_range hull;
    bool is_steady = false;
    if (over_time.is_present()) {
      const time_hull times = over_time.hulls[block.index()];
      if (job.leftovers->has_every_row != 0) return;
      read_later_rows(block, {first_row, first_row + size});
      hull = times.staged();
      const int times_at = (time_words - static_cast<int>(hull.size()) - time_frame::sentinels) & -2;
      over_time.stage(block, times, tile.times + times_at);
      const bool has_room_for_both =
          times_at >= (tile_rows<F>::columns - 1) * tile_rows<F>::capacity + hull.size();
      if (has_room_for_both) stage(block, hull, tile.rows);
      for (int n = 0; n < my_runs; ++n)
        windows[n] = over_time.windows_from<run_rows>(block, times, tile.times + times_at,
                                                      first_row + first_of(n), rows_of(n));
      if (!has_room_for_both) {
        block.sync();
        stage(block, hull, tile.rows);
      }
    } else {
      stage(block, hull = staged_rows(fixed.hull_of({first_row, first_row + size})), tile.rows);
      read_later_rows(block, {first_row, first_row + size});
      constexpr int warp_rows = B::tile / B::warps;
      const i64 warp_row = first_row + block.warp() * warp_rows;
      is_steady =
          fixed.end - fixed.begin >= run_rows - 1 && fixed.is_steady(block, {warp_row, warp_row + warp_rows});
      for (int n = 0; n < my_runs; ++n)
        windows[n] = find_fixed_windows(block, first_row + first_of(n), rows_of(n), hull, is_steady);
    }
    block.sync_staged();

    const auto staged = static_cast<int>(hull.size());
    if (tile.rows.build(block, fold, staged, has_nulls(),
                        over_time.is_present() ? staged : fixed.end - fixed.begin))
      raise_flag(block, &job.leftovers->has_any);
    block.sync();

    u64 results[my_runs][run_rows];
    for (int n = 0; n < my_runs; ++n) {
      totals mine;
      if (is_steady || has_one_cut(windows[n])) {
        fold_at_one_cut(windows[n], is_steady, tile.rows, mine);
      } else {
        fold_any(windows[n], tile.rows, mine);
      }
      int counts[run_rows];
      count_values(block, windows[n], tile.rows, counts);
      const auto finish_those = [&](u32 valid) {
        COLWARP_UNROLL
        for (int i = 0; i < run_rows; ++i) {
          results[n][i] = ((valid >> i) & 1) != 0 ? finish(block, first_row + first_of(n) + i, mine[i],
                                                           counts[i], hull.begin, tile.rows)
                                                  : 0;
        }
      };
      if (job.out.validity == nullptr && size == B::tile) {
        finish_those(~u32{0});
      } else {
        const u32 valid = with_enough_values(counts) & ((u32{1} << rows_of(n)) - 1);
        finish_those(valid);
        tile.valid_results[first_of(n) / run_rows] = static_cast<u8>(valid);
      }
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
    const auto read_later = [&](const arranged_view& values) {
      read_later_tile(block, values.get(), values.bytes, own, usual_lead_bytes / 2);
    };
    if (block.warp() != B::warps - 1) return;  // which spares the others their addresses
    if (job.frame.over_time.is_present()) read_later(job.frame.over_time.times);
    COLWARP_UNROLL
    for (int column = 0; column < tile_rows<F>::columns; ++column) read_later(job.columns[column]);
  }

  // They count from the first staged row, and stay inside the hull and in order.
  template <block B>
  COLWARP_DEVICE window_run<run_rows> find_fixed_windows(B block, i64 row, int count, row_range hull,
                                                         bool is_steady) const {
    const sliding_frame& frame = job.frame.fixed;
    const auto own = static_cast<u32>(row - hull.begin);
    const auto place_of = [&](int offset) { return static_cast<int>(own + offset); };
    window_run<run_rows> run;
    if (is_steady) {
      COLWARP_UNROLL
      for (int i = 0; i < run_rows; ++i) {
        run.begins[i] = place_of(frame.begin + i);
        run.ends[i] = place_of(frame.end + i);
      }
      return run;
    }
    run = frame.windows_from<run_rows>(block, row, count);
    const auto staged = static_cast<int>(hull.size());
    int begin = 0, end = 0;
    COLWARP_UNROLL
    for (int i = 0; i < run_rows; ++i) {
      run.begins[i] = begin = clamp(place_of(run.begins[i]), begin, staged);
      run.ends[i] = end = clamp(place_of(run.ends[i]), max(begin, end), staged);
    }
    return run;
  }

  COLWARP_DEVICE static bool has_one_cut(const window_run<run_rows>& run) {
    constexpr int last = run_rows - 1, most_steps = 2 * tile_rows<F>::longest_walk;
    return run.begins[last] <= run.ends[0] && run.begins[last] - run.begins[0] <= most_steps &&
           run.ends[last] - run.ends[0] <= most_steps;
  }

  // In a steady run, one row enters and one leaves at each step.
  COLWARP_DEVICE void fold_at_one_cut(const window_run<run_rows>& run, bool is_steady,
                                      const tile_rows<F>& rows, totals& mine) const {
    mine[run_rows - 1] = rows.add_range(fold, fold.identity(), run.begins[run_rows - 1], run.ends[0]);
    const auto sweep = [&](auto add_leaving, auto add_entering) {
      COLWARP_UNROLL
      for (int i = run_rows - 2; i >= 0; --i) mine[i] = add_leaving(mine[i + 1], i);
      state prefix = fold.identity();
      COLWARP_UNROLL
      for (int i = 1; i < run_rows; ++i)
        mine[i] = fold.combine(mine[i], prefix = add_entering(prefix, i - 1));
    };
    if (is_steady) {
      return sweep([&](const state& total, int i) { return rows.add_row(fold, total, run.begins[0] + i); },
                   [&](const state& total, int i) { return rows.add_row(fold, total, run.ends[0] + i); });
    }
    sweep([&](const state& total,
              int i) { return rows.template add_few_rows<3>(fold, total, run.begins[i], run.begins[i + 1]); },
          [&](const state& total, int i) {
            return rows.template add_few_rows<1>(fold, total, run.ends[i], run.ends[i + 1]);
          });
  }

  COLWARP_DEVICE void fold_any(const window_run<run_rows>& run, const tile_rows<F>& rows,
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
      suffix = rows.add_range(fold, suffix, run.begins[i], suffix_begin);
      suffix_begin = run.begins[i];
      mine[i] = fold.combine(suffix, mine[i]);
    }
  }

  template <block B>
  COLWARP_DEVICE void count_values(B block, const window_run<run_rows>& run, const tile_rows<F>& rows,
                                   int (&counts)[run_rows]) const {
    COLWARP_UNROLL
    for (int i = 0; i < run_rows; ++i) counts[i] = run.ends[i] - run.begins[i];
    if (has_nulls()) {
      COLWARP_UNROLL
      for (int i = 0; i < run_rows; ++i) counts[i] = rows.present.within(block, run.begins[i], run.ends[i]);
    }
  }

  // A bit for each window.
  COLWARP_DEVICE u32 with_enough_values(const int (&counts)[run_rows]) const {
    const auto fewest = static_cast<int>(min<i64>(job.min_periods, tile_rows<F>::capacity + 1));
    u32 enough = 0;
    COLWARP_UNROLL
    for (int i = 0; i < run_rows; ++i) enough |= counts[i] >= fewest ? u32{1} << i : 0;
    return enough;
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
      return finish_in(block, fold, total, count);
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
