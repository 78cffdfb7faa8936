// The rows of a tile's windows in shared storage, with binary trees for the fold of any range of them.
// Each tree is small enough for one warp to build, so its levels need no sync of the block.
#pragma once

#include "kernels/collective/aggregator.hpp"
#include "kernels/collective/tile_validity.hpp"
#include "kernels/rolling/tile_folds.hpp"

namespace colwarp::detail {

// F is one of tile_folds.hpp.
template <class F>
struct tile_rows {
  using state = state_of<F>;
  static constexpr int columns = F::tuning.columns;
  static constexpr int leaves = F::tuning.leaves;
  static constexpr int leaf_rows = F::tuning.leaf_rows;
  static constexpr int capacity = F::tuning.capacity();
  static constexpr int longest_walk = 3 * leaf_rows;  // more rows come from the tree

  static constexpr int tree_leaves = 32 * leaves / F::tuning.shape.threads;

  alignas(bytes16) u64 items[columns][capacity];
  uninitialized<state, 2 * leaves> nodes;  // node n has the children 2n and 2n + 1
  tile_validity<capacity> present;         // only if there are nulls

  // Turns `size` stored values into items, and builds the trees for ranges of up to `longest` rows. They are
  // ready after the next sync. Returns whether this thread met an extreme.
  template <block B>
  COLWARP_DEVICE bool build(B block, const F& fold, int size, bool has_nulls, int longest) {
    if (has_nulls) present.scan_counts(block);
    const u32 whole_end = leaves + static_cast<u32>(size) / leaf_rows;
    bool is_extreme = false;
    COLWARP_LOOP
    for (int first = block.warp() * tree_leaves; first * leaf_rows < size; first += B::warps * tree_leaves) {
      COLWARP_LOOP
      for (int leaf = first + block.lane(); leaf < first + tree_leaves && leaf * leaf_rows < size;
           leaf += B::warp_width)
        is_extreme |= fold_leaf(fold, leaf, size, has_nulls);
      if (longest <= longest_walk) continue;
      const u32 begin = leaves + first, end = min(begin + tree_leaves, whole_end);
      COLWARP_UNROLL
      for (int level = 1; 1 << level <= tree_leaves; ++level) {
        block.sync_warp();
        COLWARP_UNROLL
        for (int step = 0; step < tree_leaves >> level; step += B::warp_width) {
          const u32 node = (begin >> level) + step + block.lane();
          if (node < end >> level) nodes[node] = fold.combine(nodes[2 * node], nodes[2 * node + 1]);
        }
      }
    }
    return is_extreme;
  }

  COLWARP_DEVICE state add_row(const F& fold, const state& total, int place) const {
    u64 row[columns];
    COLWARP_UNROLL
    for (int column = 0; column < columns; ++column) row[column] = items[column][place];
    return fold.add(total, row, place);
  }

  COLWARP_DEVICE state add_rows(const F& fold, state total, int begin, int end) const {
    COLWARP_LOOP
    for (int place = begin; place < end; ++place) total = add_row(fold, total, place);
    return total;
  }

  // The same where there are seldom more than Usual.
  template <int Usual>
  COLWARP_DEVICE state add_few_rows(const F& fold, state total, int begin, int end) const {
    COLWARP_UNROLL
    for (int i = 0; i < Usual; ++i) {
      if (i < end - begin) total = add_row(fold, total, begin + i);
    }
    return add_rows(fold, total, begin + Usual, end);
  }

  COLWARP_DEVICE state add_range(const F& fold, state total, int begin, int end) const {
    if (end - begin > longest_walk) {
      const u32 low = static_cast<u32>(begin + leaf_rows - 1) / leaf_rows;
      const u32 high = static_cast<u32>(end) / leaf_rows;
      total = add_rows(fold, total, static_cast<int>(high * leaf_rows), end);
      total = add_nodes(fold, total, leaves + low, leaves + high);
      end = static_cast<int>(low * leaf_rows);
    }
    if constexpr (sizeof(state) <= sizeof(u64)) {
      // Two loads are then in flight.
      COLWARP_LOOP
      for (; begin + 1 < end; begin += 2) total = add_row(fold, add_row(fold, total, begin), begin + 1);
      return begin < end ? add_row(fold, total, begin) : total;
    }
    return add_rows(fold, total, begin, end);
  }

 private:
  // Returns whether it has an extreme.
  COLWARP_DEVICE bool fold_leaf(const F& fold, int leaf, int size, bool has_nulls) {
    const int first = leaf * leaf_rows;
    if constexpr (requires { fold.numbers; }) convert_to_doubles(fold, first);
    bool is_extreme = false;
    const auto fold_rows = [&](u32 valid) {
      state total = fold.identity();
      COLWARP_UNROLL
      for (int i = 0; i < leaf_rows; ++i) {
        COLWARP_UNROLL
        for (int column = 0; column < columns; ++column) {
          bool is_this_extreme = false;
          const u64 item = fold.item(items[column][first + i], is_this_extreme);
          const bool is_valid = ((valid >> i) & 1) != 0;
          items[column][first + i] = is_valid ? item : F::null_item;
          is_extreme |= is_valid && is_this_extreme;
        }
        total = add_row(fold, total, first + i);
      }
      nodes[leaves + leaf] = total;
    };
    if (!has_nulls && first + leaf_rows <= size) {
      fold_rows(~u32{0});
    } else {
      const u32 staged = (u32{1} << min(size - first, int{leaf_rows})) - 1;
      fold_rows(has_nulls ? staged & present.template run<leaf_rows>(first).words[0] : staged);
    }
    return is_extreme;
  }

  // Climbs from both ends of some leaves to the roots.
  COLWARP_DEVICE state add_nodes(const F& fold, state total, u32 begin, u32 end) const {
    COLWARP_LOOP
    for (; begin < end && begin >= 2 * leaves / tree_leaves; begin = (begin + 1) / 2, end /= 2) {
      if (begin % 2 != 0) total = fold.combine(total, nodes[begin]);
      if (end % 2 != 0) total = fold.combine(total, nodes[end - 1]);
    }
    COLWARP_LOOP
    for (; begin < end; ++begin) total = fold.combine(total, nodes[begin]);
    return total;
  }

  COLWARP_DEVICE void convert_to_doubles(const F& fold, int first) {
    COLWARP_UNROLL
    for (int column = 0; column < columns; ++column) {
      const number_column& numbers = fold.numbers[column];
      if (numbers.format.mantissa_bits == 52) continue;
      COLWARP_LOOP
      for (int i = 0; i < leaf_rows; ++i)
        items[column][first + i] = bit_cast<u64>(exact_double(numbers, items[column][first + i]));
    }
  }
};

}  // namespace colwarp::detail
