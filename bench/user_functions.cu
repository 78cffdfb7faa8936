#include "bench/trial.hpp"
#include "bench/window_checks.cuh"

// One loop for both sides: as text for colwarp, and as code for its peer.
#define COLWARP_WEIGHTED_MEAN(window, size) \
  double sum = 0, weights = 0, weight = 0;  \
  for (int i = 0; i < (size); ++i) {        \
    weight += 1;                            \
    sum += weight * (window)[i];            \
    weights += weight;                      \
  }                                         \
  return sum / weights;
#define COLWARP_TEXT(...) #__VA_ARGS__
#define COLWARP_EXPANDED_TEXT(...) COLWARP_TEXT(__VA_ARGS__)

namespace colwarp::bench {
namespace {

constexpr int64_t rows = two_to(27);

__device__ double weighted_mean(const double* window, int size) { COLWARP_WEIGHTED_MEAN(window, size) }

void require_close(const column& result, const device_array<double>& expected, double tolerance) {
  const device_rows<double> actual(result);
  const double* wanted = expected.data();
  require_all("row", rows,
              [=] __device__(int64_t row) { return fabs(actual[row] - wanted[row]) <= tolerance; });
}

template <bool Unroll>
void whole_window(trial& times, const context& gpu) {
  const int64_t length = 64;
  const window_function function{"double mean(colwarp::window_view<double> window) {" COLWARP_EXPANDED_TEXT(
                                     COLWARP_WEIGHTED_MEAN(window, window.size)) "}",
                                 "mean",
                                 type_id::float64,
                                 {},
                                 window_signature::views,
                                 Unroll};
  const auto values = random_floats<double>(rows, 1);
  const device_array<double> results(rows), expected(rows);
  const column input = values.view();
  const output out = results.view();
  const double* from = values.data();
  double* to = expected.data();
  const auto loop = [=] __device__(int64_t row) {
    const int64_t first = row < length ? 0 : row + 1 - length;
    to[row] = weighted_mean(from + first, static_cast<int>(row + 1 - first));
  };
  require_close(times.race([&] { return rolling(gpu, input, function, {length}, out); },
                           [&] { for_each_index(rows, loop); }),
                expected, 1e-11);
}

void associative_sum(trial& times, const context& gpu) {
  const user_aggregator sum{R"(
    struct sum {
      double identity() const { return 0; }
      double lift(double value) const { return value; }
      double combine(double a, double b) const { return a + b; }
      double finish(double total) const { return total; }
    };)",
                            "sum", type_id::float64};
  const auto values = random_floats<double>(rows, 1);
  const device_array<double> results(rows), expected(rows);
  const column input = values.view();
  const output out = results.view(), built_in = expected.view();
  require_close(times.race([&] { return rolling(gpu, input, sum, {256}, out); },
                           [&] { rolling(gpu, input, agg::sum, {256}, built_in); }),
                expected, 0);
}

}  // namespace

std::vector<row> user_function_rows() {
  return {{"roll-udf-window", whole_window<true>},
          {"roll-udf-any-length", whole_window<false>},
          {"roll-udf-combine", associative_sum}};
}

}  // namespace colwarp::bench
