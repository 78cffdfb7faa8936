// The library starts on any x86-64. A kernel that says `is_compute_bound` is compiled once more, for
// processors that have AVX2 and count bits in one instruction.
#pragma once

#include "backends/cpu/block.hpp"
#include "kernels/device/executor.hpp"

namespace colwarp::detail {

#if COLWARP_X86_64
template <class Kernel>
[[gnu::target("avx2,bmi,bmi2,popcnt"), gnu::flatten]] void avx2_entry(const void* kernel, i64 index,
                                                                      i64 count) {
  const auto& typed = *static_cast<const Kernel*>(kernel);
  run_serial_block(typed, index, count, __builtin_alloca(sized_bytes(typed)));
}
#endif

template <class Kernel>
cpu_entry_point best_cpu_entry() {
#if COLWARP_X86_64
  if constexpr (requires { requires Kernel::is_compute_bound; }) {
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2")) return &avx2_entry<Kernel>;
  }
#endif
  return &cpu_entry<Kernel>;
}

struct cpu_entries {
  template <class Kernel>
  static compiled_kernel of() {
    return {reinterpret_cast<const void*>(best_cpu_entry<Kernel>()), 1, sizes_its_storage<Kernel>};
  }

  template <class Kernel>
  static launch_shape shape_of() {
    return {.threads = 1, .items = serial_tile_of<Kernel>};
  }
};

}  // namespace colwarp::detail
