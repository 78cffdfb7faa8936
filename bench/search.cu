#include <thrust/binary_search.h>
#include <thrust/system/cuda/execution_policy.h>

#include "bench/random.cuh"
#include "bench/trial.hpp"

namespace colwarp::bench {
namespace {

constexpr int64_t query_rows = two_to(27);

template <int64_t KeyRows, device_array<uint32_t> (*GenerateQueries)(int64_t, uint64_t)>
void lower_bounds(trial& times, const context& gpu) {
  const auto keys = sorted_random_values<uint32_t>(KeyRows, 1);
  const auto wanted = GenerateQueries(query_rows, 2);
  const device_array<int64_t> positions(query_rows), expected(query_rows);
  const column sorted = keys.view(), queries = wanted.view();
  const output out = positions.view();
  const auto peer = [&] {
    thrust::lower_bound(thrust::cuda::par_nosync.on(stream()), keys.data(), keys.data() + KeyRows,
                        wanted.data(), wanted.data() + query_rows, expected.data());
  };
  const column result = times.race([&] { return lower_bound(gpu, sorted, queries, {}, out); }, peer);
  require_equal("position", result, query_rows, expected);
}

}  // namespace

std::vector<row> search_rows() {
  return {
      {"bounds-large", lower_bounds<two_to(27), random_values<uint32_t>>},
      {"bounds-small", lower_bounds<two_to(20), random_values<uint32_t>>},
      {"bounds-sorted", lower_bounds<two_to(27), sorted_random_values<uint32_t>>},
  };
}

}  // namespace colwarp::bench
