#pragma once

#include <vector>

#include "colwarp/aggregation.hpp"
#include "colwarp/context.hpp"
#include "colwarp/window.hpp"

namespace colwarp {

// An aggregate of each row's window. Argmin and argmax count through the whole column. Cov and corr see the
// rows where both columns are non-null; corr is null with fewer than two, and NaN if a column is constant.
COLWARP_API column rolling(const context& on, const column& values, agg aggregate, const window& frame,
                           const output& out = {});
COLWARP_API column rolling(const context& on, const aggregation& wanted, const window& frame,
                           const output& out = {});
// One column for each of up to 1,024 aggregates, which share the work of finding the windows.
COLWARP_API table rolling(const context& on, const std::vector<aggregation>& wanted, const window& frame);

// The row so many before or after each, null or not, among those equal to it in `by`. Past the edge it is
// null.
COLWARP_API column lag(const context& on, const column& values, std::int64_t rows = 1, const table& by = {},
                       const output& out = {});
COLWARP_API column lead(const context& on, const column& values, std::int64_t rows = 1, const table& by = {},
                        const output& out = {});

}  // namespace colwarp
