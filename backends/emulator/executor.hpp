// Runs kernels in the GPU's own launch shapes, with a fiber for each thread and several blocks in turn.
#pragma once

#include <string>
#include <typeinfo>

#include "backends/common/host_executor.hpp"
#include "backends/emulator/launch.hpp"

namespace colwarp::emulator {

template <int WarpWidth>
class executor : public detail::host_executor {
  static_assert(WarpWidth == 32 || WarpWidth == 64);

 public:
  explicit executor(std::shared_ptr<allocator> source) : host_executor(std::move(source)) {}
  executor() = default;
  // The seed picks the order of blocks and threads. By default it is COLWARP_EMULATOR_SEED, or else 0.
  explicit executor(u64 seed) : seed_(seed) {}

  template <class Kernel>
  void launch(const Kernel& kernel, i64 blocks) {
    static_assert(std::is_trivially_copyable_v<Kernel>);
    detail::emulate({&detail::emulator_entry<WarpWidth, Kernel>, &kernel, typeid(Kernel).name(), blocks,
                     Kernel::shape.threads, WarpWidth, sizeof(detail::emulated_storage<WarpWidth, Kernel>),
                     seed_});
  }

  void launch_entry(void* entry, const void* kernel, int threads, i64 blocks) {
    detail::emulate({reinterpret_cast<detail::emulator_entry_point>(entry), kernel, "of a user's function",
                     blocks, threads, WarpWidth, max_shared_bytes, seed_});
  }

  // New memory is poisoned, so that a kernel that counts on zeros fails.
  void* allocate(i64 bytes) {
    void* memory = host_executor::allocate(bytes);
    fill(memory, detail::emulator_poison, bytes);
    return memory;
  }

  template <class Kernel>
  i64 resident_blocks() const {
    return detail::emulated_places;
  }

  std::string name() const {
    return "emulator with " + std::to_string(WarpWidth) + " lanes and seed " + std::to_string(seed_);
  }

 private:
  u64 seed_ = detail::default_emulator_seed();
};

using executor32 = executor<32>;
using executor64 = executor<64>;

}  // namespace colwarp::emulator
