// The second phase of the radix sort. One block scans the histograms into bin offsets, and chooses which
// passes run and which buffers they use. It decides on the device, so the host never waits.
//
// A digit that is the same in all keys needs no pass. If a few high digits, the prefix, tell nearly all keys
// apart, only those get a pass, and sort_short_runs finishes the order. If that meets a long unsorted run, it
// sets `uses_all_digits`, and a full sort follows.
#pragma once

#include "kernels/collective/column_view.hpp"
#include "kernels/collective/scan.hpp"
#include "kernels/sort/radix_buffers.hpp"
#include "kernels/sort/radix_histogram.hpp"

namespace colwarp::detail {

inline constexpr int lowest_prefix_digit = 3;

struct radix_schedule {
  struct pass {
    bool is_needed;
    bool is_last;
    sort_buffer from, to;
  };

  row_range rows;            // those that are not null, in every buffer but the input
  u32 digit_mask;            // 0 where all keys count as equal
  sort_buffer first_source;  // where partition_nulls puts the non-null rows
  u32 uses_prefix, uses_all_digits;
  int prefix_shift;
  pass prefix_passes[most_digits], passes[most_digits];
};

struct schedule_passes {
  static constexpr launch_shape shape{.threads = digit_values, .items = 1};
  template <block B>
  struct shared {
    per_warp<B, i64> totals;
    per_warp<B, double> square_totals;
    double squares[most_digits];  // of each digit's counts
  };

  const digit_histograms* histograms;
  int digits;
  i64 size;
  bool has_nulls;
  bool nulls_first;
  bool may_use_prefix;
  i64 pairs;    // that were sampled
  i64* starts;  // [digit][value]: the exclusive scan of each histogram
  radix_schedule* schedule;

  template <block B>
  COLWARP_DEVICE void operator()(B block, shared<B>& storage) const {
    i64 valid = 0;
    for (int d = 0; d < digits; ++d) {
      const u64* counts = histograms->counts[d] + block.thread() * B::items;
      i64 mine = 0;
      double squares = 0;
      for (int i = 0; i < B::items; ++i) {
        mine += static_cast<i64>(counts[i]);
        squares += static_cast<double>(counts[i]) * static_cast<double>(counts[i]);
      }
      auto [start, total] = exclusive_scan_block(block, mine, plus<i64>{}, storage.totals);
      for (int i = 0; i < B::items; ++i) {
        starts[d * digit_values + block.thread() * B::items + i] = start;
        start += static_cast<i64>(counts[i]);
      }
      valid = total;
      if (may_use_prefix) squares = reduce_block(block, squares, plus<double>{}, storage.square_totals);
      if (block.thread() == 0) storage.squares[d] = squares;
      block.sync();
    }
    if (block.thread() == 0) write_schedule(block, valid, storage.squares);
  }

 private:
  // Keys less than 256^n apart have at most two different values above digit n, however many digits those
  // differ in, as -1 and 1 do. The highest digit that differs then orders them alone.
  template <block B>
  COLWARP_DEVICE u32 needed_digits(B block, i64 valid) const {
    const u64 lowest = ~histograms->lowest_key_complement;
    const u64 highest = histograms->highest_key;
    if (lowest >= highest) return 1;  // one pass is the copy
    const auto top_digit = [&](u64 bits) { return (63 - block.leading_zeros(bits)) / digit_bits; };
    u32 needed = u32{1} << top_digit(lowest ^ highest);
    for (int d = 0; d <= top_digit(highest - lowest); ++d) {
      const bool is_constant =
          static_cast<i64>(histograms->counts[d][static_cast<u8>(lowest >> (d * digit_bits))]) == valid;
      if (!is_constant) needed |= u32{1} << d;
    }
    return needed;
  }

  // Whether the sample shows that many different keys share the digits from `lowest` up. A few pairs may be
  // chance.
  COLWARP_DEVICE bool sample_has_long_runs(int lowest) const {
    i64 in_one_run = 0;
    for (int d = 0; d < lowest; ++d) in_one_run += histograms->pairs_parting_at[d];
    return in_one_run >= 8 && in_one_run > 16 * pairs / size;
  }

  // The lowest digit of a prefix that saves passes and leaves short runs, or 0. Each of two estimates of
  // their length is blind to some data. One takes the digits as independent. The other sees that runs, and so
  // repeated keys, make the counts of the last digit vary more than chance does.
  template <block B>
  COLWARP_DEVICE int prefix_digit(B block, u32 needed, double rows, const double* squares) const {
    double others_in_run = rows;
    for (int d = most_digits - 1; d >= lowest_prefix_digit; --d) {
      if (((needed >> d) & 1) == 0) continue;
      if (block.count_ones(needed >> d) + 2 > block.count_ones(needed)) break;
      others_in_run *= squares[d] / (rows * rows);
      const double dispersion = squares[d] / rows - rows / digit_values;
      if (others_in_run <= 2 && dispersion <= 4 && !sample_has_long_runs(d)) return d;
    }
    return 0;
  }

  // Backwards from `to`, where the last pass must end. Returns the buffer that the first one would read.
  COLWARP_DEVICE static sort_buffer assign_buffers(radix_schedule::pass* passes, u32 wanted, sort_buffer to,
                                                   bool reads_input, bool ends_sort) {
    for (int d = most_digits - 1; d >= 0; --d) {
      const sort_buffer other = to == sort_buffer::result ? sort_buffer::spare : sort_buffer::result;
      const bool is_first = (wanted & ((u32{1} << d) - 1)) == 0;
      passes[d] = {.is_needed = ((wanted >> d) & 1) != 0,
                   .is_last = ends_sort && wanted >> d == 1,
                   .from = is_first && reads_input ? sort_buffer::input : other,
                   .to = to};
      if (passes[d].is_needed) to = other;
    }
    return to;
  }

  template <block B>
  COLWARP_DEVICE void write_schedule(B block, i64 valid, const double* squares) const {
    const u32 needed = needed_digits(block, valid);
    const int lowest = may_use_prefix ? prefix_digit(block, needed, static_cast<double>(valid), squares) : 0;
    schedule->digit_mask =
        ~histograms->lowest_key_complement < histograms->highest_key ? digit_values - 1 : 0;
    schedule->rows = nulls_first ? row_range{size - valid, size} : row_range{0, valid};
    schedule->uses_prefix = lowest != 0 ? 1 : 0;
    schedule->uses_all_digits = 1 - schedule->uses_prefix;
    schedule->prefix_shift = lowest * digit_bits;
    schedule->first_source = assign_buffers(schedule->passes, needed, sort_buffer::result, !has_nulls, true);
    if (lowest == 0) return;
    schedule->first_source = assign_buffers(schedule->prefix_passes, needed >> lowest << lowest,
                                            sort_buffer::spare, !has_nulls, false);
    // Passes cannot read an input with nulls, so they start from the result. An even number ends there too.
    if (has_nulls)
      assign_buffers(schedule->passes, (u32{1} << most_digits) - 1, sort_buffer::result, false, true);
  }
};

}  // namespace colwarp::detail
