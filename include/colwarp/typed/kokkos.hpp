// The typed API with colwarp::kokkos::executor. A View of rank 1 without LayoutStride is a range as it is.
#pragma once

#include "backends/cpu/executor.hpp"
#include "backends/kokkos/space.hpp"
#include "colwarp/typed/operations.hpp"

#if defined(KOKKOS_ENABLE_CUDA)
#include "backends/cuda/executor.hpp"
#elif defined(KOKKOS_ENABLE_HIP)
#include "backends/hip/executor.hpp"
#endif

namespace colwarp {
namespace detail {

#if defined(KOKKOS_ENABLE_CUDA)
using kokkos_gpu_executor = cuda::executor;
#elif defined(KOKKOS_ENABLE_HIP)
using kokkos_gpu_executor = hip::executor;
#else
using kokkos_gpu_executor = void;
#endif

template <class Space>
using kokkos_executor_base = choose<kokkos_gpu_space<Space>, kokkos_gpu_executor, cpu::executor>;

// An instance may own its stream, so it must outlast the executor on that.
template <class Space>
struct kokkos_instance {
  Space space;
};

}  // namespace detail

namespace kokkos {

// On a host space it runs teams there and allocates in its memory space. On Cuda or HIP it is the native
// executor on the instance's stream.
template <class Space = Kokkos::DefaultExecutionSpace>
class executor : detail::kokkos_instance<Space>, public detail::kokkos_executor_base<Space> {
  using instance = detail::kokkos_instance<Space>;
  using base = detail::kokkos_executor_base<Space>;
  using gpu = detail::kokkos_gpu<Space>;

 public:
  executor() : executor(detail::default_kokkos_space<Space>()) {}
  explicit executor(const Space& space)
    requires(!detail::kokkos_gpu_space<Space>)
      : instance{space}, base(std::make_shared<detail::kokkos_teams<Space>>(space)) {}
  explicit executor(const Space& space)
    requires detail::kokkos_gpu_space<Space>
      : instance{space}, base(gpu::stream(space), gpu::device(space)) {}

  // An unmanaged View of a result, which must outlive it.
  template <class T>
  static auto view_of(const buffer<T>& result) {
    return Kokkos::View<T*, Space, Kokkos::MemoryUnmanaged>(result.data(), result.size());
  }
};

}  // namespace kokkos
}  // namespace colwarp
