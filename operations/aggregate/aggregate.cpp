#include "colwarp/aggregate.hpp"

#include <algorithm>

#include "core/column_access.hpp"
#include "operations/aggregate/traits.hpp"

namespace colwarp {

using namespace detail;

std::string_view name_of(agg aggregate) {
  const auto index = static_cast<std::size_t>(aggregate);
  if (index >= std::size(aggregate_table))
    fail(error_kind::value, "aggregate", "there is no aggregate number ", index);
  return traits_of(aggregate).name;
}

agg parse_agg(std::string_view name) {
  const auto* found = std::ranges::find(aggregate_table, name, &aggregate_traits::name);
  if (found != std::end(aggregate_table)) return static_cast<agg>(found - aggregate_table);
  std::string known;
  for (const aggregate_traits& each : aggregate_table) (known += known.empty() ? "" : ", ") += each.name;
  fail(error_kind::value, "aggregate", "\"", name, "\" is not one of ", known);
}

data_type result_type(agg aggregate, const data_type& input) {
  const std::string_view name = name_of(aggregate);
  const aggregate_traits& traits = traits_of(aggregate);
  if (aggregate == agg::count_distinct && !input.value_type().is_ordered())
    fail(error_kind::type, name, "values are ", input, ", which cannot be compared", advice_for(input));
  if (traits.is(aggregate_family::count)) return type_id::int64;
  const bool selects = traits.is(aggregate_family::selection);
  const data_type& values = selects && input.is_ordered_dictionary() ? input : input.value_type();
  if ((aggregate == agg::any || aggregate == agg::all) && !is_boolean(values))
    fail(error_kind::type, name, "values are ", input, ", not booleans");
  const bool is_duration = values.id() == type_id::duration;
  if (traits.is(aggregate_family::quantile) && values.is_temporal() && !is_duration)
    return values.without_extension();
  const bool adds_up =
      is_boolean(values) || values.is_integer() || values.is_float() || values.is_decimal() || is_duration;
  if (selects ? !values.is_ordered() : !adds_up)
    fail(error_kind::type, name, "values are ", input, ", which have no ", name, advice_for(input));
  if (traits.gives_row_number) return type_id::int64;
  if (traits.gives_value()) return values;
  if (aggregate != agg::sum || values.is_float()) return type_id::float64;
  if (is_duration) return values.without_extension();
  if (values.is_decimal()) return data_type::decimal(38, values.scale());
  return values.is_unsigned() ? type_id::uint64 : type_id::int64;
}

}  // namespace colwarp
