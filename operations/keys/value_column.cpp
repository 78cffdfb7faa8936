#include "operations/keys/value_column.hpp"

#include "operations/keys/launches.hpp"

namespace colwarp::detail {

value_column value_column_of(call& work, const column& values, bool nan_as_null) {
  using form = value_column::form;
  const data_type& type = values.type();
  if (type.is_primitive())
    return {form::primitive, key_view_of(work.plain(values, nan_as_null), format_of(type), {}), {}};
  if (!type.is_text()) return {form::decimal128, key_view_of(work.plain(values), {}, {}), {}};
  const text_view strings = work.text(values);
  return {form::text, key_view_of({.validity = strings.validity, .size = strings.size}, {}, {}), strings};
}

directed_key directed_key_of(call& work, const column& values, ordering order) {
  return {.values = value_column_of(work, values, order.nan_as_null),
          .descending = order.descending,
          .nulls_first = order.nulls == null_order::first};
}

}  // namespace colwarp::detail
