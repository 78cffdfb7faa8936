#include "host_reference/key_rows.hpp"

#include <algorithm>
#include <numeric>

namespace colwarp::detail::reference {

key_rows::key_rows(const key_columns& keys) : cells_(keys.columns.size()), orders_(keys.orders) {
  for (std::size_t key = 0; key < cells_.size(); ++key) {
    for (std::int64_t row = 0; row < keys.columns[key].size(); ++row) {
      cells_[key].push_back(cell_at(keys.columns[key], row, orders_[key].nan_as_null));
    }
  }
}

bool key_rows::precedes(std::int64_t row, const key_rows& other, std::int64_t other_row) const {
  for (std::size_t key = 0; key < cells_.size(); ++key) {
    const cell& ours = cells_[key][static_cast<std::size_t>(row)];
    const cell& theirs = other.cells_[key][static_cast<std::size_t>(other_row)];
    if (comes_before(ours, theirs, orders_[key])) return true;
    if (comes_before(theirs, ours, orders_[key])) return false;
  }
  return false;
}

std::vector<std::int64_t> key_rows::sorted_rows(std::int64_t size) const {
  std::vector<std::int64_t> rows(static_cast<std::size_t>(size));
  std::iota(rows.begin(), rows.end(), 0);
  std::ranges::stable_sort(rows, [&](std::int64_t a, std::int64_t b) { return precedes(a, b); });
  return rows;
}

std::vector<std::vector<std::int64_t>> rows_by_group(std::int64_t size, const table& by) {
  const key_rows keys({by, std::vector<ordering>(by.size())});
  std::vector<std::vector<std::int64_t>> groups;
  for (const std::int64_t row : keys.sorted_rows(size)) {
    if (groups.empty() || keys.precedes(groups.back().back(), row)) groups.emplace_back();
    groups.back().push_back(row);
  }
  return groups;
}

}  // namespace colwarp::detail::reference
