#pragma once

#include "kernels/bitmap/plan.hpp"
#include "kernels/rolling/bounds.hpp"
#include "kernels/rolling/short_bounds.hpp"

namespace colwarp::detail {

// Writes the bounds unless some windows are too long for a tile.
template <executor E>
void try_short_bounds(E& device, const find_window_bounds& search, const u64* group_starts,
                      u32* is_too_long) {
  constexpr int tile = find_short_bounds::shape.tile();
  const buffer<time_hull> hulls(device, divide_up(search.groups.size, tile));
  time_frame frame = search.over_time(group_starts);
  frame.hulls = hulls.data();
  launch_each(device, hulls.size(), find_time_hull{frame, tile, find_short_bounds::capacity, is_too_long});
  device.launch(find_short_bounds{frame, is_too_long, static_cast<i32*>(search.preceding.data),
                                  static_cast<i32*>(search.following.data)},
                hulls.size());
}

// Fills in the kernel's groups from the bitmap of their first rows, if there is one. With a condition,
// tiles have been tried already.
template <executor E>
void find_bounds_in_groups(E& device, find_window_bounds kernel, const u64* group_starts) {
  const i64 size = kernel.groups.size;
  if (size == 0) return;
  const int bytes = row_numbers::bytes_for(size);
  buffer<u32> is_too_long;
  if (kernel.when.word == nullptr && kernel.times.bytes != 0 && kernel.begin.factor == 0 &&
      kernel.end.factor == 0 && bytes == 4) {
    is_too_long = zeroed_buffer<u32>(device, 1);
    try_short_bounds(device, kernel, group_starts, is_too_long.data());
    kernel.when = {is_too_long.data()};
  }
  buffer<counted_word> starts;
  if (group_starts != nullptr) {
    starts = {device, bit_count_words(size)};
    fill_bit_counts(device, size, {reinterpret_cast<const u8*>(group_starts)}, {}, starts.data(), {},
                    kernel.when.word);
  }
  const buffer<u8> firsts(device, group_starts != nullptr ? (size + 1) * bytes : 0);
  kernel.groups = {size, {starts.data()}, {firsts.data(), bytes}};
  launch_each_if(device, kernel.when, starts.size(), list_group_starts{kernel.groups});
  launch_resident(device, kernel, size);
}

}  // namespace colwarp::detail
