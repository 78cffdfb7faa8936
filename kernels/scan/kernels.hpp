// A segmented scan that reads and writes each row once.
//
// 1. A block takes the next tile and loads it into shared storage.
// 2. Each thread folds its consecutive items, and the block scans the threads' totals.
// 3. One warp publishes the tile's total, and looks back over earlier tiles for the total before it.
// 4. Each thread scans its items from its own prefix, and the block stores the results.
//
// See Merrill and Garland, "Single-pass Parallel Prefix Scan with Decoupled Look-back" (2016).
#pragma once

#include "kernels/aggregators/window_frame.hpp"
#include "kernels/collective/look_back.hpp"
#include "kernels/collective/scan.hpp"
#include "kernels/groups/arranged_view.hpp"
#include "kernels/scan/row_marks.hpp"

namespace colwarp::detail {

// Makes an aggregator restart at the head of each segment, and count the values since.
template <class A>
struct segmented {
  static constexpr bool never_rounds = detail::never_rounds<A>;
  static constexpr u64 restarted = u64{1} << 63;
  struct state {
    state_of<A> value;
    u64 count_and_restarted;

    COLWARP_DEVICE i64 count() const { return static_cast<i64>(count_and_restarted & ~restarted); }
  };
  A fold;

  COLWARP_DEVICE state identity() const { return {fold.identity(), 0}; }
  COLWARP_DEVICE state fresh() const { return {fold.identity(), restarted}; }
  COLWARP_DEVICE state append(const state& run, const state_of<A>& value, u64 count = 1) const {
    return {fold.combine(run.value, value), run.count_and_restarted + count};
  }
  COLWARP_DEVICE state combine(const state& a, const state& b) const {
    return forgets_earlier(b) ? b : append(a, b.value, b.count_and_restarted);
  }
  COLWARP_DEVICE bool forgets_earlier(const state& run) const {
    return (run.count_and_restarted & restarted) != 0;
  }
};

// Items are odd, which spares bank conflicts.
constexpr launch_shape scan_shape(u64 item_bytes, u64 state_bytes) {
  if (item_bytes <= 8)
    return {.threads = 256,
            .items = 23,
            .min_resident = state_bytes <= 16   ? 4
                            : state_bytes <= 24 ? 3
                                                : 1,
            .copies_in_bulk = true};
  if (item_bytes <= 56) return {.threads = 256, .items = item_bytes <= 24 ? 7 : 3};
  return {.threads = item_bytes <= 320 ? 128 : 64, .items = 1};
}

// Its tiles are large, so the usual lead would be too few of them.
inline constexpr int scan_lead_bytes = 3 << 20;

struct scan_rules {
  bool is_exclusive = false;
  bitmap segment_starts = {};  // none for a whole column
  // The result's validity, already a copy of the input's, for aggregates that are null before the first
  // value.
  u32* null_if_empty = nullptr;
  row_numbers input_rows = {};  // for the message of an overflow, where the rows have been rearranged
};

// A result takes the place of its value in shared storage.
template <class T, class A>
struct scan_tiles {
  using result = result_of<A>;
  using state = typename segmented<A>::state;
  union cell {
    T value;
    result scanned;
  };
  static constexpr launch_shape shape = scan_shape(sizeof(cell), sizeof(state_of<A>));

  template <block B>
  struct shared {
    uninitialized<cell, B::tile> cells;
    per_warp<B, state> totals;
    state carry;
    u32 ticket;
  };

  arranged_view source;
  scan_rules rules;
  window_output<result> out;
  tile_chain<segmented<A>> chain;
  u32* tickets;

  template <block B>
  COLWARP_DEVICE void operator()(B block, shared<B>& storage) const {
    const column_view rows = source.get();
    const i64 tile = take_ticket(block, tickets, storage.ticket);
    const i64 first = tile * B::tile;
    const auto size = static_cast<int>(min<i64>(B::tile, rows.size - first));
    start_load(block, rows, first, size, storage.cells.values);
    if constexpr (!is_same<T, bit>)
      read_later_tile(block, rows, sizeof(T), {first, first + size}, scan_lead_bytes);

    cell* mine = storage.cells.values + block.thread() * B::items;
    const i64 my_first = first + block.thread() * B::items;
    const row_marks<B::items> marks(rows, rules.segment_starts, my_first);
    // Long segments leave most warps with no start.
    const bool is_plain = block.ballot(!marks.are_plain()) == 0;
    block.sync_staged();
    const auto ignore = [](int, bool, const state&, const state&) {};
    const state own = is_plain ? scan_items<true>(marks, my_first, mine, chain.fold.identity(), ignore)
                               : scan_items<false>(marks, my_first, mine, chain.fold.identity(), ignore);

    const auto in_tile = exclusive_scan_block(block, own, chain.fold, storage.totals);
    if (block.warp() == 0) {
      const state before = chain.look_back(block, tile, in_tile.total);
      // By members, since a copy of the padding would go through private memory.
      if (block.lane() == 0) storage.carry = {before.value, before.count_and_restarted};
    }
    block.sync();

    const state start = chain.fold.combine(storage.carry, in_tile.before);
    if (is_plain && !rules.is_exclusive) {
      u32 has_non_finite = 0;
      scan_items<true>(marks, my_first, mine, start, [&](int i, bool, const state&, const state& through) {
        mine[i].scanned = out.finish_checked(block, my_first + i, chain.fold.fold, through.value,
                                             through.count(), has_non_finite);
      });
      out.ask_for_repair(block, has_non_finite);
    } else {
      scan_items<false>(marks, my_first, mine, start,
                        [&](int i, bool is_valid, const state& before, const state& through) {
                          // By members, since a choice between two references keeps both out of registers.
                          state total = through;
                          if (rules.is_exclusive) total = {before.value, before.count_and_restarted};
                          mine[i].scanned = is_valid ? finish_row(block, my_first + i, total) : result{};
                        });
    }
    store(block, storage.cells.values, size, out.values + first);
  }

 private:
  template <block B>
  COLWARP_DEVICE static void start_load(B block, const column_view& rows, i64 first, int size, cell* cells) {
    if constexpr (sizeof(T) == sizeof(cell) && !is_same<T, bit>) {
      block.stage(&cells->value, rows.data<T>() + first, size);
    } else {
      COLWARP_UNROLL
      for (int i = 0; i < B::tile; i += B::threads) {
        cells[i + block.thread()].value = rows.get<T>(first + min(i + block.thread(), size - 1));
      }
    }
  }

  template <block B>
  COLWARP_DEVICE static void store(B block, const cell* cells, int size, result* to) {
    if constexpr (sizeof(result) == sizeof(cell)) {
      write_back_by_threads(block, to, &cells->scanned, size);
    } else {
      block.sync();
      for (int i = block.thread(); i < size; i += B::threads) to[i] = cells[i].scanned;
    }
  }

  // Calls visit(item, is_valid, state before it, state through it), and returns the last state.
  template <bool IsPlain, int Items, class Visit>
  COLWARP_DEVICE state scan_items(const row_marks<Items>& marks, i64 first, const cell* mine, state run,
                                  Visit visit) const {
    const segmented<A>& running = chain.fold;
    const int count = IsPlain ? Items : static_cast<int>(clamp<i64>(source.rows.size - first, 0, Items));
    for (int i = 0; i < count; ++i) {
      if (!IsPlain && marks.is_start(i)) run = running.fresh();
      const state before = run;
      const bool is_valid = IsPlain || marks.is_valid(i);
      if (is_valid) run = running.append(run, lift(running.fold, mine[i].value, first + i));
      visit(i, is_valid, before, run);
    }
    return run;
  }

  template <block B>
  COLWARP_DEVICE result finish_row(B block, i64 row, const state& total) const {
    if (total.count() != 0 || rules.null_if_empty == nullptr) {
      return out.finish_checked(block, row, chain.fold.fold, total.value, total.count());
    }
    flip_bit(block, rules.null_if_empty, row, false);
    return result{};
  }
};

}  // namespace colwarp::detail
