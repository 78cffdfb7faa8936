#pragma once

#include "colwarp/context.hpp"
#include "colwarp/ordering.hpp"

namespace colwarp {

// The first int64 position in `sorted` at which each query could be inserted. A null query finds the run of nulls.
COLWARP_API column lower_bound(const context& on, const column& sorted, const column& queries,
                               ordering order = {}, const output& out = {});

// The last such position.
COLWARP_API column upper_bound(const context& on, const column& sorted, const column& queries,
                               ordering order = {}, const output& out = {});

}  // namespace colwarp
