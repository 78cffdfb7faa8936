// How a block's cache of groups is laid out, given what the sample says of the keys.
#pragma once

#include "kernels/group_by/cache_layout.hpp"
#include "kernels/group_by/tagged_entries.hpp"
#include "kernels/hash/sample.hpp"

namespace colwarp::detail {

inline constexpr int most_copy_bits = 5;

struct group_estimate : key_estimate {
  i64 run_length = 1;  // of neighbouring rows with equal keys, on average

  bool has_runs() const { return run_length >= 8; }
};

inline int floor_log2(i64 value) { return 63 - __builtin_clzl(value | 1); }

inline constexpr int paired_cache_bits = 12;   // the most cells at which two blocks share a multiprocessor
inline constexpr int largest_cache_bits = 13;  // worth it only if all groups then fit

// A second probe costs more than lanes that share a cell, so a cache is best mostly empty.
inline cache_plan cache_for_groups(key_estimate estimate, int most_cells) {
  constexpr int usual_bits = 11;
  const int most_bits = min(floor_log2(most_cells), largest_cache_bits);
  const int ample_bits = min(most_bits, paired_cache_bits);
  const auto holds_all = [&](int bits) { return estimate.groups <= (i64{3} << bits) / 4; };
  if (!holds_all(most_bits)) return {.entry_bits = ample_bits, .probes = estimate.has_hot_keys ? 2 : 0};
  if (!holds_all(ample_bits)) return {.entry_bits = most_bits, .probes = 32, .holds_all = true};
  const int cell_bits = clamp(floor_log2(32 * estimate.groups), min(usual_bits, ample_bits), ample_bits);
  const int copy_bits =
      clamp(cell_bits - floor_log2(32 * max<i64>(estimate.groups, 1) - 1), 0, most_copy_bits);
  return {.entry_bits = cell_bits - copy_bits, .copy_bits = copy_bits, .probes = 32, .holds_all = true};
}

// For a roomy block (aggregate.hpp). It is off unless all groups fit.
inline cache_plan roomy_cache(const group_estimate& estimate, int most_cells) {
  constexpr int cells = 1 << largest_cache_bits;
  if (estimate.has_runs() || most_cells < cells || estimate.groups > cells / 4 * 3) return {};
  const int copy_bits = min(floor_log2(cells / (64 * max<i64>(estimate.groups, 1))), most_copy_bits);
  return {
      .entry_bits = largest_cache_bits - copy_bits, .copy_bits = copy_bits, .probes = 32, .holds_all = true};
}

// Where keys come in runs, a block meets few groups however many there are, if it takes few enough rows. A
// warp's lanes mostly have the same key then, so they need copies.
inline cache_plan cache_for_runs(const group_estimate& estimate, int most_cells) {
  const int cell_bits = min(floor_log2(most_cells), paired_cache_bits);
  const int run_bits = floor_log2(estimate.run_length);
  const int copy_bits = min(min(run_bits - 2, cell_bits / 2), clamp(run_bits - 5, 2, most_copy_bits));
  cache_plan plan{.entry_bits = cell_bits - copy_bits, .copy_bits = copy_bits, .probes = 8};
  plan.holds_all = estimate.groups <= plan.entries / 2;
  plan.meets_new_runs = !plan.holds_all;
  // Every tile starts a run.
  if (!plan.holds_all)
    plan.block_rows = plan.entries / 2 * static_cast<int>(min<i64>(estimate.run_length, 1024));
  return plan;
}

inline cache_plan plan_cache(const group_estimate& estimate, int most_cells) {
  const cache_plan plan = cache_for_groups(estimate, most_cells);
  if (!estimate.has_runs()) return plan;
  const cache_plan for_runs = cache_for_runs(estimate, most_cells);
  return plan.holds_all && (plan.copy_bits >= for_runs.copy_bits || estimate.run_length < 32) ? plan
                                                                                              : for_runs;
}

// The same where keys are `slots` consecutive words, or 0 if they are not. Those need no empty entries.
inline cache_plan plan_cache(const group_estimate& estimate, int most_cells, i64 slots) {
  const cache_plan hashed = plan_cache(estimate, most_cells);
  if (slots == 0 || slots >= most_cells) return hashed;
  const auto entries = static_cast<int>(round_up(slots, 2));  // which keeps all cells aligned
  // Copies leave half the storage, which is also the cache that loads pass through.
  const int copy_bits =
      min(floor_log2(min(most_cells / 2, 1 << paired_cache_bits) / entries), most_copy_bits);
  if (hashed.is_on() && hashed.copy_bits > copy_bits) return hashed;
  return {.copy_bits = copy_bits, .probes = 1, .entries = entries, .is_direct = true, .holds_all = true};
}

// For groups that are too many to probe for. It is off unless nearly all fit in `most_entries`.
inline cache_plan cache_with_tags(i64 groups, int most_entries) {
  constexpr int step = 2 * tagged_entries::bucket_size;  // which keeps all cells aligned
  const int entries = static_cast<int>(min<i64>(round_up(2 * groups, step), most_entries / step * step));
  if (groups > entries) return {};
  return {.probes = 1, .entries = entries, .is_tagged = true, .holds_all = true};
}

// After a partition (partition_plan.hpp) a block that takes neighbouring rows meets few of the groups. It is
// off if even those are too many, or have too few rows to pay for their flush.
inline cache_plan cache_for_parts(i64 groups, i64 rows, int most_cells) {
  constexpr i64 fewest_parts = 128;
  constexpr i64 fewest_rows_per_group = 128;
  cache_plan plan = cache_for_groups({divide_up(groups, fewest_parts)}, most_cells);
  if (!plan.holds_all || rows < fewest_rows_per_group * groups) return {};
  plan.takes_neighbours = true;
  plan.block_rows = static_cast<int>(min<i64>(divide_up(rows, 8 * fewest_parts), plan.block_rows));
  return plan;
}

}  // namespace colwarp::detail
