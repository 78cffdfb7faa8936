#pragma once

#include "kernels/aggregators/window_frame.hpp"
#include "kernels/groups/arranged_view.hpp"
#include "kernels/rolling/any_windows.hpp"
#include "kernels/rolling/time_frame.hpp"

namespace colwarp::detail {

// What the tiles leave to the tree. It starts as zeros.
struct tile_leftovers {
  u32 has_any;        // results that are not finite, at least
  u32 has_every_row;  // since some tile cannot hold its windows
};

// Windows whose ends never move back from one row to the next.
struct tile_frame {
  sliding_frame fixed;  // which always has the size
  time_frame over_time = {};
};

struct tile_job {
  arranged_view columns[2];  // the validity of the first counts for both
  tile_frame frame;
  i64 min_periods;
  window_output<u64> out;  // whose values are of any width
  int result_bytes;
  tile_leftovers* leftovers;
};

// A result that a tile gave stays, so that no value outside its window changes how it rounds.
template <class T, class A>
struct fold_leftover {
  static constexpr int min_resident = sizeof(state_of<A>) <= 8 ? 6 : 1;
  fold_window<T, A> fold;
  const tile_leftovers* leftovers;

  template <block B>
  COLWARP_DEVICE result_of<A> operator()(B block, const window_output<result_of<A>>& out, i64 row,
                                         row_range window, i64 count) const {
    if constexpr (is_same<result_of<A>, double>) {
      const bool has_result = leftovers != nullptr && leftovers->has_every_row == 0;
      if (has_result && is_finite(out.values[row])) return out.values[row];
    }
    return fold(block, out, row, window, count);
  }
};

}  // namespace colwarp::detail
