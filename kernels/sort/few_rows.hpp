// A stable sort of few rows by keys of any type, in one to three launches.
//
// It is a merge sort that merges 32 runs at a time. Each row has a warp, whose lanes search one run each for
// the rows that come before it, and the sum of their counts is its place. That is many more comparisons than
// a sort needs, but they run on threads that would be idle.
#pragma once

#include "kernels/collective/partition_point.hpp"
#include "kernels/collective/row_numbers.hpp"
#include "kernels/device/executor.hpp"
#include "kernels/keys/value_column.hpp"

namespace colwarp::detail {

// The most significant first. They travel with the launch.
struct listed_keys {
  static constexpr int most = 8;

  int count = 0;
  uninitialized<directed_key, most> keys = {};

  COLWARP_DEVICE bool comes_before(i64 row, i64 other) const {
    COLWARP_LOOP
    for (int key = 0; key < count; ++key) {
      if (const int side = keys[key].compare(row, other); side != 0) return side < 0;
    }
    return row < other;
  }
};

struct merge_by_counting {
  static constexpr launch_shape shape{.threads = 256, .items = 1};
  static constexpr int block_rows = 8;
  static constexpr int merged_runs = 32;
  template <block B>
  using shared = no_storage;

  listed_keys keys;
  int size;
  int run_length;
  row_numbers runs;
  row_numbers out;

  template <block B>
  COLWARP_DEVICE void operator()(B block, no_storage&) const {
    const int first = static_cast<int>(block.index()) * block_rows;
    COLWARP_LOOP
    for (int index = first + block.warp(); index < min(first + block_rows, size); index += B::warps)
      place(block, index);
  }

 private:
  template <block B>
  COLWARP_DEVICE void place(B block, int index) const {
    const i64 row = runs[index];
    const int start = index - index % (merged_runs * run_length);
    u32 earlier = 0;
    COLWARP_LOOP
    for (int run = block.lane(); run < merged_runs; run += B::warp_width) {
      const int begin = min(start + run * run_length, size);
      const auto is_earlier = [&](int at) { return keys.comes_before(runs[at], row); };
      const int end = min(begin + run_length, size);
      earlier += (begin <= index && index < end ? index : partition_point(begin, end, is_earlier)) - begin;
    }
    earlier = block.sum_lanes(earlier);
    if (block.lane() == 0) out.set(start + earlier, row);
  }
};

// How many rows the device sorts in about the time that the launches of a radix sort take.
template <executor E>
i64 most_rows_for_counting(E& device) {
  constexpr i64 waves = 8;
  constexpr i64 three_launches = 1 << 15;
  return min(waves * merge_by_counting::block_rows * device.resident_blocks(merge_by_counting{}),
             three_launches);
}

template <executor E>
void sort_few_rows(E& device, const listed_keys& keys, int size, row_numbers out) {
  row_numbers runs;
  buffer<i32> written;
  for (int length = 1; size != 0; length *= merge_by_counting::merged_runs) {
    const bool is_last = length * merge_by_counting::merged_runs >= size;
    buffer<i32> next = is_last ? buffer<i32>() : buffer<i32>(device, size);
    const row_numbers merged = is_last ? out : row_numbers{next.data(), sizeof(i32)};
    device.launch(merge_by_counting{keys, size, length, runs, merged},
                  divide_up(size, merge_by_counting::block_rows));
    if (is_last) return;
    runs = merged;
    written = static_cast<buffer<i32>&&>(next);
  }
}

}  // namespace colwarp::detail
