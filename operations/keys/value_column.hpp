#pragma once

#include "colwarp/ordering.hpp"
#include "core/call.hpp"
#include "kernels/keys/value_column.hpp"

namespace colwarp::detail {

// Of any ordered type but a dictionary. It lasts as long as the call.
value_column value_column_of(call& work, const column& values, bool nan_as_null = false);
directed_key directed_key_of(call& work, const column& values, ordering order);

}  // namespace colwarp::detail
