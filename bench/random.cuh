// Inputs, made on the device. The same seed gives the same data on every run.
#pragma once

#include <type_traits>

#include "bench/loops.cuh"

namespace colwarp::bench {

// The SplitMix64 sequence, read at any position. Each seed has its own stretch, so no two draws are equal.
__device__ inline uint64_t random_bits(uint64_t seed, int64_t index) {
  uint64_t bits = ((seed << 40) + static_cast<uint64_t>(index)) * 0x9E3779B97F4A7C15;
  bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9;
  bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EB;
  return bits ^ (bits >> 31);
}

// Spreads 64 bits over a whole unsigned type, or over +-100 for a float, and keeps their order.
template <class T>
__device__ T spread(uint64_t bits) {
  if constexpr (std::is_floating_point_v<T>) {
    return static_cast<T>(static_cast<double>(static_cast<int64_t>(bits ^ (uint64_t{1} << 63))) * 0x1p-63 *
                          100);
  } else {
    return static_cast<T>(bits >> (64 - 8 * sizeof(T)));
  }
}

// Draws the low bits afresh, since a small value that was scaled from an integer ends in zeros.
__device__ inline double with_full_mantissa(double value, uint64_t bits) {
  return __hiloint2double(__double2hiint(value), static_cast<int>(bits));
}

template <class T>
device_array<T> random_values(int64_t count, uint64_t seed) {
  return tabulate<T>(count, [=] __device__(int64_t index) { return spread<T>(random_bits(seed, index)); });
}

// Uniform in +-100.
template <class T>
device_array<T> random_floats(int64_t count, uint64_t seed) {
  return tabulate<T>(count, [=] __device__(int64_t index) {
    return with_full_mantissa(spread<double>(random_bits(seed, 2 * index)), random_bits(seed, 2 * index + 1));
  });
}

// Of either sign, with decimal exponents uniform in +-300.
device_array<double> random_wide_floats(int64_t count, uint64_t seed);
// From `lowest` to `highest`, both included.
device_array<int64_t> random_integers(int64_t count, int64_t lowest, int64_t highest, uint64_t seed);
// A bitmap in which a tenth of the rows are null.
device_array<uint8_t> random_validity(int64_t count, uint64_t seed);
device_array<uint64_t> sorted_random_bits(int64_t count, uint64_t seed);

template <class T>
device_array<T> sorted_random_values(int64_t count, uint64_t seed) {
  const auto sorted = sorted_random_bits(count, seed);
  const uint64_t* bits = sorted.data();
  return tabulate<T>(count, [=] __device__(int64_t index) { return spread<T>(bits[index]); });
}

}  // namespace colwarp::bench
