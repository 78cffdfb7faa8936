// A look-back (look_back.hpp) for large states that round. A chain would have to fold those one after another
// to give the same bits each time. Here the tiles are the leaves of a fixed tree: the last tile under a node
// publishes that node's total, and a tile folds the earlier siblings of each of its ancestors.
#pragma once

#include "kernels/collective/look_back.hpp"

namespace colwarp::detail {

template <class A>
struct tile_tree {
  using state = state_of<A>;
  static constexpr int level_bits = 5;
  static constexpr int children = 1 << level_bits;
  using shared = uninitialized<state, 1>;

  tile_chain<A> nodes;  // level by level, from the leaves up
  i64 tiles;

  // Only nodes that have all their children are stored.
  COLWARP_DEVICE static i64 nodes_below(int level, i64 tiles) {
    i64 count = 0;
    for (int below = 0; below < level; ++below) count += tiles >> (below * level_bits);
    return count;
  }
  static i64 node_count(i64 tiles) { return nodes_below(divide_up(32, level_bits), tiles); }

  // All threads call it with the tile's total, and get the total of all earlier tiles. It syncs the block.
  template <block B>
  COLWARP_DEVICE state look_back(B block, i64 tile, const state& own, shared& before) const {
    if (block.warp() == 0) {
      const state found = climb(block, tile, own);
      if (block.lane() == 0) before[0] = found;
    }
    block.sync();
    return before[0];
  }

 private:
  // One warp calls it, and the result is in lane 0.
  template <block B>
  COLWARP_DEVICE state climb(B block, i64 tile, const state& own) const {
    state before = nodes.fold.identity();
    COLWARP_LOOP
    for (int level = 0;; ++level) {
      const i64 node = tile >> (level * level_bits);
      const i64 stored_at = nodes_below(level, tiles) + node;
      const bool is_last_under_node = (node + 1) << (level * level_bits) == tile + 1;
      if (is_last_under_node && block.lane() == 0)
        nodes.publish(block, stored_at, progress::own_total, nodes.fold.combine(before, own));
      if (node == 0) return before;
      const auto place = static_cast<int>(node % children);
      before = nodes.fold.combine(fold_nodes(block, stored_at - place, place), before);
    }
  }

  // The result is in lane 0.
  template <block B>
  COLWARP_DEVICE state fold_nodes(B block, i64 first, int count) const {
    state total = nodes.fold.identity();
    COLWARP_LOOP
    for (int done = 0; done < count; done += B::warp_width) {
      const int mine = done + block.lane();
      state seen = nodes.fold.identity();
      while (block.ballot(mine < count && nodes.read(block, first + mine, seen) == progress::nothing) != 0)
        block.pause();
      seen = reduce_warp(block, seen, nodes.fold);
      total = done == 0 ? seen : nodes.fold.combine(total, seen);
    }
    return total;
  }
};

}  // namespace colwarp::detail
