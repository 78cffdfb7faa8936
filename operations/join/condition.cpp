#include "operations/join/condition.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "host_reference/expression.hpp"
#include "host_reference/filter.hpp"
#include "host_reference/join.hpp"
#include "host_reference/rows.hpp"
#include "operations/concat/concatenate.hpp"
#include "operations/expression/interpreter.hpp"
#include "operations/expression/spelling.hpp"
#include "operations/expression/type_check.hpp"
#include "operations/join/matching.hpp"

namespace colwarp::detail {
namespace {

// Also on the host, where other operations take their columns whole.
constexpr i64 most_candidate_piece_bytes = i64{256} << 20;

// About what a candidate pair takes: its two row numbers, those that are kept, and what is gathered for it.
i64 bytes_per_candidate(const table& left, const table& right) {
  i64 bytes = 4 * sizeof(i64);
  for (const table* side : {&left, &right}) {
    for (const column& each : *side) {
      bytes += each.type().row_bytes();
      if (each.type().is_text() && layout_of(each.type()) == layout_kind::offsets)
        bytes += std::min<i64>(each.children()[0].size() / std::max<i64>(each.size(), 1), 1024);
    }
  }
  return bytes;
}

// The row numbers come first, so that there are rows even if the condition reads no column.
template <class Gather>
table gather_candidates(const row_pairs& pairs, const table& left, const table& right, Gather gather) {
  table rows{pairs.left};
  rows.append_columns(gather(left, pairs.left));
  rows.append_columns(gather(right, pairs.right));
  return rows;
}

// Returns keep(graph), which waits. An error in a row also names the two rows of that pair.
template <class Keep>
row_pairs keep_naming_pairs(expression_graph graph, const row_pairs& pairs, i64 first_pair, Keep keep) {
  const auto failed = std::make_shared<std::optional<i64>>();
  graph.refuse = [failed, first_pair, refuse = graph.refuse](int node, row_error cause, i64 row) {
    *failed = row;
    refuse(node, cause, first_pair + row);
  };
  try {
    return keep(graph);
  } catch (const error& refusal) {
    if (!failed->has_value()) throw;
    const auto row_in = [&](const column& side) { return std::to_string(side.at(**failed).as<i64>()); };
    throw error(refusal.kind(), std::string(refusal.what()) + " (it pairs left row " + row_in(pairs.left) +
                                    " with right row " + row_in(pairs.right) + ')');
  }
}

row_pairs keep_candidates(call& step, const expression_graph& graph, const row_pairs& pairs) {
  for (const column& each : graph.inputs) step.add_input({"where", each});
  const table kept = keep_rows_where(step, graph, {pairs.left, pairs.right});
  step.throw_any_error();
  return {kept[0], kept[1]};
}

bool never_fails(const typed_node& node) {
  using enum operator_id;
  constexpr std::array safe{input,       literal, equal,         not_equal,   less,
                            less_equal,  greater, greater_equal, logical_and, logical_or,
                            logical_not, is_null, is_nan,        is_in,       like};
  return std::ranges::count(safe, node.id) != 0;
}

column stacked_pieces(call& work, const std::vector<column>& pieces) {
  if (pieces.empty()) return allocate_column(work.device(), type_id::int64, 0, false);
  return pieces.size() == 1 ? pieces[0] : concatenate(work, pieces);
}

}  // namespace

join_condition::join_condition(const context& on, const table& left, const table& right,
                               const join_layout& layout, const join_options& options)
    : on_(on), options_(options), where_(options.where.value()) {
  const flat_expressions flat = flatten({&where_, 1});
  if (std::ranges::any_of(flat.parts,
                          [](const written_part& part) { return part.step->form == syntax::column; }))
    fail(error_kind::value, join_name,
         "where contains a column object, but can only name columns; add it to one of the tables, and name "
         "it with col");

  std::vector<std::string> known = left.names();
  for (const auto& each : layout.right_columns()) known.push_back(each.name);
  for (const std::string& name : where_.column_names()) {
    const auto count = name.empty() ? 0 : std::ranges::count(known, name);
    if (count == 0 && right.contains(name)) {
      fail(error_kind::value, join_name, "where reads ", spell_text(name),
           ", a right key, which the result lacks; read the left key that it equals");
    }
    if (count == 0) refuse_column_name(join_name, name, known);
    if (count > 1) {
      fail(error_kind::value, join_name, "where reads ", spell_text(name),
           ", which two columns would be named; pass another suffix, or rename one");
    }
    const std::size_t place = std::ranges::find(known, name) - known.begin();
    place < left.size() ? left_.push_back(name, left[place])
                        : right_.push_back(name, right[layout.right_columns()[place - left.size()].place]);
  }
}

void join_condition::check() const { graph_without_rows(); }

expression_graph join_condition::graph_without_rows() const {
  const column none = column::zeros(type_id::int64, 0);
  const auto no_rows = [](const table& source, const column&) { return source.slice(0, 0); };
  return check_predicate(on_, join_name, gather_candidates({none, none}, left_, right_, no_rows), where_);
}

joined_rows join_condition::run(call& work, const key_tables& keys) const {
  // A semi or anti join need not hold its pairs. Their order shows only in which of them an error names.
  const bool only_marks = gives_left_alone(options_.how);
  const bool hides_order = only_marks && std::ranges::all_of(graph_without_rows().nodes, never_fails);
  call filtering = work.part();
  const pair_source candidates =
      find_candidates(filtering, keys.left, keys.right, options_.how, options_.nulls_equal,
                      hides_order ? pair_order::any : pair_order::by_left_row);
  const auto on_device = [&](const column& each) { return filtering.on_device(each); };
  const table left = map_columns(left_, on_device);
  const table right = map_columns(right_, on_device);
  const i64 piece_pairs = std::max<i64>(
      std::min(work.piece_bytes(), most_candidate_piece_bytes) / bytes_per_candidate(left, right), 1);

  const column has_match = no_marks(work, only_marks ? keys.left.rows() : 0);
  std::vector<column> kept_lefts, kept_rights;
  for (i64 first = 0; first < candidates.size;) {
    call step = filtering.part();
    const row_pairs pairs =
        candidates.write(step, {first, first + std::min(piece_pairs, candidates.size - first)});
    const auto gather = [&](const table& source, const column& numbers) {
      return step.reorder(source, numbers);
    };
    const row_pairs kept = keep_naming_pairs(
        check_predicate(on_, join_name, gather_candidates(pairs, left, right, gather), where_), pairs, first,
        [&](const expression_graph& graph) { return keep_candidates(step, graph, pairs); });
    first += pairs.left.size();
    if (only_marks) {
      mark_rows(step, kept.left, has_match);
    } else if (kept.left.size() != 0) {
      kept_lefts.push_back(kept.left);
      kept_rights.push_back(kept.right);
    }
  }
  if (only_marks) return write_left_rows(work, has_match, options_.how);
  const column lefts = stacked_pieces(work, std::exchange(kept_lefts, {}));
  const column rights = stacked_pieces(work, std::exchange(kept_rights, {}));
  return complete_pairs(work, {lefts, rights}, keys.left.rows(), keys.right.rows(), options_.how);
}

row_pairs join_condition::reference(const key_tables& keys) const {
  const join_kind how = options_.how == join_kind::cross ? join_kind::cross : join_kind::inner;
  const row_pairs pairs =
      reference::join_indices(join_name, keys.left, keys.right, how, options_.nulls_equal);
  const auto gather = [](const table& source, const column& numbers) {
    return reference::gather(source, numbers);
  };
  const auto keep = [&](const expression_graph& graph) {
    const column mask = reference::evaluate(graph)[0];
    return row_pairs{reference::filter(pairs.left, mask), reference::filter(pairs.right, mask)};
  };
  const table rows = gather_candidates(pairs, left_, right_, gather);
  const row_pairs kept = keep_naming_pairs(check_predicate(on_, join_name, rows, where_), pairs, 0, keep);
  return reference::complete_pairs(kept, keys.left.rows(), keys.right.rows(), options_.how);
}

}  // namespace colwarp::detail
