// The operations whose results may differ from the reference's, in rounding or in the order of groups. Each
// judge takes the operation's arguments after the context.
#pragma once

#include "backends/common/verify/verify.hpp"

namespace colwarp::detail {

void judge_total(const comparison& results, agg aggregate);
void judge_reduce(const comparison& results, const column&, agg aggregate, aggregate_options);
void judge_segments(const comparison& results, const column&, const column&, agg aggregate, aggregate_options,
                    const output&);
void judge_scan(const comparison& results, const column& values, agg aggregate, const scan_options& options,
                const output&);
void judge_ewm(const comparison& results, const column& values, const ewm_options& options, const output&);

void judge_rolling(const comparison& results, const std::vector<aggregation>& wanted, const window& frame);
void judge_rolling(const comparison& results, const aggregation& wanted, const window& frame, const output&);

void judge_group_by(comparison results, const table& keys, const std::vector<aggregation>& wanted,
                    group_options options);
void judge_distinct(comparison results, const table& keys, group_order order);
void judge_group_ids(comparison results, const table& keys, group_order order);
// The keys come first in the results.
void judge_accumulated_groups(const comparison& results, const std::vector<aggregate_spec>& aggregates);

// Nothing is known of how a user's function rounds, so floats are held to a share of the largest magnitude
// among its results, and for an aggregator, whose terms may cancel, among its inputs too.
void judge_user_floats(const comparison& results, const data_type& type, const table& terms);

template <class... Others>
void judge_function(const comparison& results, const table&, const window_function& function,
                    const Others&...) {
  judge_user_floats(results, function.result, {});
}

template <class... Others>
void judge_aggregator(const comparison& results, const column& values, const user_aggregator& aggregator,
                      const Others&...) {
  judge_user_floats(results, aggregator.result, {values});
}

}  // namespace colwarp::detail
