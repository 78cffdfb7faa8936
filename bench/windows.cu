#include <thrust/binary_search.h>
#include <thrust/iterator/transform_iterator.h>
#include <thrust/system/cuda/execution_policy.h>

#include <cub/device/device_radix_sort.cuh>

#include "bench/trial.hpp"
#include "bench/window_checks.cuh"

namespace colwarp::bench {
namespace {

constexpr int64_t rows = two_to(27);
constexpr int64_t length = 250;

void variance(trial& times, const context& gpu) {
  const auto data = random_floats<double>(rows, 1);
  const device_array<double> copy(rows);
  const column input = data.view();
  const column result = times.race([&] { return rolling(gpu, input, agg::var, {.preceding = length}); },
                                   [&] { data.copy_to(copy); });

  const device_rows<double> actual(result), values(input);
  require_sampled_windows(result, rows, 2 * length, [=] __device__(int64_t row) {
    if (row == 0) return !actual.is_valid(row);
    const int64_t count = row < length ? row + 1 : length;
    double total = 0, squares = 0;
    for (int64_t back = 0; back < count; ++back) total += values[row - back];
    const double mean = total / count;
    for (int64_t back = 0; back < count; ++back) {
      const double deviation = values[row - back] - mean;
      squares += deviation * deviation;
    }
    return actual.is_valid(row) && fabs(actual[row] * (count - 1) - squares) <= 1e-9 * squares;
  });
}

// Times are uniform in 2^40 nanoseconds, so that a few are equal.
constexpr int time_bits = 40;
constexpr int64_t rows_per_span = 1000;
constexpr int64_t span = rows_per_span * (two_to(time_bits) / rows);

device_array<int64_t> irregular_times() {
  const auto sorted = sorted_random_bits(rows, 2);
  const uint64_t* bits = sorted.data();
  return tabulate<int64_t>(rows, [=] __device__(int64_t row) { return bits[row] >> (64 - time_bits); });
}

struct earliest_in_window {
  __host__ __device__ int64_t operator()(int64_t time) const { return time - span + 1; }
};

__device__ int64_t last_at_same_time(const int64_t* clock, int64_t row) {
  while (row + 1 < rows && clock[row + 1] == clock[row]) ++row;
  return row;
}

// The loop walks back from the row, so that the lanes of a warp read neighbouring values.
void search_then_loop(const int64_t* clock, const double* values, int64_t* starts, double* means) {
  const auto earliest = thrust::make_transform_iterator(clock, earliest_in_window{});
  thrust::lower_bound(thrust::cuda::par_nosync.on(stream()), clock, clock + rows, earliest, earliest + rows,
                      starts);
  for_each_index(rows, [=] __device__(int64_t row) {
    const int64_t last = last_at_same_time(clock, row);
    const int count = static_cast<int>(last + 1 - starts[row]);
    double sum = 0;
    for (int back = 0; back < count; ++back) sum += values[last - back];
    means[row] = sum / count;
  });
}

void mean_over_time(trial& times, const context& gpu) {
  const auto data = random_floats<double>(rows, 1);
  const auto instants = irregular_times();
  const device_array<int64_t> peer_starts(rows);
  const device_array<double> peer_means(rows);
  const int64_t* clock = instants.data();
  const column input = data.view();
  const window frame{.preceding = std::chrono::nanoseconds{span},
                     .on = instants.view().as(type_id::timestamp)};
  const column result =
      times.race([&] { return rolling(gpu, input, agg::mean, frame); },
                 [&] { search_then_loop(clock, data.data(), peer_starts.data(), peer_means.data()); });

  const device_rows<double> actual(result), values(input), peer(peer_means.view());
  require_sampled_windows(result, rows, 2 * rows_per_span, [=] __device__(int64_t row) {
    window_sum sum;
    int64_t member = last_at_same_time(clock, row);
    for (; member >= 0 && clock[member] > clock[row] - span; --member) sum.add(values[member]);
    return actual.is_valid(row) && sum.has_mean(actual[row]) && sum.has_mean(peer[row]);
  });
}

// The median has as many values below it as above. Of an odd number it is one of them, and of an even number
// it is half way between its neighbours.
__device__ bool is_median(double claimed, const double* values, int64_t count) {
  int64_t below = 0, above = 0;
  double lower = -HUGE_VAL, upper = HUGE_VAL;
  for (int64_t index = 0; index < count; ++index) {
    const double value = values[index];
    if (value <= claimed) lower = fmax(lower, value);
    if (value >= claimed) upper = fmin(upper, value);
    below += value < claimed;
    above += value > claimed;
  }
  return below <= count / 2 && above <= count / 2 && claimed == lower + (upper - lower) / 2;
}

template <int64_t Length>
void median(trial& times, const context& gpu) {
  constexpr int count = two_to(24);
  const auto data = random_floats<double>(count, 1);
  const auto numbers = tabulate<uint32_t>(count, [] __device__(int64_t row) { return row; });
  const device_array<double> sorted(count);
  const device_array<uint32_t> order(count);
  const auto peer = [&] {
    run_with_scratch([&](void* scratch, std::size_t& bytes) {
      return cub::DeviceRadixSort::SortPairs(scratch, bytes, data.data(), sorted.data(), numbers.data(),
                                             order.data(), count, 0, 64, stream());
    });
  };
  const column input = data.view();
  const column result =
      times.race([&] { return rolling(gpu, input, agg::median, {.preceding = Length}); }, peer);

  const device_rows<double> actual(result);
  const double* values = data.data();
  require_sampled_windows(result, count, Length, [=] __device__(int64_t row) {
    const int64_t inside = min(row + 1, Length);
    return actual.is_valid(row) && is_median(actual[row], values + row + 1 - inside, inside);
  });
}

constexpr int64_t groups = 1000;

// No window starts more than `reach` rows back.
void race_grouped_means(trial& times, const context& gpu, const device_array<int64_t>& by, int64_t reach) {
  const auto data = random_floats<double>(rows, 1);
  const device_array<double> copy(rows);
  const column input = data.view();
  const window frame{.preceding = length, .by = {by.view()}};
  const column result =
      times.race([&] { return rolling(gpu, input, agg::mean, frame); }, [&] { data.copy_to(copy); });

  const device_rows<double> actual(result), values(input);
  const int64_t* keys = by.data();
  require_sampled_windows(result, rows, reach, [=] __device__(int64_t row) {
    window_sum sum;
    for (int64_t back = 0; back <= row && back < reach && sum.count < length; ++back) {
      if (keys[row - back] == keys[row]) sum.add(values[row - back]);
    }
    return actual.is_valid(row) && sum.has_mean(actual[row]);
  });
}

// The keys do not ascend: 337 and the number of groups have no common factor.
void contiguous_groups(trial& times, const context& gpu) {
  const auto key_of = [] __device__(int64_t row) { return row * groups / rows * 337 % groups; };
  race_grouped_means(times, gpu, tabulate<int64_t>(rows, key_of), length);
}

// A window spans length * groups rows on average, and twice that is 16 standard deviations more.
void interleaved_groups(trial& times, const context& gpu) {
  race_grouped_means(times, gpu, random_integers(rows, 0, groups - 1, 2), 2 * length * groups);
}

}  // namespace

std::vector<row> window_rows() {
  return {
      {"roll-var", variance},
      {"roll-time", mean_over_time},
      {"roll-median-31", median<31>},
      {"roll-median-10k", median<10'001>},
      {"roll-by-contiguous", contiguous_groups},
      {"roll-by-interleaved", interleaved_groups},
  };
}

}  // namespace colwarp::bench
