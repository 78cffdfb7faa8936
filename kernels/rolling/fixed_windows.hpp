// Fixed windows: the choice of kernel for an aggregator, and the totals of the gaps of long windows.
//
// The gap (slide_job.hpp) is the middle part that all of a block's windows share. fold_blocks folds the
// column once, a range_tree is built over its totals, and fold_gap reads each block's gap from that tree.
// A short gap may be left to its block instead, and a longer one to several (shared_gap.hpp).
#pragma once

#include "kernels/bitmap/kernels.hpp"
#include "kernels/rolling/range_tree.hpp"
#include "kernels/rolling/slide_states.hpp"
#include "kernels/rolling/slide_values.hpp"

namespace colwarp::detail {

inline constexpr i64 largest_small_state = 16;

template <class T, class A>
inline constexpr bool can_slide = sizeof(state_of<A>) <= largest_small_state ||
                                  (slide_cell_bytes<T, A> <= 256 && sizeof(state_of<A>) <= 128);

template <class T, class A>
using slide_windows =
    choose<sizeof(state_of<A>) <= largest_small_state, slide_states<T, A>, slide_values<T, A>>;

// Each block folds `block_rows` rows, and on the way its first `head_rows`.
template <class T, class A>
struct fold_blocks {
  static constexpr launch_shape shape{.threads = 128, .items = 1};
  template <block B>
  using shared = uninitialized<per_warp<B, state_of<A>>, 2>;

  column_view rows;
  A fold;
  i64 first_row;
  i64 block_rows;
  i64 head_rows;
  state_of<A>* heads;
  state_of<A>* totals;

  template <block B>
  COLWARP_DEVICE void operator()(B block, shared<B>& storage) const {
    const auto row_at = [&](i64 offset) {
      return clamp(first_row + block.index() * block_rows + offset, i64{0}, rows.size);
    };
    const auto head = fold_rows<T>(block, rows, {row_at(0), row_at(head_rows)}, fold, storage[0]);
    const auto rest = fold_rows<T>(block, rows, {row_at(head_rows), row_at(block_rows)}, fold, storage[1]);
    if (block.thread() != 0) return;
    heads[block.index()] = head;
    totals[block.index()] = fold.combine(head, rest);
  }
};

// The gap of block i is some whole blocks of rows from the i-th on, and the head of the next.
template <class A>
struct fold_gap {
  range_tree<A> block_tree;
  const state_of<A>* heads;
  window_frame frame;
  bit_counts valid;
  row_range gap;  // of block 0
  i64 block_rows;
  counted<state_of<A>>* gap_totals;

  template <block B>
  COLWARP_DEVICE void operator()(B block, i64 index) const {
    const i64 last = index + gap.size() / block_rows;
    gap_totals[index] = {block_tree.fold.combine(block_tree.fold_leaves({index, last}), heads[last]),
                         valid.within(block, frame.clamped(index * block_rows, gap))};
  }
};

}  // namespace colwarp::detail
