// Finding each row's window, or the row of its lag.
#include "operations/rolling/launches.hpp"

#include "core/launcher.hpp"
#include "kernels/rolling/bounds_plan.hpp"

namespace colwarp::detail {

void launch(launcher& device, const window_bounds_request& work) {
  find_bounds_in_groups(device, work.search, work.group_starts);
}

void launch(launcher& device, const group_bounds_request& work) {
  launch_each_if(device, work.when, work.step.frame.size, work.step);
}

void launch(launcher& device, const lag_request& work) {
  const i64 size = work.job.values.rows.size;
  const auto starts = build_bit_counts(device, size, work.job.group_starts);
  launch_over(device, lag_in_groups{work.job, {starts.data()}}, size);
}

const launches<window_bounds_request, group_bounds_request, lag_request, each<note_demand>> entered;

}  // namespace colwarp::detail
