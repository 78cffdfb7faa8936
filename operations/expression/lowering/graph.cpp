// Each node becomes steps for its data, and apart from those, steps on masks for its validity and failures.
#include "operations/expression/lowering/graph.hpp"

#include <map>
#include <string>
#include <utility>

#include "operations/expression/calendar.hpp"
#include "operations/expression/like_pattern.hpp"
#include "operations/expression/lowering/columns.hpp"

namespace colwarp::detail::interpreter {
namespace {

class graph_lowering {
 public:
  graph_lowering(program_builder& program, const expression_graph& graph)
      : program_(program), graph_(graph) {}

  lowered_graph run() && {
    lowered_.values.reserve(graph_.nodes.size());
    for (const typed_node& node : graph_.nodes) lowered_.values.push_back(lower(node));
    return std::move(lowered_);
  }

 private:
  const lowered_value& operand(const typed_node& node, int place) const {
    return lowered_.values[node.operands[place]];
  }

  lowered_value lower(const typed_node& node) {
    switch (node.id) {
      case operator_id::input: return lower_input(program_, graph_.inputs[node.input], node.type);
      case operator_id::literal: return lower_literal(program_, *node.literal);
      case operator_id::is_null: return {.type = node.type, .truth = ~operand(node, 0).valid};
      case operator_id::logical_and: return kleene_and(operand(node, 0), operand(node, 1));
      case operator_id::logical_or:
        return negated(kleene_and(negated(operand(node, 0)), negated(operand(node, 1))));
      case operator_id::fill_null: {
        lowered_value present = operand(node, 0);
        const mask is_present = std::exchange(present.valid, all_rows);
        return chosen(node, is_present, present, operand(node, 1));
      }
      case operator_id::choose: {
        const lowered_value& test = operand(node, 0);
        return chosen(node, program_.both(test.truth, test.valid), operand(node, 1), operand(node, 2));
      }
      default: return null_if_any_is(node);
    }
  }

  static lowered_value negated(lowered_value boolean) {
    boolean.truth = ~boolean.truth;
    return boolean;
  }

  lowered_value kleene_and(const lowered_value& a, const lowered_value& b) {
    const mask has_false =
        program_.either(program_.both(a.valid, ~a.truth), program_.both(b.valid, ~b.truth));
    return {.type = a.type,
            .truth = program_.both(a.truth, b.truth),
            .valid = program_.either(program_.both(a.valid, b.valid), has_false)};
  }

  lowered_value chosen(const typed_node& node, mask rows, const lowered_value& a, const lowered_value& b) {
    lowered_value value{.type = node.type, .valid = program_.select(rows, a.valid, b.valid)};
    if (is_boolean(node.type)) {
      value.truth = program_.select(rows, a.truth, b.truth);
    } else if (b.valid == no_rows && !node.type.is_text()) {
      value.data = a.data;
    } else {
      value.data = program_.select(rows, located(program_, a.data), located(program_, b.data));
    }
    return value;
  }

  lowered_value null_if_any_is(const typed_node& node) {
    const lowered_value& left = operand(node, 0);
    const lowered_value& right = lowered_.values[node.operands.back()];
    const mask valid = program_.both(left.valid, right.valid);
    if (is_boolean(node.type)) return {.type = node.type, .truth = test(node, left, right), .valid = valid};
    const outcome result = compute(node, left, right);
    for (const auto& [cause, rows] : {std::pair{row_error::overflow, result.overflow},
                                      {row_error::zero_divisor, result.zero_divisor},
                                      {row_error::fraction, result.fraction},
                                      {row_error::unknown_offset, result.unknown_offset}}) {
      const mask failed = program_.both(rows, valid);
      if (failed != no_rows)
        lowered_.failures.push_back({static_cast<int>(lowered_.values.size()), cause, failed});
    }
    return {.type = node.type, .data = result.data, .valid = valid};
  }

  mask test(const typed_node& node, const lowered_value& a, const lowered_value& b) {
    switch (node.id) {
      case operator_id::equal: return is_equal_value(program_, a, b);
      case operator_id::not_equal: return ~is_equal_value(program_, a, b);
      case operator_id::less: return is_less_value(program_, a, b);
      case operator_id::less_equal: return ~is_less_value(program_, b, a);
      case operator_id::greater: return is_less_value(program_, b, a);
      case operator_id::greater_equal: return ~is_less_value(program_, a, b);
      case operator_id::is_nan:
        return program_.test({.code = opcode::equal_floats}, {a.data, term::real(__builtin_nan(""))});
      case operator_id::is_in: return is_in_set(program_, a, graph_.value_sets[node.values]);
      case operator_id::like: {
        const u64 pattern = program_.add_table(compile_like_pattern(node.pattern, a.type.is_binary()));
        return program_.test({.code = opcode::like, .address = pattern}, {a.data});
      }
      default: return ~a.truth;
    }
  }

  outcome compute(const typed_node& node, const lowered_value& a, const lowered_value& b) {
    if (node.id == operator_id::cast) return lower_cast(program_, a, node.type);
    if (node.id < operator_id::cast) return lower_arithmetic(program_, node, a.data, b.data, a.type);
    if (node.id >= operator_id::year) return read_calendar(node, a);
    if (node.id == operator_id::length)
      return {program_.compute(slot_kind::word, {.code = opcode::length, .option = a.type.is_binary()},
                               {a.data})};
    const bytes16 range{static_cast<u64>(node.start), static_cast<u64>(node.length)};
    return {program_.compute(slot_kind::wide,
                             {.code = opcode::substring, .option = a.type.is_binary(), .constant = range},
                             {a.data})};
  }

  outcome read_calendar(const typed_node& node, const lowered_value& time) {
    calendar_job job{.unit = tick_of(time.type), .zone = zone_of(time.type)};
    opcode code = opcode::wall_day;
    if (node.id == operator_id::truncate) {
      code = opcode::truncate;
      job.step = truncation_step_of(node.truncate, job.unit);
    } else if (node.id != operator_id::wall_day) {
      code = opcode::calendar_field;
      static_assert(int(operator_id::second) - int(operator_id::year) == int(calendar_field::second));
      job.field =
          static_cast<calendar_field>(static_cast<int>(node.id) - static_cast<int>(operator_id::year));
    }
    const auto [value, failed] = program_.try_compute(
        slot_kind::word, {.code = code, .address = program_.add_record(job)}, {time.data});
    const term overflow = term::integer(static_cast<int>(calendar_fault::overflow));
    const mask is_overflow = code != opcode::truncate ? no_rows
                             : job.zone < 0           ? all_rows
                                                      : is_equal_integer(program_, value, overflow);
    return {.data = value,
            .overflow = program_.both(failed, is_overflow),
            .unknown_offset = job.zone < 0 ? no_rows : program_.both(failed, ~is_overflow)};
  }

  i64 zone_of(const data_type& time) {
    const auto [zone, is_new] = zones_.try_emplace(time.zone(), -1);
    if (is_new) {
      const std::vector<i64> words = zone_words(program_.work().operation(), time);
      if (!words.empty()) zone->second = static_cast<i64>(program_.add_table(words));
    }
    return zone->second;
  }

  program_builder& program_;
  const expression_graph& graph_;
  lowered_graph lowered_;
  std::map<std::string, i64> zones_;  // the offsets of their tables
};

}  // namespace

lowered_graph lower_graph(program_builder& program, const expression_graph& graph) {
  return graph_lowering(program, graph).run();
}

}  // namespace colwarp::detail::interpreter
