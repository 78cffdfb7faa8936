// The keys of a grouping's groups, and the groups of its rows.
#include "operations/group_by/grouping.hpp"

namespace colwarp::detail {

table grouping::keys() const {
  call step = work_.part();
  table keys = key_columns_;
  std::optional<column> rows;
  std::size_t view = 0;
  for (std::size_t i = 0; i < keys_.size(); ++i) {
    const auto& [read_as, given, compared] = keys_[i];
    if (read_as == group_key::form::primitive) {
      keys[i] = stored_keys(view, given.type());
    } else if (read_as == group_key::form::indices) {
      // The gather copies entries that the call has only borrowed.
      const column encoded =
          with_children(stored_keys(view, compared.type()), given.type(), {given.children()[0]});
      keys[i] = step.take_rows(encoded, every_row(groups()), false);
    } else {
      if (!rows) rows = row_of_each_group(step);
      keys[i] = step.reorder(given, *rows);
    }
    if (read_as != group_key::form::text) ++view;
  }
  return keys;
}

packed_place grouping::packed_place_of(std::size_t key) const {
  if (!packing_) return {};
  const std::vector<key_digit>& digits = packing_->digits();
  u64 stride = 1;
  for (std::size_t later = key + 1; later < digits.size(); ++later) stride *= digits[later].radix;
  // It wraps to 0 only where this key has one value, which any stride then gives.
  return {digits[key], max<u64>(stride, 1)};
}

column grouping::stored_keys(std::size_t place, const data_type& type) const {
  const key_view& key = key_views_[place];
  const column stored = work_.start_result(type, groups(), key.stored.rows.validity.is_present());
  work_.device()->run(
      each_bit<write_group_key>{groups(),
                                {.table = table_,
                                 .slots = data_of<i64>(*slots_),
                                 .key = key,
                                 .is_word = has_word_keys_,
                                 .packed = packed_place_of(place),
                                 .rows = sorted_first_rows_ ? numbers_of(*sorted_first_rows_) : row_numbers{},
                                 .out = output_to(stored)}});
  return work_.finish(stored);
}

column grouping::row_of_each_group(call& step) const {
  const column rows = step.temporary(type_for_numbers(rows_), groups());
  step.device()->run(each<write_group_row>{groups(),
                                           {.table = table_,
                                            .slots = data_of<i64>(*slots_),
                                            .first_rows = first_rows_ ? data_of<u64>(*first_rows_) : nullptr,
                                            .rows = numbers_of(rows)}});
  return rows;
}

column grouping::group_at_slot() const {
  call step = work_.part();
  const column numbers = allocate_row_numbers(step, table_.slots());
  if (kept_.is_present()) step.device()->fill(first_row(numbers), 0, numbers.size() * numbers.stride());
  step.device()->run(each<invert_order>{groups(), {{first_row(*slots_)}, numbers_of(numbers)}});
  return numbers;
}

void grouping::number_rows(const column& numbering, row_range rows, void* out, int bytes) const {
  for_each_part(rows, [&](const keyed_rows& part) {
    work_.device()->run(write_group_ids{.table = part.table,
                                        .keys = part.keys,
                                        .group_at_slot = numbers_of(numbering),
                                        .ids = static_cast<u8*>(out) + (part.rows.begin - rows.begin) * bytes,
                                        .id_bytes = bytes});
  });
}

column grouping::ids(const data_type& type) const {
  const column ids = work_.start_result(type, rows_, false);
  number_rows(group_at_slot(), {0, rows_}, first_row(ids), static_cast<int>(type.row_bytes()));
  return work_.finish(ids);
}

keyed_rows grouping::keyed_by(span<const i64> ids) const {
  group_estimate known = strategy_->estimate();
  known.groups = groups();
  return {.rows = {0, ids.size},
          .keys = {{{ids.data, 0, {}, ids.size}, sizeof(i64)}, {{sizeof(i64)}, false}},
          .table = {},
          .slots = groups(),
          .estimate = known};
}

}  // namespace colwarp::detail
