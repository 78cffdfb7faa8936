// Recomputes, in slower arithmetic, the float64 results in which very large or small values left a double's
// range.
//
// A fast aggregator gives such a result as an infinity or a NaN, and its kernel raises a flag. Three phases
// always follow, and end at once without that flag, so the host never waits:
// 1. Look for a finite value that can be the cause.
// 2. Fold blocks of rows into a coarse tree, with the slower aggregator.
// 3. Fold the window of each result that is not finite from that tree.
//
// For a short column the launches would cost more than the work, so one block runs all three, without flags.
#pragma once

#include "kernels/aggregators/magnitudes.hpp"
#include "kernels/aggregators/window_frame.hpp"
#include "kernels/scan/kernels.hpp"

namespace colwarp::detail {

// It starts as zeros.
struct repair_flags {
  u32 has_non_finite_result;
  u32 has_extreme_value;  // without one, those results come from infinities and NaNs, and are right
};

// The totals of every 64 rows, of every 64 of those, and so on. A is an aggregator of the bits of float64
// that also has is_extreme(value).
template <class A>
struct coarse_tree {
  using state = typename segmented<A>::state;
  static constexpr int levels = 3;
  static constexpr int level_bits = 6;
  static constexpr i64 top_rows = i64{1} << (levels * level_bits);

  column_view rows;
  bitmap segment_starts;
  segmented<A> running;
  state* totals;

  // Level 0 is the rows themselves, and is not stored.
  COLWARP_DEVICE i64 start_of(int level) const {
    i64 start = 0;
    for (int below = 1; below < level; ++below) start += rows.size >> (below * level_bits);
    return start;
  }

  // Folds the part of a range since its last start of a segment, from the levels up to `highest`.
  COLWARP_DEVICE state fold(row_range range, int highest = levels) const {
    state total = running.identity();
    COLWARP_LOOP
    for (i64 row = range.begin; row < range.end;) {
      int level = highest;
      while ((row & (rows_at(level) - 1)) != 0 || row + rows_at(level) > range.end) --level;
      total = running.combine(
          total, level == 0 ? one(row) : totals[start_of(level) + (row >> (level * level_bits))]);
      row += rows_at(level);
    }
    return total;
  }

  COLWARP_DEVICE static i64 rows_at(int level) { return i64{1} << (level * level_bits); }

 private:
  COLWARP_DEVICE state one(i64 row) const {
    const state empty =
        segment_starts.is_present() && segment_starts[row] ? running.fresh() : running.identity();
    return rows.validity[row] ? running.append(empty, lift(running.fold, rows.get<u64>(row), row)) : empty;
  }
};

enum class repair_phase { find_extreme_value, build_tree, fold_windows, all };

// Each block has the rows under one node of the top level.
template <class A>
struct repair_results {
  static constexpr launch_shape shape{.threads = 512, .items = 1};
  template <block B>
  using shared = per_warp<B, u32>;

  repair_phase phase;
  coarse_tree<A> tree;
  repair_flags* flags;  // none for all phases at once
  window_frame frame;
  double* results;

  template <block B>
  COLWARP_DEVICE void operator()(B block, shared<B>& totals) const {
    const i64 first = block.index() * tree.top_rows;
    const row_range mine{first, min(first + tree.top_rows, tree.rows.size)};
    if (phase == repair_phase::find_extreme_value && flags->has_non_finite_result == 0) return;
    if (runs(repair_phase::find_extreme_value)) {
      if (!has_extreme_value(block, mine, totals)) return;
      if (flags != nullptr && block.thread() == 0) block.store_relaxed(&flags->has_extreme_value, u32{1});
    } else if (flags->has_extreme_value == 0) {
      return;
    }
    if (runs(repair_phase::build_tree)) build_tree(block, mine);
    if (runs(repair_phase::fold_windows)) fold_windows(block, mine);
  }

 private:
  COLWARP_DEVICE bool runs(repair_phase one) const { return phase == one || phase == repair_phase::all; }

  template <block B>
  COLWARP_DEVICE bool has_extreme_value(B block, row_range mine, shared<B>& totals) const {
    u32 found = 0;
    for_each_valid<u64>(block, tree.rows.slice(mine), [&](u64 bits, i64) {
      const auto value = bit_cast<double>(bits);
      found |= A::is_extreme(value) && is_finite(value) ? 1 : 0;
    });
    return all_reduce_block(block, found, plus<u32>{}, totals) != 0;
  }

  template <block B>
  COLWARP_DEVICE void build_tree(B block, row_range mine) const {
    COLWARP_LOOP
    for (int level = 1; level <= tree.levels; ++level) {
      const i64 size = tree.rows_at(level);
      for (i64 row = mine.begin + block.thread() * size; row + size <= mine.end; row += B::threads * size)
        tree.totals[tree.start_of(level) + row / size] = tree.fold({row, row + size}, level - 1);
      block.sync();
    }
  }

  // A null result holds zero, so it stays.
  template <block B>
  COLWARP_DEVICE void fold_windows(B block, row_range mine) const {
    for (i64 row = mine.begin + block.thread(); row < mine.end; row += B::threads) {
      if (is_finite(results[row])) continue;
      const auto total = tree.fold(frame.rows_of(row));
      results[row] = finish(tree.running.fold, total.value, total.count());
    }
  }
};

}  // namespace colwarp::detail
