// The last phase of gathering text (ranges.hpp). A warp writes one stretch of the result's words, whichever
// rows they fall in.
//
// 1. Each lane takes a row of the stretch. It puts the bytes that share a word with other rows into shared
//    storage, and for the words that are all its own it notes where they lie in the source.
// 2. The lanes then take the words in order, so that both loads and stores coalesce.
#pragma once

#include "kernels/rows/ranges.hpp"

namespace colwarp::detail {

struct copy_text_tile {
  static constexpr launch_shape shape{.threads = 256, .items = 5, .min_resident = 6};
  static constexpr i64 tile_bytes = shape.tile() * sizeof(u64);

  // Only 32-bit atomics are fast in shared storage.
  struct alignas(16) planned_word {
    const u8* source;  // or else null, and its bytes are here
    u32 halves[2];
  };
  template <block B>
  using shared = uninitialized<planned_word, B::tile>;

  text_view source;
  placed_ranges ranges;
  const i64* first_rows;  // of each tile, and then the last row
  u64* out;               // padded to whole words

  template <block B>
  COLWARP_DEVICE void operator()(B block, shared<B>& storage) const {
    constexpr int warp_words = B::tile / B::warps;
    const i64 first = block.index() * tile_bytes + block.warp() * warp_words * 8;
    if (first >= ranges.items) return;
    const auto size = static_cast<int>(min<i64>(warp_words * 8, ranges.items - first));
    planned_word* words = &storage[block.warp() * warp_words];
    COLWARP_UNROLL
    for (int i = 0; i < warp_words; i += B::warp_width) words[i + block.lane()] = {};
    block.sync_warp();

    row_range rows{first_rows[block.index()], first_rows[block.index() + 1] + 1};
    COLWARP_LOOP
    for (int done = 0; done < size; rows.begin += B::warp_width) {
      // A search also skips any run of empty rows at once.
      const auto ends_before = [&](i64 row) { return ranges.offsets[row + 1] <= first + done; };
      if (done == 0 || ends_before(rows.begin))
        rows.begin = partition_point_by_warp(block, rows.begin, rows.end - 1, ends_before);
      done = block.shuffle(plan_row(block, rows, first, size, words), B::warp_width - 1);
    }
    block.sync_warp();
    write_words(block, words, divide_up(size, 8), out + first / 8);
  }

 private:
  static constexpr int most_words_alone = 16;

  // Each lane has a probe, so a search waits for memory twice where one thread would wait ten times.
  template <block B, class IsBefore>
  COLWARP_DEVICE static i64 partition_point_by_warp(B block, i64 begin, i64 end, IsBefore is_before) {
    COLWARP_LOOP
    while (begin < end) {
      const auto step = static_cast<i64>(static_cast<u64>(end - begin) / (B::warp_width + 1) + 1);
      const i64 probe = begin + (block.lane() + 1) * step - 1;
      begin += step * block.count_ones(block.ballot(probe < end && is_before(probe)));
      end = min(end, begin + step - 1);
    }
    return begin;
  }

  // Plans this lane's row, and returns where it ends in the stretch of `size` bytes from `first` on.
  template <block B>
  COLWARP_DEVICE int plan_row(B block, row_range rows, i64 first, int size, planned_word* words) const {
    const i64 row = min(rows.begin + block.lane(), rows.end - 1);
    const i64 origin = ranges.offsets[row] - first;
    const i64 start = ranges.starts[row];
    const auto end = static_cast<int>(min<i64>(ranges.offsets[row + 1] - first, size));
    const int begin =
        rows.begin + block.lane() < rows.end ? static_cast<int>(clamp<i64>(origin, 0, end)) : end;
    int whole_begin = 0, whole_end = 0;
    const u8* whole = nullptr;
    if (begin < end) {
      const text own = source.has_views() ? source[start] : text{source.bytes.data + start, 0, source.bytes};
      const text from = own.after(begin - origin);
      // Aligned loads reach up to a word past either end of theirs, which must not leave the buffer. Text
      // that an expression chose may lie anywhere else, and then only its own bytes are safe.
      const u64 before = address_of(from.bytes) - address_of(from.buffer.data);
      const bool is_in_buffer = before < static_cast<u64>(from.buffer.size);
      const i64 readable = is_in_buffer ? from.buffer.size - static_cast<i64>(before) : end - begin;
      whole_begin = min((begin + (is_in_buffer && before >= 8 ? 7 : 15)) & -8, end);
      whole_end = max(static_cast<int>(min<i64>(end, begin + readable - 8)) & -8, whole_begin);
      whole = from.bytes + (whole_begin - begin);
      put_bytes(block, from, begin, whole_begin, words);
      put_bytes(block, from.after(whole_end - begin), whole_end, end, words);
    }
    note_sources(block, whole, whole_begin / 8, (whole_end - whole_begin) / 8, words);
    return end;
  }

  template <block B>
  COLWARP_DEVICE static void put_bytes(B block, const text& from, int begin, int end, planned_word* words) {
    COLWARP_LOOP
    for (int at = begin; at < end; at = (at | 7) + 1) {
      const u64 bytes = from.load(at - begin, min((at | 7) + 1, end) - at) << (8 * (at & 7));
      block.atomic_or(&words[at >> 3].halves[0], static_cast<u32>(bytes), scope::block);
      block.atomic_or(&words[at >> 3].halves[1], static_cast<u32>(bytes >> 32), scope::block);
    }
  }

  // The whole warp helps with each long row.
  template <block B>
  COLWARP_DEVICE static void note_sources(B block, const u8* from, int first, int count,
                                          planned_word* words) {
    const bool is_long = count > most_words_alone;
    COLWARP_LOOP
    for (int i = 0; i < (is_long ? 0 : count); ++i) words[first + i].source = from + 8 * i;
    COLWARP_LOOP
    for (u64 lanes = block.ballot(is_long); lanes != 0; lanes &= lanes - 1) {
      const int lane = block.count_ones(~lanes & (lanes - 1));
      const u8* long_from = block.shuffle(from, lane);
      const int long_first = block.shuffle(first, lane);
      const int long_count = block.shuffle(count, lane);
      COLWARP_LOOP
      for (int i = block.lane(); i < long_count; i += B::warp_width)
        words[long_first + i].source = long_from + 8 * i;
    }
  }

  template <block B>
  COLWARP_DEVICE static void write_words(B block, const planned_word* words, i64 count, u64* to) {
    constexpr int batch = shape.items;  // of loads in flight
    COLWARP_LOOP
    for (int first = block.lane(); first < count; first += batch * B::warp_width) {
      u64 low[batch], high[batch];
      int skip[batch];
      COLWARP_UNROLL
      for (int i = 0; i < batch; ++i) {
        const planned_word word = words[first + i * B::warp_width];
        skip[i] = static_cast<int>(address_of(word.source) % 8);
        low[i] = u64{word.halves[1]} << 32 | word.halves[0];
        high[i] = 0;
        if (word.source == nullptr) continue;
        low[i] = text::load_aligned(word.source - skip[i]);
        high[i] = text::load_aligned(word.source - skip[i] + 8);
      }
      COLWARP_UNROLL
      for (int i = 0; i < batch; ++i) {
        if (first + i * B::warp_width < count)
          to[first + i * B::warp_width] = low[i] >> (8 * skip[i]) | high[i] << 1 << (63 - 8 * skip[i]);
      }
    }
  }
};

// Step i finds the row in which tile i of the result's bytes starts.
struct find_first_row {
  placed_ranges ranges;
  i64* first_rows;

  template <block B>
  COLWARP_DEVICE void operator()(B, i64 tile) const {
    first_rows[tile] =
        ranges.row_of(min(tile * copy_text_tile::tile_bytes, ranges.items - 1), {0, ranges.rows});
  }
};

}  // namespace colwarp::detail
