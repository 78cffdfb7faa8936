// Comparisons and is_in, which are exact across types.
#include <algorithm>

#include "colwarp/join.hpp"
#include "operations/expression/spelling.hpp"
#include "operations/expression/typing/rules.hpp"
#include "operations/keys/primitive_keys.hpp"

namespace colwarp::detail::typing {
namespace {

// More than these are not sorted on the host if a column is looked up in them: a hash table does that first.
constexpr i64 most_searched_values = 1024;

term compare_as_they_are(graph_builder& graph, operator_id id, const term& left, const term& right) {
  return graph.apply(id, type_id::boolean, {left, right});
}

// Zero is a length of time in any unit.
term zero_as_duration(graph_builder& graph, const term& value, const term& other) {
  if (!value.adapts || !value.type.is_integer() || !is_duration(other.type)) return value;
  const scalar known = graph.literal_of(value).value();
  return !known.is_null() && known.as<u64>() == 0 ? graph.literal({other.type, i64{0}}, true) : value;
}

// A literal in the other side's type if that holds it, so that kernels compare like with like.
term adapted(graph_builder& graph, const term& value, const term& other) {
  const std::optional<scalar> known = graph.literal_of(value);
  if (!known || other.adapts) return value;
  const scalar meant = value.adapts ? as_meant_beside(*known, other.type) : *known;
  return graph.literal(held_exactly(meant, other.type).value_or(meant));
}

term position_of_literal(graph_builder& graph, const scalar& value, const column& dictionary) {
  call step = graph.work().part();
  step.add_input({"an ordered dictionary", dictionary});
  const auto key_of = [](const column& rows) { return key_columns{{rows}, {{}}}; };
  const auto positions =
      primitive_keys_alike(step, {key_of(dictionary.slice(0, 0)), key_of(column::of_scalar(value))});
  try {
    return graph.literal(step.finish(positions[1].columns[0]).at(0));
  } catch (const error& refusal) {
    if (refusal.kind() != error_kind::value) throw;
    dictionary.wait();  // its own errors come first
    graph.refuse(error_kind::value, spell_literal(value), " is not one of the categories of ",
                 dictionary.type(), ", so it has no place in their order");
  }
}

term compare_positions(graph_builder& graph, operator_id id, const term& left, const term& right) {
  const std::optional<column> first = graph.column_of(left);
  const std::optional<column> second = graph.column_of(right);
  if (first && second) {
    call step = graph.work().part();
    step.add_inputs({{"the left side", *first}, {"the right side", *second}});
    const auto positions = primitive_keys_alike(step, {{{*first}, {{}}}, {{*second}, {{}}}});
    return compare_as_they_are(graph, id, graph.input(step.finish(positions[0].columns[0])),
                               graph.input(step.finish(positions[1].columns[0])));
  }
  const term& dictionary = left.declared.is_ordered_dictionary() ? left : right;
  const term& other = &dictionary == &left ? right : left;
  if (!graph.literal_of(other)) {
    graph.refuse(error_kind::type, dictionary.declared,
                 " can be ordered only against a literal or a column, not a computed ", other.declared,
                 "; cast it to order it by value");
  }
  const scalar value = graph.literal_of(adapted(graph, other, dictionary)).value();
  if (value.is_null()) return graph.literal({type_id::boolean});
  const term position = position_of_literal(graph, value, graph.column_of(dictionary).value());
  const term positions = graph.positions_of(dictionary);
  return &dictionary == &left ? compare_as_they_are(graph, id, positions, position)
                              : compare_as_they_are(graph, id, position, positions);
}

term compare_numbers(graph_builder& graph, operator_id id, const term& left, const term& right) {
  if (left.type.is_float() || right.type.is_float()) {
    const auto is_narrow = [](const term& side) { return side.type.is_float() && side.type.row_bytes() < 8; };
    const data_type common = is_narrow(left) && is_narrow(right) ? type_id::float32 : type_id::float64;
    const auto widened = [&](const term& side) {
      const bool is_lossless = side.type.is_float() || (side.type.is_integer() && side.type.row_bytes() < 8);
      return is_lossless ? graph.convert(side, common) : side;
    };
    const term first = widened(left);
    return compare_as_they_are(graph, id, first, widened(right));
  }
  if (!left.type.is_decimal() && !right.type.is_decimal()) return compare_as_they_are(graph, id, left, right);
  const term first = as_decimal(graph, left);
  return compare_as_they_are(graph, id, first, as_decimal(graph, right));
}

// A time as a count of finer ticks, in a type that cannot overflow.
term count_of_ticks(graph_builder& graph, const term& time, i64 tick) {
  const i64 factor = nanoseconds_per_step(time.type) / tick;
  if (factor == 1) return time;
  const term ticks = graph.literal(scalar_of_number(factor));
  if (time.type.row_bytes() == 4 && factor <= i64{1} << 31)
    return graph.apply(operator_id::multiply, type_id::int64, {time, ticks});
  return arithmetic(graph, operator_id::multiply, as_decimal(graph, time), ticks);
}

void require_comparable_with(graph_builder& graph, const term& value, const data_type& other) {
  const char* cause = is_null_type(other.value_type()) ? nullptr : why_incomparable(value.declared, other);
  if (cause == nullptr && !is_computable(value.type)) cause = "an expression cannot read such values";
  if (cause != nullptr)
    graph.refuse(error_kind::type, "the value is ", value.declared, " and the list holds ", other, "; ",
                 cause);
}

// Those that the value's type does not hold can match nothing.
term is_among(graph_builder& graph, const term& value, const std::vector<scalar>& candidates) {
  const bool is_half = value.type.is_float() && value.type.row_bytes() == 2;
  const term operand = is_half ? graph.convert(value, type_id::float32) : value;
  std::vector<scalar> held;
  for (const scalar& each : candidates) {
    const auto exact =
        operand.type.is_text() ? scalar{operand.type, each.value} : held_exactly(each, operand.type);
    if (exact && !exact->is_null()) held.push_back(*exact);
  }
  return graph.add({.id = operator_id::is_in,
                    .type = type_id::boolean,
                    .operands = {operand.node},
                    .values = graph.value_set(sorted_set(std::move(held)), operand.type)});
}

}  // namespace

term compare(graph_builder& graph, operator_id id, term left, term right) {
  const auto null_for = [](const term& other) {
    return is_computable(other.type) ? other.type : type_id::boolean;
  };
  left = zero_as_duration(graph, graph.typed_if_null(left, null_for(right)), right);
  right = zero_as_duration(graph, graph.typed_if_null(right, null_for(left)), left);
  const bool is_ordering = id != operator_id::equal && id != operator_id::not_equal;
  const bool are_computable = is_computable(left.type) && is_computable(right.type);
  const bool is_by_position =
      (left.declared.is_ordered_dictionary() || right.declared.is_ordered_dictionary()) &&
      (is_ordering || !are_computable);
  const char* cause = why_incomparable(left.declared, right.declared);
  if (cause == nullptr && !are_computable && !is_by_position) cause = "an expression cannot read such values";
  if (cause == nullptr && is_ordering && (left.had_categories || right.had_categories))
    cause =
        "when and fill_null lose the order of a dictionary's categories, so compare first, or cast to order "
        "by value";
  if (cause != nullptr)
    graph.refuse(error_kind::type, "the left side is ", left.declared, " and the right is ", right.declared,
                 "; ", cause);
  if (is_by_position) return compare_positions(graph, id, left, right);

  left = adapted(graph, left, right);
  right = adapted(graph, right, left);
  if (!left.type.is_temporal()) return compare_numbers(graph, id, left, right);
  const i64 tick = std::min(nanoseconds_per_step(left.type), nanoseconds_per_step(right.type));
  const term first = count_of_ticks(graph, left, tick);
  return compare_numbers(graph, id, first, count_of_ticks(graph, right, tick));
}

term is_in_literals(graph_builder& graph, const term& value, const std::vector<scalar>& literals) {
  if (value.is_untyped_null()) return graph.literal({type_id::boolean});
  require_comparable_with(graph, value, data_type::null());
  std::vector<scalar> meant;
  for (const scalar& each : literals) {
    require_comparable_with(graph, value, each.type);
    meant.push_back(as_meant_beside(each, value.type));
  }
  return is_among(graph, value, meant);
}

term is_in_column(graph_builder& graph, const term& value, const column& values) {
  if (value.is_untyped_null()) return graph.literal({type_id::boolean});
  require_comparable_with(graph, value, values.type());
  const std::optional<column> rows = graph.column_of(value);
  if (rows && values.size() > most_searched_values) return graph.input(is_in(graph.on(), *rows, values));
  return is_among(graph, value, scalars_in(values));
}

}  // namespace colwarp::detail::typing
