#pragma once

#include "kernels/collective/column_view.hpp"
#include "kernels/collective/number_format.hpp"

namespace colwarp::detail {

struct radix_job {
  column_view keys;
  bool nulls_first = false;
  void* out_keys = nullptr;  // may be null if there are values
  u32* out_validity = nullptr;
  int value_bytes = 0;           // 0, 1, 2, 4 or 8
  const void* values = nullptr;  // without them, a row's value is its number
  void* out_values = nullptr;
  // The values are uint32, and are widened to value_bytes at the end. Only for keys without a bitmap.
  bool has_narrow_values = false;
  // A flag on the device. If it is there and 0, all keys count as equal, and only nulls move.
  const u32* is_needed = nullptr;
  // With fewer rows, the launches of a sort by prefix cost more than it can save.
  i64 least_prefix_rows = i64{1} << 22;
};

struct sort_request {
  number_format format;
  bool descending;
  radix_job job;
};

}  // namespace colwarp::detail
