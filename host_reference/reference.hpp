// The oracle: the plainest loops that are right, sharing no algorithm with the kernels.
//
// Arguments have passed the public API's checks. Columns are on the host, with any offset, stride and alignment.
// Results are new packed columns that hold zero under their nulls, and errors in the data are thrown at once.
#pragma once

#include "colwarp/colwarp.hpp"
#include "colwarp/detail/summary.hpp"

namespace colwarp::detail::reference {

scalar reduce(const column& values, agg aggregate, aggregate_options options);
summary summarize(const column& values, agg aggregate, aggregate_options options);

column rolling(const column& values, agg aggregate, const window& frame);

column init_group_buffer(const group_layout& layout);

column merge(const column& left, const column& right, ordering order);
column merge_indices(const column& left, const column& right, ordering order);
keyed_columns merge_pairs(const column& left, const column& left_values, const column& right,
                          const column& right_values, ordering order);

column lower_bound(const column& sorted, const column& queries, ordering order);
column upper_bound(const column& sorted, const column& queries, ordering order);

column gather(const column& source, const column& indices, out_of_range policy);
column select_row(const column& source, std::int64_t row);

// Writes `source` over `destination`, which has its type and length, may overlap it, and has a bitmap if `source`
// has nulls.
void assign(const column& source, const column& destination);

}  // namespace colwarp::detail::reference
