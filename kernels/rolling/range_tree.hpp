// A segment tree with 8 children to a node, for the total of any range of leaves.
//
// Each node also stores the prefix and the suffix among its siblings. A query climbs from both ends and takes
// one of those at either end of each level. It never subtracts, so it suits min and max and cancels no
// digits.
#pragma once

#include "kernels/collective/aggregator.hpp"
#include "kernels/collective/column_view.hpp"
#include "kernels/groups/conditional.hpp"

namespace colwarp::detail {

// Each level holds the totals of the groups of the level below. Levels lie one after another in three arrays.
template <class A>
struct range_tree {
  using state = state_of<A>;
  static constexpr int group = 8;

  A fold;
  i64 leaves;
  state* totals;
  state* prefixes;  // from the start of the node's group through the node
  state* suffixes;  // from the node to the end of its group

  static i64 node_count(i64 leaves) {
    return leaves <= 1 ? 1 : leaves + node_count(divide_up(leaves, group));
  }

  // Levels are ranges of nodes. The top one is a single group, which needs no scan.
  COLWARP_DEVICE static bool is_top(row_range level) { return level.size() <= group; }
  COLWARP_DEVICE static row_range above(row_range level) {
    return {level.end, level.end + divide_up(level.size(), group)};
  }

  COLWARP_DEVICE state fold_leaves(row_range range) const {
    state left = fold.identity();
    state right = fold.identity();
    u64 begin = range.begin;
    u64 end = range.end;
    COLWARP_LOOP
    for (u64 level = 0, size = leaves; begin < end; level += size, size = (size + group - 1) / group) {
      if (begin / group == (end - 1) / group) {
        COLWARP_LOOP
        for (; begin < end; ++begin) left = fold.combine(left, totals[level + begin]);
        break;
      }
      left = fold.combine(left, suffixes[level + begin]);
      right = fold.combine(prefixes[level + end - 1], right);
      begin = begin / group + 1;
      end = (end - 1) / group;
    }
    return fold.combine(left, right);
  }
};

// Scans a few levels from the lowest up. A block takes a whole subtree at a time, so it waits for no other.
template <class A>
struct scan_tree_levels {
  static constexpr int levels = 3;
  static constexpr launch_shape shape{.threads = 256, .items = 2};
  static constexpr int subtree_nodes = shape.tile();  // in the lowest level
  static_assert(subtree_nodes == range_tree<A>::group * range_tree<A>::group * range_tree<A>::group);
  template <block B>
  using shared = no_storage;

  condition when;
  range_tree<A> tree;
  row_range lowest;

  template <block B>
  COLWARP_DEVICE void operator()(B block, no_storage&) const {
    if (!when.holds()) return;
    COLWARP_LOOP
    for (i64 subtree = block.index(); subtree * subtree_nodes < lowest.size(); subtree += block.count()) {
      row_range level = lowest;
      COLWARP_LOOP
      for (int nodes = subtree_nodes; nodes > 1 && !tree.is_top(level); nodes /= tree.group) {
        const i64 end = min((subtree + 1) * nodes, level.size());
        COLWARP_LOOP
        for (i64 index = subtree * nodes + block.thread(); index < end; index += B::threads)
          scan_to(level, index);
        level = tree.above(level);
        block.sync();
      }
    }
  }

 private:
  // From both ends of the node's group. The first node gives the next level its total.
  COLWARP_DEVICE void scan_to(row_range level, i64 index) const {
    const auto place = static_cast<int>(index % tree.group);
    const i64 node = level.begin + index;
    const auto size = static_cast<int>(min<i64>(level.end - (node - place), tree.group));
    const auto* totals = tree.totals + (node - place);
    auto prefix = totals[0];
    auto suffix = totals[place];
    COLWARP_LOOP
    for (int i = 1; i <= place; ++i) prefix = tree.fold.combine(prefix, totals[i]);
    COLWARP_LOOP
    for (int i = place + 1; i < size; ++i) suffix = tree.fold.combine(suffix, totals[i]);
    tree.prefixes[node] = prefix;
    tree.suffixes[node] = suffix;
    if (place == 0) tree.totals[level.end + index / tree.group] = suffix;
  }
};

}  // namespace colwarp::detail
