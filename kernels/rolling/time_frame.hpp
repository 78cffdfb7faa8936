// Short windows over time, from a tile of the times.
//
// 1. find_time_hull searches for the first and the last row that a tile's windows touch.
// 2. If all tiles can hold theirs, a block stages those times. A thread takes a few neighbouring rows, and
//    moves each end of the window on from one row to the next.
#pragma once

#include "kernels/collective/fault.hpp"
#include "kernels/collective/flag.hpp"
#include "kernels/collective/int128.hpp"
#include "kernels/collective/partition_point.hpp"
#include "kernels/rolling/sliding_frame.hpp"
#include "kernels/rolling/stage_words.hpp"

namespace colwarp::detail {

// A window_edge that is the same for all rows. It lies before the first time that reaches a row's limit.
struct time_edge {
  bool is_later = false;  // than the row's own time
  u64 offset = 0;         // modulo 2^64

  static time_edge at(i128 offset) {
    return {offset > 0, static_cast<u64>(clamp(offset, -i128{~u64{0}}, i128{1} << 64))};
  }

  COLWARP_DEVICE i64 limit_of(i64 time) const { return static_cast<i64>(time + offset); }
  // Then the edge lies beyond all times.
  COLWARP_DEVICE bool wraps(i64 time) const { return (limit_of(time) > time) != is_later; }
};

// The rows that the windows of a tile touch.
struct alignas(16) time_hull {
  i64 begin;
  int size;
  // It is a whole tile of one group, no limit wraps, and there is room for the sentinels.
  bool is_plain;
  bool is_one_group;
  u16 padding = 0;  // is loaded with the flags, so it must be written

  COLWARP_DEVICE row_range staged() const { return staged_rows({begin, begin + size}); }
};

struct time_frame {
  static constexpr int place_bits = 12;                    // of a staged row
  static constexpr int near_steps = 3;                     // of the search for an edge's next place
  static constexpr int guided_steps = 7;                   // of the search for a thread's first window
  static constexpr int sentinels = 1 << (near_steps - 1);  // after the times of a plain tile, and above all

  arranged_view times = {};
  u64 sign = 0;  // the bit of a signed time
  time_edge begin = {}, end = {};
  nearby_starts groups = {};
  arranged_order input_rows = {};
  fault* unsorted = nullptr;
  time_hull* hulls = nullptr;  // of each tile

  COLWARP_DEVICE bool is_present() const { return times.bytes != 0; }

  // Makes a stored time an i64 with the same order and the same distances.
  COLWARP_DEVICE u64 flip() const {
    return sign ^ u64 { 1 } << 63;
  }

  // It ends synced.
  template <block B>
  COLWARP_DEVICE void stage(B block, const time_hull& hull, u64* to) const {
    const auto size = static_cast<int>(hull.staged().size());
    stage_words(block, to, times, hull.staged().begin, size);
    COLWARP_LOOP
    for (int i = block.thread(); i < sentinels && hull.is_plain; i += B::threads) to[size + i] = ~u64{0} >> 1;
    block.sync_staged();
    if (flip() == 0) return;
    COLWARP_LOOP
    for (int i = block.thread(); i < size; i += B::threads) to[i] ^= flip();
    block.sync();
  }

  // The windows of `count` rows from `first_row` on, as places among the staged times. The last one repeats.
  // Also with unsorted times, they stay inside the hull and in order.
  template <int Rows, block B>
  COLWARP_DEVICE window_run<Rows> windows_from(B block, const time_hull& hull, const u64* staged,
                                               i64 first_row, int count) const {
    const i64* keys = reinterpret_cast<const i64*>(staged);
    if (hull.is_plain) return find_windows<Rows, true>(block, hull, keys, first_row, Rows);
    return count > 0 ? find_windows<Rows, false>(block, hull, keys, first_row, count) : window_run<Rows>{};
  }

 private:
  // For the first place from some one on whose time reaches the limit, or else `end`.
  template <bool HasSentinels>
  struct search {
    const i64* keys;
    i64 limit;
    int end;

    COLWARP_DEVICE bool goes_past(int place) const {
      return HasSentinels ? keys[place] < limit : keys[min(place, end - 1)] < limit && place < end;
    }

    // Among the next 2^Steps places. A fixed number of steps keeps the lanes of a warp together.
    template <int Steps>
    COLWARP_DEVICE int bisect(int place) const {
      COLWARP_UNROLL
      for (int step = 1 << (Steps - 1); step != 0; step /= 2) {
        const int probe =
            HasSentinels && step <= sentinels ? place + step - 1 : min(place + step - 1, end - 1);
        if (keys[probe] < limit) place = probe + 1;
      }
      return place;
    }

    // It tries the places around `guess` first, which lies before the end.
    COLWARP_DEVICE int guided(int place, int guess) const {
      constexpr int farthest = (1 << guided_steps) - 1;
      const int from = max(place, guess - farthest / 2);
      const int found = bisect<guided_steps>(from);
      const bool is_enclosed = (found != from || from == place) && found != from + farthest;
      return is_enclosed ? found : bisect<place_bits>(place);
    }

    COLWARP_DEVICE int near(int place) const {
      constexpr int farthest = (1 << near_steps) - 1;
      const int found = bisect<near_steps>(place);
      if (found != place + farthest) return found;
      const int farther = bisect<near_steps>(found);
      if (farther != found + farthest) return farther;
      return partition_point(farther, end, [&](int probe) { return keys[probe] < limit; });
    }
  };

  template <int Rows, bool IsPlain, block B>
  COLWARP_DEVICE window_run<Rows> find_windows(B block, const time_hull& hull, const i64* keys, i64 first_row,
                                               int count) const {
    const row_range rows = hull.staged();
    const auto place_of = [&](i64 row) { return static_cast<int>(row - rows.begin); };
    const int first = place_of(first_row);
    u32 starts = 0;
    int low = place_of(hull.begin), last_group_end = place_of(rows.end);
    if (!IsPlain && !hull.is_one_group) {
      starts = groups.run(first_row, count) & ((u32{1} << count) - 1);
      low = place_of(groups.start_of(block, first_row, hull.begin));
      last_group_end = place_of(groups.end_of(block, first_row + count - 1, rows.end));
    }

    window_run<Rows> run;
    int high = low, group_end = 0;
    i64 before = keys[max(first - 1, low)];
    u32 descents = 0;
    COLWARP_UNROLL
    for (int i = 0; i < Rows; ++i) {
      const int own = first + min(i, count - 1);
      const i64 time = keys[own];
      const bool is_start = ((starts >> i) & 1) != 0;
      if (is_start) low = high = own;
      if (i == 0 || is_start) {
        const u32 later = starts >> (i + 1);
        group_end = later == 0 ? last_group_end : own + 1 + block.count_ones(~later & (later - 1));
      }
      descents |= time < before ? u32{1} << i : 0;
      before = time;

      const search<IsPlain> to_begin{keys, begin.limit_of(time), group_end};
      if (!IsPlain && begin.wraps(time)) {
        low = begin.is_later ? group_end : low;
      } else if (IsPlain && i == 0) {
        // At a steady pace, this window is as long as the tile's first.
        low = to_begin.guided(low, low + static_cast<int>(first_row - block.index() * B::tile));
      } else {
        low = i == 0 ? to_begin.template bisect<place_bits>(low) : to_begin.near(low);
      }
      const search<IsPlain> to_end{keys, end.limit_of(time), group_end};
      high = max(max(high, low), end.is_later ? own + 1 : 0);
      if (!IsPlain && end.wraps(time)) {
        high = end.is_later ? group_end : high;
      } else if (to_end.goes_past(high)) {  // as only ties do, where windows end at their own row
        high = to_end.near(high);
      }
      run.begins[i] = low;
      run.ends[i] = high;
    }
    descents &= ~starts;
    COLWARP_LOOP
    for (; descents != 0; descents &= descents - 1)
      unsorted->record(block, input_rows[first_row + block.count_ones(~descents & (descents - 1))]);
    return run;
  }
};

// Step i is for tile i.
struct find_time_hull {
  time_frame frame;
  int tile, capacity;
  u32* is_too_long;
  u32* second_flag = nullptr;  // that is raised with it

  template <block B>
  COLWARP_DEVICE void operator()(B block, i64 index) const {
    const integer_column times{frame.times.get(), frame.times.bytes};
    const auto time_at = [&](i64 row) { return static_cast<i64>(times.stored(row) ^ frame.flip()); };
    const i64 first = index * tile;
    const i64 last = min(first + tile, times.rows.size) - 1;

    // The searches stop where the hull is too long in any case.
    const int reach = capacity - static_cast<int>(last - first);
    row_range around{max(first - reach, i64{0}), min(last + 1 + reach, times.rows.size)};
    bool is_one_group = true;
    if (const nearby_starts& groups = frame.groups; groups.may_have_start(around)) {
      around = {groups.start_of(block, first, around.begin), groups.end_of(block, last, around.end)};
      is_one_group = groups.end_of(block, first, last + 1) > last;
    }
    row_range hull{max(first - 1, around.begin), last + 1};
    bool is_plain = is_one_group && last + 1 - first == tile;
    const float rows_per_tick =
        static_cast<float>(tile) / (static_cast<float>(static_cast<u64>(time_at(last)) - time_at(first)) + 1);
    const auto include = [&](const time_edge& edge) {
      const i64 time = time_at(edge.is_later ? last : first);
      is_plain = is_plain && !edge.wraps(time);
      const auto is_before = [&](i64 row) { return time_at(row) < edge.limit_of(time); };
      // Each probe waits for memory, so the search starts where the tile's own pace would put the edge.
      const float distance = static_cast<float>(edge.is_later ? edge.offset : 0 - edge.offset);
      const auto steps = static_cast<i64>(min(distance * rows_per_tick, static_cast<float>(reach)));
      const row_range open = edge.is_later ? row_range{last + 1, around.end} : row_range{around.begin, first};
      const i64 found =
          edge.wraps(time)
              ? (edge.is_later ? open.end : open.begin)
              : partition_point_near(open.begin, open.end,
                                     edge.is_later ? open.begin + steps : open.end - steps, is_before);
      hull = {min(hull.begin, found), max(hull.end, found)};
    };
    include(frame.begin);
    include(frame.end);
    is_plain = is_plain && staged_rows(hull).size() + frame.sentinels <= capacity;
    frame.hulls[index] = {hull.begin, static_cast<int>(hull.size()), is_plain, is_one_group};
    if (staged_rows(hull).size() <= capacity) return;
    raise_flag(block, is_too_long);
    if (second_flag != nullptr) raise_flag(block, second_flag);
  }
};

}  // namespace colwarp::detail
