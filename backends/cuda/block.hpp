#pragma once

#include "backends/common/nvidia_block.hpp"

namespace colwarp::detail {

template <int Threads, int Items>
struct cuda_block : nvidia_block<cuda_block<Threads, Items>, Threads, Items> {
  // The compiler would spend twice the instructions on the default, and match.any is slower still.
  __device__ u32 match(u32 value, int bits) const {
    u32 peers = cuda_block::all_lanes;
    COLWARP_UNROLL
    for (int bit = 0; bit < bits; ++bit) {
      u32 alike = 0;
      asm volatile(
          "{ .reg .pred set; and.b32 %0, %1, %2; setp.ne.u32 set, %0, 0;"
          "  vote.sync.ballot.b32 %0, set, 0xffffffff; @!set not.b32 %0, %0; }"
          : "=&r"(alike)
          : "r"(value), "r"(1U << bit));
      peers &= alike;
    }
    return peers;
  }

  template <class T>
  __device__ T load_once(const T* from) const {
    return __ldcs(from);
  }
  __device__ bytes16 load_once(const bytes16* from) const {
    const ulonglong2 words = __ldcs(reinterpret_cast<const ulonglong2*>(from));
    return {words.x, words.y};
  }
  __device__ void store_once(bytes16* to, bytes16 value) const {
    __stcs(reinterpret_cast<ulonglong2*>(to), ulonglong2{value.low, value.high});
  }

#if __CUDA_ARCH__ >= 800
  // Asynchronous copies hold no registers, so a whole tile can be in flight.
  template <class T>
  __device__ void stage(T* to, const T* from, int count) const {
    constexpr int unit = min<int>(alignof(T), 16);
    if constexpr (unit < 4) {
      cuda_block::block_defaults::stage(to, from, count);
    } else {
      const auto shared = static_cast<u32>(__cvta_generic_to_shared(to));
      const int bytes = count * static_cast<int>(sizeof(T));
      for (int i = this->thread() * unit; i < bytes; i += Threads * unit) {
        asm volatile("cp.async.ca.shared.global [%0], [%1], %2;" ::"r"(shared + i),
                     "l"(reinterpret_cast<const u8*>(from) + i), "n"(unit)
                     : "memory");
      }
    }
  }
  __device__ void sync_staged() const {
    asm volatile("cp.async.wait_all;" ::: "memory");
    __syncthreads();
  }
#endif
};

// The most threads that one multiprocessor holds.
#if __CUDA_ARCH__ == 800 || __CUDA_ARCH__ == 900 || __CUDA_ARCH__ == 1000
inline constexpr int cuda_resident_threads = 2048;
#elif __CUDA_ARCH__ > 800
inline constexpr int cuda_resident_threads = 1536;
#else
inline constexpr int cuda_resident_threads = 1024;
#endif

// The entry point of a kernel that is built in, or compiled at run time.
#define COLWARP_CUDA_ENTRY(name, Kernel)                                                                     \
  __global__ void __launch_bounds__(                                                                         \
      Kernel::shape.threads, min(Kernel::shape.min_resident, cuda_resident_threads / Kernel::shape.threads)) \
      name(const __grid_constant__ Kernel kernel, i64 first_index, i64 block_count) {                        \
    run_block<cuda_block<Kernel::shape.threads, Kernel::shape.items>>(kernel, first_index, block_count);     \
  }

template <class Kernel>
COLWARP_CUDA_ENTRY(cuda_entry, Kernel)

}  // namespace colwarp::detail
