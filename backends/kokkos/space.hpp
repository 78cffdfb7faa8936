// What each of Kokkos's execution spaces becomes. It uses only what Kokkos 3.4 and 4 have in common.
#pragma once

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <climits>
#include <mutex>

#include "colwarp/detail/host_space.hpp"

namespace colwarp::detail {

// Kokkos 3 allows one dispatch at a time in a process.
inline std::mutex kokkos_mutex;

inline void require_kokkos() {
  if (!Kokkos::is_initialized()) fail(error_kind::backend, "kokkos", "call Kokkos::initialize first");
}

// A block is a team of one thread. Kokkos has no portable ballot or shuffle to join more.
template <class Space>
class kokkos_teams final : public host_space {
  using memory_space = typename Space::memory_space;
  using policy = Kokkos::TeamPolicy<Space, Kokkos::Schedule<Kokkos::Dynamic>>;
  static_assert(Kokkos::SpaceAccessibility<Kokkos::HostSpace, memory_space>::accessible,
                "colwarp runs on the host's execution spaces, on Cuda and on HIP");

 public:
  explicit kokkos_teams(const Space& space) : space_(space) { require_kokkos(); }

  void run(std::int64_t count, const std::function<void(std::int64_t)>& block) override {
    const std::lock_guard lock(kokkos_mutex);
    for (std::int64_t first = 0; first < count; first += largest_league) {
      const auto teams = static_cast<int>(std::min(count - first, largest_league));
      Kokkos::parallel_for("colwarp", policy(space_, teams, 1), team{&block, first});
    }
    space_.fence();
  }

  int threads() const override { return space_.concurrency(); }

  // Kokkos aligns to less, so the allocation's own address is kept just before the aligned one.
  void* allocate(std::int64_t bytes) override {
    void* start = nullptr;
    try {
      const std::lock_guard lock(kokkos_mutex);
      start = Kokkos::kokkos_malloc<memory_space>("colwarp", static_cast<std::size_t>(bytes) + alignment);
    } catch (const std::exception&) {
      fail(error_kind::memory, "allocate", memory_space::name(), " has no room for ", bytes, " bytes");
    }
    void* aligned =
        static_cast<char*>(start) + alignment - reinterpret_cast<std::uintptr_t>(start) % alignment;
    static_cast<void**>(aligned)[-1] = start;
    return aligned;
  }

  void deallocate(void* memory, std::int64_t /*bytes*/) override {
    const std::lock_guard lock(kokkos_mutex);
    Kokkos::kokkos_free<memory_space>(static_cast<void**>(memory)[-1]);
  }

  std::string name() const override {
    return std::string("Kokkos ") + Space::name() + " with " + std::to_string(threads()) + " threads";
  }

 private:
  static constexpr std::int64_t largest_league = INT_MAX / 2;
  static constexpr std::size_t alignment = 256;

  struct team {
    const std::function<void(std::int64_t)>* block;
    std::int64_t first;

    void operator()(const typename policy::member_type& member) const {
      (*block)(first + member.league_rank());
    }
  };

  Space space_;
};

// The GPU spaces, whose streams go to the native backends.
template <class Space>
struct kokkos_gpu {};

#ifdef KOKKOS_ENABLE_CUDA
template <>
struct kokkos_gpu<Kokkos::Cuda> {
  static constexpr const char* backend = "cuda";
  static constexpr device_kind kind = device_kind::cuda;
  static auto stream(const Kokkos::Cuda& space) { return space.cuda_stream(); }
  static int device(const Kokkos::Cuda& space) { return space.cuda_device(); }
};
#endif

#ifdef KOKKOS_ENABLE_HIP
#if KOKKOS_VERSION >= 40000
using kokkos_hip = Kokkos::HIP;
#else
using kokkos_hip = Kokkos::Experimental::HIP;
#endif

template <>
struct kokkos_gpu<kokkos_hip> {
  static constexpr const char* backend = "hip";
  static constexpr device_kind kind = device_kind::rocm;
  static auto stream(const kokkos_hip& space) { return space.hip_stream(); }
  static int device(const kokkos_hip& space) { return space.hip_device(); }
};
#endif

template <class Space>
concept kokkos_gpu_space = requires { kokkos_gpu<Space>::backend; };

template <class Space>
concept kokkos_known_space =
    kokkos_gpu_space<Space> ||
    static_cast<bool>(
        Kokkos::SpaceAccessibility<Kokkos::HostSpace, typename Space::memory_space>::accessible);

// Some spaces abort if they are made any earlier.
template <class Space>
Space default_kokkos_space() {
  require_kokkos();
  return Space();
}

}  // namespace colwarp::detail
