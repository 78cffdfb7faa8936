#include "bench/device.hpp"

#include <limits>

namespace colwarp::bench {

void check(cudaError_t status, std::source_location call) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // or the next row's first launch would report it again
  detail::fail(error_kind::backend, call.file_name(), "line ", call.line(), ": ", cudaGetErrorString(status));
}

cudaStream_t stream() {
  static cudaStream_t shared = [] {
    cudaStream_t made = nullptr;
    check(cudaStreamCreateWithFlags(&made, cudaStreamNonBlocking));
    return made;
  }();
  return shared;
}

void wait_for_stream() { check(cudaStreamSynchronize(stream())); }

pooled_memory allocate(std::size_t bytes) {
  static cudaMemPool_t pool = [] {
    cudaMemPool_t found = nullptr;
    check(cudaDeviceGetDefaultMemPool(&found, 0));
    uint64_t kept_bytes = std::numeric_limits<uint64_t>::max();
    check(cudaMemPoolSetAttribute(found, cudaMemPoolAttrReleaseThreshold, &kept_bytes));
    return found;
  }();
  void* memory = nullptr;
  check(cudaMallocFromPoolAsync(&memory, bytes, pool, stream()));
  return {memory, [](void* held) { cudaFreeAsync(held, stream()); }};
}

}  // namespace colwarp::bench
