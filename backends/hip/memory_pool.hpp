#pragma once

#include "backends/gpu/block_cache.hpp"
#include "backends/gpu/runtime.hpp"

namespace colwarp::detail {

// A cache of plain allocations. The stream-ordered pool of ROCm 7 zeroes live memory, and leaks when it runs
// out (ROCm/rocm-systems 11693 and 11642).
template <class Runtime>
class hip_memory_pool {
 public:
  static void require_support(int /*device*/) {}

  hip_memory_pool(hipStream_t /*stream*/, int /*device*/) {}

  void* allocate(i64 bytes) {
    void* memory = cache_.allocate(bytes);
    if (memory == nullptr) check_status<Runtime>(hipErrorMemoryAllocation, "allocate ", bytes, " bytes");
    return memory;
  }
  void deallocate(void* memory, i64 bytes) { cache_.deallocate(memory, bytes); }
  void free_spares() {}  // release() frees all
  void release(i64 keep_bytes) { cache_.release(keep_bytes); }

 private:
  struct heap {
    static void* allocate(i64 bytes) {
      const relaxed_capture_scope<Runtime> relaxed;
      void* memory = nullptr;
      const hipError_t status = hipMalloc(&memory, bytes);
      if (status == hipErrorMemoryAllocation) {
        static_cast<void>(hipGetLastError());
        return nullptr;
      }
      check_status<Runtime>(status, "allocate ", bytes, " bytes");
      return memory;
    }
    static void free(void* memory) {
      const relaxed_capture_scope<Runtime> relaxed;
      static_cast<void>(hipFree(memory));
    }
  };

  block_cache<heap> cache_;
};

}  // namespace colwarp::detail
