// Runs kernels in the GPU's own launch shapes, with a fiber for each thread and several blocks in turn.
#pragma once

#include <string>

#include "backends/emulator/entry.hpp"
#include "backends/emulator/launch.hpp"
#include "backends/host/executor.hpp"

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
    launch_compiled(detail::checked_entry<detail::emulator_entries<WarpWidth>, Kernel>(), &kernel,
                    detail::sized_bytes(kernel), blocks);
  }

  void launch_compiled(const detail::compiled_kernel& code, const void* kernel, int sized_bytes, i64 blocks) {
    const i64 shared_bytes = detail::max(code.storage_bytes, sized_bytes);
    if (shared_bytes > most_shared_bytes()) {
      detail::fail(error_kind::value, "emulator", "a kernel asks for ", shared_bytes,
                   " bytes of shared storage, but there are ", most_shared_bytes());
    }
    detail::emulate({.entry = reinterpret_cast<detail::emulator_entry_point>(const_cast<void*>(code.entry)),
                     .kernel = kernel,
                     .type_name = code.type_name,
                     .blocks = blocks,
                     .threads = code.threads,
                     .warp_width = WarpWidth,
                     .shared_bytes = shared_bytes,
                     .seed = seed_});
  }

  void launch_entry(void* entry, const void* kernel, int threads, i64 blocks) {
    launch_compiled({.entry = entry,
                     .threads = threads,
                     .storage_bytes = max_shared_bytes,
                     .type_name = "of a user's function"},
                    kernel, 0, blocks);
  }

  // New memory is poisoned, so that a kernel that counts on zeros fails.
  void* allocate(i64 bytes) {
    void* memory = host_executor::allocate(bytes);
    fill(memory, detail::emulator_poison, bytes);
    return memory;
  }

  template <class Kernel>
  i64 resident_blocks(const Kernel&) const {
    return detail::emulated_places;
  }
  i64 resident_blocks_of(const detail::compiled_kernel&, int /*sized_bytes*/) const {
    return detail::emulated_places;
  }
  // As on an H100, and on an AMD card.
  int most_shared_bytes() const { return (WarpWidth == 32 ? 227 : 64) * 1024; }

  std::string name() const {
    return "emulator with " + std::to_string(WarpWidth) + " lanes and seed " + std::to_string(seed_);
  }

 private:
  u64 seed_ = detail::default_emulator_seed();
};

// The build names a plugin's executor by these.
using executor32 = executor<32>;
using executor64 = executor<64>;

}  // namespace colwarp::emulator
