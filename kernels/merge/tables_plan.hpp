// A k-way merge, as a tree of two-way merges. Tables merge as (first key, row number) records, and the result
// is the row numbers, for a gather.
#pragma once

#include <utility>
#include <vector>

#include "kernels/device/each_index.hpp"
#include "kernels/merge/plan.hpp"
#include "kernels/merge/table_rows.hpp"

namespace colwarp::detail {

// Run i of `rows` ends at ends[i]. Neighbours merge until one is left.
template <executor E, class T, class Less>
buffer<T> merge_neighbours(E& device, buffer<T> rows, std::vector<i64> ends, const Less& less) {
  buffer<T> merged(device, rows.size());
  while (ends.size() > 1) {
    std::vector<i64> merged_ends;
    for (std::size_t i = 0; i < ends.size(); i += 2) {
      const i64 begin = i == 0 ? 0 : ends[i - 1];
      const i64 end = merged_ends.emplace_back(ends[min(i + 1, ends.size() - 1)]);
      merge_records(device, span<const T>{rows.data() + begin, ends[i] - begin},
                    span<const T>{rows.data() + ends[i], end - ends[i]}, less, merged.data() + begin,
                    carry_nothing{});
    }
    ends = std::move(merged_ends);
    std::swap(rows, merged);
  }
  return rows;
}

// `keys` holds the tables one after another, and table i ends at ends[i].
template <executor E>
void merge_tables(E& device, row_keys keys, const std::vector<i64>& ends, i64* out) {
  buffer<table_row> rows(device, ends.back());
  launch_each(device, rows.size(), make_table_row{keys, rows.data()});
  rows = merge_neighbours(device, std::move(rows), ends, table_rows_less{keys});
  launch_each(device, rows.size(), number_table_row{rows.data(), out});
}

}  // namespace colwarp::detail
