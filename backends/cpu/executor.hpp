#pragma once

#include <string>

#include "backends/common/host_executor.hpp"
#include "backends/cpu/block.hpp"
#include "backends/cpu/thread_pool.hpp"

namespace colwarp::cpu {

class executor : public detail::host_executor {
 public:
  template <class Kernel>
  void launch(const Kernel& kernel, i64 blocks) {
    launch_entry(reinterpret_cast<void*>(&detail::cpu_entry<Kernel>), &kernel, 1, blocks);
  }

  void launch_entry(void* entry, const void* kernel, int /*threads*/, i64 blocks) {
    detail::thread_pool::get().run(
        blocks, [&](i64 index) { reinterpret_cast<detail::cpu_entry_point>(entry)(kernel, index, blocks); });
  }

  template <class Kernel>
  i64 resident_blocks() const {
    return 4 * i64{detail::thread_pool::get().threads()};
  }

  std::string name() const { return std::to_string(detail::thread_pool::get().threads()) + " host threads"; }
};

}  // namespace colwarp::cpu
