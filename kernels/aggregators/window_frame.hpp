// Which rows a window holds, and how its result is written.
#pragma once

#include "kernels/aggregators/magnitudes.hpp"
#include "kernels/collective/aggregator.hpp"
#include "kernels/collective/column_view.hpp"
#include "kernels/collective/fault.hpp"
#include "kernels/collective/number_range.hpp"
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

// An aggregator whose results that are not finite may be wrong. See repair.hpp.
template <class A>
inline constexpr bool is_repaired = requires { requires A::is_repaired; };

// As finish(), where an aggregator may be faster with the block's help.
template <block B, class A>
COLWARP_DEVICE auto finish_in([[maybe_unused]] B block, const A& fold, const state_of<A>& state, i64 count) {
  if constexpr (requires { fold.finish(block, state, count); }) {
    return fold.finish(block, state, count);
  } else {
    return finish(fold, state, count);
  }
}

template <class Result>
struct window_output {
  Result* values;
  u32* validity;                // none where no result can be null
  fault* overflow;              // for aggregators that have `overflows_result`
  row_numbers input_rows = {};  // for its message, where the rows have been rearranged
  u32* needs_repair = nullptr;

  // `row` is a multiple of 64.
  COLWARP_DEVICE window_output from(i64 row) const {
    return {values + row, validity == nullptr ? nullptr : validity + row / 32, overflow, input_rows,
            needs_repair};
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
    u32 has_non_finite = 0;
    const Result result = finish_checked(block, row, fold, state, count, has_non_finite);
    ask_for_repair(block, has_non_finite);
    return result;
  }

  // For a loop over many rows, which stays free of branches if it calls ask_for_repair once at its end.
  template <block B, class A>
  COLWARP_DEVICE Result finish_checked(B block, i64 row, const A& fold, const state_of<A>& state, i64 count,
                                       [[maybe_unused]] u32& has_non_finite) const {
    if constexpr (requires { fold.overflows_result(state); }) {
      if (fold.overflows_result(state)) overflow->record(block, input_rows[row]);
    }
    if constexpr (requires { fold.finish_unconverted(state, count); }) {
      return converted(block, row, fold.finish_unconverted(state, count));
    } else if constexpr (is_repaired<A>) {
      const double result = finish_in(block, fold, state, count);
      constexpr double largest = 0x1.fffffffffffffp1023;
      if (!(COLWARP_MATH(fabs)(result) <= largest)) has_non_finite = 1;
      return result;
    } else {
      return finish_in(block, fold, state, count);
    }
  }

  template <block B>
  COLWARP_DEVICE void ask_for_repair(B block, u32 has_non_finite) const {
    if (has_non_finite != 0 && needs_repair != nullptr && block.load_cached(needs_repair) == 0)
      block.store_relaxed(needs_repair, u32{1});
  }

  // Records a value that a user's function returns and the result cannot hold.
  template <block B, class Value>
  COLWARP_DEVICE Result converted(B block, i64 row, const Value& value) const {
    if constexpr (can_narrow<Value, Result>) {
      if (!range_of<Result>().holds_value(value)) {
        overflow->record(block, input_rows[row]);
        return Result{};
      }
    }
    return static_cast<Result>(value);
  }
};

}  // namespace colwarp::detail
