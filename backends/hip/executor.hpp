#pragma once

#include <hip/hip_runtime.h>

#define COLWARP_GPU(Name) hip##Name
#include "backends/gpu/stream_executor.hpp"
#include "backends/hip/entry.hpp"
#include "backends/hip/memory_pool.hpp"
#ifdef __HIP_PLATFORM_NVIDIA__
#include "backends/hip/nvidia_platform.hpp"
#else
#include "backends/hip/amd_platform.hpp"
#endif

namespace colwarp::detail {

struct hip_runtime : hip_platform {
  static constexpr const char* name = "hip";
  static constexpr int headers_version = HIP_VERSION;
  static constexpr bool has_graphs = false;

  static constexpr auto multiprocessor_count = hipDeviceAttributeMultiprocessorCount;
  using properties = hipDeviceProp_t;
  using entries = hip_entries;
  using memory_pool = hip_memory_pool<hip_runtime>;

  static hipError_t allocate_pinned(void** memory, i64 bytes) {
    return hipHostMalloc(memory, bytes, hipHostMallocMapped);
  }
  static hipError_t free_pinned(void* memory) { return hipHostFree(memory); }

  // A grid has fewer than 2^32 threads.
  static constexpr i64 most_blocks(int threads) { return ((i64{1} << 32) - 1) / threads; }

  // AMD's cards give a kernel all that they have unasked.
  static hipError_t query_shared_bytes(int* most, int device) {
    return hipDeviceGetAttribute(most, hipDeviceAttributeMaxSharedMemoryPerBlock, device);
  }
  static hipError_t allow_shared_bytes(const void*, int) { return hipSuccess; }

  static hipError_t query_early_start(bool* can_start_early, const void*) {
    *can_start_early = false;
    return hipSuccess;
  }
  static hipError_t launch_compiled(const compiled_kernel& code, u32 blocks, void** arguments,
                                    int sized_bytes, bool /*starts_early*/, hipStream_t stream) {
    return hipLaunchKernel(code.entry, dim3(blocks), dim3(code.threads), arguments, sized_bytes, stream);
  }

  // ROCm's ranges would need one more library.
  static void begin_range(const char*) {}
  static void end_range() {}

  using program = hipModule_t;
  static std::string program_target(const properties& device) { return architecture(device); }

  // On NVIDIA's platform the module calls need a context, which a new thread lacks until it sets a device.
  static void bind_thread() {
    int device = 0;
    if (hipGetDevice(&device) == hipSuccess) static_cast<void>(hipSetDevice(device));
  }

  static hipError_t load(program* loaded, const void* image) {
    bind_thread();
    return hipModuleLoadData(loaded, image);
  }
  static hipError_t find(void** found, program loaded, const char* kernel) {
    return hipModuleGetFunction(reinterpret_cast<hipFunction_t*>(found), loaded, kernel);
  }
  static hipError_t launch(void* found, u32 blocks, u32 threads, void** arguments, hipStream_t stream) {
    bind_thread();
    return hipModuleLaunchKernel(static_cast<hipFunction_t>(found), blocks, 1, 1, threads, 1, 1, 0, stream,
                                 arguments, nullptr);
  }
};

}  // namespace colwarp::detail

namespace colwarp::hip {
using executor = detail::stream_executor<detail::hip_runtime>;
}
