// A mask is a boolean column, or int8 or uint8 in which anything but 0 is true. A null drops its row.
// These calls wait, since the length of the result depends on the mask.
#pragma once

#include "colwarp/context.hpp"
#include "colwarp/table.hpp"

namespace colwarp {

// The rows that `mask` keeps, in their order. `out` may be longer than the result, which is then its start.
COLWARP_API column filter(const context& on, const column& values, const column& mask,
                          const output& out = {});
COLWARP_API table filter(const context& on, const table& rows, const column& mask);

}  // namespace colwarp
