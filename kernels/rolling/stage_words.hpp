#pragma once

#include "kernels/groups/arranged_view.hpp"

namespace colwarp::detail {

// The rows to stage for these. Words are staged fastest from an even row.
COLWARP_DEVICE row_range staged_rows(row_range wanted) { return {wanted.begin & -2, wanted.end}; }

// As block.stage() of `count` rows from `first` on, which widens values of any width to 64 bits with zeros.
template <block B>
COLWARP_DEVICE void stage_words(B block, u64* to, const arranged_view& values, i64 first, int count) {
  const column_view rows = values.get();
  if (count == 0) return;
  with_unsigned(values.bytes, [&]<class U>(U) {
    const U* from = rows.data<U>() + first;
    if constexpr (sizeof(U) == 8) {
      block.stage(to, from, count);
    } else {
      constexpr int batch = 8;
      COLWARP_LOOP
      for (int mine = block.thread(); mine < count; mine += batch * B::threads) {
        U loaded[batch];
        COLWARP_UNROLL
        for (int i = 0; i < batch; ++i) loaded[i] = from[min(mine + i * B::threads, count - 1)];
        COLWARP_UNROLL
        for (int i = 0; i < batch; ++i) {
          if (mine + i * B::threads < count) to[mine + i * B::threads] = loaded[i];
        }
      }
    }
  });
}

}  // namespace colwarp::detail
