// Streaming a column through a block.
#pragma once

#include "kernels/collective/column_view.hpp"

namespace colwarp::detail {

template <class T>
inline constexpr bool packs_into_vectors = sizeof(bytes16) % sizeof(T) == 0 && alignof(T) == sizeof(T);

// Calls visit(value, row) for each non-null row, in no fixed order. The block reads 16 bytes a thread at a
// time.
template <class T, block B, class Visit>
COLWARP_DEVICE void for_each_valid(B block, const column_view& rows, Visit visit) {
  row_range body;
  if constexpr (packs_into_vectors<T>) {
    constexpr int width = sizeof(bytes16) / sizeof(T);
    constexpr int depth = clamp(16 / width, 1, 4);  // loads in flight
    using vector = uninitialized<T, width>;

    if constexpr (!is_same<T, bit>) {
      body.begin = min<i64>((0 - address_of(rows.data<T>())) % sizeof(bytes16) / sizeof(T), rows.size);
    }
    body.end = body.begin + (rows.size - body.begin) / width * width;

    for (i64 first = body.begin + block.thread() * width; first < body.end;
         first += depth * B::threads * width) {
      const auto row_of = [&](int v) { return first + v * B::threads * width; };
      // Past the end a thread loads the last vector again, so that no branch comes between its loads.
      const auto loaded_row = [&](int v) { return min(row_of(v), body.end - width); };
      uninitialized<vector, depth> loaded;
      u32 valid[depth];
      COLWARP_UNROLL
      for (int v = 0; v < depth; ++v) {
        if constexpr (is_same<T, bit>) {
          const u32 bits = rows.bits().run<width>(loaded_row(v));
          COLWARP_UNROLL
          for (int i = 0; i < width; ++i) loaded[v][i] = {((bits >> i) & 1) != 0};
        } else {
          const auto* from = reinterpret_cast<const bytes16*>(rows.data<T>() + loaded_row(v));
          loaded[v] = bit_cast<vector>(block.load_once(from));
        }
        valid[v] = row_of(v) < body.end ? ~u32{0} : 0;
      }
      if (rows.validity.is_present()) {
        COLWARP_UNROLL
        for (int v = 0; v < depth; ++v) valid[v] &= rows.validity.run<width>(loaded_row(v));
      }
      COLWARP_UNROLL
      for (int i = 0; i < depth * width; ++i) {
        const int v = i / width;
        if (((valid[v] >> (i % width)) & 1) != 0) visit(loaded[v][i % width], row_of(v) + i % width);
      }
    }
  }
  for (i64 i = block.thread(); i < rows.size - body.size(); i += B::threads) {
    const i64 row = i < body.begin ? i : i + body.size();
    if (rows.validity[row]) visit(rows.get<T>(row), row);
  }
}

}  // namespace colwarp::detail
