// The launches of rolling windows.
//
// - roll_fixed: windows of one length, by two scans (slide_job.hpp).
// - fold_ranges: any windows, from a tree of partial results (any_windows.hpp).
// - roll_each: results that need no fold, such as counts.
// - roll_whole: a user's function of each whole window (whole_windows.hpp).
#pragma once

#include "kernels/bitmap/plan.hpp"
#include "kernels/rolling/any_windows.hpp"
#include "kernels/rolling/fixed_windows.hpp"
#include "kernels/rolling/whole_windows.hpp"

namespace colwarp::detail {

template <class A>
class range_tree_buffer {
 public:
  template <executor E>
  range_tree_buffer(E& device, const A& fold, i64 leaves)
      : totals_(device, range_tree<A>::node_count(leaves)),
        prefixes_(device, totals_.size()),
        suffixes_(device, totals_.size()),
        tree_{.fold = fold,
              .leaves = leaves,
              .totals = totals_.data(),
              .prefixes = prefixes_.data(),
              .suffixes = suffixes_.data()} {}

  const range_tree<A>& tree() const { return tree_; }

  // Once the leaves are in tree().totals.
  template <executor E>
  void build_levels(E& device, condition when = {}) const {
    using kernel = scan_tree_levels<A>;
    for (row_range level{0, tree_.leaves}; !tree_.is_top(level);) {
      launch_resident(device, kernel{when, tree_, level}, level.size());
      for (int done = 0; done < kernel::levels; ++done) level = tree_.above(level);
    }
  }

 private:
  buffer<state_of<A>> totals_, prefixes_, suffixes_;
  range_tree<A> tree_;
};

// The total of the rows `gap`, moved on by i * block_rows, for each i below `count`.
template <class T, executor E, class A>
buffer<counted<state_of<A>>> fold_gaps(E& device, const column_view& rows, const A& fold,
                                       const window_frame& frame, row_range gap, i64 block_rows, i64 count) {
  if (gap.size() == 0) return {};
  const range_tree_buffer<A> block_tree(device, fold, count + gap.size() / block_rows);
  const buffer<state_of<A>> heads(device, block_tree.tree().leaves);
  device.launch(fold_blocks<T, A>{.rows = rows,
                                  .fold = fold,
                                  .first_row = gap.begin,
                                  .block_rows = block_rows,
                                  .head_rows = gap.size() % block_rows,
                                  .heads = heads.data(),
                                  .totals = block_tree.tree().totals},
                heads.size());
  block_tree.build_levels(device);
  const auto valid = build_bit_counts(device, rows.size, rows.validity);
  buffer<counted<state_of<A>>> totals(device, count);
  launch_each(device, count,
              fold_gap<A>{.block_tree = block_tree.tree(),
                          .heads = heads.data(),
                          .frame = frame,
                          .valid = {valid.data()},
                          .gap = gap,
                          .block_rows = block_rows,
                          .gap_totals = totals.data()});
  return totals;
}

// A block finds a short gap in the cache, as its neighbours load the same rows. That beats waiting for them.
inline constexpr i64 most_own_gap_tiles = 2;

// The job's segments and blocks are whole tiles.
template <class Kernel, executor E, class A>
void slide_with_shared_gap(E& device, slide_job<A> job, i64 blocks) {
  const i64 tiles = job.gap / job.segment;
  const i64 first_entering = job.window_start + job.segment + job.gap;
  const i64 leading = min(divide_up(max(first_entering, i64{0}), job.segment), tiles);
  const chain_memory chain(device, max<i64>(leading + blocks, 2), size_on<state_of<A>>(device));
  const auto valid = build_bit_counts(device, job.rows.size, job.rows.validity);
  job.between_blocks = {.tiles = static_cast<int>(tiles),
                        .leading_blocks = static_cast<int>(leading),
                        .words = chain.words(),
                        .tickets = chain.tickets(),
                        .valid = {valid.data()}};
  device.launch(Kernel{job}, leading + blocks);
}

template <class T, executor E, class A>
void roll_fixed(E& device, const column_view& rows, const A& fold, const window_frame& frame,
                const window_output<result_of<A>>& out) {
  using kernel = slide_windows<T, A>;
  if (rows.size == 0) return;
  row_range offsets = frame.offsets(0);
  if (offsets.size() <= 0) offsets = {rows.size, rows.size + 1};  // as empty, but with a length
  const int tile = tile_on<kernel>(device);
  const bool is_small = size_on<state_of<A>>(device) <= largest_small_state;
  const int segment = static_cast<int>(min<i64>(offsets.size(), tile));
  // With small states, the rows that leave and those that enter may share a tile, which saves a load.
  const int rows_if_apart = tile / segment * segment / 64 * 64;
  const int rows_if_shared = is_small ? (tile - segment) / 64 * 64 : 0;
  const int block_rows = rows_if_shared * 5 >= rows_if_apart * 4 ? rows_if_shared : rows_if_apart;
  const i64 blocks = divide_up(rows.size, block_rows);
  const row_range gap{offsets.begin + segment, offsets.end};
  const bool blocks_fold_gaps = is_small && commutes<A> && gap.size() / tile <= shared_gap::most_tiles;
  const auto gap_totals =
      fold_gaps<T>(device, rows, fold, frame, blocks_fold_gaps ? row_range{} : gap, block_rows, blocks);
  const slide_job<A> job{.rows = rows,
                         .fold = fold,
                         .window_start = offsets.begin,
                         .min_periods = frame.min_periods,
                         .out = out,
                         .segment = segment,
                         .block_rows = block_rows,
                         .gap = gap.size(),
                         .gap_totals = gap_totals.data()};
  if (blocks_fold_gaps && gap.size() > most_own_gap_tiles * tile)
    return slide_with_shared_gap<kernel>(device, job, blocks);
  device.launch(kernel{job}, blocks);
}

template <executor E, class Frame, class Result, class Compute>
void roll_each(E& device, const column_view& rows, const Frame& frame, const window_output<Result>& out,
               const Compute& compute) {
  const auto valid = build_bit_counts(device, rows.size, rows.validity);
  launch_each_bit(device, frame.size,
                  each_window<Frame, Result, Compute>{frame, {valid.data()}, out, compute});
}

template <class Result, class Function, class... Columns, executor E>
void roll_whole(E& device, span<const column_view> columns, const Function& function,
                const window_frame& frame, const window_output<Result>& out) {
  call_on_windows<Result, Function, Columns...> kernel{{}, frame, out, function};
  buffer<counted_word> valid[most_function_columns];
  for (i64 i = 0; i < columns.size; ++i) {
    valid[i] = build_bit_counts(device, frame.size, columns[i].validity);
    kernel.inputs[i] = {columns[i], {valid[i].data()}};
  }
  launch_over(device, kernel, frame.size);
}

// Folds any ranges of the rows. A frame has `size` of them, rows_of(i) and min_periods.
template <class T, executor E, class A, class Frame>
void fold_ranges(E& device, const column_view& rows, const A& fold, const Frame& frame,
                 const window_output<result_of<A>>& out) {
  const range_tree_buffer<A> leaves(device, fold, rows.size / leaf_rows);
  launch_each(device, leaves.tree().leaves, fold_leaf<T, A>{rows, leaves.tree()});
  leaves.build_levels(device);
  roll_each(device, rows, frame, out, fold_window<T, A>{rows, leaves.tree()});
}

template <class T, executor E, class A>
void roll(E& device, const column_view& rows, const A& fold, const window_frame& frame,
          const window_output<result_of<A>>& out) {
  if constexpr (can_slide<T, A>) {
    if (frame.is_fixed()) return roll_fixed<T>(device, rows, fold, frame, out);
  }
  fold_ranges<T>(device, rows, fold, frame, out);
}

}  // namespace colwarp::detail
