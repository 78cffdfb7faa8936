// Checks a sample of a rolling result's rows against loops over their windows.
#pragma once

#include "bench/random.cuh"

namespace colwarp::bench {

// One row from each of `samples` equal stretches, with the first and the last row among them.
__device__ inline int64_t sampled_row(int64_t sample, int64_t samples, int64_t rows) {
  if (sample == 0) return 0;
  if (sample == samples - 1) return rows - 1;
  return (sample * rows + static_cast<int64_t>(random_bits(3, sample) % rows)) / samples;
}

// Tests as many rows as 2^29 loads allow.
template <class Test>
void require_sampled_windows(const column& result, int64_t rows, int64_t loads_per_window, Test is_right) {
  detail::require_rows("check", "the result", result.size(), rows);
  const int64_t samples = std::min(rows, two_to(29) / loads_per_window);
  require_all("sampled window", samples,
              [=] __device__(int64_t sample) { return is_right(sampled_row(sample, samples, rows)); });
}

struct window_sum {
  double count = 0, total = 0, magnitudes = 0;

  __device__ void add(double value) {
    count += 1;
    total += value;
    magnitudes += fabs(value);
  }

  // Within the library's tolerance, and as much again for add().
  __device__ bool has_total(double claimed) const {
    return fabs(claimed - total) <= 2 * count * 0x1p-52 * magnitudes;
  }
  __device__ bool has_mean(double claimed) const { return has_total(claimed * count); }
};

}  // namespace colwarp::bench
