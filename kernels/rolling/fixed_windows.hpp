// Windows of one length, at a cost that does not depend on it.
//
// Cut the rows into segments as long as the window. Every window is then a suffix of one segment followed by
// a prefix of the next, so two scans and one more combine give them all (van Herk, Gil and Werman).
#pragma once

#include "kernels/collective/presence.hpp"
#include "kernels/collective/segment_sweep.hpp"
#include "kernels/rolling/frame.hpp"
#include "kernels/rolling/range_tree.hpp"

namespace colwarp::detail {

// Items are odd, which spares bank conflicts. A cell holds two values, or one result.
constexpr launch_shape slide_shape(u64 cell_bytes, u64 state_bytes) {
  if (cell_bytes <= 8 && state_bytes <= 4) return {.threads = 256, .items = 17, .min_resident = 4};
  if (cell_bytes <= 16 && state_bytes <= 8) return {.threads = 256, .items = 9, .min_resident = 4};
  if (cell_bytes <= 16 && state_bytes <= 32) return {.threads = 256, .items = 7, .min_resident = 2};
  if (cell_bytes <= 32 && state_bytes <= 64) return {.threads = 256, .items = 5};
  return {.threads = 128, .items = cell_bytes <= 112 && state_bytes <= 64 ? 3 : 1};
}

template <class T, class A>
inline constexpr u64 slide_cell_bytes = max(2 * sizeof(T), sizeof(result_of<A>));

template <class T, class A>
inline constexpr bool can_slide = slide_cell_bytes<T, A> <= 256 && sizeof(state_of<A>) <= 128;

// Window i of a block is the suffix from item i, and the prefix before item i + segment. A thread holds both
// of these items: the row that leaves, and the row that enters.
//
// A window longer than a tile has one segment of each. The `gap` rows between them are in every window of the
// block, and come already folded.
template <class T, class A>
struct slide_windows {
  using state = state_of<A>;
  using result = result_of<A>;
  static constexpr launch_shape shape = slide_shape(slide_cell_bytes<T, A>, sizeof(state));

  template <block B>
  struct shared {
    union {
      T values[2 * B::tile];
      result results[B::tile];
    };
    bool is_valid[B::tile];
    presence<2 * B::tile> present;
    per_warp<B, state> suffix_totals, prefix_totals;
    per_warp<B, int> count_totals;
  };

  column_view rows;
  A fold;
  i64 window_start;  // from its own row
  i64 min_periods;
  window_output<result> out;
  int segment;
  int block_rows;  // results that one block writes
  i64 gap;
  const counted<state>* gap_totals;

  template <block B>
  COLWARP_DEVICE void operator()(B block, shared<B>& tile) const {
    const i64 first_row = block.index() * block_rows;
    const auto size = static_cast<int>(min<i64>(block_rows, rows.size - first_row));
    const i64 start = first_row + window_start;
    const auto between = gap == 0 ? counted<state>{fold.identity(), 0} : gap_totals[block.index()];
    const bool is_full = load(block, start, tile);

    const int first = block.thread() * B::items;
    const my_rows<B> leaving(tile, is_full, first, start + first);
    const my_rows<B> entering(tile, is_full, first + segment, start + first + segment + gap);
    const auto suffix_sweep = sweep_segments<sweep::backward>(
        block, segment, fold, fold.identity(), [&](int i) { return leaving.state_at(fold, i); },
        tile.suffix_totals);
    const auto prefix_sweep = sweep_segments<sweep::forward>(
        block, segment, fold, between.state, [&](int i) { return entering.state_at(fold, i); },
        tile.prefix_totals);
    i64 count = between.count + (is_full ? segment : count_first_window(block, tile, leaving, entering));
    block.sync();

    uninitialized<state, B::items> suffixes;
    suffix_sweep.scan(tile.suffix_totals,
                      [&](int i, const state&, const state& suffix) { suffixes[i] = suffix; });
    prefix_sweep.scan(tile.prefix_totals, [&](int i, const state& prefix, const state&) {
      const bool is_valid = count >= min_periods && first + i < size;
      if (out.validity != nullptr) tile.is_valid[first + i] = is_valid;
      tile.results[first + i] = is_valid ? out.finish_checked(block, first_row + first + i, fold,
                                                              fold.combine(suffixes[i], prefix), count)
                                         : result{};
      count += int{entering.present[i]} - int{leaving.present[i]};
    });
    block.sync();
    store(block, tile, size, out.from(first_row));
  }

 private:
  template <block B>
  struct my_rows {
    uninitialized<T, B::items> values;
    bit_run<B::items> present;
    i64 first_row;

    COLWARP_DEVICE my_rows(const shared<B>& tile, bool is_full, int first, i64 row) : first_row(row) {
      COLWARP_UNROLL
      for (int i = 0; i < B::items; ++i) values[i] = tile.values[first + i];
      present = is_full ? bit_run<B::items>::all() : tile.present.template run<B::items>(first);
    }

    COLWARP_DEVICE state state_at(const A& fold, int i) const {
      return present[i] ? lift(fold, values[i], first_row + i) : fold.identity();
    }
  };

  // Returns whether every item holds a value, and otherwise fills in `present`.
  template <block B>
  COLWARP_DEVICE bool load(B block, i64 start, shared<B>& tile) const {
    const auto stage_rows = [&](int item, i64 row, int count) {
      const i64 begin = clamp(row, i64{0}, rows.size);
      const i64 end = clamp(row + count, i64{0}, rows.size);
      if (begin < end)
        block.stage(tile.values + item + (begin - row), rows.data<T>() + begin,
                    static_cast<int>(end - begin));
    };
    stage_rows(0, start, B::tile);
    stage_rows(B::tile, start + B::tile + gap, segment);
    const bool is_full =
        start >= 0 && start + B::tile + gap + segment <= rows.size && !rows.validity.is_present();
    if (!is_full) tile.present.build(block, rows, [&](int i) { return start + i + (i < B::tile ? 0 : gap); });
    block.sync_staged();
    return is_full;
  }

  // The values among the items of this thread's first window: those of the first segment, and then those that
  // enter and leave in earlier threads.
  template <block B>
  COLWARP_DEVICE int count_first_window(B block, shared<B>& tile, const my_rows<B>& leaving,
                                        const my_rows<B>& entering) const {
    constexpr int half = 1 << 16;  // one scan adds up both
    const int in_segment = leaving.present.count(block, segment - block.thread() * B::items);
    const int change = entering.present.count(block, B::items) - leaving.present.count(block, B::items);
    const auto sums = scan_block(block, change * half + in_segment, plus<int>{}, tile.count_totals);
    return (sums.total & (half - 1)) + (sums.before >> 16);
  }

  template <block B>
  COLWARP_DEVICE static void store(B block, const shared<B>& tile, int size,
                                   const window_output<result>& to) {
    COLWARP_UNROLL
    for (int step = 0; step < B::tile; step += B::threads) {
      const int i = step + block.thread();
      if (i < size) to.values[i] = tile.results[i];
    }
    if (to.validity == nullptr) return;
    for (int i = block.thread(); i < B::tile; i += B::threads)
      write_bit(block, to.validity, i, size, tile.is_valid[i]);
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
