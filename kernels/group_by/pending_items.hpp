// Going through the few items of a thread that have work left, as those that missed a block's cache.
#pragma once

#include "kernels/device/block.hpp"

namespace colwarp::detail {

inline constexpr int no_item = -1;

// Each lane takes its next pending item, so that a warp makes only as many calls as its busiest lane needs.
// All lanes call work(item) together, with no_item once they have none left.
template <block B, class IsPending, class Work>
COLWARP_DEVICE void for_each_pending(B block, IsPending is_pending, Work work) {
  u32 left = 0;
  if constexpr (B::warp_width == 1) {
    // Mostly there are none, which vector instructions find out.
    for (int item = 0; item < B::items; ++item) left |= is_pending(item) ? 1 : 0;
    if (left == 0) return;
    COLWARP_LOOP
    for (int item = 0; item < B::items; ++item) {
      if (is_pending(item)) work(item);
    }
  } else {
    static_assert(B::items <= 32, "each item needs a bit of `left`");
    COLWARP_UNROLL
    for (int item = 0; item < B::items; ++item) left |= is_pending(item) ? u32{1} << item : 0;
    COLWARP_LOOP
    for (; block.ballot(left != 0) != 0; left &= left - 1)
      work(left == 0 ? no_item : block.count_ones(~left & (left - 1)));
  }
}

// These two reach an item by comparisons, since an index would move the array out of a GPU's registers.
template <block B, class T>
COLWARP_DEVICE T item_at(B, const T (&items)[B::items], int wanted) {
  if constexpr (B::warp_width == 1) return items[wanted];
  T found = items[0];
  COLWARP_UNROLL
  for (int item = 1; item < B::items; ++item) {
    const T value = items[item];  // read first, or Clang chooses between the addresses
    found = item == wanted ? value : found;
  }
  return found;
}

template <block B, class T>
COLWARP_DEVICE void set_item(B, T (&items)[B::items], int wanted, T value) {
  if constexpr (B::warp_width == 1) {
    items[wanted] = value;
  } else {
    COLWARP_UNROLL
    for (int item = 0; item < B::items; ++item) items[item] = item == wanted ? value : items[item];
  }
}

}  // namespace colwarp::detail
