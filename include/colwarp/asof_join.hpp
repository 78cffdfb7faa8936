#pragma once

#include <cstdint>
#include <variant>

#include "colwarp/asof_direction.hpp"
#include "colwarp/context.hpp"
#include "colwarp/table.hpp"

namespace colwarp {

struct asof_options {
  asof_direction direction = asof_direction::backward;
  // The greatest distance that still matches, in the columns' own unit. A double is for float columns only.
  std::variant<std::monostate, std::int64_t, double> tolerance = {};
  bool allow_exact_matches = true;
  // Rows match only where these are equal. Null equals null, and NaN equals NaN.
  table left_by = {};
  table right_by = {};
};

// For each row of `left`, the int64 row of `right` that matches it, or null. Both are numbers or times of one
// type, and a null or NaN matches nothing. `left` may be in any order. `right` ascends within each group,
// with such rows last, or else the result carries an error that names the row.
COLWARP_API column asof_join(const context& on, const column& left, const column& right,
                             const asof_options& options = {}, const output& out = {});

}  // namespace colwarp
