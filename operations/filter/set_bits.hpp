// Counting and listing the rows that are set in a bitmap, as a step of other operations.
#pragma once

#include "core/call.hpp"
#include "operations/filter/launches.hpp"

namespace colwarp::detail {

// The counts last as long as the call. It waits.
kept_rows count_set_bits(call& work, bitmap bits, i64 size);
// As int64.
column kept_row_numbers(call& work, const kept_rows& kept, i64 size);
// Both steps. It waits.
column set_bit_numbers(call& work, bitmap bits, i64 size);

}  // namespace colwarp::detail
