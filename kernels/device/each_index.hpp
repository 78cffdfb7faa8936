// A parallel for: the kernel around a step that handles one index.
#pragma once

#include "kernels/device/executor.hpp"

namespace colwarp {
namespace detail {

// A step that mostly waits for memory may ask for more blocks at once, and so for fewer registers.
template <class Step>
inline constexpr int min_resident_of = 1;
template <class Step>
  requires(Step::min_resident > 0)
inline constexpr int min_resident_of<Step> = Step::min_resident;

// Calls step(block, i) for every i below `size`, where the steps need no help from each other.
template <class Step>
struct each_index {
  static constexpr launch_shape shape{.threads = 256, .items = 1, .min_resident = min_resident_of<Step>};
  template <block B>
  using shared = no_storage;

  i64 size;
  Step step;

  template <block B>
  COLWARP_DEVICE void operator()(B block, no_storage&) const {
    for (int i = block.thread(); i < B::tile; i += B::threads) {
      const i64 index = block.index() * B::tile + i;
      if (index < size) step(block, index);
    }
  }
};

}  // namespace detail

// A parallel for. Past `size` a warp is not whole, so a step takes no collective step with others.
template <executor E, class Step>
void launch_each(E& device, i64 size, const Step& step) {
  detail::launch_over(device, detail::each_index<Step>{size, step}, size);
}

namespace detail {

// The same over the rows of a bitmap. Warps stay whole, for write_bit, so a step also sees rows past `size`.
template <executor E, class Step>
void launch_each_bit(E& device, i64 size, const Step& step) {
  launch_each(device, round_up(size, 64), step);
}

}  // namespace detail
}  // namespace colwarp
