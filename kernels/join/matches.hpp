// From the outcome of a search to lists of rows, and the marks of rows that have matched.
#pragma once

#include "kernels/bitmap/bit_counts.hpp"
#include "kernels/collective/fault.hpp"
#include "kernels/join/found_rows.hpp"

namespace colwarp::detail {

// Lists the rows whose bit is set, and what each has found. A warp first gathers the set rows of a chunk in
// shared storage, so that all its lanes are busy with the rest of the work, however few those are.
struct list_found_rows {
  static constexpr launch_shape shape{.threads = 256, .items = 8, .min_resident = 6};
  static constexpr u32 chunk_rows = 256;
  template <block B>
  using shared = uninitialized<u8, B::tile>;

  const u32* bits;
  i64 size;
  bit_counts kept;
  row_numbers out_rows;
  row_numbers found = {}, out_found = {};  // may have no memory
  int packed_stretch = 1;                  // of `found`; see found_rows. It is 1, or else whole chunks

  template <block B>
  COLWARP_DEVICE void operator()(B block, shared<B>& offsets) const {
    COLWARP_LOOP
    for (u32 start = block.warp() * chunk_rows; start < B::tile; start += B::warps * chunk_rows) {
      const i64 first = block.index() * B::tile + start;
      if (first < size) list_chunk(block, first, &offsets[static_cast<int>(start)]);
    }
  }

 private:
  template <block B>
  COLWARP_DEVICE void list_chunk(B block, i64 first, u8* offsets) const {
    const i64 first_place = kept.words[first >> 6].ones_before;
    const i64 stretch_start = first & -i64{packed_stretch};
    const i64 first_source = stretch_start + first_place - kept.words[stretch_start >> 6].ones_before;
    const u32 count = gather_offsets(block, first, offsets);
    block.sync_warp();
    COLWARP_LOOP
    for (u32 i = block.lane(); i < count; i += B::warp_width) {
      if (found.data != nullptr)
        out_found.set(first_place + i, found[first_source + (packed_stretch == 1 ? offsets[i] : i)]);
      out_rows.set(first_place + i, first + offsets[i]);
    }
  }

  template <block B>
  COLWARP_DEVICE u32 gather_offsets(B block, i64 first, u8* offsets) const {
    constexpr u32 depth = chunk_rows / B::warp_width;
    const auto rows = static_cast<u32>(min<i64>(chunk_rows, size - first));
    const u32* own_bits = bits + (first >> 5);
    u32 words[depth];
    COLWARP_UNROLL
    for (u32 item = 0; item < depth; ++item) {
      const u32 offset = item * B::warp_width + block.lane();
      words[item] = offset < rows ? own_bits[offset / 32] : 0;
    }
    u32 count = 0;
    COLWARP_UNROLL
    for (u32 item = 0; item < depth; ++item) {
      const u32 offset = item * B::warp_width + block.lane();
      const bool is_set = (words[item] >> offset % 32 & 1) != 0;
      const auto votes = block.ballot(is_set);
      if (is_set) offsets[count + block.count_ones(votes & earlier_lanes(block))] = static_cast<u8>(offset);
      count += block.count_ones(votes);
    }
    return count;
  }
};

// Where few bits are set, list_set_bits writes the rows, and then step i writes what row i of them has found.
struct take_found_row {
  list_found_rows job;

  template <block B>
  COLWARP_DEVICE void operator()(B, i64 place) const {
    const i64 row = job.out_rows[place];
    const i64 stretch_start = row & -i64{job.packed_stretch};
    const i64 source = job.packed_stretch == 1
                           ? row
                           : stretch_start + place - job.kept.words[stretch_start >> 6].ones_before;
    job.out_found.set(place, job.found[source]);
  }
};

// Step i makes right row i of a list the partner of the left row that it found, or says that that has two.
struct note_partner {
  row_numbers right_rows, left_rows;
  u64* partners;  // a right row's number plus one
  u32* has_several;

  template <block B>
  COLWARP_DEVICE void operator()(B block, i64 index) const {
    const auto own = static_cast<u64>(right_rows[index] + 1);
    if (block.load_cached(has_several) == 0 &&
        block.atomic_compare_exchange(partners + left_rows[index], u64{0}, own, scope::device) != 0)
      raise_flag(block, has_several);
  }
};

// Step i writes the partner of left row i's representative, or null.
struct read_partner {
  integer_column representatives;
  const u64* partners;
  i64* out;
  u32* out_validity;

  template <block B>
  COLWARP_DEVICE void operator()(B block, i64 row) const {
    const i64 size = representatives.rows.size;
    const u64 partner = row < size && representatives.rows.validity[row] ? partners[representatives[row]] : 0;
    if (row < size) out[row] = partner == 0 ? 0 : static_cast<i64>(partner - 1);
    write_bit(block, out_validity, row, size, partner != 0);
  }
};

// Row i becomes i.
struct count_up {
  static constexpr launch_shape shape{.threads = 256, .items = 8};
  template <block B>
  using shared = no_storage;

  span<i64> out;

  template <block B>
  COLWARP_DEVICE void operator()(B block, no_storage&) const {
    COLWARP_UNROLL
    for (int item = 0; item < B::items; ++item) {
      const i64 row = block.index() * B::tile + item * B::threads + block.thread();
      if (row < out.size) out[row] = row;
    }
  }
};

struct shift_row_number {
  i64* rows;
  i64 by;

  template <block B>
  COLWARP_DEVICE void operator()(B, i64 index) const {
    rows[index] += by;
  }
};

// Step i marks the row that rows[i] names, unless that is null.
struct mark_row {
  integer_column rows;
  u32* marks;
  i64 size;                  // of the marks
  fault* bad_row = nullptr;  // needed if a row may be out of range

  template <block B>
  COLWARP_DEVICE void operator()(B block, i64 index) const {
    if (!rows.rows.validity[index]) return;
    const i64 row = rows[index];
    if (row < 0 || row >= size) return bad_row->record(block, index, rows.extend(rows.stored(index)));
    const u32 mask = u32{1} << (row % 32);
    if ((block.load_cached(marks + row / 32) & mask) == 0)
      block.atomic_or(marks + row / 32, mask, scope::device);
  }
};

// Step i writes whether rows[i] is not null, and names a marked row.
struct read_mark {
  integer_column rows;
  bitmap marks;
  u32* out;

  template <block B>
  COLWARP_DEVICE void operator()(B block, i64 index) const {
    const i64 size = rows.rows.size;
    write_bit(block, out, index, size, index < size && rows.rows.validity[index] && marks[rows[index]]);
  }
};

// In these two, step i takes word i of marks to which other streams may be adding.
struct add_marks {
  const u32* added;
  u32* marks;

  template <block B>
  COLWARP_DEVICE void operator()(B block, i64 index) const {
    if (added[index] != 0) block.atomic_or(marks + index, added[index], scope::device);
  }
};

struct copy_marks {
  u32* marks;
  u32 flip;
  u32* out;

  template <block B>
  COLWARP_DEVICE void operator()(B block, i64 index) const {
    out[index] = block.load_relaxed(marks + index) ^ flip;
  }
};

}  // namespace colwarp::detail
