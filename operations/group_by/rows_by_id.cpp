#include "operations/group_by/rows_by_id.hpp"

#include "operations/aggregate/checks.hpp"
#include "operations/aggregate/values.hpp"
#include "operations/keys/primitive_keys.hpp"

namespace colwarp::detail {
namespace {

// Narrow ids are cheaper to read, to pack beside values and to sort.
data_type type_for_ids(i64 groups) {
  if (groups <= 1 << 8) return type_id::uint8;
  if (groups <= 1 << 16) return type_id::uint16;
  return type_for_numbers(groups);
}

}  // namespace

rows_by_id::rows_by_id(call& work, const grouping& found, bitmap kept)
    : work_(work), groups_(found.groups()), ids_(found.ids(type_for_ids(groups_))) {
  if (!kept.is_present()) return;
  kept_rows_ = set_bit_numbers(work, kept, ids_.size());
  ids_ = kept_of(work, ids_);
}

column rows_by_id::kept_of(call& step, const column& values) const {
  return kept_rows_ ? step.hold(step.reorder(values, *kept_rows_)) : values;
}

bool rows_by_id::computes(agg aggregate) {
  return is_quantile(aggregate) || aggregate == agg::count_distinct;
}

column rows_by_id::compute(const aggregation& wanted, bool nan_as_null) const {
  return is_quantile(wanted.aggregate) ? quantile(wanted, nan_as_null)
                                       : count_distinct(wanted.values, nan_as_null);
}

// The distinct pairs of a group and a value, counted by their group. Every group has one, if only with a
// null.
column rows_by_id::count_distinct(const column& values, bool nan_as_null) const {
  call step = work_.part();
  const table pairs = grouping(step, {ids_, kept_of(step, values)}, {}, group_order::any).keys();
  aggregation_list counts({.nan_as_null = nan_as_null}, false);
  counts.add(step, {pairs[1], agg::count});
  return grouping(step, {pairs[0]}, counts, group_order::sorted).partials()[0].finish(step, groups_, false);
}

// One sort by group and value puts every order statistic in its place.
column rows_by_id::quantile(const aggregation& wanted, bool nan_as_null) const {
  call step = work_.part();
  const column values = kept_of(step, step.on_device(step.decoded(wanted.values)));
  const column sorted = allocate_row_numbers(step, values.size());
  sort_row_numbers(step, {{ids_, step.hold(primitive_key(step, values))}, {{}, {.nan_as_null = nan_as_null}}},
                   numbers_of(sorted));
  const auto select = [&](const quantile_rule& rule, const data_type& type, i64* counts) {
    column result = step.start_result(type, groups_, rule.values.stored.rows.validity.is_present());
    step.device()->run(
        each_bit<quantile_of_group>{groups_,
                                    {.rule = rule,
                                     .group_of_row = {view_of(ids_), format_of(ids_.type()).bytes, false},
                                     .sorted_rows = numbers_of(sorted),
                                     .groups = groups_,
                                     .out = {data_of<double>(result), validity_words(result), nullptr},
                                     .counts = counts}});
    return result;
  };
  if (!has_exact_quantile(values.type())) {
    const number_column numbers = numbers_in(step.plain(values, nan_as_null), format_of(values.type()));
    return step.finish(select(rule_for(wanted, numbers), type_id::float64, nullptr));
  }
  const column counts = step.temporary(type_id::int64, groups_);
  return step.finish(exact_quantile(step, wanted, values, counts, [&](const quantile_rule& rule) {
    return select(rule, type_id::int64, data_of<i64>(counts));
  }));
}

}  // namespace colwarp::detail
