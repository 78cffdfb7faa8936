// Aggregates by key, over columns and over the names of a table.
#include "conversions.hpp"

using namespace colwarp;
using namespace colwarp::c;

namespace {

group_options group_options_of(const arguments& call, unsigned options) {
  constexpr unsigned orders = COLWARP_ORDER_SORTED | COLWARP_ORDER_ANY;
  call.allow(options, orders | COLWARP_INEXACT | COLWARP_NAN_AS_NULL);
  call.allow_one_of(options, orders, "COLWARP_ORDER_SORTED and COLWARP_ORDER_ANY");
  group_options chosen{.exact = !has(options, COLWARP_INEXACT),
                       .nan_as_null = has(options, COLWARP_NAN_AS_NULL)};
  if (has(options, COLWARP_ORDER_SORTED)) chosen.order = group_order::sorted;
  if (has(options, COLWARP_ORDER_ANY)) chosen.order = group_order::any;
  return chosen;
}

group_order group_order_of(const arguments& call, unsigned options) {
  call.allow(options, COLWARP_ORDER_SORTED | COLWARP_ORDER_ANY);
  return group_options_of(call, options).order;
}

colwarp_status group_by_as(const char* function, const colwarp_context* context,
                           const colwarp_column* const* keys, size_t key_count,
                           const colwarp_column* const* values, const colwarp_aggregate* aggregates,
                           size_t aggregate_count, const colwarp_column* where, unsigned options,
                           colwarp_column** results) {
  return guarded(function, [&](const arguments& call) {
    colwarp_column** place = &call.given("results", results);
    const std::vector<aggregation> wanted = aggregations_of(call, values, aggregates, aggregate_count);
    group_options chosen = group_options_of(call, options);
    chosen.where = held_if_given(where);
    grouped_table groups =
        group_by(call.held("context", context), call.columns("keys", keys, key_count), wanted, chosen);
    groups.keys.append_columns(groups.aggregates);
    hand_over(groups.keys, place);
  });
}

query_key query_key_of(const arguments& call, const colwarp_query_key& given) {
  call.require_unused("a key", given.reserved);
  const char* name = &call.given("a key's name", given.name);
  return given.values == nullptr ? query_key(name) : query_key(name, given.values->held);
}

query_aggregate query_aggregate_of(const arguments& call, const colwarp_query_aggregate& given) {
  call.require_unused("an aggregate", given.reserved);
  const char* name = &call.given("an aggregate's name", given.name);
  if (given.column != nullptr && given.values != nullptr)
    call.refuse('"', name, "\" has both column and values");
  if (given.other != nullptr && given.aggregate.other != nullptr)
    call.refuse('"', name, "\" has both other and aggregate.other");
  const agg aggregate = call.aggregate(given.aggregate);
  const colwarp::interpolation method = call.interpolation(given.aggregate);
  query_aggregate wanted{.name = name,
                         .aggregate = aggregate,
                         .ddof = given.aggregate.ddof,
                         .q = given.aggregate.q,
                         .interpolation = method};
  if (given.column != nullptr) wanted.values = given.column;
  if (given.values != nullptr) wanted.values = given.values->held;
  if (given.other != nullptr) wanted.other = given.other->held;
  if (given.aggregate.other != nullptr) wanted.other = given.aggregate.other->held;
  return wanted;
}

query_options query_options_of(const arguments& call, const colwarp_expression* where, unsigned options) {
  const group_options chosen = group_options_of(call, options);
  return {.order = chosen.order,
          .exact = chosen.exact,
          .nan_as_null = chosen.nan_as_null,
          .where = held_if_given(where)};
}

}  // namespace

// Compiled programs depend on these sizes. A new member takes the place of reserved words.
static_assert(sizeof(colwarp_query_key) == 32 && sizeof(colwarp_query_aggregate) == 128);

colwarp_status colwarp_group_by(const colwarp_context* context, const colwarp_column* const* keys,
                                size_t key_count, const colwarp_column* const* values,
                                const colwarp_aggregate* aggregates, size_t aggregate_count, unsigned options,
                                colwarp_column** results) {
  return group_by_as(__func__, context, keys, key_count, values, aggregates, aggregate_count, nullptr,
                     options, results);
}

colwarp_status colwarp_group_by_where(const colwarp_context* context, const colwarp_column* const* keys,
                                      size_t key_count, const colwarp_column* const* values,
                                      const colwarp_aggregate* aggregates, size_t aggregate_count,
                                      const colwarp_column* where, unsigned options,
                                      colwarp_column** results) {
  return group_by_as(__func__, context, keys, key_count, values, aggregates, aggregate_count, where, options,
                     results);
}

colwarp_status colwarp_table_group_by(const colwarp_context* context, const colwarp_table* table,
                                      const colwarp_query_key* keys, size_t key_count,
                                      const colwarp_query_aggregate* aggregates, size_t aggregate_count,
                                      const colwarp_expression* where, unsigned options,
                                      colwarp_table** result) {
  return making(__func__, result, [&](const arguments& call) {
    std::vector<query_key> by;
    for (const colwarp_query_key& key : call.list("keys", keys, key_count, most_keys))
      by.push_back(query_key_of(call, key));
    std::vector<query_aggregate> wanted;
    for (const colwarp_query_aggregate& each :
         call.list("aggregates", aggregates, aggregate_count, most_keys))
      wanted.push_back(query_aggregate_of(call, each));
    return group_by(call.held("context", context), call.held("table", table), by, wanted,
                    query_options_of(call, where, options));
  });
}

colwarp_status colwarp_table_distinct(const colwarp_context* context, const colwarp_table* keys,
                                      unsigned options, colwarp_table** result) {
  return making(__func__, result, [&](const arguments& call) {
    return distinct(call.held("context", context), call.held("keys", keys), group_order_of(call, options));
  });
}

colwarp_status colwarp_table_group_ids(const colwarp_context* context, const colwarp_table* keys,
                                       unsigned options, colwarp_column** ids, colwarp_table** groups) {
  return guarded(__func__, [&](const arguments& call) {
    colwarp_column*& ids_place = call.given("ids", ids);
    colwarp_table*& groups_place = call.given("groups", groups);
    const numbered_groups found =
        group_ids(call.held("context", context), call.held("keys", keys), group_order_of(call, options));
    auto distinct_keys = std::make_unique<colwarp_table>(colwarp_table{found.keys});
    ids_place = new colwarp_column{found.ids};
    groups_place = distinct_keys.release();
  });
}
