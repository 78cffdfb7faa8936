// A batch is grouped on its own first, so whatever can fail has happened before the state changes.
#include "operations/group_by/batches.hpp"

#include <algorithm>

#include "core/pieces.hpp"
#include "operations/group_by/grouping.hpp"

namespace colwarp::detail {
namespace {

aggregation_list aggregations_for(call& work, const grouped_shape& shape, const table& values, bitmap kept) {
  aggregation_list aggregations({.nan_as_null = shape.options.nan_as_null}, true, kept);
  for (std::size_t i = 0; i < values.size(); ++i) {
    const aggregate_spec& spec = shape.aggregates[i];
    aggregations.add(
        work, {.values = ordered_as(spec.input, values[i]), .aggregate = spec.aggregate, .ddof = spec.ddof});
  }
  return aggregations;
}

// Changes no result, so it may fail half way.
void make_room(call& work, grouped_state& state, const std::vector<group_partials>& later, i64 groups) {
  for (std::size_t i = 0; i < later.size(); ++i)
    state.aggregates[i].prepare(work, later[i], state.groups, groups);
}

void group_piece(const context& on, call& work, grouped_state& state, const table& batch, i64 groups,
                 row_range rows) {
  const grouped_shape& shape = state.shape;
  const table piece = piece_of(batch, rows);
  const auto first_value = piece.begin() + max<i64>(std::ssize(shape.key_types), 1);
  const auto values_end = first_value + std::ssize(shape.aggregates);
  const bitmap kept = values_end == piece.end() ? bitmap{} : true_rows(work, *values_end);
  const bool has_ids = shape.key_types.empty();
  const table keys =
      has_ids ? table{work.on_device(piece[0])} : keys_by_value(work, table(piece.begin(), first_value));
  if (has_ids) check_ids(work, keys[0], groups, rows.begin);
  const table values(first_value, values_end);
  const grouping found(work, keys, aggregations_for(work, shape, values, kept),
                       has_ids ? group_order::any : group_order::first);
  absorb_groups(on, work, state, found.keys(), found.partials(), groups, rows.size());
}

// Several pieces meet in a state of their own first.
void group_batch(const context& on, call& work, grouped_state& state, const table& batch, i64 groups) {
  const i64 size = batch.rows();
  const i64 rows_at_once = rows_per_piece(work, batch);
  if (size <= rows_at_once) return group_piece(on, work, state, batch, groups, {0, size});
  grouped_state joined = empty_state(work, state.shape);
  for_each_piece(size, rows_at_once, [&](row_range rows) {
    call step = work.part();
    group_piece(on, step, joined, batch, groups, rows);
  });
  std::vector<group_partials> partials;
  for (const held_aggregate& each : joined.aggregates)
    partials.push_back(each.partials().first(joined.groups));
  absorb_groups(on, work, state, joined.keys.keys(), partials, joined.groups, size);
}

void group_staged_rows(const context& on, call& work, grouped_state& state) {
  if (state.staged.rows() == 0) return;
  call step = work.part();
  group_batch(on, step, state, state.staged.columns(), state.staged_groups);
  state.staged.clear();
}

bool are_good_host_ids(const column& ids, i64 groups) {
  if (!ids.where().is_host() || !ids.type().is_integer() || !is_plain(ids)) return false;
  const number_format format = format_of(ids.type());
  const integer_column rows{view_of(ids), format.bytes, format.is_signed};
  bool are_good = true;
  for (i64 row = 0; row < ids.size(); ++row)
    are_good &= rows.rows.validity[row] && rows[row] >= 0 && rows[row] < groups;
  return are_good;
}

// The call that brings a batch must be the one that fails for it: for other categories than before, or for
// want of room for far more groups than rows. A graph would repeat the copy of a batch, but not count it.
bool may_stage(const call& work, const grouped_state& state, i64 rows, i64 groups) {
  const auto has_categories = [](const aggregate_spec& spec) { return spec.input.is_ordered_dictionary(); };
  return groups - max(state.groups, state.staged_groups) <= rows &&
         std::ranges::none_of(state.shape.aggregates, has_categories) && !work.device()->is_capturing();
}

}  // namespace

void check_ids(call& work, const column& ids, i64 groups, i64 first_row) {
  work.require_integers("ids", ids);
  const integer_column rows = work.integers(ids);
  fault* bad_id = work.add_check([=, operation = work.operation()](const fault& found) {
    if (found.is_about_null())
      fail(error_kind::value, operation, "ids is null at row ", first_row + found.row());
    fail(error_kind::index, operation, "ids is ",
         rows.is_signed ? std::to_string(static_cast<i64>(found.value())) : std::to_string(found.value()),
         " at row ", first_row + found.row(), ", but there are ", groups, " groups");
  });
  work.device()->run(each<check_group_id>{ids.size(), {rows, groups, bad_id}});
  work.throw_any_error();
}

table keys_by_value(call& work, const table& keys) {
  return map_columns(keys, [&](const column& key) {
    const data_type& type = key.type().value_type();
    return type.is_text() ? ordered_as(type, key) : work.decoded(key);
  });
}

void absorb_groups(const context& on, call& work, grouped_state& state, const table& keys,
                   const std::vector<group_partials>& later, i64 groups, i64 rows) {
  const i64 total_rows = checked_sum(work.operation(), state.rows, rows);
  integer_column targets = every_row(groups).indices;
  if (!state.shape.key_types.empty()) {
    const table plain_keys = map_columns(keys, [&](const column& key) { return work.decoded(key); });
    targets = work.integers(state.keys.add(on, work, plain_keys,
                                           [&](i64 size) { make_room(work, state, later, groups = size); }));
  } else {
    if (!keys.empty()) targets = work.integers(keys[0]);
    make_room(work, state, later, groups);
  }
  for (std::size_t i = 0; i < later.size(); ++i)
    state.aggregates[i].absorb(*work.device(), later[i], targets, state.rows);
  state.groups = max(state.groups, groups);
  state.rows = total_rows;
}

grouped_state empty_state(call& work, const grouped_shape& shape) {
  grouped_state state{.shape = shape, .keys = {work.device(), shape.key_types}};
  for (const aggregate_spec& spec : shape.aggregates) state.aggregates.emplace_back(work.device(), spec);
  return state;
}

void add_batch(const context& on, call& work, grouped_state& state, const table& batch, i64 groups) {
  const std::optional<small_batch> small =
      may_stage(work, state, batch.rows(), groups) ? small_batch::of(work, batch) : std::nullopt;
  if (!small || !state.staged.has_room_for(work, *small)) group_staged_rows(on, work, state);
  if (!small) return group_batch(on, work, state, batch, groups);
  if (state.shape.key_types.empty() && !are_good_host_ids(batch[0], groups))
    check_ids(work, batch[0], groups);
  checked_sum(work.operation(), state.rows + state.staged.rows(), batch.rows());
  state.staged.append(work, *small);
  state.staged_groups = max(state.staged_groups, groups);
}

void settle(const context& on, std::string_view operation, grouped_state& state) {
  const std::scoped_lock lock(*state.staged_lock);
  if (state.staged.rows() != 0) {
    call work(on, operation);
    group_staged_rows(on, work, state);
  }
  state.staged = {};
}

}  // namespace colwarp::detail
