#pragma once

#include <string>

#include "backends/common/host_executor.hpp"
#include "backends/common/thread_pool.hpp"
#include "backends/cpu/block.hpp"
#include "colwarp/detail/host_space.hpp"

namespace colwarp::detail {

// The process's own pool, with the caller's allocator or else the heap.
class process_space final : public host_space {
 public:
  explicit process_space(std::shared_ptr<allocator> source = {}) : memory_(std::move(source)) {}

  void run(i64 count, const std::function<void(i64)>& block) override {
    thread_pool::get().run(count, block);
  }
  int threads() const override { return thread_pool::get().threads(); }
  void* allocate(i64 bytes) override { return memory_.allocate(bytes); }
  void deallocate(void* memory, i64 bytes) override { memory_.deallocate(memory, bytes); }
  std::string name() const override { return std::to_string(threads()) + " host threads"; }

 private:
  host_executor memory_;
};

}  // namespace colwarp::detail

namespace colwarp::cpu {

class executor : public detail::host_executor {
 public:
  executor() : executor(std::shared_ptr<allocator>()) {}
  explicit executor(std::shared_ptr<allocator> source)
      : space_(std::make_shared<detail::process_space>(std::move(source))) {}
  explicit executor(std::shared_ptr<detail::host_space> space) : space_(std::move(space)) {}

  template <class Kernel>
  void launch(const Kernel& kernel, i64 blocks) {
    launch_entry(reinterpret_cast<void*>(&detail::cpu_entry<Kernel>), &kernel, 1, blocks);
  }

  void launch_entry(void* entry, const void* kernel, int /*threads*/, i64 blocks) {
    space_->run(blocks,
                [&](i64 index) { reinterpret_cast<detail::cpu_entry_point>(entry)(kernel, index, blocks); });
  }

  template <class Kernel>
  i64 resident_blocks() const {
    return 4 * i64{space_->threads()};
  }

  void* allocate(i64 bytes) {
    void* memory = space_->allocate(bytes);
    usage().add(bytes);
    return memory;
  }
  void deallocate(void* memory, i64 bytes) {
    space_->deallocate(memory, bytes);
    usage().add(-bytes);
  }

  std::string name() const { return space_->name(); }

 private:
  std::shared_ptr<detail::host_space> space_;
};

}  // namespace colwarp::cpu
