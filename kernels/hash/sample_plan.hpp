// Taking a sample of keys, and sizing a table by it.
#pragma once

#include "kernels/hash/plan.hpp"
#include "kernels/hash/sample.hpp"

namespace colwarp::detail {

inline constexpr i64 least_slots = 1024;

template <executor E, class Look>
void take_key_sample(E& device, const Look& look, i64 rows, key_sample* out) {
  const i64 sampled = min(rows, most_sampled_rows);
  // A warp waits for its longest probe, so the table is roomy. It shares one fill with its slots' counts.
  const hash_layout layout{.capacity = 4 * sampled};
  const i64 table_words = hash_table_ref<>::words_for(layout);
  const auto words = zeroed_buffer<u64>(device, table_words + divide_up(table_words, 2));
  launch_over(device,
              sample_keys<Look>{.look = look,
                                .rows = rows,
                                .table = hash_table_ref<>::over(words.data(), layout),
                                .repeats = reinterpret_cast<u32*>(words.data() + table_words),
                                .out = out},
              sampled);
}

inline key_estimate estimate_keys(const key_sample& sample, i64 rows) {
  const auto sampled = static_cast<double>(min(rows, most_sampled_rows));
  const double once = sample.seen[0] - sample.seen[1];
  const double twice = sample.seen[1] - sample.seen[2];
  const bool has_hot_keys = once + 2 * twice < 0.95 * sampled;

  // Chao's estimate (1984) is close where keys are about equally common, and too low for a long tail. There
  // the geometric one of Charikar and others (2000) is nearer.
  double unseen = once * (once - 1) / (2 * (twice + 1));
  const bool has_long_tail = has_hot_keys && once > 3 * twice;
  if (has_long_tail) unseen = max(unseen, once * __builtin_sqrt(static_cast<double>(rows) / sampled));
  const bool is_complete = rows <= most_sampled_rows;
  return {min(sample.seen[0] + (is_complete ? 0 : static_cast<i64>(unseen)), rows), has_hot_keys};
}

// A table with two slots for each row cannot fill up, so there any run of probes ends.
inline hash_layout layout_for_groups(i64 groups, i64 rows) {
  const i64 capacity = max(min(groups * 9 / 4, 2 * rows), least_slots);
  return {.capacity = capacity, .most_probes = capacity >= 2 * rows ? capacity : 256};
}

// The next guess, once a table has filled up.
inline i64 groups_beyond(const hash_layout& full, i64 groups, i64 rows) {
  return min(max(4 * groups, 2 * full.capacity), rows);
}

}  // namespace colwarp::detail
