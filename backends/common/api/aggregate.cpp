#include "colwarp/aggregate.hpp"

#include <algorithm>
#include <array>

#include "backends/common/api/column_access.hpp"

namespace colwarp {
namespace {

constexpr std::array<std::string_view, 16> names{"count",    "sum",    "mean",   "min",      "max", "first",
                                                 "last",     "argmin", "argmax", "var",      "std", "median",
                                                 "quantile", "cov",    "corr",   "row_count"};

}  // namespace

std::string_view name_of(agg aggregate) {
  const auto index = static_cast<std::size_t>(aggregate);
  if (index >= names.size())
    detail::fail(error_kind::value, "aggregate", "there is no aggregate number ", index);
  return names[index];
}

agg parse_agg(std::string_view name) {
  const auto* found = std::ranges::find(names, name);
  if (found != names.end()) return static_cast<agg>(found - names.begin());
  std::string known;
  for (const std::string_view each : names) (known += known.empty() ? "" : ", ") += each;
  detail::fail(error_kind::value, "aggregate", "\"", name, "\" is not one of ", known);
}

data_type result_type(agg aggregate, const data_type& input) {
  const std::string_view name = name_of(aggregate);
  if (aggregate == agg::count || aggregate == agg::row_count) return type_id::int64;
  const bool picks = aggregate >= agg::min && aggregate <= agg::argmax;
  const bool adds_up = input.id() <= type_id::float64 || input.id() == type_id::duration;
  if (!input.is_ordered() || !(picks || adds_up)) {
    detail::fail(error_kind::type, name, "values are ", input, ", which have no ", name,
                 detail::advice_for(input));
  }
  if (aggregate == agg::argmin || aggregate == agg::argmax) return type_id::int64;
  if (picks || (aggregate == agg::sum && input.id() == type_id::duration)) return input;
  if (aggregate != agg::sum || input.is_float()) return type_id::float64;
  return input.id() >= type_id::uint8 ? type_id::uint64 : type_id::int64;
}

}  // namespace colwarp
