#include "operations/aggregate/values.hpp"

#include "kernels/aggregators/exact_quantile.hpp"
#include "operations/aggregate/checks.hpp"
#include "operations/keys/primitive_keys.hpp"

namespace colwarp::detail {
namespace {

bool is_encoded(const data_type& type) { return type.id() == type_id::dictionary; }

// The validity alone, so that nothing else goes to the device.
column without_values(const column& values) {
  column nulls = with_children(values, data_type::opaque(0), {});
  column_access::parts(nulls).stride.reset();
  return nulls;
}

// Room for a result that is null where `rows` are.
column allocate_with_nulls_of(call& work, const data_type& type, const column_view& rows) {
  const column result = allocate_for_bits(work.device(), type, rows.size, rows.validity.is_present());
  if (auto* bits = reinterpret_cast<u8*>(validity_words(result)))
    work.device()->run(copy_bitmap_request{rows.validity, bits, 0, rows.size});
  return work.hold(result);
}

}  // namespace

bool selects_by_key(agg aggregate, const data_type& input) {
  return traits_of(aggregate).is(aggregate_family::selection) &&
         !type_read_by(aggregate, input).is_primitive();
}

data_type type_read_by(agg aggregate, const data_type& input) {
  if (traits_of(aggregate).is(aggregate_family::count))
    return input.has_children() || input.is_decimal() ? data_type(type_id::boolean) : input;
  const bool stays_encoded = input.is_ordered_dictionary() || input.value_type().has_children();
  return traits_of(aggregate).is(aggregate_family::selection) && stays_encoded ? input : input.value_type();
}

column aggregate_input(call& work, agg aggregate, const column& values, bool nan_as_null) {
  if (type_read_by(aggregate, values.type()) == values.type()) return values;
  return traits_of(aggregate).is(aggregate_family::count) ? present_rows(work, values, nan_as_null)
                                                          : work.decoded(values);
}

column present_rows(call& work, const column& values, bool nan_as_null) {
  const bool finds_nans = nan_as_null && values.type().value_type().is_float();
  if (is_encoded(values.type())) {
    const column& entries = values.children()[0];
    if (finds_nans || entries.parts().validity != nullptr) {
      const column indices = work.on_device(own_rows(values));
      const column present = present_rows(work, entries, nan_as_null);
      return work.decoded(with_children(
          indices, data_type::dictionary(type_id::boolean, values.type().index_type()), {present}));
    }
  }
  const column_view rows = work.plain(finds_nans ? values : without_values(values), finds_nans);
  return allocate_with_nulls_of(work, type_id::boolean, rows);
}

agg by_row(agg selection) {
  return selection == agg::min ? agg::argmin : selection == agg::max ? agg::argmax : selection;
}

column selection_key(call& work, agg selection, const column& values, bool nan_as_null) {
  if (traits_of(selection).selects_by_position()) return present_rows(work, values, nan_as_null);
  return work.hold(primitive_key(work, values, nan_as_null));
}

column take_selected(call& work, const column& values, const column& rows, const output& out) {
  if (!is_encoded(values.type()) || values.type().is_ordered_dictionary())
    return work.reorder(values, rows, out);
  if (out) work.take_over(*out);
  return work.finish(work.decoded(work.hold(work.reorder(values, rows))), out);
}

decimal_column decimals_in(const column_view& rows, const data_type& type) {
  return type.is_decimal() ? decimal_column{rows, static_cast<int>(type.row_bytes()), type.scale()}
                           : decimal_column{};
}

number_format format_unless_decimal(const data_type& type) {
  return type.is_decimal() ? number_format{} : format_of(type);
}

column rounded_decimals(call& work, const column& values) {
  if (!values.type().is_decimal()) return values;
  const column_view rows = work.plain(values);
  const column rounded = allocate_with_nulls_of(work, type_id::float64, rows);
  work.device()->run(
      each<round_decimal>{rows.size, {decimals_in(rows, values.type()), data_of<double>(rounded)}});
  return rounded;
}

bool has_exact_quantile(const data_type& values) {
  return values.is_decimal() || (values.is_temporal() && values.id() != type_id::duration);
}

column exact_quantile(call& work, const aggregation& wanted, const column& values, const column& counts,
                      const std::function<column(const quantile_rule&)>& select) {
  constexpr u64 milliseconds_a_day = 86'400'000;
  const data_type& type = values.type();
  const column source = work.on_device(values);
  const column key = work.hold(primitive_key(work, source));
  quantile_rule rule = rule_for(wanted, numbers_in(work.plain_numbers(key), number_format_of(key.type())));
  const auto rows_of_statistic = [&](quantile_rule::answer which) {
    rule.gives = which;
    return work.plain(work.hold(select(rule)));
  };
  const column_view lower = rows_of_statistic(quantile_rule::answer::lower_row);
  const bool interpolates =
      wanted.interpolation == interpolation::linear || wanted.interpolation == interpolation::midpoint;
  const column_view upper = interpolates ? rows_of_statistic(quantile_rule::answer::upper_row) : lower;

  const column result = allocate_with_nulls_of(work, result_type(wanted.aggregate, type), lower);
  const u64 time_tick = type.id() == type_id::date64 ? milliseconds_a_day : 1;
  work.device()->run(each<interpolate_rows>{
      lower.size,
      {.rule = rule,
       .values = {work.plain(source), static_cast<int>(type.row_bytes()), type.scale()},
       .rows = lower,
       .next_rows = upper.data<i64>(),
       .counts = work.plain(counts).data<i64>(),
       .tick = type.is_decimal() ? 0 : time_tick,
       .out = first_row(result)}});
  return result;
}

}  // namespace colwarp::detail
