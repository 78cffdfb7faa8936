// Which rows a window holds, and how its result is written.
#pragma once

#include "kernels/bitmap/kernels.hpp"
#include "kernels/collective/row_numbers.hpp"

namespace colwarp::detail {

// Row i sees rows (i - preceding, i + following] of `size`. A fixed bound is a column with no values.
struct window_frame {
  integer_column preceding;
  integer_column following;
  i64 size;
  i64 min_periods;

  COLWARP_DEVICE bool is_fixed() const {
    return preceding.rows.values == nullptr && following.rows.values == nullptr;
  }

  // The window's ends relative to its row. Bounds past the whole column saturate.
  COLWARP_DEVICE row_range offsets(i64 row) const {
    // Both loads start before either is used.
    const u64 before = preceding.stored(row);
    const u64 after = following.stored(row);
    return {1 - clamp(preceding.widen(before), -size, size), 1 + clamp(following.widen(after), -size, size)};
  }

  COLWARP_DEVICE row_range clamped(i64 row, row_range relative) const {
    const i64 begin = clamp(row + relative.begin, i64{0}, size);
    return {begin, clamp(row + relative.end, begin, size)};
  }

  COLWARP_DEVICE row_range rows_of(i64 row) const { return clamped(row, offsets(row)); }
};

template <class Result>
struct window_output {
  Result* values;
  u32* validity;                // none where no result can be null
  fault* overflow;              // for aggregators that have `overflows_result`
  row_numbers input_rows = {};  // for its message, where the rows have been rearranged

  // `row` is a multiple of 64.
  COLWARP_DEVICE window_output from(i64 row) const {
    return {values + row, validity == nullptr ? nullptr : validity + row / 32, overflow, input_rows};
  }

  // Called like write_bit. Only a valid row calls `compute`.
  template <block B, class Index, class Compute>
  COLWARP_DEVICE void write(B block, Index row, Index size, bool is_valid, Compute compute) const {
    if (row < size) values[row] = is_valid ? compute() : Result{};
    if (validity != nullptr) write_bit(block, validity, row, size, is_valid);
  }

  template <block B, class A>
  COLWARP_DEVICE Result finish_checked(B block, i64 row, const A& fold, const state_of<A>& state,
                                       i64 count) const {
    if constexpr (requires { fold.overflows_result(state); }) {
      if (fold.overflows_result(state)) overflow->record(block, input_rows[row]);
    }
    return finish(fold, state, count);
  }
};

}  // namespace colwarp::detail
