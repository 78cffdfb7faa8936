#pragma once

#include <utility>
#include <vector>

#include "kernels/merge/plan.hpp"
#include "kernels/table/kernels.hpp"

namespace colwarp::detail {

// `keys` holds the tables one after another, and table i ends at ends[i]. Neighbours merge until one is left.
template <executor E>
void merge_tables(E& device, key_table keys, std::vector<i64> ends, i64* out) {
  const i64 size = ends.back();
  buffer<table_row> rows(device, size);
  buffer<table_row> merged(device, size);
  launch_each(device, size, make_table_row{keys, rows.data()});
  while (ends.size() > 1) {
    std::vector<i64> merged_ends;
    for (std::size_t i = 0; i < ends.size(); i += 2) {
      const i64 begin = i == 0 ? 0 : ends[i - 1];
      const i64 end = merged_ends.emplace_back(ends[min(i + 1, ends.size() - 1)]);
      merge_keys(device, span<const table_row>{rows.data() + begin, ends[i] - begin},
                 span<const table_row>{rows.data() + ends[i], end - ends[i]}, table_rows_less{keys},
                 merged.data() + begin, carry_nothing{});
    }
    ends = std::move(merged_ends);
    std::swap(rows, merged);
  }
  launch_each(device, size, number_table_row{rows.data(), out});
}

}  // namespace colwarp::detail
