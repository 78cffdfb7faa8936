// Windows of one length, at a cost that does not depend on it.
//
// Cut the rows into segments as long as the window. Every window is then a suffix of one segment followed by
// a prefix of the next, so two scans and one more combine give them all (van Herk, Gil and Werman).
#pragma once

#include "kernels/rolling/frame.hpp"
#include "kernels/rolling/range_tree.hpp"

namespace colwarp::detail {

// Items are odd, which spares bank conflicts.
constexpr launch_shape slide_shape(u64 state_bytes) {
  if (state_bytes <= 4) return {.threads = 256, .items = 17, .min_resident = 4};
  if (state_bytes <= 8) return {.threads = 256, .items = 9, .min_resident = 5};
  if (state_bytes <= 16) return {.threads = 256, .items = 5};
  return {.threads = 128, .items = state_bytes <= 56 ? 3 : 1};
}
inline constexpr u64 largest_sliding_state = 128;

// Which items of a tile hold a value, and how many of them lie in any range.
template <block B>
class presence {
 public:
  // bits_from(i) gives the 32 bits from item i on. The bits are ready on return, and the counts after the
  // next sync.
  template <class BitsFrom>
  COLWARP_DEVICE void build(B block, BitsFrom bits_from) {
    for (int i = block.thread(); i < word_count; i += B::threads) words_[i].bits = bits_from(i * 32);
    block.sync();
    if (block.warp() != 0) return;
    u32 total = 0;
    for (int i = block.lane(); i < round_up(word_count, B::warp_width); i += B::warp_width) {
      const u32 ones = i < word_count ? block.count_ones(words_[i].bits) : 0;
      const u32 through = total + scan_warp(block, ones, plus<u32>{});
      if (i < word_count) words_[i].ones_before = through - ones;
      total = block.shuffle(through, B::warp_width - 1);
    }
  }

  COLWARP_DEVICE bool operator[](u32 item) const {
    return ((words_[item / 32].bits >> (item % 32)) & 1) != 0;
  }

  COLWARP_DEVICE u32 before(B block, u32 item) const {
    const word held = words_[item / 32];
    return held.ones_before + block.count_ones(held.bits & ((u32{1} << (item % 32)) - 1));
  }

 private:
  static constexpr int word_count = B::tile / 32;
  struct alignas(8) word {
    u32 bits, ones_before;
  };
  word words_[word_count];
};

// A window longer than half a tile loads two halves, the rows that leave and the rows that enter. The `gap`
// rows between them are in every window of the block, and come already folded.
template <class T, class A>
struct slide_windows {
  using state = state_of<A>;
  static constexpr launch_shape shape = slide_shape(sizeof(state));
  static constexpr int longest_segment = shape.tile() / 2;

  template <block B>
  struct shared {
    uninitialized<state, B::tile> suffixes, prefixes;
    per_warp<B, state> suffix_totals, prefix_totals;
    presence<B> present;
  };

  column_view rows;
  A fold;
  i64 window_start;  // from its own row
  i64 min_periods;
  window_output<result_of<A>> out;
  int segment;
  int block_rows;  // results that one block writes
  i64 gap;
  const counted<state>* gap_totals;

  template <block B>
  COLWARP_DEVICE void operator()(B block, shared<B>& tile) const {
    const i64 first_row = block.index() * block_rows;
    const auto between = gap == 0 ? counted<state>{fold.identity(), 0} : gap_totals[block.index()];
    const bool is_full = load(block, first_row + window_start, tile);
    block.sync();
    state* items = tile.suffixes.values;
    scan_equal_segments<sweep::prefixes>(block, items, tile.prefixes.values, segment, fold,
                                         tile.prefix_totals);
    scan_equal_segments<sweep::suffixes>(block, items, items, segment, fold, tile.suffix_totals);
    block.sync();

    const auto results = out.from(first_row);
    const auto size = static_cast<int>(min<i64>(block_rows, rows.size - first_row));
    const auto write_all = [&](auto count_in_tile) {
      for (int i = block.thread(); i < block_rows; i += B::threads) {
        const i64 count = between.count + count_in_tile(i);
        results.write(block, i, size, count >= min_periods, [&] {
          const state window =
              fold.combine(fold.combine(items[i], between.state), tile.prefixes[i + segment]);
          return out.finish_checked(block, first_row + i, fold, window, count);
        });
      }
    };
    if (is_full) {
      write_all([&](int) { return segment; });
    } else {
      write_all(
          [&](int i) { return tile.present.before(block, i + segment) - tile.present.before(block, i); });
    }
  }

 private:
  // Null rows, and those outside the column, become the identity. Returns whether there can be none.
  template <block B>
  COLWARP_DEVICE bool load(B block, i64 first_row, shared<B>& tile) const {
    const auto row_of = [&](int i) { return first_row + i + (i < longest_segment ? 0 : gap); };
    const auto for_mine = [&](auto use) {
      COLWARP_UNROLL
      for (int item = 0; item < B::items; ++item) use(item, block.thread() + item * B::threads);
    };
    uninitialized<T, B::items> values;
    const bool is_inside = first_row >= 0 && first_row + gap + B::tile <= rows.size;
    if (is_inside) {
      for_mine([&](int item, int i) { values[item] = rows.get<T>(row_of(i)); });
    } else {
      for_mine([&](int item, int i) { values[item] = rows.get<T>(clamp(row_of(i), i64{0}, rows.size - 1)); });
    }
    if (is_inside && !rows.validity.is_present()) {
      for_mine([&](int item, int i) { tile.suffixes[i] = lift(fold, values[item], row_of(i)); });
      return true;
    }
    tile.present.build(block, [&](int i) -> u32 {
      const i64 missing = max(-row_of(i), i64{0});
      return missing >= 32 ? 0
                           : static_cast<u32>(rows.validity.word(row_of(i) + missing, rows.size) << missing);
    });
    for_mine([&](int item, int i) {
      tile.suffixes[i] = tile.present[i] ? lift(fold, values[item], row_of(i)) : fold.identity();
    });
    return false;
  }
};

// One block folds one stretch of rows, and on the way its first `head_rows`.
template <class T, class A>
struct fold_stretches {
  static constexpr launch_shape shape{.threads = 128, .items = 1};
  template <block B>
  using shared = uninitialized<per_warp<B, state_of<A>>, 2>;

  column_view rows;
  A fold;
  i64 first_row;
  i64 stretch_rows;
  i64 head_rows;
  state_of<A>* heads;
  state_of<A>* totals;

  template <block B>
  COLWARP_DEVICE void operator()(B block, shared<B>& storage) const {
    const auto row_at = [&](i64 offset) {
      return clamp(first_row + block.index() * stretch_rows + offset, i64{0}, rows.size);
    };
    const auto head = fold_rows<T>(block, rows, {row_at(0), row_at(head_rows)}, fold, storage[0]);
    const auto rest = fold_rows<T>(block, rows, {row_at(head_rows), row_at(stretch_rows)}, fold, storage[1]);
    if (block.thread() != 0) return;
    heads[block.index()] = head;
    totals[block.index()] = fold.combine(head, rest);
  }
};

// Block i's gap is `whole` stretches from stretch i on, and the head of the next.
template <class A>
struct fold_gap {
  range_tree<A> stretches;
  const state_of<A>* heads;
  window_frame frame;
  bit_counts valid;
  row_range gap;  // of block 0
  i64 stretch_rows;
  counted<state_of<A>>* gap_totals;

  template <block B>
  COLWARP_DEVICE void operator()(B block, i64 index) const {
    const i64 last = index + gap.size() / stretch_rows;
    gap_totals[index] = {stretches.fold.combine(stretches.fold_leaves({index, last}), heads[last]),
                         valid.within(block, frame.clamped(index * stretch_rows, gap))};
  }
};

}  // namespace colwarp::detail
