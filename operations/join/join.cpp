// A join of tables: the pairs of rows, and then a gather of each column.
#include <algorithm>
#include <functional>

#include "colwarp/detail/result_rows.hpp"
#include "core/invoke.hpp"
#include "host_reference/join.hpp"
#include "host_reference/rows.hpp"
#include "operations/concat/concatenate.hpp"
#include "operations/join/condition.hpp"
#include "operations/join/join_layout.hpp"
#include "operations/join/matching.hpp"

namespace colwarp {

using namespace detail;

namespace {

// How the reference and the kernels each make the columns of the result.
struct column_makers {
  std::function<table(const table& source, const column& rows, call::spread order)> gather;
  std::function<column(const std::vector<column>& parts)> stack;
};

// Rows of which none is null, so that a gather adds no bitmap.
column without_bitmap(column rows) {
  column_access::parts(rows).validity = nullptr;
  column_access::parts(rows).null_count = 0;
  return rows;
}

key_value_metadata united_metadata(key_value_metadata left, const key_value_metadata& right) {
  for (const auto& entry : right) {
    if (std::ranges::count(left, entry.first, &key_value_metadata::value_type::first) == 0)
      left.push_back(entry);
  }
  return left;
}

struct join_operation {
  static constexpr std::string_view name = join_name;
  const context& on;
  table left, right;
  join_options options;
  join_layout layout{left, right, options};

  // Made afresh each time, since verify mode replaces the tables' columns.
  join_condition condition(const context& where) const { return {where, left, right, layout, options}; }

  void check(call& work) const {
    work.add_table("left", left);
    work.add_table("right", right);
    layout.check_keys(work, left, right);
    if (options.where) condition(on).check();
  }

  table reference() const {
    const key_tables keys = layout.keys(left, right);
    const row_pairs pairs = options.where ? condition(oracle()).reference(keys)
                                          : reference::join_indices(name, keys.left, keys.right, options.how,
                                                                    options.nulls_equal);
    return gather_all(
        {pairs, pairs.left.null_count()},
        {.gather = [](const table& source, const column& rows,
                      call::spread) { return reference::gather(source, rows); },
         .stack = [](const std::vector<column>& parts) { return concatenate_on_host(name, parts); }});
  }

  table run(call& work) const {
    const key_tables keys = layout.keys(left, right);
    const joined_rows rows = options.where
                                 ? condition(on).run(work, keys)
                                 : match_rows(work, keys.left, keys.right, options.how, options.nulls_equal);
    const auto gather = [&](const table& source, const column& numbers, call::spread order) {
      return work.part().reorder(source, numbers, order);
    };
    const auto stack = [&](const std::vector<column>& parts) {
      return work.finish(concatenate(work, parts));
    };
    return map_columns(gather_all(rows, {gather, stack}),
                       [&](const column& each) { return work.finish(each); });
  }

  table gather_all(const joined_rows& rows, const column_makers& make) const {
    return make_result_of(name, rows.pairs.left.size(), [&] {
      const table of_left = make.gather(sources_on(false), rows.pairs.left, call::spread::ascending);
      const table of_right = make.gather(sources_on(true), rows.pairs.right, call::spread::any);
      table result;
      result.metadata() = gives_left_alone(options.how) ? left.metadata()
                                                        : united_metadata(left.metadata(), right.metadata());
      auto next_left = of_left.begin();
      auto next_right = of_right.begin();
      for (const join_layout::result_column& each : layout.result_columns()) {
        result.push_back(field_of(each), each.is_right      ? *next_right++
                                         : partner_of(each) ? key_of_both_sides(each, rows, make)
                                                            : *next_left++);
      }
      return result;
    });
  }

  // The right key that fills a left key's column in the rows that have no left row.
  std::optional<std::size_t> partner_of(const join_layout::result_column& wanted) const {
    return wanted.is_right ? std::nullopt : layout.right_key_of(wanted.place);
  }

  // For the result's columns that come from this side alone.
  table sources_on(bool is_right) const {
    table sources;
    for (const join_layout::result_column& each : layout.result_columns()) {
      if (each.is_right == is_right && !partner_of(each))
        sources.push_back((is_right ? right : left)[each.place]);
    }
    return sources;
  }

  field field_of(const join_layout::result_column& wanted) const {
    field described = (wanted.is_right ? right : left).field(wanted.place);
    if (wanted.is_right) described.name = wanted.name;
    const std::optional<std::size_t> partner = partner_of(wanted);
    described.nullable |= wanted.is_right ? keeps_unmatched_left(options.how)
                          : partner       ? right.field(*partner).nullable
                                          : keeps_unmatched_right(options.how);
    return described;
  }

  column key_of_both_sides(const join_layout::result_column& wanted, const joined_rows& rows,
                           const column_makers& make) const {
    const i64 with_left = rows.pairs.left.size() - rows.right_only;
    const column from_left = without_bitmap(rows.pairs.left.slice(0, with_left));
    const column from_right = without_bitmap(rows.pairs.right.slice(with_left, rows.right_only));
    return make.stack(
        {make.gather({left[wanted.place]}, from_left, call::spread::ascending)[0],
         make.gather({right[partner_of(wanted).value()]}, from_right, call::spread::ascending)[0]});
  }
};

}  // namespace

table join(const context& on, const table& left, const table& right, const join_options& options) {
  return invoke(on, join_operation{on, left, right, options});
}

}  // namespace colwarp
