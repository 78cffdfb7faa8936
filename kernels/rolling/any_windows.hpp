// Windows with bounds of their own, one thread to a row.
//
// 1. fold_leaf folds every 8 rows to a leaf.
// 2. scan_tree_levels builds a range_tree over the leaves.
// 3. fold_window combines the rows before a window's first whole leaf, its leaves, and the rows after them.
//
// Counts, first, last and the aggregates of booleans need no tree, only prefix counts of a bitmap.
#pragma once

#include "kernels/aggregators/window_frame.hpp"
#include "kernels/bitmap/kernels.hpp"
#include "kernels/collective/partition_point.hpp"
#include "kernels/device/each_index.hpp"
#include "kernels/rolling/range_tree.hpp"

namespace colwarp::detail {

// Gives each row `compute(block, row, its window, the window's non-null count)`.
template <class Frame, class Result, class Compute>
struct each_window {
  static constexpr int min_resident = min_resident_of<Compute>;
  Frame frame;
  bit_counts valid;
  window_output<Result> out;
  Compute compute;

  template <block B>
  COLWARP_DEVICE void operator()(B block, i64 row) const {
    const row_range window = row < frame.size ? frame.rows_of(row) : row_range{};
    const i64 count = valid.within(block, window);
    out.write(block, row, frame.size, count >= frame.min_periods,
              [&] { return compute(block, out, row, window, count); });
  }
};

// The leaves of the tree are the totals of this many rows, which keeps it under half a state a row.
inline constexpr int leaf_bits = 3;
inline constexpr int leaf_rows = 1 << leaf_bits;

template <class T, class A>
struct fold_leaf {
  column_view rows;
  range_tree<A> tree;

  template <block B>
  COLWARP_DEVICE void operator()(B, i64 leaf) const {
    tree.totals[leaf] = fold_few<T, leaf_rows>(rows, {leaf * leaf_rows, (leaf + 1) * leaf_rows}, tree.fold);
  }
};

template <class T, class A>
struct fold_window {
  static constexpr int min_resident = sizeof(state_of<A>) <= 8 ? 8 : 1;
  column_view rows;
  range_tree<A> tree;

  template <block B>
  COLWARP_DEVICE result_of<A> operator()(B block, const window_output<result_of<A>>& out, i64 row,
                                         row_range window, i64 count) const {
    const A& fold = tree.fold;
    const i64 head_end = min((window.begin + leaf_rows - 1) & -leaf_rows, window.end);
    const i64 tail_begin = max(window.end & -leaf_rows, head_end);
    const auto head = fold_few<T, leaf_rows - 1>(rows, {window.begin, head_end}, fold);
    const auto tail = fold_few<T, leaf_rows - 1>(rows, {tail_begin, window.end}, fold);
    const auto middle = tree.fold_leaves({head_end >> leaf_bits, tail_begin >> leaf_bits});
    return out.finish_checked(block, row, fold, fold.combine(fold.combine(head, middle), tail), count);
  }
};

struct count_of_window {
  template <block B>
  COLWARP_DEVICE i64 operator()(B, const window_output<i64>&, i64, row_range, i64 count) const {
    return count;
  }
};

// The row of the window's first or last value.
struct first_or_last_in_window {
  bit_counts valid;
  bool is_last;

  template <block B>
  COLWARP_DEVICE i64 operator()(B block, const window_output<i64>&, i64, row_range window, i64 count) const {
    const i64 edge = is_last ? window.end - 1 : window.begin;
    if (count == window.size()) return edge;
    const i64 wanted = valid.before(block, window.begin) + (is_last ? count : 1);
    return partition_point_near(window.begin, window.end, edge,
                                [&](i64 row) { return valid.before(block, row + 1) < wanted; });
  }
};

// The number of set bits in the window, or for a mean the bits of their share of its values.
struct count_in_window {
  bit_counts ones;
  bool is_mean;

  template <block B>
  COLWARP_DEVICE u64 operator()(B block, const window_output<u64>&, i64, row_range window, i64 count) const {
    const i64 found = ones.within(block, window);
    return is_mean ? bit_cast<u64>(static_cast<double>(found) / static_cast<double>(count)) : found;
  }
};

// The min or max of booleans.
struct any_or_all_in_window {
  window_frame frame;
  bit_counts valid;
  bit_counts ones;
  bool needs_all;
  u32* values;
  u32* validity;

  template <block B>
  COLWARP_DEVICE void operator()(B block, i64 row) const {
    const row_range window = row < frame.size ? frame.rows_of(row) : row_range{};
    const i64 count = valid.within(block, window);
    const bool is_valid = count >= frame.min_periods;
    write_bit(block, values, row, frame.size,
              is_valid && ones.within(block, window) >= (needs_all ? count : 1));
    if (validity != nullptr) write_bit(block, validity, row, frame.size, is_valid);
  }
};

}  // namespace colwarp::detail
