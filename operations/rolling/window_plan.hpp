#pragma once

#include "colwarp/window.hpp"
#include "operations/groups/row_groups.hpp"
#include "operations/rolling/launches.hpp"

namespace colwarp::detail {

void check_window(call& work, const window& frame, i64 size);

// Turns any window into one that counts rows before and after each place of its arranged groups.
class window_plan {
 public:
  // `frame` is checked, and must outlive the plan.
  window_plan(call& work, const window& frame, i64 size);

  row_groups& groups() { return groups_; }
  // In groups or over time, the first call may write every row's bounds.
  window_frame frame(i64 min_periods);
  // The windows as tiles take them, unless a bound is a column or the windows are known to be longer.
  std::optional<tile_frame> sliding(int longest);
  // As frame(), for kernels that run only `when`, after the tiles of `windows`.
  window_frame frame_if(call& step, condition when, const tile_frame& windows, i64 min_periods);

  // Of one length throughout, so not in groups.
  bool is_fixed() const { return has_fixed_edges() && !frame_.on && !groups_.is_grouped(); }
  bool is_over_time() const { return frame_.on.has_value(); }
  // The offsets from its own row that no window leaves.
  row_range reach() const;
  bool can_be_null(bool has_nulls, i64 min_periods) const;

 private:
  // Its step holds any copies of the times.
  struct loaded_times {
    explicit loaded_times(const call& work) : step(work.part()) {}
    call step;
  };

  window_edge load_edge(std::string_view name, const window_bound& bound, int direction, bool is_past);
  column load_times(const column& on);
  void check_times(const column& times);
  void write_bounds(condition when);
  bool has_fixed_edges() const { return search_.begin.factor == 0 && search_.end.factor == 0; }

  call& work_;
  const window& frame_;
  i64 size_;
  row_groups groups_;
  std::optional<loaded_times> times_;
  find_window_bounds search_{};
  integer_column preceding_, following_;
  bool has_bounds_ = false;
  bounds_demand* demand_ = nullptr;  // once they have been written on a condition
};

}  // namespace colwarp::detail
