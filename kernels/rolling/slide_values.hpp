// Fixed windows (slide_job.hpp) for large states. Shared storage holds only values, and states stay in
// registers.
//
// 1. Load a tile. Each thread takes the rows that leave its windows, and those that enter them.
// 2. Scan the leaving rows backward for suffixes, and the entering rows forward for prefixes.
// 3. Combine each pair into a result, which goes out through shared storage so that stores coalesce.
#pragma once

#include "kernels/rolling/slide_job.hpp"

namespace colwarp::detail {

// A cell holds two values, or one result. Items are odd, which spares bank conflicts.
COLWARP_DEVICE constexpr launch_shape slide_values_shape(u64 cell_bytes, u64 state_bytes) {
  if (cell_bytes <= 16 && state_bytes <= 32) return {.threads = 256, .items = 7, .min_resident = 2};
  if (cell_bytes <= 32 && state_bytes <= 64) return {.threads = 256, .items = 5};
  return {.threads = 128, .items = cell_bytes <= 112 && state_bytes <= 64 ? 3 : 1};
}

template <class T, class A>
inline constexpr u64 slide_cell_bytes = max(2 * sizeof(T), sizeof(result_of<A>));

// Window i of a block is the suffix from item i, and the prefix before item i + segment. A thread holds both
// of these items: the row that leaves, and the row that enters.
template <class T, class A>
struct slide_values {
  using state = state_of<A>;
  using result = result_of<A>;
  static constexpr launch_shape shape = slide_values_shape(slide_cell_bytes<T, A>, sizeof(state));

  template <block B>
  struct shared {
    union {
      T values[2 * B::tile];
      result results[B::tile];
    };
    bool is_valid[B::tile];
    tile_validity<2 * B::tile> present;
    per_warp<B, state> suffix_totals, prefix_totals;
  };

  slide_job<A> job;

  template <block B>
  COLWARP_DEVICE void operator()(B block, shared<B>& tile) const {
    const i64 first_row = block.index() * job.block_rows;
    const auto size = static_cast<int>(min<i64>(job.block_rows, job.rows.size - first_row));
    const i64 start = first_row + job.window_start;
    const auto between = job.gap_total(block.index());
    const bool is_full = load(block, start, tile);

    const int first = block.thread() * B::items;
    const my_rows<B> leaving(job.fold, tile, is_full, first, start + first);
    const my_rows<B> entering(job.fold, tile, is_full, first + job.segment,
                              start + first + job.segment + job.gap);
    const auto suffix_sweep = sweep_segments<sweep::backward>(
        block, job.segment, job.fold, job.fold.identity(),
        [&](int i) { return leaving.state_at(job.fold, i); }, tile.suffix_totals);
    const auto prefix_sweep = sweep_segments<sweep::forward>(
        block, job.segment, job.fold, between.state, [&](int i) { return entering.state_at(job.fold, i); },
        tile.prefix_totals);
    if (!is_full) tile.present.scan_counts(block);
    block.sync();
    i64 count =
        between.count + (is_full ? job.segment : tile.present.within(block, first, first + job.segment));

    uninitialized<state, B::items> suffixes;
    suffix_sweep.scan(tile.suffix_totals,
                      [&](int i, const state&, const state& suffix) { suffixes[i] = suffix; });
    u32 has_non_finite = 0;
    prefix_sweep.scan(tile.prefix_totals, [&](int i, const state& prefix, const state&) {
      const bool is_valid = count >= job.min_periods && first + i < size;
      if (job.out.validity != nullptr) tile.is_valid[first + i] = is_valid;
      tile.results[first + i] =
          is_valid ? job.out.finish_checked(block, first_row + first + i, job.fold,
                                            job.fold.combine(suffixes[i], prefix), count, has_non_finite)
                   : result{};
      count += int{entering.present[i]} - int{leaving.present[i]};
    });
    job.out.ask_for_repair(block, has_non_finite);
    block.sync();
    store(block, tile, size, job.out.from(first_row));
  }

 private:
  static constexpr bool is_screened = requires(const A& fold, T value) { fold.lift_screened(value); };

  template <block B>
  struct my_rows {
    uninitialized<T, B::items> values;
    bit_run<B::items> present;
    i64 first_row;

    COLWARP_DEVICE my_rows([[maybe_unused]] const A& fold, const shared<B>& tile, bool is_full, int first,
                           i64 row)
        : first_row(row) {
      COLWARP_UNROLL
      for (int i = 0; i < B::items; ++i) values[i] = tile.values[first + i];
      if constexpr (is_screened) screen(fold);
      present = is_full ? bit_run<B::items>::all() : tile.present.template run<B::items>(first);
    }

    COLWARP_DEVICE state state_at(const A& fold, int i) const {
      if constexpr (is_screened) {
        return present[i] ? fold.lift_screened(values[i]) : fold.identity();
      } else {
        return present[i] ? lift(fold, values[i], first_row + i) : fold.identity();
      }
    }

    // Behind one rare branch, so that the sweeps need not repeat the test.
    COLWARP_DEVICE void screen(const A& fold) {
      u32 failures = 0;
      COLWARP_UNROLL
      for (int i = 0; i < B::items; ++i) failures |= fold.passes(values[i]) ? 0 : 1;
      if (failures == 0) return;
      COLWARP_UNROLL
      for (int i = 0; i < B::items; ++i) values[i] = fold.passes(values[i]) ? values[i] : ~T{0};
    }
  };

  // Returns whether every item holds a value, and otherwise fills in `present`.
  template <block B>
  COLWARP_DEVICE bool load(B block, i64 start, shared<B>& tile) const {
    job.stage(block, tile.values, start, B::tile);
    job.stage(block, tile.values + B::tile, start + B::tile + job.gap, job.segment);
    job.template read_later_rows<T>(block, block.index());
    const bool is_full = start >= 0 && start + B::tile + job.gap + job.segment <= job.rows.size &&
                         !job.rows.validity.is_present();
    if (!is_full)
      tile.present.build(block, job.rows, [&](int i) { return start + i + (i < B::tile ? 0 : job.gap); });
    block.sync_staged();
    return is_full;
  }

  template <block B>
  COLWARP_DEVICE static void store(B block, const shared<B>& tile, int size,
                                   const window_output<result>& to) {
    COLWARP_UNROLL
    for (int step = 0; step < B::tile; step += B::threads) {
      const int i = step + block.thread();
      if (i < size) to.values[i] = tile.results[i];
    }
    if (to.validity == nullptr) return;
    for (int i = block.thread(); i < B::tile; i += B::threads)
      write_bit(block, to.validity, i, size, tile.is_valid[i]);
  }
};

}  // namespace colwarp::detail
