// The parts of a block that CUDA and HIP spell alike.
#pragma once

#include "kernels/device/block.hpp"

namespace colwarp::detail {

template <class Block, class Kernel>
__device__ inline __attribute__((always_inline)) void run_block(const Kernel& kernel, i64 first_index,
                                                                i64 block_count);

template <class Block, int Threads, int Items, int WarpWidth>
struct gpu_block : block_defaults<Block, Threads, Items, WarpWidth> {
  __device__ i64 index() const { return first_index_ + blockIdx.x; }
  __device__ i64 count() const { return block_count_; }
  __device__ int thread() const {
    const u32 id = threadIdx.x;
    __builtin_assume(id < Threads);
    return static_cast<int>(id);
  }
  __device__ void sync() const { __syncthreads(); }

  template <bit_word T>
  __device__ int count_ones(T bits) const {
    if constexpr (sizeof(T) == 4) {
      return static_cast<int>(__popc(bits));
    } else {
      return static_cast<int>(__popcll(bits));
    }
  }
  __device__ int leading_zeros(u64 bits) const { return __clzll(static_cast<long long>(bits)); }

  // The compiler sees which memory an address is in, and shared memory has only one scope.
  template <atomic_number T>
  __device__ T atomic_add(T* at, T value, scope seen_by) const {
    if constexpr (atomic_integer<T>) {
      return atomicAdd(as_unsigned(at), static_cast<unsigned_bits_of<T>>(value));
    } else if constexpr (is_same<T, float>) {
      // The hardware takes subnormal floats for zero. Beside a larger term they round away, and none results.
      return value > -0x1p-100F && value < 0x1p-100F ? add_by_exchange(at, value) : atomicAdd(at, value);
    } else {
      return Block::add_double(at, value, seen_by);
    }
  }
  template <atomic_number T>
  __device__ T atomic_min(T* at, T value, scope) const {
    return extreme<false>(at, value);
  }
  template <atomic_number T>
  __device__ T atomic_max(T* at, T value, scope) const {
    return extreme<true>(at, value);
  }
  template <atomic_integer T>
  __device__ T atomic_or(T* at, T value, scope) const {
    return atomicOr(as_unsigned(at), static_cast<unsigned_bits_of<T>>(value));
  }
  template <atomic_number T>
  __device__ T atomic_compare_exchange(T* at, T expected, T desired, scope) const {
    using bits = unsigned_bits_of<T>;
    if constexpr (atomic_integer<T>) {
      return atomicCAS(as_unsigned(at), static_cast<bits>(expected), static_cast<bits>(desired));
    } else {
      return bit_cast<T>(atomicCAS(as_unsigned(at), bit_cast<bits>(expected), bit_cast<bits>(desired)));
    }
  }

 protected:
  __device__ void start() const {}

 private:
  template <class Started, class Kernel>
  friend __device__ void run_block(const Kernel&, i64, i64);

  template <class T>
  __device__ static auto* as_unsigned(T* at) {
    return reinterpret_cast<unsigned_bits_of<T>*>(at);
  }

  __device__ static float add_by_exchange(float* at, float value) {
    for (u32 old = *static_cast<volatile u32*>(as_unsigned(at));;) {
      const u32 sum = bit_cast<u32>(bit_cast<float>(old) + value);
      const u32 found = sum == old ? old : atomicCAS(as_unsigned(at), old, sum);
      if (found == old) return bit_cast<float>(old);
      old = found;
    }
  }

  // The bits of positive floats rise as signed integers do, and those of negative ones fall as unsigned do.
  template <bool IsMax, class T>
  __device__ static T extreme(T* at, T value) {
    using signed_bits = signed_bits_of<T>;
    if constexpr (atomic_float<T>) {
      const auto bits = bit_cast<signed_bits>(with_highest_nan(value));
      if (bits >= 0) return bit_cast<T>(extreme<IsMax>(reinterpret_cast<signed_bits*>(at), bits));
      return bit_cast<T>(extreme<!IsMax>(as_unsigned(at), static_cast<unsigned_bits_of<T>>(bits)));
    } else {
      using native = choose<(static_cast<T>(-1) < T{1}), signed_bits, unsigned_bits_of<T>>;
      return Block::template integer_extreme<IsMax>(reinterpret_cast<native*>(at),
                                                    static_cast<native>(value));
    }
  }

  // A launch too large for one grid is made in several.
  i64 first_index_;
  i64 block_count_;
};

template <class Block, class Kernel>
__device__ inline __attribute__((always_inline)) void run_block(const Kernel& kernel, i64 first_index,
                                                                i64 block_count) {
  Block block;
  block.first_index_ = first_index;
  block.block_count_ = block_count;
  block.start();
  if constexpr (sizes_its_storage<Kernel>) {
    extern __shared__ sized_storage sized_memory[];
    kernel(block, *sized_memory);
  } else {
    using storage = typename Kernel::template shared<Block>;
    static_assert(sizeof(storage) <= max_shared_bytes, "the kernel's shared storage is over 48 KiB");
    __shared__ __attribute__((aligned(max(alignof(storage), alignof(bytes16))))) u8 memory[sizeof(storage)];
    kernel(block, *reinterpret_cast<storage*>(memory));
  }
}

}  // namespace colwarp::detail
