// when, fill_null and is_null, and the one type that several branches fill.
#include <algorithm>

#include "operations/expression/typing/rules.hpp"

namespace colwarp::detail::typing {
namespace {

// As in concat, but numbers of different families mix as they do in arithmetic.
data_type type_for_both(graph_builder& graph, const data_type& a, const data_type& b) {
  const bool are_plain_numbers =
      is_number(a) && is_number(b) && a.extension_name().empty() && b.extension_name().empty();
  if (are_plain_numbers && a.is_float() != b.is_float()) return type_id::float64;
  const bool are_decimals = are_plain_numbers && a.is_decimal() != b.is_decimal();
  try {
    return common_type("", are_decimals ? decimal_type_of(a) : a, are_decimals ? decimal_type_of(b) : b);
  } catch (const error&) {
    graph.refuse(error_kind::type, a, " and ", b, " have no common type; cast one of them");
  }
}

// A literal never leaves its kind for a poorer one: 2.0 does not become an integer, nor midnight a date.
bool can_adapt(const scalar& value, const data_type& type) {
  if (type.is_float() && is_number(value.type))
    return !value.type.is_float() || value.type.row_bytes() <= type.row_bytes();
  if ((type.is_integer() && !value.type.is_integer()) || (is_date(type) && !is_date(value.type)))
    return false;
  return held_exactly(value, type).has_value();
}

// Those that adapt to the others come last, so that the order of the branches does not decide the type.
int turn_of(const term& value) {
  if (!value.adapts) return 0;
  return value.type.is_decimal() || value.type.is_unsigned() ? 1 : 2;
}

data_type type_for_all(graph_builder& graph, const std::vector<term>& values) {
  std::optional<data_type> common;
  for (const int turn : {0, 1, 2}) {
    for (const term& each : values) {
      if (each.is_untyped_null() || turn_of(each) != turn) continue;
      if (!is_computable(each.type))
        graph.refuse(error_kind::type, "a value is ", each.declared,
                     ", which when and fill_null do not take");
      data_type own = each.declared.value_type();
      if (common && each.adapts) {
        const scalar meant = as_meant_beside(graph.literal_of(each).value(), *common);
        if (can_adapt(meant, *common)) continue;
        own = meant.type;
      }
      common = common ? type_for_both(graph, *common, own) : own;
    }
  }
  return common.value_or(data_type::null());
}

term as_branch(graph_builder& graph, const term& value, const data_type& type) {
  if (value.type.is_text() && !graph.literal_of(value)) return value;
  if (value.type.is_text()) return graph.literal({type, graph.literal_of(value).value().value});
  if (value.type.is_temporal()) return in_unit_of(graph, value, type);
  return graph.convert(
      value.adapts ? graph.literal(as_meant_beside(graph.literal_of(value).value(), type)) : value, type);
}

// Converts the values to their common type, and returns what combine(that type) makes of them.
template <class Combine>
term of_common_type(graph_builder& graph, std::vector<term>& values, Combine combine) {
  const data_type declared = type_for_all(graph, values);
  const bool had_categories = std::ranges::any_of(
      values, [](const term& each) { return each.had_categories || each.declared.is_ordered_dictionary(); });
  const data_type type = declared.without_extension();
  for (term& each : values) each = as_branch(graph, each, type);
  if (is_null_type(declared)) return graph.literal({declared}, true);
  term result = combine(type);
  result.declared = declared;
  result.had_categories = had_categories;
  return result;
}

}  // namespace

term as_condition(graph_builder& graph, const term& value) {
  const term condition = graph.typed_if_null(value, type_id::boolean);
  if (!is_boolean(condition.type)) {
    graph.refuse(error_kind::type, "a condition is ", value.declared,
                 ", not bool; compare it, and put each comparison beside & or | in parentheses");
  }
  return condition;
}

term choose(graph_builder& graph, const std::vector<term>& tests, std::vector<term> values) {
  std::vector<term> conditions;
  conditions.reserve(tests.size());
  for (const term& test : tests) conditions.push_back(as_condition(graph, test));
  return of_common_type(graph, values, [&](const data_type& type) {
    term rest = values.back();
    for (std::size_t i = tests.size(); i-- > 0;)
      rest = graph.apply(operator_id::choose, type, {conditions[i], values[i], rest});
    return rest;
  });
}

term fill_null(graph_builder& graph, const term& value, const term& filler) {
  std::vector values{value, filler};
  return of_common_type(graph, values, [&](const data_type& type) {
    return graph.apply(operator_id::fill_null, type, {values[0], values[1]});
  });
}

term is_null(graph_builder& graph, const term& value) {
  if (is_computable(value.type) || graph.literal_of(value))
    return graph.apply(operator_id::is_null, type_id::boolean, {value});
  // Of other types only the bitmap is read, as a column of booleans.
  const column given = graph.column_of(value).value();
  call step = graph.work().part();
  step.add_input({"the value", given});
  column bits = with_children(step.finish(step.decoded(given)), type_id::boolean, {});
  column_parts& parts = column_access::parts(bits);
  if (parts.validity == nullptr) return graph.literal({type_id::boolean, false});
  parts.values = parts.validity;
  parts.stride.reset();
  parts.values_bytes.reset();
  return graph.apply(operator_id::is_null, type_id::boolean, {graph.input(bits)});
}

}  // namespace colwarp::detail::typing
