// Fixed windows (slide_job.hpp) for small states, of which shared storage holds two for each row.
//
// 1. Load a tile, and lift each value to a state. If the rows that enter the windows do not fit in it beside
//    those that leave, load them as a second tile. Fold the gap, if that has not been done.
// 2. Scan each segment forward for its prefixes, and backward for its suffixes.
// 3. Combine a suffix, the gap and a prefix into each result.
#pragma once

#include "kernels/collective/tile.hpp"
#include "kernels/rolling/slide_job.hpp"

namespace colwarp::detail {

// Items are odd, which spares bank conflicts. States of two bytes take more registers than others.
COLWARP_DEVICE constexpr launch_shape slide_states_shape(u64 state_bytes, bool is_staged) {
  const int items = state_bytes <= 4 ? 21 : state_bytes <= 8 ? 11 : 5;
  const int min_resident = state_bytes > 8 ? 1 : state_bytes == 2 ? 3 : 4;
  return {.threads = 256, .items = items, .min_resident = min_resident, .copies_in_bulk = is_staged};
}

template <class T, class A>
struct slide_states {
  using state = state_of<A>;
  // A value as large as its state is lifted where it lies, which costs nothing if their bits are the same.
  static constexpr bool is_staged = packs_into_vectors<T> && sizeof(T) >= 4 && sizeof(T) == sizeof(state);
  static constexpr launch_shape shape = slide_states_shape(sizeof(state), is_staged);
  static constexpr bool is_compute_bound = is_repaired<A>;  // that is, for float64

  template <block B>
  struct shared {
    // In the end the suffixes, and the prefixes. Staged rows may start within a vector.
    alignas(bytes16) alignas(state)
        uninitialized<state, B::tile + (is_staged ? sizeof(bytes16) / sizeof(T) : 0)> states[2];
    tile_validity<B::tile> present[2];
    per_warp<B, state> suffix_totals, prefix_totals, gap_totals;
    per_warp<B, bool> has_null;
    u32 ticket;
  };

  slide_job<A> job;

  template <block B>
  COLWARP_DEVICE void operator()(B block, shared<B>& tile) const {
    const bool shares_gap = commutes<A> && job.between_blocks.is_on();
    const i64 index = shares_gap ? job.between_blocks.take_index(block, tile.ticket) : block.index();
    const i64 start = index * job.block_rows + job.window_start;
    const place entering = job.block_rows + job.segment > B::tile ? place{1, 0} : place{0, job.segment};
    const bool is_full = start >= 0 && start + entering.side * length() + B::tile <= job.rows.size &&
                         !job.rows.validity.is_present() && length() >= job.min_periods;
    auto between = job.gap_total(index);
    job.template read_later_rows<T>(block, index, lead_bytes());
    COLWARP_LOOP
    for (int side = entering.side; side >= 0; --side)
      load(block, start + side * length(), is_full, states_of<B>(tile, side), tile.present[side]);
    const bool folds_gap = commutes<A> && job.gap != 0 && job.gap_totals == nullptr;
    if (folds_gap) {
      const i64 own_rows = job.gap - i64{job.between_blocks.tiles} * B::tile;
      between.count = fold_gap_by_warp(block, {start + B::tile, start + B::tile + own_rows}, tile.gap_totals);
    }
    if constexpr (is_staged) {
      block.sync_staged();
      COLWARP_LOOP
      for (int side = entering.side; side >= 0; --side)
        lift_staged(block, start + side * length(), is_full, states_of<B>(tile, side), tile.present[side]);
    }
    block.sync();

    state* suffixes = states_of<B>(tile, 0);
    scan_equal_segments<sweep::forward>(block, states_of<B>(tile, entering.side), states_of<B>(tile, 1),
                                        job.segment, entering.item, job.fold, tile.prefix_totals);
    if (shares_gap) {
      if (block.thread() == 0)
        job.between_blocks.publish(block, job.fold, index, total_of<B>(tile.prefix_totals));
      if (index < 0) return;
    }
    scan_equal_segments<sweep::backward>(block, suffixes, suffixes, job.segment, 0, job.fold,
                                         tile.suffix_totals);
    if (shares_gap) between.count = add_shared_tiles(block, index, start, tile.gap_totals);
    block.sync();
    if (folds_gap) between.state = total_of<B>(tile.gap_totals);
    write_results(block, tile, index * job.block_rows, entering, between, is_full);
  }

 private:
  // Of the first row that enters.
  struct place {
    int side, item;
  };

  // A far lead crowds the cache, and pays only as far as the kernel is bound by its instructions.
  COLWARP_DEVICE int lead_bytes() const {
    if (sizeof(T) < 8) return usual_lead_bytes * 3 / 2;
    return job.rows.validity.is_present() ? usual_lead_bytes : usual_lead_bytes / 2;
  }

  COLWARP_DEVICE i64 length() const { return job.segment + job.gap; }

  template <block B>
  COLWARP_DEVICE state total_of(const per_warp<B, state>& totals) const {
    state total = totals[0];
    for (int warp = 1; warp < B::warps; ++warp) total = job.fold.combine(total, totals[warp]);
    return total;
  }

  template <block B>
  COLWARP_DEVICE state* states_of(shared<B>& tile, int side) const {
    if constexpr (is_staged) return tile.states[side].values + job.template skew<T>(side * length());
    return tile.states[side].values;
  }

  template <block B>
  COLWARP_DEVICE void load(B block, i64 first_row, bool is_full, state* to,
                           tile_validity<B::tile>& present) const {
    if constexpr (is_staged) {
      job.stage(block, reinterpret_cast<T*>(to), first_row, B::tile);
      if (!is_full) present.build(block, job.rows, [&](int i) { return first_row + i; });
    } else if (is_full) {
      load_full(block, first_row, to);
    } else {
      load_any(block, first_row, to, present);
    }
  }

  // Null rows, and those outside the column, become the identity.
  template <block B>
  COLWARP_DEVICE void lift_staged(B block, i64 first_row, bool is_full, state* states,
                                  tile_validity<B::tile>& present) const {
    const int first = blocked_index(block, 0);
    const auto lift_item = [&](int i) {
      uninitialized<T, 1> value;
      __builtin_memcpy(static_cast<void*>(value.values), states + first + i, sizeof(T));
      states[first + i] = lift(job.fold, value[0], first_row + first + i);
    };
    if (is_full) {
      COLWARP_UNROLL
      for (int i = 0; i < B::items; ++i) lift_item(i);
      return;
    }
    const bit_run<B::items> mine = present.template run<B::items>(first);
    COLWARP_UNROLL
    for (int i = 0; i < B::items; ++i) {
      if (mine[i]) {
        lift_item(i);
      } else {
        states[first + i] = job.fold.identity();
      }
    }
    present.scan_counts(block);
  }

  template <block B>
  COLWARP_DEVICE void load_full(B block, i64 first_row, state* to) const {
    const i64 mine = first_row + block.thread();
    per_thread<B, T> values;
    COLWARP_UNROLL
    for (int i = 0; i < B::items; ++i) values[i] = job.rows.template get<T>(mine + i * B::threads);
    COLWARP_UNROLL
    for (int i = 0; i < B::items; ++i)
      to[striped_index(block, i)] = lift(job.fold, values[i], mine + i * B::threads);
  }

  template <block B>
  COLWARP_DEVICE void load_any(B block, i64 first_row, state* to, tile_validity<B::tile>& present) const {
    const i64 nearest = clamp(first_row, i64{0}, job.rows.size - 1);
    const auto shift = static_cast<int>(clamp<i64>(first_row - nearest, -B::tile, 0));
    const auto last = static_cast<int>(min<i64>(job.rows.size - 1 - nearest, B::tile));
    const T* near = job.rows.template data<T>() + nearest;
    per_thread<B, T> values;
    COLWARP_UNROLL
    for (int i = 0; i < B::items; ++i) values[i] = near[clamp(striped_index(block, i) + shift, 0, last)];
    present.build(block, job.rows, [&](int i) { return first_row + i; });
    block.sync();
    present.scan_counts(block);
    COLWARP_UNROLL
    for (int i = 0; i < B::items; ++i) {
      const int item = striped_index(block, i);
      to[item] = present.is_set(block.thread(), i * B::threads) ? lift(job.fold, values[i], first_row + item)
                                                                : job.fold.identity();
    }
  }

  // Returns how many values the whole gap has.
  template <block B>
  COLWARP_DEVICE i64 add_shared_tiles(B block, i64 index, i64 start, per_warp<B, state>& totals) const {
    const state total = job.between_blocks.fold_by_warp(block, job.fold, index);
    if (block.lane() == 0) totals[block.warp()] = job.fold.combine(totals[block.warp()], total);
    const auto inside = [&](i64 row) { return clamp(row, i64{0}, job.rows.size); };
    return job.between_blocks.valid.within(block, {inside(start + B::tile), inside(start + length())});
  }

  // Returns how many values these rows have. Other blocks are about to load them too, so these loads must
  // leave them in the cache.
  template <block B>
  COLWARP_DEVICE int fold_gap_by_warp(B block, row_range wanted, per_warp<B, state>& totals) const {
    constexpr int batch = 6;
    const i64 begin = clamp(wanted.begin, i64{0}, job.rows.size);
    const auto size = static_cast<int>(clamp(wanted.end, begin, job.rows.size) - begin);
    const T* gap = job.rows.template data<T>() + begin;
    const bitmap validity = job.rows.validity;
    state total = job.fold.identity();
    COLWARP_LOOP
    for (int first = block.thread(); first < size; first += batch * B::threads) {
      uninitialized<T, batch> values;
      COLWARP_UNROLL
      for (int i = 0; i < batch; ++i) values[i] = gap[min(first + i * B::threads, size - 1)];
      u32 nulls = 0;
      if (validity.is_present()) {
        COLWARP_UNROLL
        for (int i = 0; i < batch; ++i)
          nulls |= validity[begin + min(first + i * B::threads, size - 1)] ? 0 : 1 << i;
      }
      COLWARP_UNROLL
      for (int i = 0; i < batch; ++i) {
        const int row = first + i * B::threads;
        if (row < size && (nulls >> i & 1) == 0)
          total = job.fold.combine(total, lift(job.fold, values[i], begin + row));
      }
    }
    total = reduce_warp(block, total, job.fold);
    if (block.lane() == 0) totals[block.warp()] = total;
    if (!validity.is_present()) return size;
    u32 count = 0;
    COLWARP_LOOP
    for (int row = 32 * block.lane(); row < size; row += 32 * B::warp_width)
      count += block.count_ones(static_cast<u32>(validity.word(begin + row, begin + size)));
    return static_cast<int>(all_reduce_warp(block, count, plus<u32>{}));
  }

  template <block B>
  COLWARP_DEVICE void write_results(B block, shared<B>& tile, i64 first_row, place entering,
                                    const counted<state>& between, bool is_full) const {
    const auto results = job.out.from(first_row);
    const auto size = static_cast<int>(min<i64>(job.block_rows, job.rows.size - first_row));
    const int thread = block.thread();
    const state* suffixes = states_of<B>(tile, 0) + thread;
    const state* prefixes = states_of<B>(tile, 1) + thread + entering.item;
    u32 has_non_finite = 0;
    const auto result_at = [&](int step, int count_in_tile) {
      const state window = job.fold.combine(job.fold.combine(suffixes[step], between.state), prefixes[step]);
      return job.out.finish_checked(block, first_row + thread + step, job.fold, window,
                                    between.count + count_in_tile, has_non_finite);
    };
    if (is_full) {
      const int end = B::threads == 1 ? size : B::tile;  // a loop with one exit becomes vector instructions
      COLWARP_UNROLL
      for (int step = 0; step < end; step += B::threads) {
        if (step + thread >= size) break;
        (results.values + thread)[step] = result_at(step, job.segment);
      }
      job.out.ask_for_repair(block, has_non_finite);
      if (results.validity != nullptr) set_first_bits(block, results.validity, size);
      return;
    }

    const auto fewest = static_cast<int>(clamp<i64>(job.min_periods - between.count, 0, B::tile + 1));
    const int at_first = tile.present[0].within(block, entering.item, job.segment);
    const auto count_at = [&](int step) {
      return at_first + tile.present[entering.side].before(block, thread + entering.item, step) -
             tile.present[0].before(block, thread, step);
    };
    int least_count = fewest;
    COLWARP_UNROLL
    for (int step = 0; step < B::tile; step += B::threads) {
      if (step + thread >= size) break;
      const int count = count_at(step);
      least_count = min(least_count, count);
      (results.values + thread)[step] = count >= fewest ? result_at(step, count) : result_of<A>{};
    }
    job.out.ask_for_repair(block, has_non_finite);
    if (results.validity == nullptr) return;
    if (!any_thread(block, least_count < fewest, tile.has_null))
      return set_first_bits(block, results.validity, size);
    const auto padded_size = static_cast<int>(round_up(size, 64));
    COLWARP_LOOP
    for (int step = 0; thread + step < padded_size; step += B::threads)
      write_bit(block, results.validity, thread + step, size, count_at(step) >= fewest);
  }

  template <block B>
  COLWARP_DEVICE static bool any_thread(B block, bool vote, per_warp<B, bool>& votes) {
    const bool in_warp = block.ballot(vote) != 0;
    if (block.lane() == 0) votes[block.warp()] = in_warp;
    block.sync();
    return block.ballot(block.lane() < B::warps && votes[block.lane()]) != 0;
  }
};

}  // namespace colwarp::detail
