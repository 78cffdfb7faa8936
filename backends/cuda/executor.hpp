#pragma once

#include <cuda_runtime.h>
#include <nvtx3/nvToolsExt.h>

#define COLWARP_GPU(Name) cuda##Name
#include "backends/cuda/capture.hpp"
#include "backends/cuda/entry.hpp"
#include "backends/cuda/memory_pool.hpp"
#include "backends/gpu/nvidia_thread.hpp"
#include "backends/gpu/older_cards.hpp"
#include "backends/gpu/stream_executor.hpp"

namespace colwarp::detail {

struct cuda_runtime : cuda_capture, nvidia_thread {
  static constexpr const char* name = "cuda";
  static constexpr int headers_version = CUDART_VERSION;
  static constexpr device_kind kind = device_kind::cuda;
  static constexpr auto multiprocessor_count = cudaDevAttrMultiProcessorCount;
  using properties = cudaDeviceProp;
  using entries = cuda_entries;
  using memory_pool = cuda_memory_pool<cuda_runtime>;

  static cudaError_t allocate_pinned(void** memory, i64 bytes) {
    return cudaHostAlloc(memory, bytes, cudaHostAllocMapped);
  }
  static cudaError_t free_pinned(void* memory) { return cudaFreeHost(memory); }

  static constexpr i64 most_blocks(int) { return (i64{1} << 31) - 1; }

  static cudaError_t query_shared_bytes(int* most, int device) {
    const cudaError_t status = cudaDeviceGetAttribute(most, cudaDevAttrMaxSharedMemoryPerBlockOptin, device);
    if (const auto older = card_to_act_as()) *most = min(*most, older->shared_bytes);
    *most -= 16;  // for the copy engine's barrier
    return status;
  }
  static cudaError_t allow_shared_bytes(const void* kernel, int most) {
    return cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, most);
  }

  // Only code for sm_90 and later waits by itself for the kernel before it, as cuda_block::start does.
  static cudaError_t query_early_start(bool* can_start_early, const void* kernel) {
    cudaFuncAttributes attributes{};
    const cudaError_t status = cudaFuncGetAttributes(&attributes, kernel);
    *can_start_early = attributes.ptxVersion >= 90;
    return status;
  }

  // An early start, which CUDA calls a programmatic dependent launch, narrows the gap between two kernels.
  static cudaError_t launch_compiled(const compiled_kernel& code, u32 blocks, void** arguments,
                                     int sized_bytes, bool starts_early, cudaStream_t stream) {
    cudaLaunchAttribute early{};
    early.id = cudaLaunchAttributeProgrammaticStreamSerialization;
    early.val.programmaticStreamSerializationAllowed = 1;
    const cudaLaunchConfig_t config{.gridDim = dim3(blocks),
                                    .blockDim = dim3(code.threads),
                                    .dynamicSmemBytes = static_cast<std::size_t>(sized_bytes),
                                    .stream = stream,
                                    .attrs = &early,
                                    .numAttrs = starts_early ? 1U : 0U};
    return cudaLaunchKernelExC(&config, code.entry, arguments);
  }

  static void begin_range(const char* range) { nvtxRangePushA(range); }
  static void end_range() { nvtxRangePop(); }

  using program = cudaLibrary_t;
  static std::string architecture(const properties& device) { return nvidia_architecture(device); }
  static std::string program_target(const properties& device) {
    const auto older = card_to_act_as();
    return older ? std::string(older->ptx) : architecture(device);
  }
  static cudaError_t load(program* loaded, const void* image) {
    return cudaLibraryLoadData(loaded, image, nullptr, nullptr, 0, nullptr, nullptr, 0);
  }
  static cudaError_t find(void** found, program loaded, const char* kernel) {
    return cudaLibraryGetKernel(reinterpret_cast<cudaKernel_t*>(found), loaded, kernel);
  }
  static cudaError_t launch(void* found, u32 blocks, u32 threads, void** arguments, cudaStream_t stream) {
    return cudaLaunchKernel(found, dim3(blocks), dim3(threads), arguments, 0, stream);
  }
};

}  // namespace colwarp::detail

namespace colwarp::cuda {
using executor = detail::stream_executor<detail::cuda_runtime>;
}
