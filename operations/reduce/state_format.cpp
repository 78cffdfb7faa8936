#include "operations/reduce/state_format.hpp"

#include "operations/aggregate/checks.hpp"
#include "operations/aggregate/state_bytes.hpp"
#include "operations/aggregate/values.hpp"

namespace colwarp::detail {
namespace {

constexpr state_header accumulator_header{{'C', 'W', 'A', 'C'}, 2, "accumulator"};

// What every version has after its number.
struct stored_fields {
  agg aggregate;
  u8 nan_as_null;
  i64 ddof;
  stored_type input;
  summary total;

  template <class Visit>
  void in_order(Visit& each) {
    each(aggregate, nan_as_null, ddof, input);
    each(total.rows, total.count, total.total, total.nans, total.positive_infinities,
         total.negative_infinities);
    each(total.selected_bits, total.selected_row, total.pivot, total.mean_from_pivot,
         total.squared_deviations);
  }
};

void put_long_text(state_writer& out, const std::string& text) {
  out(u64{text.size()});
  out.put(std::as_bytes(std::span(text)));
}

std::string take_long_text(state_reader& in) {
  const auto bytes = in.take(in.next<u64>());
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

void check_selected_bytes(const accumulator_state& stored) {
  const summary& total = stored.total;
  const data_type& values = stored.input.value_type();
  const bool has_value = total.count > 0 && selects_by_key(stored.aggregate, stored.input);
  const i64 width = has_value && values.is_ordered() ? max<i64>(values.row_bytes(), 1) : 0;
  if (!(has_value && values.is_text()) && std::ssize(total.selected_bytes) != width)
    refuse_contents("its chosen value has ", total.selected_bytes.size(), " bytes, not ", width);
  u64 categories = 0;
  total.categories.copy(reinterpret_cast<char*>(&categories), sizeof categories);
  const bool has_position =
      has_value && stored.input.is_ordered_dictionary() && traits_of(stored.aggregate).compares_values;
  if (has_position && total.selected_bits >= categories)
    refuse_contents("it has chosen category ", total.selected_bits, " of ", categories);
  if (!has_position && !total.categories.empty()) refuse_contents("it has categories, but compares none");
}

void check_total(const accumulator_state& stored, u32 version) {
  const summary& total = stored.total;
  for (const i64 count : counts_in(total)) {
    if (!is_countable(count)) refuse_contents("it has a count of ", count);
  }
  const data_type& values = stored.input.value_type();
  if (values.is_decimal() && !decimal_total_of(total))
    refuse_contents("its total of decimals has more than 192 bits");
  check_selected_bytes(stored);
  // A retraction may come first, and then any count can be negative.
  if (traits_of(stored.aggregate).is_retractable) return;
  if (total.count < 0 || total.count > total.rows)
    refuse_contents("it has ", total.count, " values in ", total.rows, " rows");
  if (total.count == 0) return;
  if (traits_of(stored.aggregate).is(aggregate_family::variance)) {
    if (total.squared_deviations < 0 && version < first_version_with_scale)
      refuse_contents("a sum of squares is ", total.squared_deviations);
    return;
  }
  if (total.selected_row < 0 || total.selected_row >= total.rows)
    refuse_contents("it has chosen row ", total.selected_row, " of ", total.rows);
  const i64 bits = max<i64>(8 * type_read_by(stored.aggregate, stored.input).element_bytes(), 1);
  if (bits < 64 && total.selected_bits >> bits != 0)
    refuse_contents("its chosen value is wider than ", stored.input);
}

}  // namespace

std::vector<std::byte> encode_state(const accumulator_state& counted) {
  stored_fields fields{counted.aggregate, static_cast<u8>(counted.options.nan_as_null), counted.options.ddof,
                       stored_type(counted.input), counted.total};
  state_writer out(accumulator_header);
  fields.in_order(out);
  out(counted.total.origin);
  put_long_text(out, counted.total.selected_bytes);
  put_long_text(out, counted.total.categories);
  return std::move(out).sealed();
}

accumulator_state decode_state(std::span<const std::byte> state) {
  state_reader in(state, accumulator_header);
  stored_fields fields{};
  fields.in_order(in);
  if (in.version >= 2) {
    in(fields.total.origin);
    fields.total.selected_bytes = take_long_text(in);
    fields.total.categories = take_long_text(in);
  }
  in.check_seal();
  accumulator_state stored{
      fields.aggregate, fields.input.type(), {fields.ddof, flag_of(fields.nan_as_null)}, fields.total};
  from_contents([&] { check_total_of("accumulator", stored.aggregate, stored.input, stored.options.ddof); });
  check_total(stored, in.version);
  return stored;
}

}  // namespace colwarp::detail
