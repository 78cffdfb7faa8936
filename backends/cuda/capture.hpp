// What a stream that is being captured into a CUDA graph needs.
#pragma once

#include <cuda_runtime.h>

#include <memory>

#include "kernels/device/prelude.hpp"

namespace colwarp::detail {

struct cuda_capture {
  static constexpr bool has_graphs = true;

  // Memory with one address for every launch of the graph. A pool would make it a node of the graph, and a
  // result that outlives the capture would then stop a second launch.
  static cudaError_t allocate_beside_graph(void** memory, i64 bytes) {
    cudaStreamCaptureMode mode = cudaStreamCaptureModeRelaxed;
    cudaThreadExchangeStreamCaptureMode(&mode);
    const cudaError_t status = cudaMalloc(memory, bytes);
    cudaThreadExchangeStreamCaptureMode(&mode);
    return status;
  }

  // The graph and those instantiated from it keep `held` until their last launch has ended.
  static cudaError_t give_to_graph(cudaStream_t stream, std::shared_ptr<const void> held) {
    cudaStreamCaptureStatus capture{};
    cudaGraph_t graph = nullptr;
    cudaError_t status = cudaStreamGetCaptureInfo(stream, &capture, nullptr, &graph);
    if (status != cudaSuccess) return status;
    if (capture != cudaStreamCaptureStatusActive) return cudaErrorStreamCaptureInvalidated;

    using holder = std::shared_ptr<const void>;
    auto copy = std::make_unique<holder>(std::move(held));
    cudaUserObject_t object = nullptr;
    status = cudaUserObjectCreate(
        &object, copy.get(), [](void* last) { delete static_cast<holder*>(last); }, 1,
        cudaUserObjectNoDestructorSync);
    if (status != cudaSuccess) return status;
    static_cast<void>(copy.release());
    status = cudaGraphRetainUserObject(graph, object);
    cudaUserObjectRelease(object);
    return status;
  }
};

}  // namespace colwarp::detail
