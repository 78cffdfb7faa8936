// Stable sorts: rows with equal keys keep their order, in either direction.
#pragma once

#include "colwarp/context.hpp"
#include "colwarp/table.hpp"

namespace colwarp {

COLWARP_API column sort(const context& on, const column& values, ordering order = {}, const output& out = {});
COLWARP_API table sort(const context& on, const table& rows, const sort_keys& keys = {});

// The int64 row that each sorted row comes from.
COLWARP_API column argsort(const context& on, const column& values, ordering order = {},
                           const output& out = {});
COLWARP_API column argsort(const context& on, const table& rows, const sort_keys& keys = {},
                           const output& out = {});

// Sorts keys, and moves a row of any type along with each.
COLWARP_API keyed_columns sort_pairs(const context& on, const column& keys, const column& values,
                                     ordering order = {}, const output& out_keys = {},
                                     const output& out_values = {});

// Waits, and throws an error that names the first row that belongs before the one above it.
COLWARP_API void check_sorted(const context& on, const column& values, ordering order = {});
COLWARP_API void check_sorted(const context& on, const table& rows, const sort_keys& keys = {});

}  // namespace colwarp
