#pragma once

#include <hip/hip_runtime.h>

#define COLWARP_GPU(Name) hip##Name
#include "backends/common/stream_executor.hpp"
#include "backends/hip/block.hpp"

namespace colwarp::detail {

struct hip_runtime {
  static constexpr const char* name = "hip";
  static constexpr device_kind kind = device_kind::rocm;
  static constexpr auto multiprocessor_count = hipDeviceAttributeMultiprocessorCount;
  using properties = hipDeviceProp_t;

  static hipError_t allocate_pinned(void** memory, i64 bytes) {
    return hipHostMalloc(memory, bytes, hipHostMallocMapped);
  }
  static hipError_t free_pinned(void* memory) { return hipHostFree(memory); }

  // A grid has fewer than 2^32 threads.
  static constexpr i64 most_blocks(int threads) { return ((i64{1} << 32) - 1) / threads; }
  template <class Kernel>
  static const void* entry() {
    return reinterpret_cast<const void*>(&hip_entry<Kernel>);
  }
};

}  // namespace colwarp::detail

namespace colwarp::hip {
using executor = detail::stream_executor<detail::hip_runtime>;
}
