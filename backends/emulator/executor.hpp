// Runs kernels in the GPU's own launch shapes, with a fiber for each thread and several blocks in turn.
#pragma once

#include <boost/core/demangle.hpp>
#include <string>
#include <typeinfo>

#include "backends/common/host_executor.hpp"
#include "backends/emulator/team.hpp"

namespace colwarp::emulator {

template <int WarpWidth>
class executor : public detail::host_executor {
 public:
  template <class Kernel>
  void launch(const Kernel& kernel, i64 blocks) {
    launch_entry(reinterpret_cast<void*>(&detail::emulator_entry<WarpWidth, Kernel>), &kernel,
                 Kernel::shape.threads, blocks, typeid(Kernel).name());
  }

  void launch_entry(void* entry, const void* kernel, int threads, i64 blocks,
                    const char* name = "a user's function") {
    const auto places = static_cast<int>(detail::min(blocks, interleaved_blocks));
    std::vector<detail::emulated_team> teams(places, detail::emulated_team(threads, WarpWidth));
    detail::fiber_scheduler scheduler;
    const bool ended = scheduler.run(places * threads, [&](int fiber) {
      detail::emulated_team& team = teams[fiber / threads];
      detail::team_member self(scheduler, team, fiber % threads, blocks);
      for (self.block_index = fiber / threads; self.block_index < blocks; self.block_index += places) {
        if (self.id == 0) fill(team.shared, poison, max_shared_bytes);
        scheduler.arrive(team.end_of_block, threads);
        reinterpret_cast<detail::emulator_entry_point>(entry)(kernel, self, team.shared);
        scheduler.arrive(team.end_of_block, threads);
      }
    });
    if (!ended) {
      detail::fail(error_kind::backend, "emulator",
                   "not all threads reached a barrier or warp collective in ", boost::core::demangle(name));
    }
  }

  // New memory is poisoned, so that a kernel that counts on zeros fails.
  void* allocate(i64 bytes) {
    void* memory = host_executor::allocate(bytes);
    fill(memory, poison, bytes);
    return memory;
  }

  template <class Kernel>
  i64 resident_blocks() const {
    return interleaved_blocks;
  }

  std::string name() const { return "emulator with " + std::to_string(WarpWidth) + " lanes"; }

 private:
  static constexpr i64 interleaved_blocks = 3;
  static constexpr u8 poison = 0xa5;
};

using executor32 = executor<32>;
using executor64 = executor<64>;

}  // namespace colwarp::emulator
