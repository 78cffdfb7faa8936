// The backends that this file's kernels are compiled for, which its compiler and its libraries decide.
#pragma once

#include <string_view>

#include "backends/cpu/executor.hpp"
#include "colwarp/context.hpp"

#if defined(__HIP__) || (defined(__CUDACC__) && defined(__HIP_PLATFORM_NVIDIA__))
#include "backends/hip/executor.hpp"
#define COLWARP_GPU_BACKEND gpu_backend<hip::executor>,
#elif defined(__CUDACC__)
#include "backends/cuda/executor.hpp"
#define COLWARP_GPU_BACKEND gpu_backend<cuda::executor>,
#else
#define COLWARP_GPU_BACKEND
#endif

// The target colwarp::emulator defines this.
#ifdef COLWARP_WITH_EMULATOR
#include "backends/emulator/executor.hpp"
#endif

namespace colwarp::detail {

// A program has its own copy of a GPU's runtime and of the emulator, and only that copy knows its kernels. So
// they are launched by an executor of the program's own, on the context's stream.
template <class Executor>
struct gpu_backend {
  using launcher = Executor;
  static constexpr std::string_view name = Executor::runtime::name;

  // It only launches, so it needs no pool.
  static std::shared_ptr<void> make_launcher(const context& on) {
    struct no_memory final : allocator {
      void* allocate(std::int64_t, void*) override { return nullptr; }
      void deallocate(void*, std::int64_t, void*) noexcept override {}
    };
    return std::make_shared<launcher>(static_cast<typename launcher::stream_type>(on.stream()),
                                      on.where().device, std::make_shared<no_memory>());
  }
};

#ifdef COLWARP_WITH_EMULATOR
template <int WarpWidth>
struct emulator_backend {
  using launcher = emulator::executor<WarpWidth>;
  static constexpr std::string_view name = WarpWidth == 32 ? "emulator32" : "emulator64";

  static std::shared_ptr<void> make_launcher(const context&) { return std::make_shared<launcher>(); }
};
#define COLWARP_EMULATOR_BACKENDS emulator_backend<32>, emulator_backend<64>,
#else
#define COLWARP_EMULATOR_BACKENDS
#endif

// It also stands for `kokkos` and `reference`, and the context launches its kernels.
struct host_backend {
  static constexpr std::string_view name = "cpu";
};

template <class... Backends>
struct backend_list {
  static constexpr bool has(std::string_view name) { return ((name == Backends::name) || ...); }
};

using compiled_backends = backend_list<COLWARP_GPU_BACKEND COLWARP_EMULATOR_BACKENDS host_backend>;

#undef COLWARP_GPU_BACKEND
#undef COLWARP_EMULATOR_BACKENDS

}  // namespace colwarp::detail
