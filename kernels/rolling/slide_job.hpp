// Windows of one length, at a cost that does not depend on it: the van Herk/Gil-Werman algorithm.
//
// Cut the rows into segments as long as the window. Every window is then a suffix of one segment followed by
// a prefix of the next, so two scans and one more combine give them all. Nothing is subtracted, so any
// associative aggregator will do.
//
// See van Herk, "A Fast Algorithm for Local Minimum and Maximum Filters on Rectangular and Octagonal Kernels"
// (1992), and Gil and Werman, "Computing 2-D Min, Median, and Max Filters" (1993).
#pragma once

#include "kernels/aggregators/window_frame.hpp"
#include "kernels/collective/load.hpp"
#include "kernels/collective/segmented_scan.hpp"
#include "kernels/collective/tile_validity.hpp"
#include "kernels/rolling/shared_gap.hpp"

namespace colwarp::detail {

// A window longer than the longest segment has one segment of the rows that leave, and one of the rows that
// enter. The `gap` rows between them are in every window of the block. They come already folded, unless
// `gap_totals` is null.
template <class A>
struct slide_job {
  column_view rows;
  A fold;
  i64 window_start;  // from its own row
  i64 min_periods;
  window_output<result_of<A>> out;
  int segment;
  int block_rows;  // results that one block writes, a multiple of 64
  i64 gap;
  const counted<state_of<A>>* gap_totals;
  shared_gap between_blocks = {};

  COLWARP_DEVICE counted<state_of<A>> gap_total(i64 block_index) const {
    return gap_totals == nullptr ? counted<state_of<A>>{fold.identity(), 0} : gap_totals[block_index];
  }

  // Where within a vector the row lies that is `offset` rows into a block's first window. Rows that keep that
  // place in shared storage are staged fastest.
  template <class T>
  COLWARP_DEVICE int skew(i64 offset = 0) const {
    return static_cast<int>((address_of(rows.data<T>()) / sizeof(T) + window_start + offset) %
                            (sizeof(bytes16) / sizeof(T)));
  }

  // Stages `count` rows from `first` on, but for those outside the column.
  template <class T, block B>
  COLWARP_DEVICE void stage(B block, T* to, i64 first, int count) const {
    // Every warp would spend a tenth of its instructions on the clamps.
    if (first >= 0 && first + count <= rows.size) return block.stage(to, rows.data<T>() + first, count);
    const i64 begin = clamp(first, i64{0}, rows.size);
    const i64 end = clamp(first + count, i64{0}, rows.size);
    if (begin < end) block.stage(to + (begin - first), rows.data<T>() + begin, static_cast<int>(end - begin));
  }

  // Those that enter its windows, which no block has read before.
  template <class T, block B>
  COLWARP_DEVICE void read_later_rows(B block, i64 index, int lead_bytes = usual_lead_bytes) const {
    const i64 first = max(index * block_rows + window_start + segment + gap, i64{0});
    read_later_tile(block, rows, sizeof(T), {first, first + block_rows}, lead_bytes);
    if (!rows.validity.is_present()) return;
    // Only whole vectors are read ahead, so the ranges overlap.
    read_later_bytes(block, {rows.validity.bytes + rows.validity.offset / 8, rows.size / 8},
                     {first / 8, (first + block_rows) / 8 + i64{sizeof(bytes16)}},
                     lead_bytes / 8 / sizeof(T));
  }
};

}  // namespace colwarp::detail
