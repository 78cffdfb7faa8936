// Stream compaction: keeping the rows that a mask selects, in their order.
//   1. count_kept scans the mask's population counts into a bit_counts, and reads back the total to size the
//      result.
//   2. Each column is compacted on its own. A kept row's place is the number of set bits before it.
// Rows that are not one aligned load wide are gathered by their compacted row numbers.
#pragma once

#include "kernels/bitmap/plan.hpp"
#include "kernels/device/each_index.hpp"
#include "kernels/filter/kernels.hpp"
#include "kernels/rows/plan.hpp"

namespace colwarp::detail {

// The rows that a mask keeps.
struct kept_rows {
  bit_counts marks;
  i64 count = 0;

  bool are_few_of(i64 size) const { return count <= size / list_set_bits::least_rows_per_bit; }
};

// `words` has room for bit_count_words(mask.size).
template <executor E>
void mark_kept(E& device, const column_view& mask, bool has_bytes, counted_word* words) {
  fill_bit_counts(device, mask.size, has_bytes ? bitmap{} : mask.bits(), mask.validity, words,
                  has_bytes ? byte_flags{{mask.data<u8>(), mask.size}} : byte_flags{});
}

// From a host copy of the last word.
inline kept_rows kept_rows_of(const counted_word* words, const counted_word& last) {
  return {{words}, last.ones_before + __builtin_popcountl(last.bits)};
}

// It waits for the count.
template <executor E>
kept_rows count_kept(E& device, const column_view& mask, bool has_bytes, counted_word* words) {
  mark_kept(device, mask, has_bytes, words);
  counted_word last{};
  device.download(&last, words + bit_count_words(mask.size) - 1, sizeof last);
  return kept_rows_of(words, last);
}

template <executor E>
void filter_bitmap(E& device, bitmap first, bitmap second, i64 size, const kept_rows& kept, u32* out) {
  device.fill(out, 0, bitmap_words(kept.count) * i64{sizeof(u32)});
  launch_each(device, divide_up(size, 64),
              keep_bits{.first = first, .second = second, .size = size, .kept = kept.marks, .out = out});
}

template <executor E>
void number_kept_rows(E& device, i64 size, const kept_rows& kept, i64* out) {
  launch_over(device, keep_values<u64>{{.size = size}, kept.marks, reinterpret_cast<u64*>(out)}, size);
}

template <executor E>
void filter_rows(E& device, const source_rows& source, i64 row_bytes, const kept_rows& kept, u8* out) {
  if (kept.count == 0 || row_bytes == 0) return;
  if (source.stride == row_bytes &&
      common_unit(row_bytes, address_of(source.first), address_of(out)) == row_bytes) {
    const column_view rows{source.first, 0, source.validity, source.size};
    return with_host_unit(static_cast<int>(row_bytes), [&]<class Unit>(Unit) {
      launch_over(device, keep_values<Unit>{rows, kept.marks, reinterpret_cast<Unit*>(out)}, rows.size);
    });
  }
  const buffer<i64> numbers(device, kept.count);
  number_kept_rows(device, source.size, kept, numbers.data());
  gather_rows(device, {.source = source,
                       .choice = choose_rows(numbers.data(), kept.count),
                       .row_bytes = row_bytes,
                       .out = out,
                       .out_stride = row_bytes});
}

}  // namespace colwarp::detail
