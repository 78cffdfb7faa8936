// Copies between global and shared memory that pass through no register. They need sm_80.
#pragma once

#include "kernels/device/prelude.hpp"

namespace colwarp::detail {

__device__ inline u32 shared_address(const void* at) {
  return static_cast<u32>(__cvta_generic_to_shared(at));
}
__device__ inline u8* byte_at(void* start, int offset) { return static_cast<u8*>(start) + offset; }
__device__ inline const u8* byte_at(const void* start, int offset) {
  return static_cast<const u8*>(start) + offset;
}

__device__ inline bool are_equally_aligned(const void* shared, const void* global) {
  return (shared_address(shared) - static_cast<u32>(address_of(global))) % 16 == 0;
}

// The bytes of a range that are whole 16-byte vectors.
struct vector_stretch {
  int begin, end;
};

__device__ inline vector_stretch whole_vectors(const void* from, int bytes) {
  const int begin = min(static_cast<int>((0 - address_of(from)) % 16), bytes);
  return {begin, begin + ((bytes - begin) & -16)};
}

// Below 4 bytes there is no such instruction.
template <int Bytes>
__device__ inline void copy_async(u8* to, const u8* from) {
  if constexpr (Bytes >= 4) {
    asm volatile("cp.async.ca.shared.global [%0], [%1], %2;" ::"r"(shared_address(to)), "l"(from), "n"(Bytes)
                 : "memory");
  } else {
    using unit = choose<Bytes == 2, u16, u8>;
    *reinterpret_cast<unit*>(to) = *reinterpret_cast<const unit*>(from);
  }
}

// The bulk copies of sm_90. One thread of the block drives them, and it alone knows their barrier, so the
// others need no more than the block's own sync.
struct copy_engine {
#if __CUDA_ARCH__ >= 900
  static constexpr bool exists = true;

  __device__ static void start() {
    asm volatile("mbarrier.init.shared.b64 [%0], 1;" ::"r"(barrier()) : "memory");
  }

  // Orders this thread's use of shared memory before the engine's.
  __device__ static void publish_shared() { asm volatile("fence.proxy.async.shared::cta;" ::: "memory"); }

  // The shared::cluster form would make the driver of an sm_120 card reserve gigabytes.
  __device__ static void load(void* to, const void* from, int bytes) {
    publish_shared();
    asm volatile(
        "mbarrier.expect_tx.shared.b64 [%3], %2;"
        "cp.async.bulk.shared::cta.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];" ::"r"(
            shared_address(to)),
        "l"(from), "r"(bytes), "r"(barrier())
        : "memory");
  }

  // Into the L2 cache, but for the bytes outside whole vectors.
  __device__ static void prefetch(const void* from, int bytes) {
    if (const auto [begin, end] = whole_vectors(from, bytes); begin < end)
      asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" ::"l"(byte_at(from, begin)),
                   "r"(end - begin));
  }

  __device__ static void wait_for_loads() {
    asm volatile(
        "{ .reg .b64 phase; .reg .pred done; mbarrier.arrive.shared.b64 phase, [%0];"
        "  again: mbarrier.try_wait.shared.b64 done, [%0], phase; @!done bra again; }" ::"r"(barrier())
        : "memory");
  }

  // The block's shared memory must last until it has been read.
  __device__ static void store(void* to, const void* from, int bytes) {
    asm volatile(
        "cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], %2;"
        "cp.async.bulk.commit_group; cp.async.bulk.wait_group.read 0;" ::"l"(to),
        "r"(shared_address(from)), "r"(bytes)
        : "memory");
  }

 private:
  __device__ static u32 barrier() {
    __shared__ u64 arrivals;
    return shared_address(&arrivals);
  }
#else
  static constexpr bool exists = false;
  __device__ static void start() {}
  __device__ static void publish_shared() {}
  __device__ static void load(void*, const void*, int) {}
  __device__ static void prefetch(const void*, int) {}
  __device__ static void wait_for_loads() {}
  __device__ static void store(void*, const void*, int) {}
#endif
};

}  // namespace colwarp::detail
