#pragma once

#include "backends/common/host_block.hpp"

namespace colwarp::detail {

// One thread of an emulated block. Kernels reach the fibers only through it, so they need none of their
// headers.
class emulated_thread {
 public:
  virtual void sync() = 0;
  virtual void sync_warp() = 0;
  virtual void pause() = 0;
  // The words that all lanes of the warp offer.
  virtual const u32* exchange(u32 word) = 0;

  i64 block_index = 0;
  i64 block_count = 0;
  int id = 0;

 protected:
  ~emulated_thread() = default;
};

template <int Threads, int Items, int WarpWidth>
class emulated_block
    : public host_block<emulated_block<Threads, Items, WarpWidth>, Threads, Items, WarpWidth> {
 public:
  using lane_mask = choose<WarpWidth == 64, u64, u32>;

  explicit emulated_block(emulated_thread& self) : self_(&self) {}

  i64 index() const { return self_->block_index; }
  i64 count() const { return self_->block_count; }
  int thread() const { return self_->id; }

  void sync() const { self_->sync(); }
  void sync_warp() const { self_->sync_warp(); }
  void pause() const { self_->pause(); }

  lane_mask ballot(bool vote) const { return lanes_with(1, self_->exchange(vote ? 1 : 0)); }
  lane_mask match(u32 value, int) const { return lanes_with(value, self_->exchange(value)); }
  u32 shuffle_word(u32 word, int from_lane) const {
    return self_->exchange(word)[from_lane & (WarpWidth - 1)];
  }

 private:
  static lane_mask lanes_with(u32 wanted, const u32* offers) {
    lane_mask mask = 0;
    for (int lane = 0; lane < WarpWidth; ++lane) mask |= lane_mask{offers[lane] == wanted} << lane;
    return mask;
  }

  emulated_thread* self_;
};

using emulator_entry_point = void (*)(const void* kernel, emulated_thread& self, void* shared);

template <int WarpWidth, class Kernel>
void emulator_entry(const void* kernel, emulated_thread& self, void* shared) {
  using block_type = emulated_block<Kernel::shape.threads, Kernel::shape.items, WarpWidth>;
  using storage = typename Kernel::template shared<block_type>;
  static_assert(sizeof(storage) <= max_shared_bytes);
  (*static_cast<const Kernel*>(kernel))(block_type{self}, *static_cast<storage*>(shared));
}

}  // namespace colwarp::detail

// The entry point of a kernel that is compiled at run time.
#define COLWARP_EMULATOR_ENTRY(name, Kernel)                                            \
  void name(const void* kernel, colwarp::detail::emulated_thread& self, void* shared) { \
    colwarp::detail::emulator_entry<COLWARP_WARP_WIDTH, Kernel>(kernel, self, shared);  \
  }
