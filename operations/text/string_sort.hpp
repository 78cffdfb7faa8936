#pragma once

#include "operations/text/text_table.hpp"

namespace colwarp::detail {

// Sets ranks[item] to the number of lesser strings among `size` items: those listed, or else 0, 1 and so on.
// It waits. kernels/text/rank.hpp has the algorithm.
void rank_strings(call& work, const ranked_items& strings, std::optional<column> listed, i64 size,
                  row_numbers ranks);

}  // namespace colwarp::detail
