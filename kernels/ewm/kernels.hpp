// Exponentially weighted statistics, as a scan in one pass.
//
// 1. A block takes the next tile, and folds it into one total.
// 2. It gets the total of the tiles before it from a tile_tree.
// 3. It walks its rows again from there, and writes the results.
//
// That runs in doubles, and again in wide_float, where it ends at once unless the first run has raised
// `needs_wide`. So the host never waits.
#pragma once

#include "kernels/aggregators/number_column.hpp"
#include "kernels/collective/flag.hpp"
#include "kernels/collective/tile_tree.hpp"
#include "kernels/collective/tile_validity.hpp"
#include "kernels/ewm/statistics.hpp"
#include "kernels/fill/nearest_values.hpp"
#include "kernels/scan/kernels.hpp"
#include "kernels/scan/row_marks.hpp"

namespace colwarp::detail {

struct ewm_job {
  arranged_view source;
  number_column numbers;  // how to read the rows of `source`
  ewm_decay decay;
  bitmap group_starts;
  nearest_values earlier = {};  // built only if the values have a bitmap
  i64 min_periods;
  double* out;
  u32* out_validity;  // none, or all set

  COLWARP_DEVICE const column_view& rows() const { return source.rows; }

  // The row of the last value before `row`, in the group of the row before it, or -1.
  template <block B>
  COLWARP_DEVICE i64 value_before(B block, i64 row) const {
    if (row == 0 || row >= rows().size) return -1;
    return rows().validity.is_present() ? earlier.find(block, row - 1) : row - 1;
  }
};

template <class A>
inline constexpr bool is_wide_statistic = !is_same<typename A::number, double>;

inline constexpr u64 small_ewm_state_bytes = 32;  // those of a mean

// Items are odd, which spares bank conflicts.
constexpr launch_shape ewm_shape(u64 state_bytes, bool is_wide) {
  if (is_wide) return {.threads = 64, .items = 23};
  if (state_bytes > small_ewm_state_bytes)
    return {.threads = 256, .items = 23, .min_resident = 2, .copies_in_bulk = true};
  return {.threads = 128, .items = 45, .min_resident = 4, .copies_in_bulk = true};
}

// A result takes the place of its value in shared storage.
template <class A>
struct weigh_tiles {
  using state = typename segmented<A>::state;
  using step = ewm_step<typename A::number>;
  static constexpr bool is_wide = is_wide_statistic<A>;
  static constexpr launch_shape shape = ewm_shape(sizeof(state), is_wide);

  template <block B>
  struct shared {
    uninitialized<u64, B::tile> cells;
    per_warp<B, state> totals;
    typename tile_tree<segmented<A>>::shared before;
    u32 ticket;
  };

  ewm_job job;
  tile_tree<segmented<A>> tree;
  u32* tickets;
  u32* needs_wide;

  template <block B>
  COLWARP_DEVICE void operator()(B block, shared<B>& storage) const {
    const column_view rows = job.source.get();
    if constexpr (is_wide) {
      if (*needs_wide == 0) return;
      // Few blocks are launched, so that ending at once costs nothing.
      COLWARP_LOOP
      for (i64 tile = take_ticket(block, tickets, storage.ticket); tile < tree.tiles;
           tile = take_ticket(block, tickets, storage.ticket))
        weigh(block, storage, rows, tile);
    } else {
      weigh(block, storage, rows, take_ticket(block, tickets, storage.ticket));
    }
  }

 private:
  template <block B>
  struct thread_rows {
    i64 first;
    i64 previous;  // the row of the value before them
    row_marks<B::items> marks;
    u64* cells;
    bool are_plain = false;  // in the whole warp, each row has a value and takes the step of one row
  };

  template <block B>
  COLWARP_DEVICE void weigh(B block, shared<B>& storage, const column_view& rows, i64 tile) const {
    const i64 first = tile * B::tile;
    const auto size = static_cast<int>(min<i64>(B::tile, rows.size - first));
    start_load(block, rows, first, size, storage.cells.values);
    if constexpr (!is_wide)
      read_later_tile(block, rows, job.numbers.format.bytes, {first, first + size}, scan_lead_bytes);
    const thread_rows<B> mine = find_my_rows(block, first, storage.cells.values);
    block.sync_staged();

    const segmented<A>& running = tree.nodes.fold;
    const auto ignore = [](int, bool, const step&, const state&) {};
    const auto in_tile =
        exclusive_scan_block(block, walk(mine, running.identity(), ignore), running, storage.totals);
    const state before = tree.look_back(block, tile, in_tile.total, storage.before);
    write_results(block, mine, running.combine(before, in_tile.before));
    write_back_by_threads(block, reinterpret_cast<u64*>(job.out) + first, storage.cells.values, size);
  }

  template <block B>
  COLWARP_DEVICE void start_load(B block, const column_view& rows, i64 first, int size, u64* cells) const {
    number_column values = job.numbers;
    values.stored.rows = rows;
    if (values.format.bytes == 8 && (A::reads_integers || values.format.mantissa_bits != 0))
      return block.stage(cells, rows.data<u64>() + first, size);
    for (int i = block.thread(); i < size; i += B::threads)
      cells[i] = bit_cast<u64>(values.nearest_double(first + i));
  }

  template <block B>
  COLWARP_DEVICE thread_rows<B> find_my_rows(B block, i64 tile_first, u64* cells) const {
    const i64 first = tile_first + block.thread() * B::items;
    thread_rows<B> mine{.first = first,
                        .previous = job.value_before(block, first),
                        .marks = {job.rows(), job.group_starts, first},
                        .cells = cells + block.thread() * B::items};
    const bool is_even = mine.marks.are_plain() && first > 0 && mine.previous == first - 1;
    mine.are_plain = !is_wide && !job.decay.has_times() && block.ballot(!is_even) == 0;
    return mine;
  }

  // Calls visit(item, has a value, its step, the state through it), and returns the last state.
  template <block B, class Visit>
  COLWARP_DEVICE state walk(const thread_rows<B>& mine, state run, Visit visit) const {
    const segmented<A>& running = tree.nodes.fold;
    step taken = job.decay.template next_row<typename A::number>();
    if (!is_wide && mine.are_plain) {
      const auto take = [&](int i) {
        run = running.append(run, running.fold.lift(mine.cells[i], taken));
        visit(i, true, taken, run);
      };
      if constexpr (sizeof(state) <= small_ewm_state_bytes) {
        COLWARP_UNROLL
        for (int i = 0; i < B::items; ++i) take(i);
      } else {
        COLWARP_LOOP
        for (int i = 0; i < B::items; ++i) take(i);
      }
      return run;
    }
    const auto count = static_cast<int>(clamp<i64>(job.rows().size - mine.first, 0, B::items));
    i64 previous = mine.previous;
    COLWARP_LOOP
    for (int i = 0; i < count; ++i) {
      if (mine.marks.is_start(i)) {
        run = running.fresh();
        previous = -1;
      }
      if (mine.marks.is_valid(i)) {
        taken = job.decay.template between<typename A::number>(previous, mine.first + i);
        run = running.append(run, running.fold.lift(mine.cells[i], taken));
        previous = mine.first + i;
      }
      visit(i, mine.marks.is_valid(i), taken, run);
    }
    return run;
  }

  template <block B>
  COLWARP_DEVICE void write_results(B block, thread_rows<B> mine, const state& start) const {
    if (block.ballot(start.count() < job.min_periods) != 0) mine.are_plain = false;
    const A& statistic = tree.nodes.fold.fold;
    bool is_doubtful = false;
    bit_run<B::items> nulls{};
    walk(mine, start, [&](int i, bool has_value, const step& taken, const state& through) {
      if constexpr (!is_wide)
        is_doubtful |= has_value && statistic.is_doubtful(mine.cells[i], taken, through.value);
      const bool is_null = !mine.are_plain && through.count() < job.min_periods;
      if (is_null) nulls.set(i);
      mine.cells[i] =
          is_null ? 0 : bit_cast<u64>(finish_in(block, statistic, through.value, through.count()));
    });
    if (is_doubtful) raise_flag(block, needs_wide);
    // Counts are right in doubles too, so the wide run leaves the bitmap alone.
    if constexpr (!is_wide) {
      COLWARP_UNROLL
      for (int i = 0; i < B::items; i += 32) clear_validity(block, mine.first + i, nulls.words[i / 32]);
    }
  }

  // Other threads may clear other bits of the same two words.
  template <block B>
  COLWARP_DEVICE void clear_validity(B block, i64 first, u32 nulls) const {
    const u64 bits = u64{nulls} << (first % 32);
    COLWARP_UNROLL
    for (int i = 0; i < 2; ++i) {
      const auto part = static_cast<u32>(bits >> (32 * i));
      if (part != 0) block.atomic_add(job.out_validity + first / 32 + i, 0 - part, scope::device);
    }
  }
};

}  // namespace colwarp::detail
