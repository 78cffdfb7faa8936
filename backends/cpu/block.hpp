#pragma once

#include <sched.h>

#include "backends/common/host_block.hpp"

namespace colwarp::detail {

// One thread that holds the whole tile, so barriers and warp collectives compile to nothing.
template <int Tile>
class serial_block : public host_block<serial_block<Tile>, 1, Tile, 1> {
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
  void pause() const { sched_yield(); }

 private:
  i64 index_;
  i64 count_;
};

using cpu_entry_point = void (*)(const void* kernel, i64 index, i64 count);

template <class Kernel>
void cpu_entry(const void* kernel, i64 index, i64 count) {
  using block_type = serial_block<max(Kernel::shape.tile(), 1)>;
  // A local copy tells the compiler that the kernel's own stores leave its arguments alone.
  const Kernel arguments = *static_cast<const Kernel*>(kernel);
  uninitialized<typename Kernel::template shared<block_type>, 1> storage;
  arguments(block_type{index, count}, storage[0]);
}

}  // namespace colwarp::detail

// The entry point of a kernel that is compiled at run time.
#define COLWARP_CPU_ENTRY(name, Kernel)                       \
  void name(const void* kernel, long index, long count) {     \
    colwarp::detail::cpu_entry<Kernel>(kernel, index, count); \
  }
