// Turning windows over time, or inside groups, into a number of rows before and after each row.
//
// Both ends of a window over time are searched for in the sorted times of the row's group. Each search starts
// from the size of the thread's previous window, so evenly spaced times take few steps.
#pragma once

#include "kernels/collective/fault.hpp"
#include "kernels/collective/int128.hpp"
#include "kernels/collective/partition_point.hpp"
#include "kernels/groups/arranged_view.hpp"
#include "kernels/groups/conditional.hpp"
#include "kernels/rolling/groups.hpp"
#include "kernels/rolling/time_frame.hpp"

namespace colwarp::detail {

// One end of the windows: the first position past it is the row's own plus offset(row). In 128 bits, no sum
// of a position and a bound saturates.
struct window_edge {
  i128 constant = 0;
  integer_column per_row = {};
  int factor = 0;  // of per_row: 1, -1, or 0 if there is none
  int halvings = 0;

  COLWARP_DEVICE i128 offset(i64 row) const {
    if (factor == 0) return constant;
    const u64 bits = per_row.extend(per_row.stored(row));
    const i128 bound = per_row.is_signed ? i128{static_cast<i64>(bits)} : i128{bits};
    return (constant + (factor < 0 ? -bound : bound)) >> halvings;
  }
};

// Rows are in the order of their groups, apart from those of the edges.
struct find_window_bounds {
  static constexpr launch_shape shape{.threads = 256, .items = 32, .min_resident = 6};
  template <block B>
  using shared = no_storage;

  window_edge begin, end;
  arranged_view times;  // without bytes, a row's position is its number
  u64 sign;             // the bit of a signed time
  arranged_order input_rows;
  fault* unsorted;
  row_numbers preceding, following;
  group_extents groups;
  condition when = {};

  // For edges that are the same for all rows.
  time_frame over_time(const u64* group_starts) const {
    return {.times = times,
            .sign = sign,
            .begin = time_edge::at(begin.constant),
            .end = time_edge::at(end.constant),
            .groups = {group_starts, groups.size},
            .input_rows = input_rows,
            .unsorted = unsorted};
  }

  template <block B>
  COLWARP_DEVICE void operator()(B block, no_storage&) const {
    if (!when.holds()) return;
    if (times.bytes == 0) {
      return for_my_rows(block, [&](i64 row, row_range group) {
        return [=](i128 offset, i64) {
          return static_cast<i64>(clamp<i128>(row + offset, group.begin, group.end));
        };
      });
    }
    with_unsigned(times.bytes, [&]<class U>(U) {
      const U* stored = times.get().data<U>();
      const auto sortable_key = [flip = static_cast<U>(sign)](const U* time) {
        return static_cast<U>(*time ^ flip);
      };
      for_my_rows(block, [&](i64 row, row_range group) {
        const U own = sortable_key(stored + row);
        if (own < sortable_key(stored + max(row - 1, group.begin))) unsorted->record(block, input_rows[row]);
        return [=](i128 offset, i64 hint) -> i64 {
          const i128 target = own + offset;
          if (target != static_cast<U>(target)) return target < 0 ? group.begin : group.end;
          return partition_point_near(
                     stored + group.begin, stored + group.end, stored + hint,
                     [&](const U* other) { return sortable_key(other) < static_cast<U>(target); }) -
                 stored;
        };
      });
    });
  }

 private:
  // finder_for(row, group) gives find(offset, hint), the first row at that offset from its position. A
  // thread's rows lie close together, so each one's window hints at the next.
  template <block B, class FinderFor>
  COLWARP_DEVICE void for_my_rows(B block, FinderFor finder_for) const {
    COLWARP_LOOP
    for (i64 first = block.index() * B::tile + block.warp() * B::warp_width * B::items + block.lane();
         first < groups.size; first += block.count() * B::tile) {
      const i64 last = min(first + B::warp_width * B::items, groups.size);
      row_range reach{0, 1};
      COLWARP_LOOP
      for (i64 row = first; row < last; row += B::warp_width) {
        const auto find = finder_for(row, groups.around(block, row));
        const i64 input_row = begin.factor != 0 || end.factor != 0 ? input_rows[row] : 0;
        reach = {find(begin.offset(input_row), row + reach.begin) - row,
                 find(end.offset(input_row), row + reach.end) - row};
        preceding.set(row, 1 - reach.begin);
        following.set(row, reach.end - 1);
      }
    }
  }
};

// Several aggregates may each need the bounds of their windows, which only the first has to write.
struct bounds_demand {
  u32 is_due, is_met;
};

struct note_demand {
  condition when;
  bounds_demand* demand;
  bool is_first;

  template <block B>
  COLWARP_DEVICE void operator()(B, i64) const {
    const bool was_met = !is_first && demand->is_met != 0;
    *demand = {.is_due = when.holds() && !was_met, .is_met = when.holds() || was_met};
  }
};

}  // namespace colwarp::detail
