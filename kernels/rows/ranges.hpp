// Gathering rows of varying length: text and lists.
//
// 1. Measure each chosen row. 2. Sum the tiles' totals, from which the host learns the result's size. 3.
// Write the offsets. 4. Copy, with the work cut by the result's bytes and not by its rows, so that a few huge
// rows among short ones cost only their bytes. The last is the load-balancing search of moderngpu, and for
// text it is in copy_text.hpp.
#pragma once

#include "kernels/collective/partition_point.hpp"
#include "kernels/collective/row_numbers.hpp"
#include "kernels/collective/scan.hpp"
#include "kernels/collective/text.hpp"
#include "kernels/rows/kernels.hpp"

namespace colwarp::detail {

// The chosen rows of text or of a list, and for each where it starts in the source and how long it is.
struct range_job {
  static constexpr launch_shape shape{.threads = 256, .items = 4};

  text_view source;  // a list's offsets are read as those of text
  row_choice choice;
  row_numbers starts;  // for views, the source's rows
  row_numbers lengths;
  i64* tile_starts;  // one for each tile, and then the total
};

// Phase 1. Each block also leaves its total in `tile_starts`.
struct measure_ranges {
  static constexpr launch_shape shape = range_job::shape;
  template <block B>
  using shared = per_warp<B, i64>;

  range_job job;

  template <block B>
  COLWARP_DEVICE void operator()(B block, shared<B>& totals) const {
    const text_view& source = job.source;
    const source_rows rows{.validity = source.validity, .size = source.size};
    const auto row_of = [&](int item) {
      return block.index() * B::tile + item * B::threads + block.thread();
    };
    const i64 last = job.choice.size() - 1;
    // Each kind of load comes for all rows at once, so that they overlap. The last row stands in past the
    // end.
    i64 sources[B::items], starts[B::items], lengths[B::items];
    COLWARP_UNROLL
    for (int item = 0; item < B::items; ++item)
      sources[item] = static_cast<i64>(job.choice.indices.stored(min(row_of(item), last)));
    COLWARP_UNROLL
    for (int item = 0; item < B::items; ++item)
      sources[item] = job.choice.resolve(block, rows, min(row_of(item), last), sources[item]);
    COLWARP_UNROLL
    for (int item = 0; item < B::items; ++item) {
      const i64 from = sources[item];
      starts[item] = from < 0 ? 0 : source.has_views() ? from : source.offset(from);
      lengths[item] = from < 0             ? 0
                      : source.has_views() ? source[from].size
                                           : source.offset(from + 1) - starts[item];
    }
    i64 mine = 0;
    COLWARP_UNROLL
    for (int item = 0; item < B::items; ++item) {
      if (row_of(item) > last) break;
      job.starts.set(row_of(item), starts[item]);
      job.lengths.set(row_of(item), lengths[item]);
      mine += lengths[item];
    }
    const i64 total = reduce_block(block, mine, plus<i64>{}, totals);
    if (block.thread() == 0) job.tile_starts[block.index()] = total;
  }
};

// Phase 2. One block turns the totals into the sums before each, and adds the sum of all.
struct scan_tile_totals {
  static constexpr launch_shape shape{.threads = 1024, .items = 4};
  template <block B>
  using shared = per_warp<B, i64>;

  span<i64> totals;

  template <block B>
  COLWARP_DEVICE void operator()(B block, shared<B>& warp_totals) const {
    i64 carried = 0;
    for (i64 first = 0; first < totals.size; first += B::tile) {
      const i64 begin = first + block.thread() * B::items;
      i64 own[B::items];
      i64 mine = 0;
      COLWARP_UNROLL
      for (int i = 0; i < B::items; ++i) mine += own[i] = begin + i < totals.size ? totals[begin + i] : 0;
      const auto [before, total] = exclusive_scan_block(block, mine, plus<i64>{}, warp_totals);
      i64 running = carried + before;
      COLWARP_UNROLL
      for (int i = 0; i < B::items; ++i) {
        if (begin + i < totals.size) totals[begin + i] = running;
        running += own[i];
      }
      carried += total;
      block.sync();
    }
    if (block.thread() == 0) totals[totals.size] = carried;
  }
};

// Phase 3.
struct write_offsets {
  static constexpr launch_shape shape = range_job::shape;
  template <block B>
  using shared = per_warp<B, i64>;

  range_job job;
  row_numbers offsets;

  template <block B>
  COLWARP_DEVICE void operator()(B block, shared<B>& totals) const {
    const i64 first = block.index() * B::tile + block.thread() * B::items;
    const i64 size = job.choice.size();
    const i64 tile_start = job.tile_starts[block.index()];
    i64 ends[B::items];  // from this thread's first row
    const auto load_lengths = [&](const auto* lengths) {
      COLWARP_UNROLL
      for (int i = 0; i < B::items; ++i) ends[i] = first + i < size ? lengths[first + i] : 0;
    };
    job.lengths.bytes == 4 ? load_lengths(static_cast<const i32*>(job.lengths.data))
                           : load_lengths(static_cast<const i64*>(job.lengths.data));
    COLWARP_UNROLL
    for (int i = 1; i < B::items; ++i) ends[i] += ends[i - 1];
    const i64 start =
        tile_start + exclusive_scan_block(block, ends[B::items - 1], plus<i64>{}, totals).before;
    if (first == 0) offsets.set(0, 0);
    COLWARP_UNROLL
    for (int i = 0; i < B::items; ++i) {
      if (first + i < size) offsets.set(first + i + 1, start + ends[i]);
    }
  }
};

// The ranges of a result, and where each starts in the source.
struct placed_ranges {
  row_numbers offsets, starts;
  i64 rows;
  i64 items;

  // The row that holds an item, which lies among `candidates`.
  COLWARP_DEVICE i64 row_of(i64 item, row_range candidates) const {
    return partition_point(candidates.begin, candidates.end - 1,
                           [&](i64 row) { return offsets[row + 1] <= item; });
  }
};

// Phase 4 for a list. Step i names the source's item that becomes item i.
struct number_list_item {
  placed_ranges ranges;
  i64* items;

  template <block B>
  COLWARP_DEVICE void operator()(B, i64 item) const {
    const i64 row = ranges.row_of(item, {0, ranges.rows});
    items[item] = ranges.starts[row] + item - ranges.offsets[row];
  }
};

// The same for lists of `width` items each, with -1 under a null.
struct number_fixed_item {
  source_rows source;
  row_choice choice;
  i64 width;
  i64* items;

  template <block B>
  COLWARP_DEVICE void operator()(B block, i64 item) const {
    const i64 row = item / width;
    const i64 from = choice.resolve(block, source, row, choice.indices.stored(row));
    items[item] = from < 0 ? -1 : from * width + item % width;
  }
};

struct shift_offset {
  row_numbers from;
  i64 shift;
  row_numbers to;

  template <block B>
  COLWARP_DEVICE void operator()(B, i64 index) const {
    to.set(index, from[index] + shift);
  }
};

// Step i writes the view of row i of text with offsets. Buffer n is the same bytes from n * buffer_step on,
// so that every offset fits in 32 bits.
struct make_view {
  static constexpr i64 buffer_step = i64{1} << 30;

  text_view source;
  string_view_entry* views;

  template <block B>
  COLWARP_DEVICE void operator()(B, i64 row) const {
    const text from = source[row];
    const i64 start = source.offset(row);
    string_view_entry view{.size = static_cast<i32>(from.size),
                           .prefix = static_cast<u32>(from.word(0)),
                           .buffer = static_cast<i32>(start / buffer_step),
                           .offset = static_cast<i32>(start % buffer_step)};
    if (from.size <= string_view_entry::most_inline_bytes) {
      view.buffer = static_cast<i32>(from.word(0) >> 32);
      view.offset = static_cast<i32>(from.word(1));
    }
    views[row] = view;
  }
};

}  // namespace colwarp::detail
