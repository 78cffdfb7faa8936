// What the device interface costs: our exact sum and our gather, written again in plain CUDA for one type.
#include <array>

#include "bench/exact_sum.cuh"
#include "bench/random.cuh"
#include "bench/trial.hpp"

namespace colwarp::bench {
namespace {

constexpr int sum_threads = 512;
constexpr int digits = 68;  // in base 2^32, from 2^-1074 up

// Finite values only.
struct shared_digits {
  unsigned words[2][digits][32];  // by sign, with a copy for each lane
  int carries[digits];

  __device__ void add(double value) {
    const auto bits = static_cast<uint64_t>(__double_as_longlong(value));
    const int exponent = static_cast<int>(bits >> 52) & 0x7ff;
    const uint64_t mantissa = bits % (1UL << 52) + (exponent == 0 ? 0 : 1UL << 52);
    const int position = max(exponent, 1) - 1;
    const auto add_digit = [&](int digit, uint64_t addend) {
      return (addend + atomicAdd(&words[bits >> 63][position / 32 + digit][threadIdx.x % 32],
                                 static_cast<unsigned>(addend))) >>
             32;
    };
    const uint64_t upper =
        (mantissa >> (32 - position % 32)) + add_digit(0, static_cast<unsigned>(mantissa << (position % 32)));
    if (add_digit(2, add_digit(1, upper)) != 0) atomicAdd(&carries[position / 32 + 3], value < 0 ? -1 : 1);
  }
};

// Adds to `total`, and returns what the rounding lost.
__device__ double add_and_keep_error(double& total, double value) {
  const double before = total;
  total += value;
  const double from_value = total - before;
  return (before - (total - from_value)) + (value - from_value);
}

// A share is a multiple of four pairs for each thread.
__global__ void __launch_bounds__(sum_threads, 2)
    sum_shares(const double2* pairs, int64_t count, int64_t share, int64_t* partials) {
  __shared__ shared_digits rest;
  for (int i = threadIdx.x; i < sizeof rest / sizeof(int); i += sum_threads)
    reinterpret_cast<int*>(&rest)[i] = 0;
  __syncthreads();
  double high = 0, low = 0;
  const auto add = [&](double value) {
    double error = add_and_keep_error(high, value);
    if (error != 0 && (error = add_and_keep_error(low, error)) != 0) rest.add(error);
  };
  const int64_t end = min(count, (blockIdx.x + 1) * share);
  for (int64_t first = blockIdx.x * share + threadIdx.x; first < end; first += 4 * sum_threads) {
    double2 loaded[4];
#pragma unroll
    for (int i = 0; i < 4; ++i) loaded[i] = __ldcs(pairs + first + i * sum_threads);
#pragma unroll
    for (const double2 pair : loaded) add(pair.x), add(pair.y);
  }
  rest.add(high);
  rest.add(low);
  __syncthreads();
  if (const int digit = threadIdx.x; digit < digits) {
    int64_t total = rest.carries[digit];
    for (int i = 0; i < 32; ++i)
      total += int64_t{rest.words[0][digit][(digit + i) % 32]} - rest.words[1][digit][(digit + i) % 32];
    partials[blockIdx.x * digits + digit] = total;
  }
}

__global__ void add_partials(const int64_t* partials, int count, int64_t* totals) {
  __shared__ unsigned long long total;
  if (threadIdx.x == 0) total = 0;
  __syncthreads();
  int64_t mine = 0;
  for (int i = threadIdx.x; i < count; i += blockDim.x) mine += partials[i * digits + blockIdx.x];
  for (int distance = 16; distance > 0; distance /= 2) mine += __shfl_down_sync(~0U, mine, distance);
  if (threadIdx.x % 32 == 0) atomicAdd(&total, mine);
  __syncthreads();
  if (threadIdx.x == 0) totals[blockIdx.x] = static_cast<int64_t>(total);
}

void sum(trial& times, const context& gpu) {
  const auto values = random_floats<double>(two_to(28), 1);
  int multiprocessors = 0;
  check(cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, 0));
  const int64_t pairs = values.size() / 2, step = 4 * sum_threads;
  const int64_t share = (pairs / (6 * multiprocessors) / step + 1) * step;
  const auto blocks = static_cast<int>((pairs + share - 1) / share);
  const device_array<int64_t> partials(int64_t{blocks} * digits);
  const auto totals = allocate_pinned<std::array<int64_t, digits>>();
  const auto peer = [&] {
    sum_shares<<<blocks, sum_threads, 0, stream()>>>(reinterpret_cast<const double2*>(values.data()), pairs,
                                                     share, partials.data());
    add_partials<<<digits, 256, 0, stream()>>>(partials.data(), blocks, totals->data());
  };
  const column input = values.view();
  const double ours = times.race([&] { return reduce(gpu, input, agg::sum); }, peer).get().as<double>();
  if (ours != exact_sum(values) || ours != round_digits(std::span(*totals).first(long_number::digit_count)))
    detail::fail(error_kind::value, "check", "the sums differ");
}

constexpr int gather_threads = 256, gather_items = 4, gather_tile = gather_threads * gather_items;

// One block writes one tile of the result's vectors. An index out of range gives zeros.
__global__ void __launch_bounds__(gather_threads)
    gather_tiles(const uint4* table, const int64_t* indices, int64_t rows, unsigned row_vectors, uint4* out) {
  __shared__ const uint4* sources[gather_tile];
  const int64_t first = int64_t{blockIdx.x} * gather_tile;
  const int64_t first_row = first / row_vectors;
  const auto skip = static_cast<unsigned>(first - first_row * row_vectors);
  const auto size = static_cast<unsigned>(min(int64_t{gather_tile}, rows * row_vectors - first));
  for (unsigned i = threadIdx.x; i <= (skip + size - 1) / row_vectors; i += gather_threads) {
    const int64_t index = indices[first_row + i];
    sources[i] = index >= 0 && index < rows ? table + index * row_vectors : nullptr;
  }
  __syncthreads();
  uint4 held[gather_items];
#pragma unroll
  for (unsigned item = 0; item < gather_items; ++item) {
    const unsigned i = threadIdx.x + item * gather_threads;
    const uint4* source = i < size ? sources[(skip + i) / row_vectors] : nullptr;
    held[item] = source == nullptr ? uint4{} : source[(skip + i) % row_vectors];
  }
#pragma unroll
  for (unsigned item = 0; item < gather_items; ++item) {
    if (const unsigned i = threadIdx.x + item * gather_threads; i < size) out[first + i] = held[item];
  }
}

void gather_rows(trial& times, const context& gpu) {
  constexpr int64_t elements = two_to(29), width = 128, rows = elements / width;
  const auto table = random_values<uint16_t>(elements, 1);
  const auto picks = random_integers(rows, 0, rows - 1, 2);
  const device_array<uint16_t> results(elements), expected(elements);
  const column source = table.view().as_matrix(width), indices = picks.view();
  const output out = results.view().as_matrix(width);
  const auto peer = [&] {
    gather_tiles<<<elements / 8 / gather_tile, gather_threads, 0, stream()>>>(
        reinterpret_cast<const uint4*>(table.data()), picks.data(), rows, width / 8,
        reinterpret_cast<uint4*>(expected.data()));
  };
  times.race([&] { return gather(gpu, source, indices, out_of_range::error, out); }, peer).wait();
  require_equal("element", results.view(), elements, expected);
}

}  // namespace

std::vector<row> plain_cuda_rows() { return {{"plain-sum", sum}, {"plain-gather", gather_rows}}; }

}  // namespace colwarp::bench
