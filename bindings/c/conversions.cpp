#include "conversions.hpp"

namespace colwarp::c {
namespace {

window_bound bound_of(const arguments& call, const std::string& name, std::int64_t number, int kind,
                      const colwarp_column* by_row) {
  if (by_row != nullptr) {
    if (number != 0 || kind != 0) call.refuse(name, "_by_row is given, so ", name, " and its kind must be 0");
    return by_row->held;
  }
  switch (kind) {
    case COLWARP_BOUND_COUNT: return number;
    case COLWARP_BOUND_NANOSECONDS: return std::chrono::nanoseconds{number};
    case COLWARP_BOUND_UNBOUNDED:
      if (number != 0) call.refuse(name, " is ", number, ", but must be 0 where it is unbounded");
      return unbounded;
    default: call.refuse(name, "_kind is ", kind, ", which is no colwarp_bound_kind");
  }
}

}  // namespace

aggregate_options aggregate_options_of(const arguments& call, const colwarp_aggregate& aggregate,
                                       unsigned options) {
  call.allow(options, COLWARP_NAN_AS_NULL);
  return {.ddof = aggregate.ddof, .nan_as_null = has(options, COLWARP_NAN_AS_NULL)};
}

aggregation aggregation_of(const arguments& call, const column& values, const colwarp_aggregate& aggregate) {
  return {.values = values,
          .aggregate = call.aggregate(aggregate),
          .other = held_if_given(aggregate.other),
          .ddof = aggregate.ddof,
          .q = aggregate.q,
          .interpolation = call.interpolation(aggregate)};
}

std::vector<aggregation> aggregations_of(const arguments& call, const colwarp_column* const* values,
                                         const colwarp_aggregate* aggregates, std::size_t count) {
  std::vector<aggregation> wanted;
  for (const column& each : call.columns("values", values, count))
    wanted.push_back(aggregation_of(call, each, (&call.given("aggregates", aggregates))[wanted.size()]));
  return wanted;
}

ordering ordering_of(const arguments& call, unsigned options) {
  constexpr unsigned directions = COLWARP_ASCENDING | COLWARP_DESCENDING;
  constexpr unsigned null_places = COLWARP_NULLS_FIRST | COLWARP_NULLS_LAST;
  call.allow(options, directions | null_places | COLWARP_NAN_AS_NULL);
  call.allow_one_of(options, directions, "COLWARP_ASCENDING and COLWARP_DESCENDING");
  call.allow_one_of(options, null_places, "COLWARP_NULLS_FIRST and COLWARP_NULLS_LAST");
  return {.descending = has(options, COLWARP_DESCENDING),
          .nulls = has(options, COLWARP_NULLS_FIRST) ? null_order::first : null_order::last,
          .nan_as_null = has(options, COLWARP_NAN_AS_NULL)};
}

scan_options scan_options_of(const arguments& call, const colwarp_column* offsets,
                             const colwarp_column* const* by, std::size_t by_count, unsigned options) {
  call.allow(options, COLWARP_EXCLUSIVE | COLWARP_NAN_AS_NULL);
  scan_options chosen{.exclusive = has(options, COLWARP_EXCLUSIVE),
                      .offsets = held_if_given(offsets),
                      .nan_as_null = has(options, COLWARP_NAN_AS_NULL)};
  chosen.by = call.columns("by", by, by_count);
  return chosen;
}

window window_of(const arguments& call, const colwarp_window* given, unsigned options) {
  using enum closed_ends;
  call.allow(options, COLWARP_NAN_AS_NULL);
  call.require_unused("window", call.given("window", given).reserved);
  window frame;
  frame.preceding =
      bound_of(call, "window.preceding", given->preceding, given->preceding_kind, given->preceding_by_row);
  frame.following =
      bound_of(call, "window.following", given->following, given->following_kind, given->following_by_row);
  frame.min_periods = given->min_periods;
  frame.nan_as_null = has(options, COLWARP_NAN_AS_NULL);
  frame.on = held_if_given(given->on);
  frame.closed =
      call.choice("window.closed", given->closed, "colwarp_closed_ends", {right, left, both, neither});
  frame.by = call.columns("by", given->by, given->by_count);
  frame.center = given->center != 0;
  return frame;
}

}  // namespace colwarp::c
