// The stream and the memory that the inputs, the peers and the checks share.
#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <source_location>
#include <span>
#include <vector>

#include "colwarp/column.hpp"

namespace colwarp::bench {

using std::int64_t;
using std::uint16_t;
using std::uint32_t;
using std::uint64_t;
using std::uint8_t;

constexpr int64_t two_to(int exponent) { return int64_t{1} << exponent; }

void check(cudaError_t status, std::source_location call = std::source_location::current());

// Everything runs on this one stream.
cudaStream_t stream();
void wait_for_stream();

// Memory from a stream-ordered pool that never hands any back to the driver.
using pooled_memory = std::unique_ptr<void, void (*)(void*)>;
pooled_memory allocate(std::size_t bytes);

// One value that kernels write and the host reads.
template <class T>
using pinned_value = std::unique_ptr<T, cudaError_t (*)(void*)>;

template <class T>
pinned_value<T> allocate_pinned() {
  void* memory = nullptr;
  check(cudaMallocHost(&memory, sizeof(T)));
  return {static_cast<T*>(memory), cudaFreeHost};
}

template <class T>
class device_array {
 public:
  // Starts as junk, so that an output that is never written cannot pass on what an earlier row left there.
  explicit device_array(int64_t size) : size_(size), memory_(allocate(bytes())) {
    check(cudaMemsetAsync(data(), 0xA5, bytes(), stream()));
  }

  T* data() const { return static_cast<T*>(memory_.get()); }
  int64_t size() const { return size_; }
  std::size_t bytes() const { return static_cast<std::size_t>(size_) * sizeof(T); }

  column view() const {
    return column::view(std::span(data(), static_cast<std::size_t>(size_)), {.kind = device_kind::cuda});
  }

  column view(const device_array<uint8_t>& validity) const {
    column_parts parts = view().parts();
    parts.validity = validity.data();
    parts.null_count = -1;
    return column(parts);
  }

  void copy_to(const device_array& destination) const {
    check(cudaMemcpyAsync(destination.data(), data(), bytes(), cudaMemcpyDeviceToDevice, stream()));
  }

  std::vector<T> to_host() const {
    std::vector<T> values(static_cast<std::size_t>(size_));
    check(cudaMemcpyAsync(values.data(), data(), bytes(), cudaMemcpyDeviceToHost, stream()));
    wait_for_stream();
    return values;
  }

 private:
  int64_t size_;
  pooled_memory memory_;
};

// Calls a CUB algorithm twice: to size its scratch, and then to run.
template <class Algorithm>
void run_with_scratch(Algorithm algorithm) {
  std::size_t bytes = 0;
  check(algorithm(nullptr, bytes));
  const pooled_memory scratch = allocate(bytes);
  check(algorithm(scratch.get(), bytes));
}

}  // namespace colwarp::bench
