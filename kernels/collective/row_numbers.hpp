#pragma once

#include "kernels/device/prelude.hpp"

namespace colwarp::detail {

// Scratch for rows of a column, or distances between them, in 32 bits where its length allows.
// Without memory, number i is i.
struct row_numbers {
  void* data = nullptr;
  int bytes = 8;

  static constexpr int bytes_for(i64 rows) { return rows < 0x7fffffff ? 4 : 8; }

  COLWARP_DEVICE i64 operator[](i64 index) const {
    if (data == nullptr) return index;
    return bytes == 4 ? static_cast<const i32*>(data)[index] : static_cast<const i64*>(data)[index];
  }

  COLWARP_DEVICE void set(i64 index, i64 number) const {
    if (bytes == 4) {
      static_cast<i32*>(data)[index] = static_cast<i32>(number);
    } else {
      static_cast<i64*>(data)[index] = number;
    }
  }
};

// Step i inverts one place of a permutation.
struct invert_order {
  row_numbers order, places;

  template <class B>
  COLWARP_DEVICE void operator()(B, i64 place) const {
    places.set(order[place], place);
  }
};

}  // namespace colwarp::detail
