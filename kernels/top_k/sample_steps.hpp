// The steps of top_k by a bound from a sample. operations/top_k/sampled.cpp puts them together.
#pragma once

#include "kernels/collective/load.hpp"
#include "kernels/collective/row_numbers.hpp"
#include "kernels/keys/value_column.hpp"

namespace colwarp::detail {

// The group of each row: by its id, or without ids the segment that it lies in.
struct top_k_groups {
  i64 count = 1;
  const i64* ids = nullptr;
  i64 segment_length = 0;

  COLWARP_DEVICE i64 operator[](i64 row) const {
    if (count == 1) return 0;
    return ids != nullptr ? ids[row] : row / segment_length;
  }
};

// Step i draws one of the rows from i * stride on. A fixed place among them could fall in step with the data.
struct draw_sample_row {
  i64 stride;
  i64* rows;

  COLWARP_DEVICE static i64 row_of(i64 index, i64 stride) {
    return index * stride + static_cast<i64>((mix_bits(index + 1) >> 24) % stride);
  }

  template <block B>
  COLWARP_DEVICE void operator()(B, i64 index) const {
    rows[index] = row_of(index, stride);
  }
};

struct write_group_of_row {
  top_k_groups groups;
  row_numbers rows, out;

  template <block B>
  COLWARP_DEVICE void operator()(B, i64 index) const {
    out.set(index, groups[rows[index]]);
  }
};

// Rows that are sorted by their groups first.
struct rows_in_groups {
  top_k_groups groups;
  row_numbers rows;

  COLWARP_DEVICE bool is_among_first(i64 place, i64 count) const {
    return place < count || groups[rows[place - count]] != groups[rows[place]];
  }
};

// Step i makes the row at place i its group's bound, if it is the k-th there.
struct note_group_bound {
  rows_in_groups sorted;
  i64 k;
  i64* bounds;

  template <block B>
  COLWARP_DEVICE void operator()(B, i64 place) const {
    if (!sorted.is_among_first(place, k) || sorted.is_among_first(place, k - 1)) return;
    const i64 row = sorted.rows[place];
    bounds[sorted.groups[row]] = row;
  }
};

// Marks the rows that a stable sort would not put after their group's bound.
struct mark_within_bound {
  static constexpr int min_resident = 5;

  span<const directed_key> keys;
  top_k_groups groups;
  const i64* bounds;  // -1 for a group that has none
  i64 size;
  u32* marks;

  template <block B>
  COLWARP_DEVICE void operator()(B block, i64 row) const {
    write_bit(block, marks, row, size, row < size && is_within(row, bounds[groups[row]]));
  }

  COLWARP_DEVICE bool is_within(i64 row, i64 bound) const {
    if (bound < 0) return true;
    for (i64 key = 0; key < keys.size; ++key) {
      if (const int side = keys[key].compare(row, bound); side != 0) return side < 0;
    }
    return row <= bound;
  }
};

// The same without groups, where the first key is a number with no nulls. That decides nearly every row.
struct mark_by_first_key {
  static constexpr launch_shape shape{.threads = 256, .items = 8, .min_resident = 4};
  template <block B>
  using shared = no_storage;

  key_view leading;  // in its direction
  mark_within_bound all_keys;

  template <block B>
  COLWARP_DEVICE void operator()(B block, no_storage&) const {
    const i64 first = block.index() * B::tile;
    read_later_tile(block, leading.stored.rows, leading.stored.bytes,
                    {first, min(first + B::tile, all_keys.size)});
    const i64 bound = all_keys.bounds[0];
    const u64 limit = bound < 0 ? ~u64{0} : leading[bound].sortable;
    for (int done = 0; done < B::items; done += batch)
      mark(block, first + done * B::threads + block.thread(), bound, limit);
  }

 private:
  static constexpr int batch = shape.items;

  template <block B>
  COLWARP_DEVICE void mark(B block, i64 first, i64 bound, u64 limit) const {
    const i64 size = all_keys.size;
    u64 stored[batch];
    with_unsigned(leading.stored.bytes, [&]<class U>(U) {
      COLWARP_UNROLL
      for (int i = 0; i < batch; ++i)
        stored[i] = leading.stored.rows.get<U>(min(first + i * B::threads, size - 1));
    });
    u32 within = 0;
    u32 tied = 0;
    COLWARP_UNROLL
    for (int i = 0; i < batch; ++i) {
      const u64 key = leading.order.sortable_key(stored[i]);
      within |= (key < limit ? 1U : 0U) << i;
      tied |= (key == limit ? 1U : 0U) << i;
    }
    COLWARP_LOOP
    for (; tied != 0; tied &= tied - 1) {
      const int i = block.count_ones(~tied & (tied - 1));
      within |= (all_keys.is_within(min(first + i * B::threads, size - 1), bound) ? 1U : 0U) << i;
    }
    COLWARP_UNROLL
    for (int i = 0; i < batch; ++i)
      write_bit(block, all_keys.marks, first + i * B::threads, size, (within >> i & 1) != 0);
  }
};

struct mark_first_of_groups {
  rows_in_groups sorted;
  i64 k;
  i64 size;
  u32* marks;

  template <block B>
  COLWARP_DEVICE void operator()(B block, i64 place) const {
    write_bit(block, marks, place, size, place < size && sorted.is_among_first(place, k));
  }
};

}  // namespace colwarp::detail
