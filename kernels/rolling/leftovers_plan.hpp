// The launches of the tree, for the windows that tile_windows.hpp leaves to it.
#pragma once

#include "kernels/groups/conditional.hpp"
#include "kernels/rolling/plan.hpp"
#include "kernels/rolling/tile_job.hpp"

namespace colwarp::detail {

// As fold_ranges, for the results that the tiles left. Without `leftovers`, that is all of them.
template <class T, executor E, class A>
void fold_leftovers(E& device, const column_view& rows, const A& fold, const window_frame& frame,
                    const window_output<result_of<A>>& out, const tile_leftovers* leftovers) {
  const condition when{leftovers == nullptr ? nullptr : &leftovers->has_any};
  const auto launch = [&](i64 size, const auto& step) { launch_each_if(device, when, size, step); };
  const range_tree_buffer<A> leaves(device, fold, rows.size / leaf_rows);
  launch(leaves.tree().leaves, fold_leaf<T, A>{rows, leaves.tree()});
  leaves.build_levels(device, when);
  const auto valid = build_bit_counts(device, rows.size, rows.validity);
  launch(round_up(frame.size, 64), each_window<window_frame, result_of<A>, fold_leftover<T, A>>{
                                       frame, {valid.data()}, out, {{rows, leaves.tree()}, leftovers}});
}

}  // namespace colwarp::detail
