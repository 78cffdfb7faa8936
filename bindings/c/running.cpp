// Scans, fills and exponentially weighted statistics.
#include "conversions.hpp"

using namespace colwarp;
using namespace colwarp::c;

namespace {

fill_options fill_options_of(const arguments& call, int64_t limit, const colwarp_column* const* by,
                             size_t by_count, unsigned options) {
  call.allow(options, COLWARP_NAN_AS_NULL);
  return {.limit = limit,
          .by = call.columns("by", by, by_count),
          .nan_as_null = (options & COLWARP_NAN_AS_NULL) != 0};
}

ewm_options ewm_options_of(const arguments& call, const colwarp_ewm_options* weights, unsigned options) {
  call.allow(options, COLWARP_NAN_AS_NULL);
  const colwarp_ewm_options& given = call.given("weights", weights);
  call.require_unused("weights", given.reserved);
  ewm_options chosen{.adjust = given.recursive == 0,
                     .ignore_na = given.ignore_na != 0,
                     .min_periods = given.min_periods,
                     .nan_as_null = (options & COLWARP_NAN_AS_NULL) != 0,
                     .by = call.columns("by", given.by, given.by_count)};
  if (given.alpha != 0) chosen.alpha = given.alpha;
  if (given.span != 0) chosen.span = given.span;
  if (given.halflife != 0) chosen.halflife = given.halflife;
  if (given.halflife_nanoseconds != 0)
    chosen.halflife_time = std::chrono::nanoseconds{given.halflife_nanoseconds};
  if (given.on != nullptr) chosen.on = given.on->held;
  return chosen;
}

}  // namespace

// Compiled programs depend on this size.
static_assert(sizeof(colwarp_ewm_options) == 128);

colwarp_status colwarp_scan(const colwarp_context* context, const colwarp_column* values,
                            colwarp_aggregate aggregate, unsigned options, colwarp_column** result) {
  return making(__func__, result, [&](const arguments& call) {
    return scan(call.held("context", context), call.held("values", values), call.aggregate(aggregate),
                scan_options_of(call, nullptr, nullptr, 0, options));
  });
}

colwarp_status colwarp_scan_by(const colwarp_context* context, const colwarp_column* values,
                               colwarp_aggregate aggregate, const colwarp_column* const* by, size_t by_count,
                               unsigned options, colwarp_column** result) {
  return making(__func__, result, [&](const arguments& call) {
    return scan(call.held("context", context), call.held("values", values), call.aggregate(aggregate),
                scan_options_of(call, nullptr, by, by_count, options));
  });
}

colwarp_status colwarp_scan_segments(const colwarp_context* context, const colwarp_column* values,
                                     const colwarp_column* offsets, colwarp_aggregate aggregate,
                                     unsigned options, colwarp_column** result) {
  return making(__func__, result, [&](const arguments& call) {
    return scan(call.held("context", context), call.held("values", values), call.aggregate(aggregate),
                scan_options_of(call, &call.given("offsets", offsets), nullptr, 0, options));
  });
}

colwarp_status colwarp_fill_forward(const colwarp_context* context, const colwarp_column* values,
                                    int64_t limit, const colwarp_column* const* by, size_t by_count,
                                    unsigned options, colwarp_column** result) {
  return making(__func__, result, [&](const arguments& call) {
    return fill_forward(call.held("context", context), call.held("values", values),
                        fill_options_of(call, limit, by, by_count, options));
  });
}

colwarp_status colwarp_fill_backward(const colwarp_context* context, const colwarp_column* values,
                                     int64_t limit, const colwarp_column* const* by, size_t by_count,
                                     unsigned options, colwarp_column** result) {
  return making(__func__, result, [&](const arguments& call) {
    return fill_backward(call.held("context", context), call.held("values", values),
                         fill_options_of(call, limit, by, by_count, options));
  });
}

colwarp_status colwarp_ewm_mean(const colwarp_context* context, const colwarp_column* values,
                                const colwarp_ewm_options* weights, unsigned options,
                                colwarp_column** result) {
  return making(__func__, result, [&](const arguments& call) {
    return ewm_mean(call.held("context", context), call.held("values", values),
                    ewm_options_of(call, weights, options));
  });
}

colwarp_status colwarp_ewm_var(const colwarp_context* context, const colwarp_column* values,
                               const colwarp_ewm_options* weights, unsigned options,
                               colwarp_column** result) {
  return making(__func__, result, [&](const arguments& call) {
    return ewm_var(call.held("context", context), call.held("values", values),
                   ewm_options_of(call, weights, options));
  });
}

colwarp_status colwarp_ewm_std(const colwarp_context* context, const colwarp_column* values,
                               const colwarp_ewm_options* weights, unsigned options,
                               colwarp_column** result) {
  return making(__func__, result, [&](const arguments& call) {
    return ewm_std(call.held("context", context), call.held("values", values),
                   ewm_options_of(call, weights, options));
  });
}
