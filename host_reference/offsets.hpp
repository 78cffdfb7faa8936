#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "colwarp/column.hpp"

namespace colwarp::detail::reference {

enum class coverage { any_rows, all_rows };

// Throws for the first offset that is null, descends or lies outside the rows.
std::vector<std::int64_t> checked_offsets(std::string_view operation, const column& offsets,
                                          std::int64_t rows, coverage covers);

}  // namespace colwarp::detail::reference
