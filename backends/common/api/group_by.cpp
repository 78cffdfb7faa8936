#include "colwarp/group_by.hpp"

#include "backends/common/api/aggregate_checks.hpp"
#include "backends/common/group/grouping.hpp"
#include "backends/common/verify/judges.hpp"

namespace colwarp {

using namespace detail;

namespace {

void check_group_keys(call& work, const table& keys, group_order order) {
  work.add_table("keys", keys);
  select_keys(work, "keys", keys, {});
  require_option(work.operation(), "order", order, group_order::any);
}

table finish_all(call& work, const table& columns) {
  table finished;
  for (const column& each : columns) finished.push_back(work.finish(each));
  return finished;
}

// One sort by group and value puts every order statistic in its place.
column group_quantile(call& work, const aggregation& wanted, const column& ids, i64 groups,
                      bool nan_as_null) {
  call step = work.part();
  const column values = step.on_device(wanted.values);
  const column sorted = allocate_row_numbers(step, values.size());
  sort_row_numbers(step, {{ids, values}, {{}, {.nan_as_null = nan_as_null}}}, numbers_of(sorted));
  const column_view rows = step.plain(values, nan_as_null);
  const column result = step.start_result(type_id::float64, groups, rows.validity.is_present());
  step.device()->run(
      each_bit<quantile_of_group>{groups,
                                  {rule_for(wanted, numbers_in(rows, format_of(values.type()))),
                                   data_of<i64>(ids),
                                   numbers_of(sorted),
                                   groups,
                                   {data_of<double>(result), validity_words(result), nullptr}}});
  return step.finish(result);
}

}  // namespace

grouped_table group_by(const context& on, const table& keys, const std::vector<aggregation>& wanted,
                       group_options options) {
  COLWARP_VERIFY_WITH(judge_group_by, group_by, on, keys, wanted, options);
  call work(on, "group_by");
  check_group_keys(work, keys, options.order);
  require_aggregate_count("group_by", wanted.size());
  require_equal_lengths("group_by", wanted, keys[0].size());
  for (const aggregation& each : wanted) {
    if (takes_pairs(each.aggregate))
      fail(error_kind::value, "group_by", "the aggregate is ", name_of(each.aggregate),
           ", which only rolling has");
    check_aggregation(work, each, keys[0].size());
  }
  if (work.is_reference()) {
    const grouped_table result = reference::group_by(keys, wanted, options);
    return {finish_all(work, result.keys), finish_all(work, result.aggregates)};
  }

  std::vector<group_task> tasks;
  for (const aggregation& each : wanted) {
    if (is_quantile(each.aggregate)) continue;
    const column_view rows = each.aggregate == agg::row_count ? column_view{.size = keys[0].size()}
                                                              : work.plain(each.values, options.nan_as_null);
    tasks.emplace_back(aggregate_spec{each.aggregate, each.values.type(), each.ddof}, rows, options.exact,
                       false);
  }
  const grouping found(work, keys, tasks, options.order);

  grouped_table result{found.keys(), {}};
  std::optional<column> ids;
  for (std::size_t task = 0; const aggregation& each : wanted) {
    if (is_quantile(each.aggregate)) {
      if (!ids) ids = found.ids();
      result.aggregates.push_back(group_quantile(work, each, *ids, found.groups(), options.nan_as_null));
    } else {
      result.aggregates.push_back(
          found.partials()[task].finish(work, found.groups(), tasks[task].has_nulls()));
      ++task;
    }
  }
  return result;
}

table distinct(const context& on, const table& keys, group_order order) {
  COLWARP_VERIFY_WITH(judge_distinct, distinct, on, keys, order);
  call work(on, "distinct");
  check_group_keys(work, keys, order);
  return work.is_reference() ? finish_all(work, reference::group_ids(keys, order).keys)
                             : grouping(work, keys, {}, order).keys();
}

numbered_groups group_ids(const context& on, const table& keys, group_order order) {
  COLWARP_VERIFY_WITH(judge_group_ids, group_ids, on, keys, order);
  call work(on, "group_ids");
  check_group_keys(work, keys, order);
  if (work.is_reference()) {
    const numbered_groups result = reference::group_ids(keys, order);
    return {work.finish(result.ids), finish_all(work, result.keys)};
  }
  const grouping found(work, keys, {}, order);
  return {found.ids(), found.keys()};
}

}  // namespace colwarp
