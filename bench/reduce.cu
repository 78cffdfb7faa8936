#include <algorithm>
#include <cub/device/device_reduce.cuh>
#include <iomanip>
#include <numeric>

#include "bench/exact_sum.cuh"
#include "bench/random.cuh"
#include "bench/trial.hpp"

namespace colwarp::bench {
namespace {

constexpr int64_t large_rows = two_to(28);
constexpr int64_t batch_rows = 8192;

// CUB writes its sum straight into pinned memory, which saves it a copy.
template <class T>
class cub_sum {
 public:
  void start(const device_array<T>& values) const {
    run_with_scratch([&](void* scratch, std::size_t& bytes) {
      return cub::DeviceReduce::Sum(scratch, bytes, values.data(), sum_.get(),
                                    static_cast<int>(values.size()), stream());
    });
  }

  T result(const device_array<T>& values) const {
    start(values);
    wait_for_stream();
    return *sum_;
  }

 private:
  pinned_value<T> sum_ = allocate_pinned<T>();
};

template <class T>
void require_value(const scalar& result, T expected, T tolerance = 0) {
  const T actual = result.as<T>();
  if (expected - tolerance <= actual && actual <= expected + tolerance) return;
  detail::fail(error_kind::value, "check", std::setprecision(17), "the result is ", actual, ", not ",
               expected);
}

template <class T>
scalar race_cub_sum(trial& times, const context& gpu, const column& input, agg aggregate,
                    const device_array<T>& values) {
  const cub_sum<T> peer;
  return times.race([&] { return reduce(gpu, input, aggregate); }, [&] { peer.start(values); }).get();
}

template <class T, device_array<T> (*Generate)(int64_t, uint64_t)>
void sum_floats(trial& times, const context& gpu) {
  const auto values = Generate(large_rows, 1);
  const scalar sum = race_cub_sum(times, gpu, values.view(), agg::sum, values);
  require_value(sum, exact_sum(values));
}

void sum_integers_with_nulls(trial& times, const context& gpu) {
  const auto values = random_integers(large_rows, -two_to(44), two_to(44), 1);
  const auto validity = random_validity(large_rows, 2);
  const column input = values.view(validity);
  const scalar sum = race_cub_sum(times, gpu, input, agg::sum, values);

  const device_rows<int64_t> rows(input);
  const auto sums = partial_results(large_rows, int64_t{0}, [=] __device__(int64_t& partial, int64_t row) {
    if (rows.is_valid(row)) partial += rows[row];
  });
  require_value(sum, std::reduce(sums.begin(), sums.end()));
}

void sum_small(trial& times, const context& gpu) {
  const auto values = random_floats<float>(batch_rows, 1);
  const column input = values.view();
  const cub_sum<float> peer;
  const scalar sum = times.race([&] { return reduce(gpu, input, agg::sum).get(); },
                                [&] { peer.result(values); }, timer::wall);
  require_value(sum, exact_sum(values));
}

void sum_batches(trial& times, const context& gpu) {
  const auto values = random_floats<float>(two_to(26), 1);
  const std::vector<float> pageable = values.to_host();
  const auto ours = [&] {
    accumulator total(gpu, agg::sum, type_id::float32);
    for (int64_t first = 0; first < values.size(); first += batch_rows) {
      total.update(column::view(std::span(pageable).subspan(first, batch_rows)));
    }
    return total.result();
  };

  const device_array<float> batch(batch_rows);
  const cub_sum<float> batch_sum;
  double peer_total = 0;
  const auto peer = [&] {
    for (int64_t first = 0; first < values.size(); first += batch_rows) {
      check(cudaMemcpyAsync(batch.data(), &pageable[first], batch.bytes(), cudaMemcpyHostToDevice, stream()));
      peer_total += batch_sum.result(batch);
    }
  };
  const scalar sum = times.race(ours, peer, timer::wall);
  require_value(sum, exact_sum(values));
}

void minimum(trial& times, const context& gpu) {
  const auto values = random_floats<double>(large_rows, 1);
  const scalar least = race_cub_sum(times, gpu, values.view(), agg::min, values);

  const double* rows = values.data();
  const auto minima = partial_results(large_rows, HUGE_VAL, [=] __device__(double& partial, int64_t row) {
    partial = fmin(partial, rows[row]);
  });
  require_value(least, *std::ranges::min_element(minima));
}

void variance(trial& times, const context& gpu) {
  const auto values = random_floats<double>(large_rows, 1);
  const scalar result = race_cub_sum(times, gpu, values.view(), agg::var, values);

  const double* rows = values.data();
  const double mean = exact_sum(values) / large_rows;
  const auto squares = partial_results(large_rows, 0.0, [=] __device__(double& partial, int64_t row) {
    partial += (rows[row] - mean) * (rows[row] - mean);
  });
  const double expected = std::reduce(squares.begin(), squares.end()) / (large_rows - 1);
  require_value(result, expected, 1e-9 * expected);
}

}  // namespace

std::vector<row> reduce_rows() {
  return {
      {"sum-f32", sum_floats<float, random_floats<float>>},
      {"sum-f64", sum_floats<double, random_floats<double>>},
      {"sum-f64-wide", sum_floats<double, random_wide_floats>},
      {"sum-i64-nulls", sum_integers_with_nulls},
      {"sum-small", sum_small},
      {"sum-batches", sum_batches},
      {"min-f64", minimum},
      {"var-f64", variance},
  };
}

}  // namespace colwarp::bench
