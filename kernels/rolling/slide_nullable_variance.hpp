// slide_variance for a column with nulls. A window without one gets the same bits from both.
//
// Where the last row of a segment is null, the windows that start in that segment have two pivots: for their
// suffixes the last value before that row, and for their prefixes the first one after it. A suffix or prefix
// that has any value has its pivot, so no value outside a window enters its result.
#pragma once

#include "kernels/rolling/slide_variance.hpp"

namespace colwarp::detail {

template <class U>
struct slide_nullable_variance : slide_variance<U> {
  using base = slide_variance<U>;
  using base::job;
  using typename base::sums;
  // The same tile adds in the same order.
  static constexpr launch_shape shape{
      .threads = base::shape.threads, .items = base::shape.items, .min_resident = 2, .copies_in_bulk = true};

  template <block B>
  struct shared {
    base::template shared<B> rows;
    tile_validity<2 * B::tile> present;
  };

  template <block B>
  COLWARP_DEVICE void operator()(B block, shared<B>& tile) const {
    const i64 first_row = block.index() * job.block_rows;
    const i64 start = first_row + job.window_start;
    tile.present.build(block, job.rows, [&](int i) { return start + i; });
    base::load(block, start, tile.rows);
    tile.present.scan_counts(block);
    block.sync();

    double leaving[B::items], entering[B::items], shifts[B::items];
    take_distances(block, tile, leaving, entering, shifts);
    base::sum_windows(block, tile.rows, leaving, entering, [&](int i, const sums& prefix) {
      return shifts[i] == 0 ? prefix : shifted(block, tile, block.thread() * B::items + i, prefix, shifts[i]);
    });
    write_results(block, tile, first_row);
  }

 private:
  struct pivots {
    double of_suffix, of_prefix;
    int last_with_suffix;  // later windows of the segment have no value in theirs
  };

  COLWARP_DEVICE int last_of_segment(u32 item) const {
    return static_cast<int>(item - item % static_cast<u32>(job.segment)) + job.segment - 1;
  }

  // A pivot that does not exist is junk, and no value is measured from it.
  template <block B>
  COLWARP_DEVICE pivots pivots_at(B block, const shared<B>& tile, int last) const {
    int before = last;
    int after = last;
    if (!tile.present[last]) {
      const int earlier_values = tile.present.before(block, last);
      before = tile.present.first_to_count(block, earlier_values, last + 1 - job.segment, last);
      after = tile.present.first_to_count(block, earlier_values + 1, last,
                                          min(last + job.segment, B::tile + job.segment - 1));
    }
    return {base::template value_at<B>(tile.rows, before), base::template value_at<B>(tile.rows, after),
            tile.present[before] ? before : -1};
  }

  // Window i's shift is the distance from its suffix's pivot to its prefix's.
  template <block B>
  COLWARP_DEVICE void take_distances(B block, const shared<B>& tile, double* leaving, double* entering,
                                     double* shifts) const {
    const int first = block.thread() * B::items;
    base::template read_rows<B>(tile.rows, first, leaving, entering);
    int last = last_of_segment(first) - job.segment;
    pivots from{};
    COLWARP_UNROLL
    for (int i = 0; i < B::items; ++i) {
      if (i == 0 || first + i > last) {
        last += job.segment;
        from = pivots_at(block, tile, last);
      }
      leaving[i] = tile.present.is_set(first, i) ? leaving[i] - from.of_suffix : 0;
      entering[i] = tile.present.is_set(first + job.segment, i) ? entering[i] - from.of_prefix : 0;
      shifts[i] = first + i <= from.last_with_suffix ? from.of_prefix - from.of_suffix : 0;
    }
  }

  template <block B>
  COLWARP_DEVICE sums shifted(B block, const shared<B>& tile, int window, const sums& prefix,
                              double shift) const {
    const int count = tile.present.within(block, last_of_segment(window) + 1, window + job.segment);
    if (count == 0) return prefix;
    const double sum = prefix.sum + count * shift;
    return {sum, prefix.squares + shift * (prefix.sum + sum)};
  }

  template <block B>
  COLWARP_DEVICE void write_results(B block, const shared<B>& tile, i64 first_row) const {
    const auto results = job.out.from(first_row);
    const auto size = static_cast<int>(min<i64>(job.block_rows, job.rows.size - first_row));
    u32 has_non_finite = 0;
    COLWARP_LOOP
    for (int i = block.thread(); i < job.block_rows; i += B::threads) {
      const int count = tile.present.within(block, i, i + job.segment);
      results.write(block, i, size, count >= job.min_periods, [&] {
        return job.out.finish_checked(block, first_row + i, job.fold,
                                      base::template state_of_window<B>(tile.rows, i, count), count,
                                      has_non_finite);
      });
    }
    job.out.ask_for_repair(block, has_non_finite);
  }
};

}  // namespace colwarp::detail
