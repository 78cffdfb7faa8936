// The first phase of a merge: a binary search along the diagonal at which each tile of the result starts.
#pragma once

#include "kernels/collective/partition_point.hpp"
#include "kernels/keys/order_report.hpp"
#include "kernels/merge/runs.hpp"

namespace colwarp::detail {

// Step i finds how many left rows of its pair of runs come before tile i.
// Keys are a span, or anything else with an operator[] that makes a key.
template <class Keys, class Runs, class Less, class Check>
struct partition_merge {
  Keys left, right;
  Runs runs;
  Less less;
  i64 tile;
  i64* splits;
  Check check;

  template <block B>
  COLWARP_DEVICE void operator()(B block, i64 index) const {
    const i64 first = runs.first_row() + index * tile;
    const run_pair pair = runs.around(first);
    const i64 diagonal = min(first, pair.end()) - pair.first;
    const auto left_key = [&](i64 a) -> decltype(auto) { return left[pair.left.begin + a]; };
    const auto right_key = [&](i64 a) -> decltype(auto) {
      return right[pair.right.begin + diagonal - 1 - a];
    };
    const auto is_before = [&](i64 a) { return !less(right_key(a), left_key(a)); };
    const row_range open{max<i64>(diagonal - pair.right.size(), 0), min(diagonal, pair.left.size())};
    // At whole tiles every step reads the same few keys of both inputs, so those probes hit the cache.
    const i64 coarse = tile * partition_point(divide_up(open.begin, tile), divide_up(open.end, tile),
                                              [&](i64 tiles) { return is_before(tiles * tile); });
    row_range fine{max(open.begin, coarse - tile + 1), min(open.end, coarse)};
    if constexpr (requires { less.sortable_key(left_key(0)); }) {
      // The other probes wait for memory, and a guess by interpolation spares half of them.
      if (fine.size() == tile - 1 && fine.end < open.end) {
        const auto gap_at = [&](i64 a) {
          const u64 one = less.sortable_key(left_key(a)), other = less.sortable_key(right_key(a));
          return static_cast<float>(max(one, other) - min(one, other)) + 1;
        };
        const float below = gap_at(fine.begin), above = gap_at(fine.end);
        const auto guess = fine.begin + static_cast<i64>(below / (below + above) * static_cast<float>(tile));
        fine = narrowed(fine, guess - guess_radius, guess + guess_radius, is_before);
      }
    }
    const i64 split = partition_point(fine.begin, fine.end, is_before);
    splits[index] = split;
    if constexpr (is_same<Check, order_report>) {
      if (check.is_wanted() &&
          (descends_at(left, pair.left, split) || descends_at(right, pair.right, diagonal - split)))
        check.suspect(block);
    }
  }

 private:
  static constexpr int guess_radius = 127;

  // The part of a range that holds its partition point, of the three that two probes cut it into.
  template <class IsBefore>
  COLWARP_DEVICE static row_range narrowed(row_range range, i64 low, i64 high, IsBefore is_before) {
    low = clamp(low, range.begin, range.end - 2);
    high = clamp(high, low + 1, range.end - 1);
    const bool is_past_low = is_before(low), is_past_high = is_before(high);
    if (!is_past_low) return {range.begin, low};
    return is_past_high ? row_range{high + 1, range.end} : row_range{low + 1, high};
  }

  COLWARP_DEVICE bool descends_at(const Keys& keys, row_range run, i64 split) const {
    return 0 < split && split < run.size() && less(keys[run.begin + split], keys[run.begin + split - 1]);
  }
};

}  // namespace colwarp::detail
