#pragma once

#include "kernels/groups/arranged_view.hpp"
#include "kernels/groups/moves.hpp"
#include "kernels/groups/runs.hpp"

namespace colwarp::detail {

// After mark_runs.
struct find_groups_request {
  group_places groups;
  group_keys keys;
};

struct move_request {
  move_rows move;
};

// Writes a column's validity in the order of its groups.
struct arrange_validity_request {
  group_places groups;
  bitmap validity;
  u64* out;
};

// Makes the view's `rows` whole, for kernels that do not call get().
struct settle_request {
  arranged_view view;
  condition when = {};
};

struct restore_order_request {
  group_places groups;
  void* values;
  int bytes;
  u32* validity;
};

struct renumber_request {
  group_places groups;
  renumber_row step;
};

}  // namespace colwarp::detail
