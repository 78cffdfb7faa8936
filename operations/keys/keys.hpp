// Choosing key columns, and bringing them into the form that kernels compare.
#pragma once

#include "colwarp/detail/key_columns.hpp"
#include "core/call.hpp"
#include "kernels/collective/row_numbers.hpp"
#include "operations/keys/launches.hpp"

namespace colwarp::detail {

void check_key(const call& work, std::string_view name, const column& values, ordering order);
// Checks `keys` against a table that the call has as an input.
void check_keys(const call& work, std::string_view name, const table& rows, const sort_keys& keys = {});
// Without `keys`, every column ascending.
key_columns select_keys(const table& rows, const sort_keys& keys = {});

// Of keys that are primitive. See primitive_keys.hpp.
row_keys load_row_keys(call& work, const key_columns& keys);
row_keys upload_row_keys(call& work, const std::vector<key_view>& ranked);

// Scratch for a row's number, or a distance between two, for each of `size` rows.
inline column allocate_row_numbers(call& work, i64 size) {
  return work.temporary(type_for_numbers(size), size);
}

}  // namespace colwarp::detail
