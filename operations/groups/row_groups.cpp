#include "operations/groups/row_groups.hpp"

#include <utility>

#include "operations/keys/primitive_keys.hpp"

namespace colwarp::detail {
namespace {

std::vector<key_view> views_of_keys(call& step, const table& by) {
  std::vector<key_view> views;
  for (const column& each : primitive_keys(step, select_keys(by), key_use::equality).columns)
    views.push_back(key_view_of(step.plain_numbers(each), number_format_of(each.type()), {}));
  return views;
}

// A lone key's upload is needed only after the first pass, so the host does it while that runs.
void find_groups_of(call& step, const group_places& groups, const std::vector<key_view>& views) {
  const bool is_lone = views.size() == 1;
  row_keys keys = is_lone ? row_keys{} : upload_row_keys(step, views);
  step.device()->fill(groups.found, 0, sizeof(group_findings));
  step.device()->run(mark_runs{views[0], is_lone ? row_keys{} : keys.slice(1, keys.size - 1),
                               reinterpret_cast<u32*>(groups.starts), groups.found});
  if (is_lone) keys = upload_row_keys(step, views);
  step.device()->run(
      find_groups_request{groups,
                          {.entered = keys,
                           .own = keys,
                           .first = views[0],
                           .is_one_word = is_lone && !views[0].stored.rows.validity.is_present()}});
}

bool are_same_rows(const column& a, const column& b) {
  return a.type() == b.type() && a.where() == b.where() && first_row(a) == first_row(b) &&
         a.stride() == b.stride() && a.parts().validity == b.parts().validity &&
         a.parts().offset == b.parts().offset;
}

}  // namespace

void check_by(call& work, const table& by, i64 size) {
  if (by.empty()) return;
  work.add_table("by", by);
  require_rows(work.operation(), "by", by[0].size(), size);
  check_keys(work, "by", by);
}

row_groups::row_groups(call& work, const table& by, i64 size) : work_(work), size_(size) {
  if (by.empty() || size == 0) return;
  places_ = allocate_row_numbers(work_, size);
  layout_ = {.size = size,
             .found = data_of<group_findings>(work_.temporary(data_type::opaque(sizeof(group_findings)), 1)),
             .starts = data_of<u64>(work_.temporary(type_id::uint64, divide_up(size, 64))),
             .places = numbers_of(*places_)};
  call step = work_.part();
  find_groups_of(step, layout_, views_of_keys(step, by));
}

bool row_groups::moves(const data_type& type) {
  return type.is_primitive() && !is_boolean(type) && type.row_bytes() <= 8;
}

void row_groups::number_unless_split(row_numbers numbers) const {
  work_.device()->run(move_request{{.when = condition::unless(&layout_.found->is_split),
                                    .size = size_,
                                    .bytes = numbers.bytes,
                                    .to = numbers.data}});
}

row_numbers row_groups::order_if_split() {
  if (order_) return numbers_of(*order_);
  const row_numbers rows = numbers_of(order_.emplace(allocate_row_numbers(work_, size_)));
  work_.device()->run(move_request{{.when = layout_.if_split(),
                                    .size = size_,
                                    .bytes = rows.bytes,
                                    .to = rows.data,
                                    .to_rows = layout_.places,
                                    .tickets = &layout_.found->tickets}});
  return rows;
}

arranged_order row_groups::order() {
  return is_grouped() ? arranged_order{order_if_split(), &layout_.found->is_split} : arranged_order{};
}

row_numbers row_groups::input_rows() {
  if (!is_grouped()) return {};
  const row_numbers rows = order_if_split();
  if (!std::exchange(is_order_whole_, true)) number_unless_split(rows);
  return rows;
}

row_groups::moved_column row_groups::move(call& step, const column& values, bool nan_as_null) const {
  moved_column moved{
      .source = values, .nan_as_null = nan_as_null, .held = {step.on_device(values)}, .view = {}};
  const column_view rows = make_plain(step.device(), column(moved.held[0]), nan_as_null, moved.held);
  const auto allocate = [&](const data_type& type, i64 count) {
    return first_row(moved.held.emplace_back(allocate_column(step.device(), type, count, false)));
  };
  const auto bytes = static_cast<int>(values.type().row_bytes());
  u8* arranged = allocate(values.type(), size_);
  step.device()->run(move_request{{.when = layout_.if_split(),
                                   .size = size_,
                                   .bytes = bytes,
                                   .from = rows.values,
                                   .to = arranged,
                                   .to_rows = layout_.places,
                                   .tickets = &layout_.found->tickets}});
  u8* validity = rows.validity.is_present() ? allocate(type_id::uint64, divide_up(size_, 64)) : nullptr;
  if (validity != nullptr)
    step.device()->run(arrange_validity_request{layout_, rows.validity, reinterpret_cast<u64*>(validity)});
  moved.view = {.rows = {arranged, 0, {validity}, size_},
                .unmoved = rows.values,
                .is_split = &layout_.found->is_split,
                .bytes = bytes};
  return moved;
}

arranged_view row_groups::view(call& step, const column& values, bool nan_as_null) {
  if (!is_grouped() || !moves(values.type()))
    return {.rows = step.plain(arranged(step, values), nan_as_null),
            .bytes = static_cast<int>(values.type().row_bytes())};
  nan_as_null = nan_as_null && values.type().is_float();
  if (!last_moved_ || !are_same_rows(last_moved_->source, values) ||
      last_moved_->nan_as_null != nan_as_null) {
    last_moved_.reset();
    last_moved_ = move(step, values, nan_as_null);
  }
  for (const column& each : last_moved_->held) step.hold(each);
  return last_moved_->view;
}

column row_groups::arranged(call& step, const column& values) {
  if (!is_grouped()) return values;
  if (!moves(values.type())) {
    input_rows();
    return step.hold(step.reorder(values, *order_));
  }
  const arranged_view moved = view(step, values);
  step.device()->run(settle_request{moved});
  return column({.type = values.type(),
                 .size = size_,
                 .values = moved.rows.values,
                 .validity = moved.rows.validity.bytes,
                 .where = step.device()->where()});
}

column row_groups::start_result(call& step, const data_type& type, bool nullable, const output& out) const {
  return step.start_result(type, size_, nullable, is_grouped() && !moves(type) ? output{} : out);
}

column row_groups::finish(call& step, const column& result, const output& out) {
  if (!is_grouped()) return step.finish(result, out);
  if (moves(result.type())) {
    step.device()->run(restore_order_request{
        layout_, first_row(result), static_cast<int>(result.type().row_bytes()), validity_words(result)});
    if (out) step.take_over(*out);
    return step.finish(result, out);
  }
  if (!std::exchange(are_places_whole_, true)) number_unless_split(layout_.places);
  return step.reorder(result, *places_, out);
}

column row_groups::finish_places(call& step, const column& places, const output& out) {
  if (is_grouped()) step.device()->run(renumber_request{layout_, {order_if_split(), data_of<i64>(places)}});
  return finish(step, places, out);
}

}  // namespace colwarp::detail
