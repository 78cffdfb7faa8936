#pragma once

#include <string>

#include "backends/common/host_executor.hpp"
#include "backends/cpu/thread_pool.hpp"

namespace colwarp::cpu {

// One thread that holds the whole tile, so barriers and warp collectives compile to nothing.
template <int Tile>
class serial_block : public detail::host_block<serial_block<Tile>, 1, Tile, 1> {
 public:
  using lane_mask = u32;

  serial_block(i64 index, i64 count) : index_(index), count_(count) {}

  i64 index() const { return index_; }
  i64 count() const { return count_; }
  int thread() const { return 0; }

  void sync() const {}
  void sync_warp() const {}
  lane_mask ballot(bool vote) const { return vote ? 1 : 0; }
  template <class T>
  T shuffle(const T& value, int) const {
    return value;
  }
  lane_mask match(u32, int) const { return 1; }
  void pause() const { std::this_thread::yield(); }

 private:
  i64 index_;
  i64 count_;
};

class executor : public detail::host_executor {
 public:
  template <class Kernel>
  void launch(const Kernel& kernel, i64 blocks) {
    using block_type = serial_block<Kernel::shape.tile()>;
    detail::thread_pool::get().run(blocks, [&](i64 index) {
      // A local copy tells the compiler that the kernel's own stores leave its arguments alone.
      const Kernel arguments = kernel;
      uninitialized<typename Kernel::template shared<block_type>, 1> storage;
      arguments(block_type{index, blocks}, storage[0]);
    });
  }

  template <class Kernel>
  i64 resident_blocks() const {
    return 4 * i64{detail::thread_pool::get().threads()};
  }

  std::string name() const { return std::to_string(detail::thread_pool::get().threads()) + " host threads"; }
};

}  // namespace colwarp::cpu
