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
  const column places = groups_in(order);
  if (may_defer && has_plain_keys &&
      groups() * i64{sizeof(u64)} > min(most_cached_plane_bytes, work_.piece_bytes())) {
    deferred_order_ = places;
  } else {
    slots_ = work_.reorder(*slots_, places);
  }
}

column grouping::groups_in(group_order order) const {
  call step = work_.part();
  column sorted = allocate_row_numbers(step, groups());
  sort_row_numbers(step, select_keys(order == group_order::sorted ? keys() : table{row_of_each_group(step)}),
                   numbers_of(sorted));
  return sorted;
}

void grouping::put_in_order(table& results) const {
  if (!deferred_order_) return;
  for (column& each : results) each = work_.reorder(each, *deferred_order_);
}

}  // namespace colwarp::detail
