// A stable least-significant-digit radix sort of sortable keys, 8 bits a pass.
//   1. count_digits builds the histograms of all digits in one read.
//   2. schedule_passes scans them, and chooses the passes that are needed.
//   3. partition_nulls moves any null rows to their end of the result.
//   4. sort_digit runs once for each digit.
// A large sort of 8-byte keys may try the high digits only, and finish with sort_short_runs. It does not if
// compare_sampled_keys finds that many keys share those digits, and falls back to all digits if the sample
// missed that.
//
// Phases 1 and 4 follow Adinets and Merrill, "Onesweep: A Faster Least Significant Digit Radix Sort for GPUs"
// (2022).
#pragma once

#include "kernels/bitmap/plan.hpp"
#include "kernels/device/each_index.hpp"
#include "kernels/sort/radix_buffers.hpp"
#include "kernels/sort/radix_histogram.hpp"
#include "kernels/sort/radix_job.hpp"
#include "kernels/sort/radix_nulls.hpp"
#include "kernels/sort/radix_pass.hpp"
#include "kernels/sort/radix_runs.hpp"
#include "kernels/sort/radix_sample.hpp"
#include "kernels/sort/radix_schedule.hpp"

namespace colwarp::detail {

// `starts` has three tables: that of the first portion, and two that the others take in turn.
inline constexpr i64 start_table = most_digits * digit_values;

template <bool Carries, class U, executor E, class Order>
void run_radix_passes(E& device, const sort_arrays& arrays, const Order& order, i64 size,
                      const radix_schedule* schedule, bool is_prefix_pass, i64* starts) {
  using kernel = sort_digit<U, Order, Carries>;
  constexpr i64 tile = kernel::shape.tile();
  const i64 tiles = divide_up(size, tile);

  // Launches take two halves in turn. The first row of each holds the tickets.
  const i64 half = digit_values * (1 + min(tiles, portion_tiles));
  const buffer<u32> halves(device, 2 * half);
  device.fill(halves.data(), 0, half * i64{sizeof(u32)});
  i64 launches = 0;
  for (int digit = is_prefix_pass ? lowest_prefix_digit : 0; digit < radix_digits<U, Order>; ++digit) {
    const auto starts_of = [&](i64 portion) {
      return starts + (portion == 0 ? 0 : 1 + portion % 2) * start_table + i64{digit} * digit_values;
    };
    for (i64 portion = 0; portion * portion_tiles < tiles; ++portion) {
      const i64 blocks = min(tiles - portion * portion_tiles, portion_tiles);
      u32* words = halves.data() + launches % 2 * half;
      auto* next_words = reinterpret_cast<bytes16*>(halves.data() + ++launches % 2 * half);
      device.launch(kernel{.arrays = arrays,
                           .order = order,
                           .digit = digit,
                           .schedule = schedule,
                           .is_prefix_pass = is_prefix_pass,
                           .portion_first = portion * portion_tiles * tile,
                           .starts = starts_of(portion),
                           .next_starts = starts_of(portion + 1),
                           .chain = {words + digit_values},
                           .tickets = words,
                           .next_words = {next_words, half / 4}},
                    kernel::loops ? min(blocks, device.resident_blocks(kernel{.order = order})) : blocks);
    }
  }
}

// Row numbers move in 32 bits where they fit. Null rows forbid that, as they lie in the result from the
// start.
inline int moved_value_bytes(const radix_job& job) {
  const bool has_small_numbers =
      job.values == nullptr && job.keys.size <= i64{1} << 32 && !job.keys.validity.is_present();
  return job.has_narrow_values || has_small_numbers ? min(job.value_bytes, 4) : job.value_bytes;
}

// Sorts by order.sortable_key(key). It never waits: a pass that turns out to be needless is launched, and
// returns at once.
template <class U, bool Carries, executor E, class Order>
void radix_sort(E& device, const radix_job& job, const Order& order) {
  const i64 size = job.keys.size;
  if (size == 0) return;
  const i64 spare_rows = radix_digits<U, Order> > 1 || job.keys.validity.is_present() ? size : 0;
  const buffer<U> spare_keys(device, spare_rows);
  const buffer<U> unwanted_keys(device, job.out_keys == nullptr ? size : 0);
  const int value_bytes = moved_value_bytes(job);
  const buffer<u8> spare_values(device, spare_rows * value_bytes);
  const sort_arrays arrays{
      .keys = {const_cast<U*>(job.keys.data<U>()),
               job.out_keys == nullptr ? unwanted_keys.data() : job.out_keys, spare_keys.data()},
      .values = {const_cast<void*>(job.values), job.out_values, spare_values.data()},
      .value_bytes = value_bytes,
      .final_value_bytes = job.value_bytes,
      .wants_keys = job.out_keys != nullptr};

  const auto histograms = zeroed_buffer<digit_histograms>(device, 1);
  const buffer<i64> starts(device, 3 * start_table);
  const buffer<radix_schedule> schedule(device, 1);
  const bitmap validity = job.keys.validity;
  count_digits<U, Order> histogram_kernel{.keys = job.keys,
                                          .order = order,
                                          .is_needed = job.is_needed,
                                          .share = 0,
                                          .histograms = histograms.data()};
  histogram_kernel.share = resident_share(device, histogram_kernel, size);
  device.launch(histogram_kernel, divide_up(size, histogram_kernel.share));
  constexpr int digits = radix_digits<U, Order>;
  const bool may_use_prefix = digits == most_digits && size >= job.least_prefix_rows;
  if constexpr (digits == most_digits) {
    if (may_use_prefix)
      device.launch(compare_sampled_keys<Order>{job.keys, order, histograms.data()}, sample_blocks(size));
  }
  device.launch(schedule_passes{.histograms = histograms.data(),
                                .digits = digits,
                                .size = size,
                                .has_nulls = validity.is_present(),
                                .nulls_first = job.nulls_first,
                                .may_use_prefix = may_use_prefix,
                                .pairs = sampled_pairs(size),
                                .starts = starts.data(),
                                .schedule = schedule.data()},
                1);
  if (validity.is_present()) {
    const auto valid = build_bit_counts(device, size, validity);
    launch_each_bit(device, size,
                    partition_nulls<U>{.arrays = arrays,
                                       .validity = validity,
                                       .valid = {valid.data()},
                                       .schedule = schedule.data(),
                                       .size = size,
                                       .out_validity = job.out_validity});
  }

  if constexpr (digits == most_digits) {
    if (may_use_prefix) {
      run_radix_passes<Carries, U>(device, arrays, order, size, schedule.data(), true, starts.data());
      launch_resident(device,
                      sort_short_runs<U, Order>{arrays, order, schedule.data(), validity.is_present()}, size);
    }
  }
  run_radix_passes<Carries, U>(device, arrays, order, size, schedule.data(), false, starts.data());
}

}  // namespace colwarp::detail
