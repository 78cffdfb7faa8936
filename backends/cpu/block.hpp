#pragma once

#include <sched.h>

#include "backends/cpu/streamed_stores.hpp"
#include "backends/host/block.hpp"

namespace colwarp::detail {

// One thread that holds the whole tile, so barriers and warp collectives compile to nothing.
template <int Tile>
class serial_block : public host_block<serial_block<Tile>, 1, Tile, 1> {
 public:
  using lane_mask = u32;

  serial_block(i64 index, i64 count, streamed_stores& streamed)
      : index_(index), count_(count), streamed_(&streamed) {}

  i64 index() const { return index_; }
  i64 count() const { return count_; }
  int thread() const { return 0; }

  void sync() const {}
  void sync_warp() const {}
  lane_mask ballot(bool vote) const { return vote ? 1 : 0; }
  template <trivially_copyable T>
  T shuffle(const T& value, int) const {
    return value;
  }
  lane_mask match(u32, int) const { return 1; }
  void pause() const { sched_yield(); }

  // The processor follows a longer stretch by itself.
  void prefetch(const void* from, i64 bytes) const {
    const u64 last = address_of(from) + min(bytes, 16 * cache_line) - 1;
    for (u64 at = address_of(from); at < last; at += cache_line)
      __builtin_prefetch(reinterpret_cast<const void*>(at));
    __builtin_prefetch(reinterpret_cast<const void*>(last));
    asm volatile("");  // or GCC drops the call, as one with no effect
  }

  void copy_once(void* to, const void* from, i64 bytes) const {
    streamed_->copy(static_cast<u8*>(to), static_cast<const u8*>(from), bytes);
  }

 private:
  i64 index_;
  i64 count_;
  streamed_stores* streamed_;
};

template <class Kernel>
inline constexpr int serial_tile_of = max(Kernel::shape.tile(), 1);
template <class Kernel>
  requires(Kernel::serial_tile > 0)
inline constexpr int serial_tile_of<Kernel> = Kernel::serial_tile;

using cpu_entry_point = void (*)(const void* kernel, i64 index, i64 count);

// The entry allots the sized storage, since GCC inlines no function that calls alloca.
template <class Kernel>
inline void run_serial_block(const Kernel& kernel, i64 index, i64 count, void* sized) {
  using block_type = serial_block<serial_tile_of<Kernel>>;
  // A local copy tells the compiler that the kernel's own stores leave its arguments alone.
  const Kernel arguments = kernel;
  streamed_stores streamed;
  if constexpr (!compiles_host_kernels) {
    static_cast<void>(arguments);
  } else if constexpr (sizes_its_storage<Kernel>) {
    arguments(block_type{index, count, streamed}, *static_cast<sized_storage*>(sized));
  } else {
    uninitialized<typename Kernel::template shared<block_type>, 1> storage;
    arguments(block_type{index, count, streamed}, storage[0]);
  }
  streamed.finish();
}

template <class Kernel>
void cpu_entry(const void* kernel, i64 index, i64 count) {
  const auto& typed = *static_cast<const Kernel*>(kernel);
  run_serial_block(typed, index, count, __builtin_alloca(sized_bytes(typed)));
}

}  // namespace colwarp::detail

// The entry point of a kernel that is compiled at run time.
#define COLWARP_CPU_ENTRY(name, Kernel)                       \
  void name(const void* kernel, long index, long count) {     \
    colwarp::detail::cpu_entry<Kernel>(kernel, index, count); \
  }
