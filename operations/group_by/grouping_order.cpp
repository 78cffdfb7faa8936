// Putting a grouping's groups in the order that was asked for.
#include <algorithm>

#include "operations/group_by/grouping.hpp"

namespace colwarp::detail {
namespace {

// Up to so many, one launch orders them by their first rows.
constexpr i64 most_counted_groups = 512;
// Past this, each of a group's words would be a random read from memory. Its results have fewer.
constexpr i64 most_cached_plane_bytes = i64{32} << 20;

}  // namespace

void grouping::order_groups(group_order order, bool may_defer) {
  const auto is_primitive = [](const group_key& key) { return key.read_as == group_key::form::primitive; };
  const bool has_plain_keys = std::ranges::all_of(keys_, is_primitive);
  if (order == group_order::any || (table_.is_by_run() && (order == group_order::first || has_plain_keys)))
    return;
  if (order == group_order::first && groups() <= most_counted_groups) {
    const column ordered = allocate_column(work_.device(), type_id::int64, groups(), false);
    work_.device()->run(each<place_by_first_row>{
        groups(), {{data_of<i64>(*slots_), groups()}, data_of<u64>(*first_rows_), data_of<i64>(ordered)}});
    slots_ = ordered;
    return;
  }
  if (!may_defer || !has_plain_keys ||
      groups() * i64{sizeof(u64)} <= min(most_cached_plane_bytes, work_.piece_bytes())) {
    slots_ = work_.reorder(*slots_, groups_in(order));
  } else if (order == group_order::first) {
    sort_first_rows();
  } else {
    deferred_order_ = groups_in(order);
  }
}

// Keys then come from those rows, in one sweep of the input, and not from all over the table.
void grouping::sort_first_rows() {
  call step = work_.part();
  const column rows = row_of_each_group(step);
  const column places = allocate_row_numbers(step, groups());
  const column sorted = allocate_column(step.device(), rows.type(), groups(), false);
  sort_request sorting = sort_request_for(step, rows, {});
  sorting.job.out_keys = first_row(sorted);
  sorting.job.value_bytes = numbers_of(places).bytes;
  sorting.job.out_values = first_row(places);
  step.device()->run(sorting);
  deferred_order_ = places;
  sorted_first_rows_ = sorted;
}

column grouping::groups_in(group_order order) const {
  call step = work_.part();
  column sorted = allocate_row_numbers(step, groups());
  sort_row_numbers(step, select_keys(order == group_order::sorted ? keys() : table{row_of_each_group(step)}),
                   numbers_of(sorted));
  return sorted;
}

void grouping::put_in_order(grouped_table& results) const {
  if (!deferred_order_) return;
  if (!sorted_first_rows_) {
    for (column& each : results.keys) each = work_.reorder(each, *deferred_order_);
  }
  for (column& each : results.aggregates) each = work_.reorder(each, *deferred_order_);
}

}  // namespace colwarp::detail
