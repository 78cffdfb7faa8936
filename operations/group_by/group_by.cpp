// Group-by is hash aggregation. This file checks a call, and grouping.cpp runs its phases in this order:
//
//   phase                                        here                  kernels/group_by/
//   1. Sample the keys and floats' exponents     grouping.cpp          sample.hpp
//      (unless the rows are few)
//   2. Size the hash table                       strategy.cpp
//      (sorted keys number their runs instead)   grouping.cpp
//   3. List the updates that the aggregates need aggregation_list.cpp  updates.hpp, any_update.hpp
//   4. Insert the keys and make the updates      passes.cpp            pack.hpp, aggregate_columns.hpp,
//      (again if the sample misled)                                    aggregate.hpp
//   5. List the filled slots, in the order asked grouping_order.cpp    slots.hpp
//   6. Make the passes that need a first result  aggregation.cpp       squares.hpp, aggregate.hpp
//      (some variances, argmin, wide decimals)
//   7. Collect each group's partial aggregates   aggregation.cpp       partials.hpp
//
// Then partials.cpp turns those into columns (results.hpp), and each quantile sorts the rows (quantile.hpp).
// pair_passes.cpp makes the passes of cov and corr (pairs.hpp).
// group_key.cpp chooses each key's form, and operations/text/ inserts keys that include text.
// grouped_accumulator.cpp runs the same phases on each batch, and merges the partials.
#include "colwarp/group_by.hpp"

#include <algorithm>

#include "core/invoke.hpp"
#include "host_reference/group_by.hpp"
#include "host_reference/rows.hpp"
#include "host_reference/sort.hpp"
#include "operations/aggregate/checks.hpp"
#include "operations/aggregate/tolerances.hpp"
#include "operations/group_by/pair_passes.hpp"
#include "operations/group_by/rows_by_id.hpp"

namespace colwarp {

using namespace detail;

namespace {

void check_group_keys(call& work, const table& keys, group_order order) {
  work.add_table("keys", keys);
  check_keys(work, "keys", keys);
  require_option(work.operation(), "order", order, group_order::any);
}

// Groups in no fixed order are compared in that of their keys, which are the first columns.
void sort_groups(comparison& results, std::size_t key_count) {
  for (table* groups : {&results.actual, &results.expected}) {
    const table keys(groups->begin(), groups->begin() + static_cast<std::ptrdiff_t>(key_count));
    *groups = reference::gather(*groups, reference::argsort(select_keys(keys)));
  }
}

// Its error names the group's place in the result.
bool may_overflow(const aggregation& wanted) {
  return wanted.aggregate == agg::sum && !wanted.values.type().value_type().is_float();
}

struct group_by_operation {
  std::string_view name;
  table keys;
  std::vector<aggregation> wanted;
  group_options options;

  void check(call& work) const {
    check_group_keys(work, keys, options.order);
    require_aggregate_count(name, wanted.size());
    require_equal_lengths(name, wanted, keys[0].size());
    if (options.where) {
      work.add_input({"where", *options.where});
      work.require_type("where", *options.where, type_id::boolean);
      require_rows(name, "where", options.where->size(), keys[0].size());
    }
    for (const aggregation& each : wanted) {
      check_aggregation(work, each, keys[0].size());
      if (!each.name.empty() && std::ranges::count(wanted, each.name, &aggregation::name) > 1)
        fail(error_kind::value, name, "two aggregates are named \"", each.name, "\"");
    }
  }

  grouped_table reference() const { return reference::group_by(keys, wanted, options); }

  grouped_table run(call& work) const {
    const bitmap kept = options.where ? true_rows(work, *options.where) : bitmap{};
    aggregation_list aggregations(options, false, kept);
    for (const aggregation& each : wanted) {
      if (!takes_pairs(each.aggregate) && !rows_by_id::computes(each.aggregate)) aggregations.add(work, each);
    }
    const grouping found(work, keys, aggregations, options.order, kept,
                         std::ranges::none_of(wanted, may_overflow));

    grouped_table result{found.keys(), {}};
    std::optional<rows_by_id> rows;
    step_queue<finish_partial> last_steps(*work.device());
    for (std::size_t next = 0; const aggregation& each : wanted) {
      if (takes_pairs(each.aggregate)) {
        result.aggregates.push_back(each.name,
                                    covariance_of_groups(work, found, each, options.nan_as_null, kept));
      } else if (rows_by_id::computes(each.aggregate)) {
        if (!rows) rows.emplace(work, found, kept);
        result.aggregates.push_back(each.name, rows->compute(each, options.nan_as_null));
      } else {
        result.aggregates.push_back(
            each.name,
            found.partials()[next].finish(work, found.groups(), aggregations.has_nulls(next), &last_steps));
        ++next;
      }
    }
    last_steps.flush();
    found.put_in_order(result);
    return result;
  }

  void judge(comparison results) const {
    group_options fixed = options;
    if (options.order == group_order::any) {
      sort_groups(results, keys.size());
      fixed.order = group_order::sorted;
    }
    const auto same_groups = [&](const aggregation& other) {
      return reference::group_by(keys, {other}, fixed).aggregates[0];
    };
    for (std::size_t place = 0; place < keys.size(); ++place) results.require_close(place, {});
    for (std::size_t place = keys.size(); const aggregation& each : wanted) {
      const column& expected = results.expected[place];
      results.require_close(place++,
                            options.exact && !each.other
                                ? variance_tolerance(each.aggregate, expected)
                                : inexact_tolerance(each, expected, options.nan_as_null, same_groups));
    }
  }
};

struct group_ids_operation {
  static constexpr std::string_view name = "group_ids";
  table keys;
  group_order order;

  void check(call& work) const { check_group_keys(work, keys, order); }
  numbered_groups reference() const { return reference::group_ids(keys, order); }

  numbered_groups run(call& work) const {
    const grouping found(work, keys, {}, order);
    return {found.ids(), found.keys()};
  }

  // Ids in no fixed order are judged by the keys that they stand for.
  void judge(comparison results) const {
    if (order != group_order::any) return results.require_same();
    comparison by_row = results;
    for (auto [groups, rows] :
         {std::pair(&results.actual, &by_row.actual), {&results.expected, &by_row.expected}}) {
      const column ids = groups->front();
      *groups = table(groups->begin() + 1, groups->end());
      *rows = reference::gather(*groups, ids, out_of_range::null);
    }
    sort_groups(results, keys.size());
    results.require_same();
    by_row.require_same();
  }
};

}  // namespace

grouped_table group_by(const context& on, const table& keys, const std::vector<aggregation>& wanted,
                       group_options options) {
  return invoke(on, group_by_operation{"group_by", keys, wanted, std::move(options)});
}

table distinct(const context& on, const table& keys, group_order order) {
  return invoke(on, group_by_operation{"distinct", keys, {}, {.order = order}}).keys;
}

numbered_groups group_ids(const context& on, const table& keys, group_order order) {
  return invoke(on, group_ids_operation{keys, order});
}

}  // namespace colwarp
