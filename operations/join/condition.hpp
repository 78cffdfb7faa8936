// A join with `where`.
//   1. The keys give the candidate pairs, in order unless nothing could show it.
//   2. A piece of them at a time gathers the columns that the condition reads, and is filtered by it.
//   3. The pairs that are left decide which rows are unmatched.
#pragma once

#include "colwarp/detail/expression_graph.hpp"
#include "operations/join/join_layout.hpp"
#include "operations/join/output.hpp"

namespace colwarp::detail {

class join_condition {
 public:
  // Refuses names that neither side has, or both.
  join_condition(const context& on, const table& left, const table& right, const join_layout& layout,
                 const join_options& options);

  // Refuses wrong types.
  void check() const;
  joined_rows run(call& work, const key_tables& keys) const;
  row_pairs reference(const key_tables& keys) const;

 private:
  expression_graph graph_without_rows() const;

  const context& on_;
  const join_options& options_;
  const expression& where_;
  table left_, right_;  // the columns that it reads, under the names that it knows
};

}  // namespace colwarp::detail
