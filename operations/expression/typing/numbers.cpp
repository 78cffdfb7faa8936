// Arithmetic, functions of one number, and casts.
#include <algorithm>
#include <cmath>

#include "core/layout.hpp"
#include "operations/expression/typing/rules.hpp"

namespace colwarp::detail::typing {
namespace {

// The largest power of ten that float64 holds exactly.
constexpr int most_float_places = 22;

bool is_narrow_float(const data_type& type) { return type.is_float() && type.id() != type_id::float64; }

data_type float_type_for(const term& value) {
  return is_narrow_float(value.type) ? type_id::float32 : type_id::float64;
}

term float_arithmetic(graph_builder& graph, operator_id id, const term& left, const term& right) {
  const auto stays_narrow = [](const term& one, const term& other) {
    return is_narrow_float(one.type) && (is_narrow_float(other.type) || (other.adapts && !one.adapts));
  };
  const data_type type =
      stays_narrow(left, right) || stays_narrow(right, left) ? type_id::float32 : type_id::float64;
  const auto as_float = [&](const term& value) {
    return value.adapts ? graph.literal(nearest_float(graph.literal_of(value).value(), type))
                        : graph.convert(value, type);
  };
  return graph.apply(id, type, {as_float(left), as_float(right)});
}

data_type widest_decimal(graph_builder& graph, int scale) {
  if (std::abs(scale) > most_decimal_digits)
    graph.refuse(error_kind::type, "the result would have a scale of ", scale,
                 ", and a decimal's is at most 38; cast one side to fewer places first");
  return data_type::decimal(most_decimal_digits, scale);
}

term at_larger_scale(graph_builder& graph, const term& value, const term& other) {
  const int scale = other.type.scale();
  if (value.type.scale() >= scale) return value;
  const int digits = value.type.precision() + scale - value.type.scale();
  const term scaled = graph.convert(value, data_type::decimal(std::min(digits, most_decimal_digits), scale));
  return digits > most_decimal_digits ? graph.null_beside_null(scaled, other) : scaled;
}

term decimal_arithmetic(graph_builder& graph, operator_id id, const term& first, const term& second) {
  const term left = as_decimal(graph, first);
  const term right = as_decimal(graph, second);
  if (id == operator_id::multiply)
    return graph.apply(id, widest_decimal(graph, left.type.scale() + right.type.scale()), {left, right});
  const int scale = std::max(left.type.scale(), right.type.scale());
  return graph.apply(id, widest_decimal(graph, id == operator_id::floor_divide ? 0 : scale),
                     {at_larger_scale(graph, left, right), at_larger_scale(graph, right, left)});
}

term integer_arithmetic(graph_builder& graph, operator_id id, const term& left, const term& right) {
  const bool is_left_wide = left.type.id() == type_id::uint64;
  const bool is_right_wide = right.type.id() == type_id::uint64;
  if (!is_left_wide && !is_right_wide) return graph.apply(id, type_id::int64, {left, right});
  const term& other = is_left_wide ? right : left;
  if (other.type.is_unsigned()) return graph.apply(id, type_id::uint64, {left, right});
  if (other.adapts && held_exactly(graph.literal_of(other).value(), type_id::uint64))
    return graph.apply(id, type_id::uint64,
                       {graph.convert(left, type_id::uint64), graph.convert(right, type_id::uint64)});
  // No integer type holds both sides.
  return graph.convert(decimal_arithmetic(graph, id, left, right),
                       other.adapts ? type_id::uint64 : type_id::int64);
}

// A finite float literal beside a decimal is a decimal, and never makes the result a float.
term as_decimal_beside(graph_builder& graph, const term& value, const term& other) {
  if (!value.adapts || !value.type.is_float() || !other.type.is_decimal()) return value;
  const scalar meant = as_meant_beside(graph.literal_of(value).value(), other.type);
  if (meant.is_null()) return graph.literal({other.type}, true);
  if (meant.type.is_float() && std::isfinite(meant.as<double>()))
    graph.refuse(error_kind::value,
                 "the literal needs more than the 38 digits of a decimal; cast the other side to float64");
  return graph.literal(meant, true);
}

term round_decimal(graph_builder& graph, const term& value, int digits) {
  if (digits >= value.type.scale()) return graph.convert(value, value.type);
  if (digits < value.type.scale() - most_decimal_digits)
    graph.refuse(error_kind::value, "digits is ", digits, ", but must be at least ",
                 value.type.scale() - most_decimal_digits);
  return graph.add(
      {.id = operator_id::round, .type = value.type, .operands = {value.node}, .digits = digits});
}

term round_number(graph_builder& graph, const term& value, int digits) {
  if (value.type.is_decimal()) return round_decimal(graph, value, digits);
  if (value.type.is_integer()) {
    if (digits >= 0) return graph.convert(value, value.type);
    const term wide = graph.convert(value, data_type::decimal(most_decimal_digits, 0));
    return graph.convert(round_decimal(graph, wide, digits),
                         value.type.id() == type_id::uint64 ? type_id::uint64 : type_id::int64);
  }
  if (digits < -most_float_places || digits > most_float_places)
    graph.refuse(error_kind::value, "digits is ", digits, ", but for a float it is from ", -most_float_places,
                 " to ", most_float_places);
  const term rounded = graph.add({.id = operator_id::round,
                                  .type = type_id::float64,
                                  .operands = {graph.convert(value, type_id::float64).node},
                                  .digits = digits});
  return graph.convert(rounded, float_type_for(value));
}

term change_sign(graph_builder& graph, operator_id id, const term& value) {
  if (value.type.id() != type_id::uint64)
    return graph.apply(id, value.type.is_integer() ? type_id::int64 : value.type, {value});
  if (id == operator_id::abs) return graph.convert(value, value.type);
  const term wide = as_decimal(graph, value);
  return graph.convert(graph.apply(id, wide.type, {wide}), type_id::int64);
}

// Monthly and daily periods are both stored as integers, whose difference means nothing.
void require_one_extension(graph_builder& graph, const term& left, const term& right) {
  const data_type& first = left.declared.value_type();
  const data_type& second = right.declared.value_type();
  if (first.extension_name().empty() || second.extension_name().empty()) return;
  if (with_extension_of(first, second.without_extension()) == second) return;
  graph.refuse(error_kind::type, "the left side is ", left.declared, " and the right is ", right.declared,
               "; different extension types do not mix, so cast one of them");
}

term cast_values(graph_builder& graph, const term& value, const data_type& type) {
  if (value.type == type || value.is_untyped_null()) return graph.convert(value, type);
  if (value.type.is_temporal() && type.is_temporal()) return cast_time(graph, value, type);
  if (is_number(value.type) && is_boolean(type))
    return compare(graph, operator_id::not_equal, value, graph.literal(scalar_of_number(0), true));
  if (value.adapts && type.is_decimal() && value.type.is_float())
    return graph.convert(graph.literal(as_meant_beside(graph.literal_of(value).value(), type)), type);
  if (value.type.is_integer() && type.is_temporal()) return time_of_count(graph, value, type);
  const bool is_stored_number = value.type.is_temporal() && type.is_integer();
  if (is_stored_number || ((is_number(value.type) || is_boolean(value.type)) && is_number(type)))
    return graph.convert(value, type);
  graph.refuse(error_kind::type, "there is no cast from ", value.declared, " to ", type);
}

}  // namespace

data_type decimal_type_of(const data_type& type) {
  if (type.is_decimal()) return type;
  const i64 bytes = type.row_bytes();
  return data_type::decimal(bytes == 1           ? 3
                            : bytes == 2         ? 5
                            : bytes == 4         ? 10
                            : type.is_unsigned() ? 20
                                                 : 19,
                            0);
}

term as_decimal(graph_builder& graph, const term& value) {
  const std::optional<scalar> known = graph.literal_of(value);
  if (known && !known->is_null() && !value.type.is_decimal())
    return graph.literal(decimal_literal(decimal(known->as<__int128_t>())));
  return graph.convert(value, decimal_type_of(value.type));
}

term arithmetic(graph_builder& graph, operator_id id, term left, term right) {
  require_one_extension(graph, left, right);
  if (left.type.is_temporal() || right.type.is_temporal()) return time_arithmetic(graph, id, left, right);
  if (!is_number(left.type) || !is_number(right.type) || !is_computable(left.type) ||
      !is_computable(right.type)) {
    graph.refuse(error_kind::type, "the left side is ", left.declared, " and the right is ", right.declared,
                 ", but arithmetic takes numbers and times",
                 is_boolean(left.type) || is_boolean(right.type) ? "; cast a boolean to count it" : "");
  }
  left = graph.typed_if_null(left, right.type);
  right = graph.typed_if_null(right, left.type);
  if (id == operator_id::divide || id == operator_id::power) return float_arithmetic(graph, id, left, right);
  left = as_decimal_beside(graph, left, right);
  right = as_decimal_beside(graph, right, left);
  if (left.type.is_float() || right.type.is_float()) return float_arithmetic(graph, id, left, right);
  if (left.type.is_decimal() || right.type.is_decimal()) return decimal_arithmetic(graph, id, left, right);
  return integer_arithmetic(graph, id, left, right);
}

term number_function(graph_builder& graph, operator_id id, const term& given, int digits) {
  const bool is_about_sign = id == operator_id::negate || id == operator_id::abs;
  if (!is_computable(given.type) || !(is_number(given.type) || (is_about_sign && is_duration(given.type))))
    graph.refuse(error_kind::type, "the value is ", given.declared, ", not a number", advice_for(given.type));
  if (id == operator_id::negate && given.adapts && given.type.is_float() && !given.is_untyped_null()) {
    // Still a literal, so that -lit(0.1) adapts as -0.1 does.
    const scalar known = graph.literal_of(given).value();
    if (!known.is_null() && !std::isnan(known.as<double>()))
      return graph.literal({known.type, -known.as<double>()}, true);
  }
  if (id == operator_id::round) return round_number(graph, given, digits);
  const bool gives_a_float =
      given.type.is_float() || id == operator_id::sqrt || id == operator_id::exp || id == operator_id::log;
  if (gives_a_float)
    return graph.apply(id, float_type_for(given), {graph.convert(given, float_type_for(given))});
  if (is_about_sign) return change_sign(graph, id, given);
  if (given.type.scale() <= 0) return graph.convert(given, given.type);
  return graph.apply(id, widest_decimal(graph, 0), {given});
}

term cast(graph_builder& graph, const term& value, const data_type& wanted) {
  if (!is_computable(value.type) || !is_computable(wanted) || wanted.id() == type_id::dictionary ||
      is_null_type(wanted))
    graph.refuse(error_kind::type, "there is no cast from ", value.declared, " to ", wanted);
  term result = cast_values(graph, value, wanted.without_extension());
  result.declared = wanted;
  return result;
}

}  // namespace colwarp::detail::typing
