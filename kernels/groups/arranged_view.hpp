#pragma once

#include "kernels/collective/column_view.hpp"
#include "kernels/collective/row_numbers.hpp"

namespace colwarp::detail {

// A column with one group after another, which was moved only if the groups were interleaved.
struct arranged_view {
  column_view rows = {};  // whose values are written only then, or by a settle_request
  const void* unmoved = nullptr;
  const u32* is_split = nullptr;  // without it, `rows` is whole
  int bytes = 0;                  // of a value

  COLWARP_DEVICE column_view get() const {
    const bool is_moved = is_split == nullptr || *is_split != 0;
    // Both are read first, or Clang chooses between their addresses, which takes them out of registers.
    const void* moved = rows.values;
    const void* in_place = unmoved;
    return {is_moved ? moved : in_place, rows.offset, rows.validity, rows.size};
  }
};

// The input's row at each place, which was written only if the groups were interleaved.
struct arranged_order {
  row_numbers rows = {};
  const u32* is_split = nullptr;

  COLWARP_DEVICE i64 operator[](i64 place) const {
    return is_split != nullptr && *is_split != 0 ? rows[place] : place;
  }
};

}  // namespace colwarp::detail
