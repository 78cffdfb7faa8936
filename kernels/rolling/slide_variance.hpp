// Variance of fixed windows (slide_job.hpp) that fit a tile, where no row is null.
//
// The last row of a segment is in every window that starts in that segment. So it serves all of them as the
// pivot of short_window_variance, and the scans only add.
//
// 1. Load a tile. Each thread takes the distances from their pivot of the rows that leave and that enter.
// 2. Scan them for the sums of each window, which go to shared storage.
// 3. Finish the results in an order that coalesces their stores.
#pragma once

#include "kernels/aggregators/window_variance.hpp"
#include "kernels/rolling/slide_job.hpp"

namespace colwarp::detail {

struct distance_sums {
  struct state {
    double sum, squares;
  };

  COLWARP_DEVICE state identity() const { return {}; }
  COLWARP_DEVICE state lift(double distance) const { return {distance, distance * distance}; }
  COLWARP_DEVICE state combine(state a, state b) const { return {a.sum + b.sum, a.squares + b.squares}; }
};

// Finishes windows that all have `count` rows as short_window_variance does, to the bit, with one division
// for them all. The product with the reciprocal is corrected by its exact remainder, which rounds as a
// division would, since the divisor is a small integer.
template <class U>
struct full_window_variance : distance_sums {
  static constexpr bool is_repaired = short_window_variance<U>::is_repaired;
  double count, divisor, reciprocal;
  bool is_root;

  COLWARP_DEVICE full_window_variance(const short_window_variance<U>& fold, int rows)
      : count(rows), divisor(count * (count - fold.ddof)), reciprocal(1 / divisor), is_root(fold.is_root) {}

  template <block B>
  COLWARP_DEVICE double finish(B block, state all, i64) const {
    const double scaled = count * all.squares - all.sum * all.sum;
    const double rough = scaled * reciprocal;
    const double variance =
        max(__builtin_fma(__builtin_fma(-rough, divisor, scaled), reciprocal, rough), 0.0);
    return is_root ? block.root_of_variance(variance) : variance;
  }
};

// The job has no gap.
template <class U>
struct slide_variance {
  static constexpr launch_shape shape{.threads = 256, .items = 11, .min_resident = 3, .copies_in_bulk = true};
  using sums = distance_sums::state;

  template <block B>
  struct shared {
    union {
      alignas(bytes16) U values[2 * B::tile + sizeof(bytes16) / sizeof(U)];
      double totals[2][B::tile];  // each window's sum, and its squares
    };
    per_warp<B, sums> suffix_totals, prefix_totals;
  };

  slide_job<short_window_variance<U>> job;

  template <block B>
  COLWARP_DEVICE void operator()(B block, shared<B>& tile) const {
    const i64 first_row = block.index() * job.block_rows;
    const item_range present = load(block, first_row + job.window_start, tile);
    if (!present.is_all) extend_edges(block, tile, present);
    double leaving[B::items], entering[B::items];
    take_distances(block, tile, present, leaving, entering);
    sum_windows(block, tile, leaving, entering, [](int, const sums& prefix) { return prefix; });
    write_results(block, tile, present, first_row);
  }

 protected:
  // The items that lie inside the column.
  struct item_range {
    int begin, end;
    bool is_all;

    COLWARP_DEVICE bool holds(int item) const { return begin <= item && item < end; }
    COLWARP_DEVICE int within(int low, int high) const { return max(min(high, end) - max(low, begin), 0); }
  };

  template <block B>
  COLWARP_DEVICE item_range load(B block, i64 start, shared<B>& tile) const {
    const i64 items = B::tile + job.segment;
    const auto begin = static_cast<int>(clamp(-start, i64{0}, items));
    const auto end = static_cast<int>(clamp(job.rows.size - start, i64{0}, items));
    job.stage(block, tile.values + job.template skew<U>(), start, B::tile + job.segment);
    job.template read_later_rows<U>(block, block.index(), 2 * usual_lead_bytes);
    block.sync_staged();
    return {begin, end, end - begin == items};
  }

  template <block B>
  COLWARP_DEVICE double value_at(const shared<B>& tile, int item) const {
    return job.fold.read((tile.values + job.template skew<U>())[item]);
  }

  // Gives every segment a pivot. A window that holds an item and any row of the column holds the nearest too.
  template <block B>
  COLWARP_DEVICE void extend_edges(B block, shared<B>& tile, item_range present) const {
    U* values = tile.values + job.template skew<U>();
    COLWARP_LOOP
    for (int item = block.thread(); item < B::tile + job.segment; item += B::threads) {
      if (present.holds(item)) continue;
      values[item] = present.begin < present.end ? values[clamp(item, present.begin, present.end - 1)] : U{0};
    }
    block.sync();
  }

  template <block B>
  COLWARP_DEVICE void take_distances(B block, const shared<B>& tile, item_range present, double* leaving,
                                     double* entering) const {
    const int first = block.thread() * B::items;
    read_rows<B>(tile, first, leaving, entering);
    const auto place = static_cast<int>(static_cast<u32>(first) % static_cast<u32>(job.segment));
    const auto starts = segment_starts<B::items>(job.segment - place, job.segment);
    const U* last = tile.values + job.template skew<U>() + (first - place + job.segment - 1);
    double pivot = job.fold.read(*last);
    COLWARP_UNROLL
    for (int i = 0; i < B::items; ++i) {
      if (starts[i]) pivot = job.fold.read(*(last += job.segment));
      leaving[i] -= pivot;
      entering[i] -= pivot;
    }
    if (present.is_all) return;
    COLWARP_UNROLL
    for (int i = 0; i < B::items; ++i) {
      if (!present.holds(first + i)) leaving[i] = 0;
      if (!present.holds(first + i + job.segment)) entering[i] = 0;
    }
  }

  template <block B>
  COLWARP_DEVICE void read_rows(const shared<B>& tile, int first, double* leaving, double* entering) const {
    COLWARP_UNROLL
    for (int i = 0; i < B::items; ++i) {
      leaving[i] = value_at<B>(tile, first + i);
      entering[i] = value_at<B>(tile, first + job.segment + i);
    }
    screen<B::items>(leaving);
    screen<B::items>(entering);
  }

  // A value of extreme magnitude becomes NaN, for the repair. The test for that rare case compares floats, as
  // their units are less busy here than those for integers.
  template <int Items>
  COLWARP_DEVICE void screen([[maybe_unused]] double* values) const {
    if constexpr (is_repaired<short_window_variance<U>>) {
      bool are_plain = true;
      COLWARP_UNROLL
      for (int i = 0; i < Items; ++i) {
        const double magnitude = __builtin_fabs(values[i]);
        are_plain &= magnitude < two_to(highest_plain_exponent);
        are_plain &= magnitude >= two_to(lowest_plain_exponent) || magnitude == 0;
      }
      if (are_plain) return;
      COLWARP_UNROLL
      for (int i = 0; i < Items; ++i)
        values[i] = nan_unless(job.fold.passes(bit_cast<U>(values[i])), values[i]);
    }
  }

  // to_pivot(i, prefix) gives the sums of window i's prefix about the pivot of its suffix.
  template <block B, class ToPivot>
  COLWARP_DEVICE void sum_windows(B block, shared<B>& tile, const double* leaving, const double* entering,
                                  ToPivot to_pivot) const {
    const distance_sums add;
    const auto suffix_sweep = sweep_segments<sweep::backward>(
        block, job.segment, add, add.identity(), [&](int i) { return add.lift(leaving[i]); },
        tile.suffix_totals);
    const auto prefix_sweep = sweep_segments<sweep::forward>(
        block, job.segment, add, add.identity(), [&](int i) { return add.lift(entering[i]); },
        tile.prefix_totals);
    block.sync();

    const int first = block.thread() * B::items;
    suffix_sweep.scan(tile.suffix_totals, [&](int i, const sums&, const sums& suffix) {
      tile.totals[0][first + i] = suffix.sum;
      tile.totals[1][first + i] = suffix.squares;
    });
    prefix_sweep.scan(tile.prefix_totals, [&](int i, const sums& prefix, const sums&) {
      const sums moved = to_pivot(i, prefix);
      tile.totals[0][first + i] += moved.sum;
      tile.totals[1][first + i] += moved.squares;
    });
    block.sync();
  }

  template <block B>
  COLWARP_DEVICE static auto state_of_window(const shared<B>& tile, int i, int count) {
    return state_of<short_window_variance<U>>{.count = static_cast<double>(count),
                                              .pivot = 0,
                                              .sum = tile.totals[0][i],
                                              .squares = tile.totals[1][i]};
  }

  template <block B>
  COLWARP_DEVICE void write_results(B block, const shared<B>& tile, item_range present, i64 first_row) const {
    const auto results = job.out.from(first_row);
    const auto size = static_cast<int>(min<i64>(job.block_rows, job.rows.size - first_row));
    u32 has_non_finite = 0;
    const auto result_of_window = [&](int i, int count) {
      return job.out.finish_checked(block, first_row + i, job.fold, state_of_window<B>(tile, i, count), count,
                                    has_non_finite);
    };
    if (present.is_all && job.segment >= job.min_periods) {
      const full_window_variance<U> full(job.fold, job.segment);
      COLWARP_UNROLL
      for (int step = 0; step < B::tile; step += B::threads) {
        const int i = step + block.thread();
        if (i >= size) break;
        // A host may lack a fused multiply-add.
        (results.values + block.thread())[step] =
            B::threads == 1
                ? result_of_window(i, job.segment)
                : job.out.finish_checked(block, first_row + i, full, {tile.totals[0][i], tile.totals[1][i]},
                                         job.segment, has_non_finite);
      }
      if (results.validity != nullptr) set_first_bits(block, results.validity, size);
    } else {
      COLWARP_LOOP
      for (int i = block.thread(); i < job.block_rows; i += B::threads) {
        const int count = present.within(i, i + job.segment);
        results.write(block, i, size, count >= job.min_periods, [&] { return result_of_window(i, count); });
      }
    }
    job.out.ask_for_repair(block, has_non_finite);
  }
};

}  // namespace colwarp::detail
