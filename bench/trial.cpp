#include "bench/trial.hpp"

#include <algorithm>
#include <chrono>

#include "bench/device.hpp"

namespace colwarp::bench {
namespace {

using host_clock = std::chrono::steady_clock;

// Runs are repeated until both of these are reached.
constexpr std::size_t least_runs = 5;
constexpr std::chrono::milliseconds least_time{50};

cudaEvent_t make_event() {
  cudaEvent_t event = nullptr;
  check(cudaEventCreate(&event));
  return event;
}

double event_ms(const std::function<void()>& run) {
  static cudaEvent_t start = make_event();
  static cudaEvent_t stop = make_event();
  check(cudaEventRecord(start, stream()));
  run();
  check(cudaEventRecord(stop, stream()));
  check(cudaEventSynchronize(stop));
  float elapsed = 0;
  check(cudaEventElapsedTime(&elapsed, start, stop));
  return elapsed;
}

double wall_ms(const std::function<void()>& run) {
  const auto start = host_clock::now();
  run();
  return std::chrono::duration<double, std::milli>(host_clock::now() - start).count();
}

}  // namespace

double median_ms(timer clock, const std::function<void()>& run, const std::function<void()>& prepare) {
  const auto time_once = [&] {
    prepare();
    wait_for_stream();
    return clock == timer::events ? event_ms(run) : wall_ms(run);
  };
  time_once();  // loads the kernels and grows the pools

  std::vector<double> times;
  const auto deadline = host_clock::now() + least_time;
  while (times.size() < least_runs || host_clock::now() < deadline) times.push_back(time_once());
  std::ranges::sort(times);
  return times[times.size() / 2];
}

}  // namespace colwarp::bench
