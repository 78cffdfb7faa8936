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
  using shared = uninitialized<state, divide_up(32, level_bits)>;  // the earlier siblings on each level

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
  COLWARP_DEVICE state look_back(B block, i64 tile, const state& own, shared& siblings) const {
    const A& fold = nodes.fold;
    const auto publish_if_last = [&](int level, const state& before) {
      const i64 ended = (tile + 1) >> (level * level_bits);
      if (block.thread() != 0 || ended << (level * level_bits) != tile + 1) return;
      nodes.publish(block, nodes_below(level, tiles) + ended - 1, progress::own_total,
                    level == 0 ? own : fold.combine(before, own));
    };
    publish_if_last(0, own);
    const int levels = max<int>(divide_up(64 - block.leading_zeros(static_cast<u64>(tile)), level_bits), 1);
    // Each warp waits for another level.
    COLWARP_LOOP
    for (int level = block.warp(); level < levels; level += B::warps) {
      const i64 node = tile >> (level * level_bits);
      const auto place = static_cast<int>(node % children);
      const state total = fold_nodes(block, nodes_below(level, tiles) + node - place, place);
      if (block.lane() == 0) siblings[level] = total;
      // After the sync, each of these many nodes would wait for the one before it.
      if (level == 0) publish_if_last(1, total);
    }
    block.sync();
    state before = siblings[0];
    COLWARP_LOOP
    for (int level = 1; level < levels; ++level) {
      before = fold.combine(siblings[level], before);
      publish_if_last(level + 1, before);
    }
    return before;
  }

 private:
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
