#pragma once

#include "kernels/aggregators/quantile.hpp"
#include "kernels/aggregators/window_frame.hpp"
#include "kernels/collective/partition_point.hpp"

namespace colwarp::detail {

// Step i writes the quantile of group i. The rows are sorted by their group and then by value, nulls last.
struct quantile_of_group {
  quantile_rule rule;
  integer_column group_of_row;
  row_numbers sorted_rows;
  i64 groups;
  window_output<double> out;
  i64* counts;  // of each group's values, if they are wanted

  template <block B>
  COLWARP_DEVICE void operator()(B block, i64 group) const {
    const column_view& rows = rule.values.stored.rows;
    const i64 begin = partition_point(i64{0}, rows.size,
                                      [&](i64 place) { return group_of_row[sorted_rows[place]] < group; });
    const i64 end = partition_point_near(begin, rows.size, begin, [&](i64 place) {
      return group_of_row[sorted_rows[place]] == group && rows.validity[sorted_rows[place]];
    });
    if (counts != nullptr && group < groups) counts[group] = end - begin;
    out.write(block, group, groups, begin < end,
              [&] { return rule(end - begin, [&](i64 rank) { return sorted_rows[begin + rank]; }); });
  }
};

}  // namespace colwarp::detail
