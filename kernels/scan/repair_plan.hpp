// Queues a fast scan or rolling kernel, and behind it the kernels that repair its results.
#pragma once

#include "kernels/device/executor.hpp"
#include "kernels/scan/repair.hpp"

namespace colwarp::detail {

// The windows that give the results of a scan.
inline window_frame frame_of_scan(i64 size, bool is_exclusive) {
  return {{.first = size}, {.first = is_exclusive ? -1 : 0}, size, 0};
}

// One block reads so many rows in about the time of the launches that it saves.
inline constexpr i64 most_rows_repaired_at_once = 1 << 15;

// Calls run(flag), which queues the fast kernels, and then repairs their results with `fallback`. The flag of
// a short column is null.
template <executor E, class A, class Run>
void run_and_repair(E& device, const column_view& rows, bitmap segment_starts, const A& fallback,
                    const window_frame& frame, double* results, Run run) {
  if (rows.size == 0) return;
  const bool is_short = rows.size <= most_rows_repaired_at_once;
  const auto flags = is_short ? buffer<repair_flags>() : zeroed_buffer<repair_flags>(device, 1);
  coarse_tree<A> tree{
      .rows = rows, .segment_starts = segment_starts, .running = {fallback}, .totals = nullptr};
  const buffer<typename coarse_tree<A>::state> totals(device, tree.start_of(tree.levels + 1));
  tree.totals = totals.data();
  run(is_short ? nullptr : &flags.data()->has_non_finite_result);
  const auto launch = [&](repair_phase phase) {
    device.launch(repair_results<A>{phase, tree, flags.data(), frame, results},
                  divide_up(rows.size, tree.top_rows));
  };
  if (is_short) return launch(repair_phase::all);
  launch(repair_phase::find_extreme_value);
  launch(repair_phase::build_tree);
  launch(repair_phase::fold_windows);
}

}  // namespace colwarp::detail
