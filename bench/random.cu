#include <cub/device/device_radix_sort.cuh>

#include "bench/random.cuh"

namespace colwarp::bench {

device_array<double> random_wide_floats(int64_t count, uint64_t seed) {
  return tabulate<double>(count, [=] __device__(int64_t index) {
    const double magnitude = exp10(3 * spread<double>(random_bits(seed, 2 * index)));
    const uint64_t bits = random_bits(seed, 2 * index + 1);
    return with_full_mantissa(bits >> 63 == 0 ? magnitude : -magnitude, bits);
  });
}

device_array<int64_t> random_integers(int64_t count, int64_t lowest, int64_t highest, uint64_t seed) {
  const auto choices = static_cast<uint64_t>(highest - lowest + 1);
  return tabulate<int64_t>(count, [=] __device__(int64_t index) {
    return lowest + static_cast<int64_t>(random_bits(seed, index) % choices);
  });
}

device_array<uint8_t> random_validity(int64_t count, uint64_t seed) {
  return tabulate_bits(count, [=] __device__(int64_t row) { return random_bits(seed, row) % 10 != 0; });
}

device_array<uint64_t> sorted_random_bits(int64_t count, uint64_t seed) {
  const auto unsorted = random_values<uint64_t>(count, seed);
  device_array<uint64_t> sorted(count);
  run_with_scratch([&](void* scratch, std::size_t& bytes) {
    return cub::DeviceRadixSort::SortKeys(scratch, bytes, unsorted.data(), sorted.data(),
                                          static_cast<int>(count), 0, 64, stream());
  });
  return sorted;
}

}  // namespace colwarp::bench
