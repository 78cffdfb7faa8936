// Reducing a column to one value, in two passes like CUB's DeviceReduce.
//
// 1. Each block folds one piece of the column to a partial result.
// 2. A second launch combines the partials. A short column is one piece and skips this.
//
// An accumulator's small batches are one piece each, so that many share the first pass.
#pragma once

#include "kernels/aggregators/exact_sum.hpp"
#include "kernels/collective/number_format.hpp"
#include "kernels/collective/reduce.hpp"

namespace colwarp::detail {

inline constexpr launch_shape reduce_shape{.threads = 512, .items = 16, .min_resident = 2};
inline constexpr i64 share_step = reduce_shape.tile();

// A batch that one block reduces, and where its partial result goes.
struct batch {
  column_view rows;
  void* partial;
};

// The work of each block: a batch from a list, or else a share of one column.
struct pieces {
  const batch* list = nullptr;
  batch whole = {};
  i64 share = 0;
  // Multiprocessors read at different speeds. So the shares of a long column halve after each wave of blocks,
  // and the last ones end close together.
  int halvings = 0;
  i64 wave = 0;

  COLWARP_DEVICE static i64 halved(i64 share) { return (share / 2 + share_step - 1) & -share_step; }

  COLWARP_DEVICE row_range share_of(i64 index) const {
    i64 first = 0, size = share;
    COLWARP_LOOP
    for (int i = 0; i < halvings && index >= wave; ++i, index -= wave, size = halved(size))
      first += wave * size;
    return {first + index * size, min(first + (index + 1) * size, whole.rows.size)};
  }

  template <class Partial>
  struct piece {
    column_view rows;
    row_range range;
    Partial* partial;
  };

  template <class Partial>
  COLWARP_DEVICE piece<Partial> get(i64 index) const {
    if (list != nullptr) {
      const batch listed = list[index];
      return {listed.rows, {0, listed.rows.size}, static_cast<Partial*>(listed.partial)};
    }
    return {whole.rows, share_of(index), static_cast<Partial*>(whole.partial) + index};
  }
};

template <class T, class A>
struct fold_pieces {
  using partial = state_of<A>;
  static constexpr launch_shape shape = sizeof(partial) <= 64 ? reduce_shape : launch_shape{128, 64};
  template <block B>
  using shared = per_warp<B, partial>;

  A fold;
  pieces work = {};

  template <block B>
  COLWARP_DEVICE void operator()(B block, shared<B>& totals) const {
    const auto mine = work.get<partial>(block.index());
    const partial total = fold_rows<T>(block, mine.rows, mine.range, fold, totals);
    if (block.thread() == 0) *mine.partial = total;
  }
};

template <class A>
struct finish_total {
  A fold;
  const counted<state_of<A>>* total;
  result_of<A>* out;

  template <block B>
  COLWARP_DEVICE void operator()(B, i64) const {
    *out = finish(fold, total->state, total->count);
  }
};

template <class U>
struct sum_pieces_exactly {
  using partial = exact_total;
  // Narrow values take more adds for each byte, and so more warps to hide them.
  static constexpr launch_shape shape{reduce_shape.threads, reduce_shape.items, sizeof(U) == 8 ? 2 : 3};
  template <block B>
  using shared = shared_exact_total<B>;

  float_reader<U> read;
  pieces work = {};

  template <block B>
  COLWARP_DEVICE void operator()(B block, shared<B>& total) const {
    const auto mine = work.get<partial>(block.index());
    total.clear(block);
    block.sync();

    double_pair_total held;
    u32 count = 0, spills = 0;
    // The first tile shows whether the pairs help. Where magnitudes lie far apart, they only pass values on.
    const i64 first_end = sizeof(U) == 8 ? min(mine.range.begin + B::tile, mine.range.end) : mine.range.end;
    COLWARP_LOOP
    for (row_range rows{mine.range.begin, first_end}; rows.size() > 0; rows = {rows.end, mine.range.end}) {
      if (sizeof(U) == 8 && block.sum_lanes(spills) > block.sum_lanes(count) / 2) {
        for_each_valid<U>(block, mine.rows.slice(rows), [&](U bits, i64) {
          ++count;
          total.add(block, read(bits));
        });
        break;
      }
      for_each_valid<U>(block, mine.rows.slice(rows), [&](U bits, i64) {
        ++count;
        const double rest = held.add(read(bits));
        if (rest == 0) return;
        ++spills;
        total.add(block, rest);
      });
    }
    total.add(block, held.high);
    if (held.low != 0) total.add(block, held.low);
    total.add_to_counter(block, exact_total::count, count);
    block.sync();
    total.write(block, *mine.partial);
  }
};

// One block adds up one word of every partial.
struct add_exact_totals {
  static constexpr launch_shape shape{.threads = 256, .items = 1};
  template <block B>
  using shared = per_warp<B, i64>;

  span<const exact_total> partials;
  exact_total* out;

  template <block B>
  COLWARP_DEVICE void operator()(B block, shared<B>& totals) const {
    i64 sum = 0;
    for (i64 i = block.thread(); i < partials.size; i += B::threads) sum += partials[i].words[block.index()];
    sum = reduce_block(block, sum, plus<i64>{}, totals);
    if (block.thread() == 0) out->words[block.index()] = sum;
  }
};

}  // namespace colwarp::detail
