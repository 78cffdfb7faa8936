// Launches that the device may skip, so that the host need not wait to learn whether they are needed.
//
// They have only the blocks that fill the device, and so a skipped one costs next to nothing.
#pragma once

#include "kernels/collective/bitmap.hpp"
#include "kernels/collective/flag.hpp"
#include "kernels/device/each_index.hpp"

namespace colwarp::detail {

// A word that earlier kernels wrote lies in a range. Without a word it always holds.
struct condition {
  const u32* word = nullptr;
  u32 lowest = 1;
  u32 highest = ~u32{0};

  static condition unless(const u32* flag) { return {flag, 0, 0}; }
  COLWARP_DEVICE bool holds() const { return word == nullptr || (*word >= lowest && *word <= highest); }
};

// Calls step(block, i) for every i below `size`.
template <class Step>
struct each_index_if {
  static constexpr launch_shape shape = each_index<Step>::shape;
  template <block B>
  using shared = no_storage;

  condition when;
  i64 size;
  Step step;

  template <block B>
  COLWARP_DEVICE void operator()(B block, no_storage&) const {
    if (!when.holds()) return;
    COLWARP_LOOP
    for (i64 first = block.index() * B::tile; first < size; first += block.count() * B::tile) {
      for (int i = block.thread(); i < B::tile; i += B::threads) {
        if (first + i < size) step(block, first + i);
      }
    }
  }
};

// Calls step(block, row) for every row whose bit is `wanted`. Words without one cost only their load.
template <class Step>
struct each_marked_row_if {
  static constexpr launch_shape shape{.threads = 256, .items = 8, .min_resident = min_resident_of<Step>};
  template <block B>
  using shared = no_storage;

  condition when;
  bitmap marks;
  i64 size;
  bool wanted;
  Step step;

  template <block B>
  COLWARP_DEVICE void operator()(B block, no_storage&) const {
    if (!when.holds()) return;
    constexpr int warp_rows = 64 * B::warp_width;
    COLWARP_LOOP
    for (i64 first = (block.index() * B::warps + block.warp()) * warp_rows; first < size;
         first += block.count() * B::warps * warp_rows) {
      const u64 stored = marks.word(first + block.lane() * 64, size);
      const u64 mine = wanted ? stored : ~stored;
      COLWARP_LOOP
      for (u64 lanes = block.ballot(mine != 0); lanes != 0; lanes &= lanes - 1) {
        const int lane = block.count_ones(~lanes & (lanes - 1));
        const u64 bits = block.shuffle(mine, lane);
        COLWARP_LOOP
        for (int bit = block.lane(); bit < 64; bit += B::warp_width) {
          const i64 row = first + lane * 64 + bit;
          if (((bits >> bit) & 1) != 0 && row < size) step(block, row);
        }
      }
    }
  }
};

template <executor E, class Step>
void launch_each_if(E& device, condition when, i64 size, const Step& step) {
  launch_resident(device, each_index_if<Step>{when, size, step}, size);
}

template <executor E, class Step>
void launch_each_marked_if(E& device, condition when, bitmap marks, i64 size, bool wanted, const Step& step) {
  launch_resident(device, each_marked_row_if<Step>{when, marks, size, wanted, step}, size);
}

}  // namespace colwarp::detail
