#pragma once

#include "backends/cuda/copies.hpp"
#include "backends/gpu/nvidia_block.hpp"

namespace colwarp::detail {

template <int Threads, int Items, bool InBulk>
struct cuda_block : nvidia_block<cuda_block<Threads, Items, InBulk>, Threads, Items> {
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

  // A weight is never tiny or huge, so this needs half the instructions of `/`, and no branch.
  __device__ double divide_by_weight(double total, double weight) const {
    double inverse = 0;
    asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(inverse) : "d"(weight));
    const double error = fma(-weight, inverse, 1.0);
    inverse = fma(inverse, fma(error, error, error), inverse);
    const double quotient = __dmul_rn(total, inverse);
    const double rest = fma(-weight, quotient, total);  // NaN if the total is not finite
    return fabs(rest) > 0 ? fma(rest, inverse, quotient) : quotient;
  }

  // Likewise with no branch, so that the roots of several rows overlap.
  __device__ double root_of_variance(double variance) const {
    double inverse = 0;
    asm("rsqrt.approx.ftz.f64 %0, %1;" : "=d"(inverse) : "d"(variance));
    const double error = fma(-variance, __dmul_rn(inverse, inverse), 1.0);
    inverse = fma(fma(error, 0.375, 0.5), __dmul_rn(error, inverse), inverse);
    const double root = __dmul_rn(variance, inverse);  // NaN for 0 and infinity, which are their own roots
    return root == root ? fma(fma(-root, root, variance), __dmul_rn(inverse, 0.5), root) : variance;
  }

  template <streamed_value T>
  __device__ T load_once(const T* from) const {
    if constexpr (is_same<T, bytes16>) {
      const ulonglong2 words = __ldcs(reinterpret_cast<const ulonglong2*>(from));
      return {words.x, words.y};
    } else {
      return __ldcs(from);
    }
  }
  template <streamed_value T>
  __device__ void store_once(T* to, T value) const {
    if constexpr (is_same<T, bytes16>) {
      __stcs(reinterpret_cast<ulonglong2*>(to), ulonglong2{value.low, value.high});
    } else {
      __stcs(to, value);
    }
  }

#if __CUDA_ARCH__ >= 800
  __device__ void read_ahead(const void* from, int bytes) const { copy_engine::prefetch(from, bytes); }

  __device__ u32 sum_lanes(u32 value) const { return __reduce_add_sync(cuda_block::all_lanes, value); }

  // Asynchronous copies hold no registers, so a whole tile can be in flight.
  template <trivially_copyable T>
  __device__ void stage(T* to, const T* from, int count) const {
    const int bytes = count * static_cast<int>(sizeof(T));
    constexpr int unit = min<int>(alignof(T), 16);
    if (!uses_engine || !are_equally_aligned(to, from)) {
      for (int at = this->thread() * unit; at < bytes; at += Threads * unit)
        copy_async<unit>(byte_at(to, at), byte_at(from, at));
      return;
    }
    // The ends are under a vector each, so one warp does it all.
    if (this->warp() != 0) return;
    const vector_stretch bulk = whole_vectors(from, bytes);
    if (this->thread() == 0 && bulk.begin < bulk.end)
      copy_engine::load(byte_at(to, bulk.begin), byte_at(from, bulk.begin), bulk.end - bulk.begin);
    const int at = this->thread() * unit + (this->thread() * unit < bulk.begin ? 0 : bulk.end - bulk.begin);
    if (at < bytes) copy_async<unit>(byte_at(to, at), byte_at(from, at));
  }
  __device__ void sync_staged() const {
    asm volatile("cp.async.wait_all;" ::: "memory");
    if (uses_engine && this->thread() == 0) copy_engine::wait_for_loads();
    __syncthreads();
  }

  template <trivially_copyable T>
  __device__ void write_back(T* to, const T* from, int count) const {
    const int bytes = count * static_cast<int>(sizeof(T));
    if (!uses_engine || (address_of(to) | address_of(from) | bytes) % 16 != 0)
      return cuda_block::block_defaults::write_back(to, from, count);
    copy_engine::publish_shared();
    __syncthreads();
    if (this->thread() == 0 && bytes != 0) copy_engine::store(to, from, bytes);
  }

 private:
  template <class Started, class Kernel>
  friend __device__ void run_block(const Kernel&, i64, i64);

  __device__ void start() const {
#if __CUDA_ARCH__ >= 900
    // The kernel before this one may not have ended; see cuda_runtime::launch_compiled.
    asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
    if constexpr (uses_engine) {
      if (this->thread() == 0) copy_engine::start();
      __syncwarp();  // it starts once for the whole warp
    }
  }

  static constexpr bool uses_engine = InBulk && copy_engine::exists;
#endif
};

// The most threads that one multiprocessor holds.
#if __CUDA_ARCH__ == 800 || __CUDA_ARCH__ == 900 || __CUDA_ARCH__ == 1000 || __CUDA_ARCH__ == 1030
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
    run_block<cuda_block<Kernel::shape.threads, Kernel::shape.items, Kernel::shape.copies_in_bulk>>(         \
        kernel, first_index, block_count);                                                                   \
  }

template <class Kernel>
COLWARP_CUDA_ENTRY(cuda_entry, Kernel)

}  // namespace colwarp::detail
