// Plain loops on the device, which make the inputs and check the results. They use none of colwarp's kernels.
#pragma once

#include <algorithm>
#include <string_view>

#include "bench/device.hpp"

namespace colwarp::bench {

template <class Body>
__global__ void one_thread_each(int64_t count, Body body) {
  const int64_t index = int64_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (index < count) body(index);
}

template <class Body>
void for_each_index(int64_t count, Body body) {
  constexpr int threads = 256;
  one_thread_each<<<static_cast<unsigned>((count + threads - 1) / threads), threads, 0, stream()>>>(count,
                                                                                                    body);
  check(cudaGetLastError());
}

template <class T, class Value>
device_array<T> tabulate(int64_t count, Value value_at) {
  device_array<T> values(count);
  T* out = values.data();
  for_each_index(count, [=] __device__(int64_t index) { out[index] = static_cast<T>(value_at(index)); });
  return values;
}

// Shares the indices out among many copies of `start`, and returns those for the host to combine.
template <class Partial, class Add>
std::vector<Partial> partial_results(int64_t count, Partial start, Add add) {
  const int64_t shares = std::min(count, two_to(16));
  const auto fold = [=] __device__(int64_t share) {
    Partial partial = start;
    for (int64_t index = share; index < count; index += shares) add(partial, index);
    return partial;
  };
  return tabulate<Partial>(shares, fold).to_host();
}

template <class Test>
void require_all(std::string_view what, int64_t count, Test is_right) {
  const auto firsts = partial_results(count, count, [=] __device__(int64_t& first, int64_t index) {
    if (!is_right(index) && index < first) first = index;
  });
  const int64_t first_wrong = *std::ranges::min_element(firsts);
  if (first_wrong < count) detail::fail(error_kind::value, "check", what, " ", first_wrong, " is wrong");
}

// A column as the checks read it.
template <class T>
struct device_rows {
  explicit device_rows(const column& source)
      : values(static_cast<const T*>(source.wait().parts().values)),
        validity(static_cast<const uint8_t*>(source.parts().validity)),
        offset(source.parts().offset) {}

  __device__ T operator[](int64_t row) const { return values[offset + row]; }
  __device__ bool is_valid(int64_t row) const {
    return validity == nullptr || ((validity[(offset + row) / 8] >> ((offset + row) % 8)) & 1) != 0;
  }

  const T* values;
  const uint8_t* validity;
  int64_t offset;
};

// The result's `size` rows are those of `expected`, and then nulls.
template <class T>
void require_equal(std::string_view what, const column& result, int64_t size,
                   const device_array<T>& expected) {
  detail::require_rows("check", "the result", result.size(), size);
  const device_rows<T> actual(result);
  const T* wanted = expected.data();
  const int64_t valid_rows = expected.size();
  require_all(what, size, [=] __device__(int64_t row) {
    const bool valid = row < valid_rows;
    return actual.is_valid(row) == valid && actual[row] == (valid ? wanted[row] : T{});
  });
}

template <class Test>
device_array<uint8_t> tabulate_bits(int64_t count, Test is_set) {
  return tabulate<uint8_t>((count + 7) / 8, [=] __device__(int64_t byte) {
    int bits = 0;
    for (int bit = 0; bit < 8; ++bit) bits |= int{is_set(byte * 8 + bit)} << bit;
    return bits;
  });
}

}  // namespace colwarp::bench
