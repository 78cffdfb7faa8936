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
  };

  column_view rows;
  A fold;
  window_frame frame;
  row_range offsets;
  bit_counts valid;
  window_output<result_of<A>> out;
  int segment;
  int block_rows;  // results that one block writes
  i64 gap;
  const state* gap_totals;

  template <block B>
  COLWARP_DEVICE void operator()(B block, shared<B>& tile) const {
    const i64 first_row = block.index() * block_rows;
    load(block, first_row + offsets.begin, tile.suffixes.values);
    const state between = gap == 0 ? fold.identity() : gap_totals[block.index()];
    block.sync();
    scan_equal_segments<sweep::prefixes>(block, tile.suffixes.values, tile.prefixes.values, segment, fold,
                                         tile.prefix_totals);
    scan_equal_segments<sweep::suffixes>(block, tile.suffixes.values, tile.suffixes.values, segment, fold,
                                         tile.suffix_totals);
    block.sync();

    const bool all_full = !rows.validity.is_present() && first_row + offsets.begin >= 0 &&
                          first_row + block_rows + offsets.end <= rows.size;
    const auto write_all = [&](auto count_of) {
      for (int i = block.thread(); i < block_rows; i += B::threads) {
        const i64 row = first_row + i;
        const i64 count = count_of(row);
        out.write(block, row, rows.size, count >= frame.min_periods, [&] {
          const state window =
              fold.combine(fold.combine(tile.suffixes[i], between), tile.prefixes[i + segment]);
          return out.finish_checked(block, row, fold, window, count);
        });
      }
    };
    if (all_full) {
      write_all([&](i64) { return offsets.size(); });
    } else {
      write_all([&](i64 row) { return valid.within(block, frame.clamped(row, offsets)); });
    }
  }

 private:
  // Null rows, and those outside the column, become the identity.
  template <block B>
  COLWARP_DEVICE void load(B block, i64 first_row, state* lifted) const {
    const auto row_of = [&](int item) {
      const int i = block.thread() + item * B::threads;
      return first_row + i + (i < longest_segment ? 0 : gap);
    };
    const auto load_where = [&](auto is_inside, auto is_valid) {
      uninitialized<T, B::items> values;
      bool present[B::items];
      COLWARP_UNROLL
      for (int item = 0; item < B::items; ++item) {
        const i64 row = row_of(item);
        if (is_inside(row)) values[item] = rows.get<T>(row);
        present[item] = is_inside(row) && is_valid(row);
      }
      COLWARP_UNROLL
      for (int item = 0; item < B::items; ++item) {
        lifted[block.thread() + item * B::threads] =
            present[item] ? lift(fold, values[item], row_of(item)) : fold.identity();
      }
    };
    const auto always = [](i64) { return true; };
    if (!rows.validity.is_present() && first_row >= 0 && first_row + gap + B::tile <= rows.size) {
      load_where(always, always);
    } else {
      load_where([&](i64 row) { return static_cast<u64>(row) < static_cast<u64>(rows.size); },
                 [&](i64 row) { return rows.validity[row]; });
    }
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
  i64 whole;
  state_of<A>* gap_totals;

  template <block B>
  COLWARP_DEVICE void operator()(B, i64 index) const {
    gap_totals[index] =
        stretches.fold.combine(stretches.fold_leaves({index, index + whole}), heads[index + whole]);
  }
};

}  // namespace colwarp::detail
