// Filling and searching the tables of word_tables.hpp.
//
// Each warp searches for one stretch of rows, a batch at a time, and never waits for another warp. A batch
// that mostly misses tells the table to expect the same of the next.
#pragma once

#include "kernels/collective/scan.hpp"
#include "kernels/join/found_rows.hpp"
#include "kernels/join/word_tables.hpp"

namespace colwarp::detail {

template <class Table>
struct insert_word {
  packed_keys keys;
  Table table;
  u32* has_duplicates;

  template <block B>
  COLWARP_DEVICE void operator()(B block, i64 row) const {
    const word_batch<1> batch = keys.read(block, row, {0U});
    if (batch.has_word[0] != 0 && !table.insert(block, batch.words[0], static_cast<u32>(row)))
      raise_flag(block, has_duplicates);
  }
};

// Gives each word of the bitmap as many places in the table's rows as it has bits. Blocks take them in any
// order.
struct allot_rows {
  static constexpr launch_shape shape{.threads = 256, .items = 8};
  template <block B>
  struct shared {
    per_warp<B, u32> totals;
    u32 first;
  };

  ranked_words table;
  i64 size;
  u32* allotted;  // starts as 0

  template <block B>
  COLWARP_DEVICE void operator()(B block, shared<B>& storage) const {
    const auto index_of = [&](int item) {
      return block.index() * B::tile + item * B::threads + block.thread();
    };
    u32 counts[B::items];
    u32 mine = 0;
    COLWARP_UNROLL
    for (int item = 0; item < B::items; ++item) {
      counts[item] = index_of(item) < size ? block.count_ones(table.bits[index_of(item)]) : 0;
      mine += counts[item];
    }
    const auto sums = exclusive_scan_block(block, mine, plus<u32>{}, storage.totals);
    if (block.thread() == 0) storage.first = block.atomic_add(allotted, sums.total, scope::device);
    block.sync();
    u32 next = storage.first + sums.before;
    COLWARP_UNROLL
    for (int item = 0; item < B::items; ++item) {
      if (index_of(item) < size) table.starts[index_of(item)] = next;
      next += counts[item];
    }
  }
};

// Of several rows with one word, any may stay.
struct place_row {
  packed_keys keys;
  ranked_words table;

  template <block B>
  COLWARP_DEVICE void operator()(B block, i64 row) const {
    const word_batch<1> batch = keys.read(block, row, {0U});
    if (batch.has_word[0] == 0) return;
    const auto word = static_cast<u32>(batch.words[0]);
    block.store_relaxed(table.rows + table.place_of(block, word, table.bits[word / 32]),
                        static_cast<u32>(row));
  }
};

inline constexpr int searches_in_flight = 4;  // for each thread
inline constexpr int shortest_stretch = 64 * searches_in_flight;
inline constexpr int longest_stretch = 2048;
inline constexpr int stretches_per_block = 8;

// The longest that leaves enough of them to fill a card several times.
constexpr int stretch_for(i64 rows) {
  constexpr i64 enough_stretches = 1 << 15;
  int stretch = longest_stretch;
  while (stretch > shortest_stretch && rows / stretch < enough_stretches) stretch /= 2;
  return stretch;
}

template <class Table>
struct find_words {
  static constexpr launch_shape shape{
      .threads = 256, .items = searches_in_flight, .min_resident = Table::min_resident};
  static constexpr bool is_compute_bound = true;
  template <block B>
  using shared = no_storage;

  packed_keys keys;
  Table table;
  found_rows out;  // not packed, or by `stretch`
  int stretch;

  template <block B>
  COLWARP_DEVICE void operator()(B block, no_storage&) const {
    COLWARP_LOOP
    for (int own = block.warp(); own < stretches_per_block; own += B::warps) {
      const i64 first = (block.index() * stretches_per_block + own) * stretch;
      if (first < keys.size()) search(block, first, static_cast<u32>(min<i64>(stretch, keys.size() - first)));
    }
  }

 private:
  // The choices of key width and of output are made once a batch, so a warp of one lane takes more rows.
  template <block B>
  static constexpr int depth_in = B::warp_width == 1 ? 32 : searches_in_flight;
  static constexpr int eighths_that_pay_for_a_filter = 5;  // of a batch: with fewer matches, it does

  template <block B>
  COLWARP_DEVICE void search(B block, i64 first, u32 size) const {
    constexpr int depth = depth_in<B>;
    constexpr u32 batch_rows = depth * B::warp_width;
    u32 found = 0;
    bool expects_misses = true;
    COLWARP_LOOP
    for (u32 start = 0; start < size; start += batch_rows) {
      u32 places[depth];
      COLWARP_UNROLL
      for (int i = 0; i < depth; ++i) places[i] = min(place_of(block, start, i), size - 1);
      u32 rows[depth];
      table.find(block, keys.read(block, first, places), rows, expects_misses);

      typename B::lane_mask votes[depth];
      u32 in_batch = 0;
      COLWARP_UNROLL
      for (int i = 0; i < depth; ++i) {
        if (place_of(block, start, i) >= size) rows[i] = no_row;
        votes[i] = block.ballot(rows[i] != no_row);
        in_batch += block.count_ones(votes[i]);
      }
      write_ballots(block, out.bits + (first >> 5), start, size, votes);
      if (out.rows.data != nullptr && (in_batch != 0 || out.packed_stretch == 1)) {
        const auto write = [&]<class U>(U* to) {
          out.packed_stretch == 1 ? write_in_place(block, to + first, start, size, rows)
                                  : write_packed(block, to + first + found, votes, rows);
        };
        out.rows.bytes == 4 ? write(static_cast<u32*>(out.rows.data))
                            : write(static_cast<u64*>(out.rows.data));
      }
      found += in_batch;
      expects_misses = 8 * in_batch < eighths_that_pay_for_a_filter * batch_rows;
    }
  }

  template <block B>
  COLWARP_DEVICE static u32 place_of(B block, u32 start, int item) {
    return start + item * B::warp_width + block.lane();
  }

  template <block B, class U, int N>
  COLWARP_DEVICE static void write_in_place(B block, U* to, u32 start, u32 size, const u32 (&rows)[N]) {
    COLWARP_UNROLL
    for (int i = 0; i < N; ++i) {
      const u32 place = place_of(block, start, i);
      if (place < size) block.store_once(to + place, U{rows[i] == no_row ? 0 : rows[i]});
    }
  }

  template <block B, class U, class Mask, int N>
  COLWARP_DEVICE static void write_packed(B block, U* to, const Mask (&votes)[N], const u32 (&rows)[N]) {
    u32 written = 0;
    COLWARP_UNROLL
    for (int i = 0; i < N; ++i) {
      const u32 place = written + block.count_ones(votes[i] & earlier_lanes(block));
      if (rows[i] != no_row) block.store_once(to + place, U{rows[i]});
      written += block.count_ones(votes[i]);
    }
  }
};

}  // namespace colwarp::detail
