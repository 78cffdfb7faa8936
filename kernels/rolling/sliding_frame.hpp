// Fixed windows that stop at the edges of their groups, as a tile takes them.
#pragma once

#include "kernels/collective/column_view.hpp"
#include "kernels/collective/row_numbers.hpp"

namespace colwarp::detail {

// The windows of a few neighbouring rows.
template <int Rows>
struct window_run {
  int begins[Rows], ends[Rows];
};

// The bitmap of the groups' first rows, searched no farther than a short window reaches.
struct nearby_starts {
  const u64* words = nullptr;  // none: one group
  i64 size = 0;

  // The start of the row's group, or `lowest` if that is higher.
  template <block B>
  COLWARP_DEVICE i64 start_of(B block, i64 row, i64 lowest) const {
    i64 word = row >> 6;
    u64 bits = words[word] & (~u64{0} >> (63 - (row & 63)));
    COLWARP_LOOP
    while (bits == 0 && word * 64 > lowest) bits = words[--word];
    return max(word * 64 + 63 - block.leading_zeros(bits), lowest);
  }

  // The end of the row's group, or `highest` if that is lower.
  template <block B>
  COLWARP_DEVICE i64 end_of(B block, i64 row, i64 highest) const {
    highest = min(highest, size);
    if (row + 1 >= highest) return highest;
    i64 word = (row + 1) >> 6;
    u64 bits = words[word] & (~u64{0} << ((row + 1) & 63));
    COLWARP_LOOP
    while (bits == 0 && (word + 1) * 64 < highest) bits = words[++word];
    return min(word * 64 + block.count_ones(~bits & (bits - 1)), highest);
  }

  // A quick look, in which no load waits for another. It also sees the other rows of the words at both ends.
  COLWARP_DEVICE bool may_have_start(row_range rows) const {
    if (words == nullptr) return false;
    constexpr int batch = 8;
    const i64 last = (rows.end - 1) >> 6;
    u64 found = 0;
    COLWARP_LOOP
    for (i64 word = rows.begin >> 6; word <= last && found == 0; word += batch) {
      COLWARP_UNROLL
      for (int i = 0; i < batch; ++i) found |= words[min(word + i, last)];
    }
    return found != 0;
  }

  // Whether a group starts among some rows. The whole warp asks together.
  template <block B>
  COLWARP_DEVICE bool has_start(B block, row_range rows) const {
    if (words == nullptr) return false;
    const i64 first = rows.begin >> 6, last = (rows.end - 1) >> 6;
    u64 found = 0;
    COLWARP_LOOP
    for (i64 word = first + block.lane(); word <= last; word += B::warp_width) {
      found |= words[word] & (~u64{0} << (word == first ? rows.begin & 63 : 0)) &
               (~u64{0} >> (word == last ? -rows.end & 63 : 0));
    }
    return block.ballot(found != 0) != 0;
  }

  // The bits of `count` rows, at most 32, with junk above them.
  COLWARP_DEVICE u32 run(i64 row, int count) const {
    const int shift = static_cast<int>(row & 63);
    return static_cast<u32>(words[row >> 6] >> shift | words[(row + count - 1) >> 6] << 1 << (63 - shift));
  }
};

struct sliding_frame {
  i64 size;
  int begin = 0, end = 0;  // from a window's own row. The end is not before the begin
  nearby_starts groups = {};

  // Holds the windows of these rows.
  COLWARP_DEVICE row_range hull_of(row_range rows) const {
    const i64 low = clamp(rows.begin + begin, i64{0}, size);
    return {low, clamp(rows.end - 1 + end, low, size)};
  }

  // Whether all these rows have the whole of their window. The whole warp asks together.
  template <block B>
  COLWARP_DEVICE bool is_steady(B block, row_range rows) const {
    const row_range reached{rows.begin + min(begin, 0), rows.end - 1 + max(end, 1)};
    return reached.begin >= 0 && reached.end <= size &&
           !groups.has_start(block, {reached.begin + 1, reached.end});
  }

  // The windows of `count` rows from `first` on, counted from that row. Junk follows them.
  template <int Rows, block B>
  COLWARP_DEVICE window_run<Rows> windows_from(B block, i64 first, int count) const {
    window_run<Rows> run;
    COLWARP_UNROLL
    for (int i = 0; i < Rows; ++i) {
      run.begins[i] = i + begin;
      run.ends[i] = i + end;
    }
    if (groups.words != nullptr && count > 0) stop_at_groups(block, first, count, run);
    return run;
  }

 private:
  template <int Rows, block B>
  COLWARP_DEVICE void stop_at_groups(B block, i64 first, int count, window_run<Rows>& run) const {
    const i64 last = first + count - 1;
    const u32 starts = groups.run(first, count) & ((u32{1} << count) - 1);
    auto low = static_cast<int>(groups.start_of(block, first, first + min(begin, 0)) - first);
    auto high = static_cast<int>(groups.end_of(block, last, last + max(end, 1)) - first);
    // A window that lies wholly outside its group ends before it begins.
    COLWARP_UNROLL
    for (int i = 0; i < Rows; ++i) {
      if (((starts >> i) & 1) != 0) low = i;
      run.begins[i] = max(run.begins[i], low);
    }
    COLWARP_UNROLL
    for (int i = Rows - 1; i >= 0; --i) {
      run.begins[i] = min(run.begins[i], high);
      run.ends[i] = min(run.ends[i], high);
      if (((starts >> i) & 1) != 0) high = i;
    }
  }
};

// Step i writes the bounds of row i.
struct write_group_bounds {
  sliding_frame frame;
  row_numbers preceding, following;

  template <block B>
  COLWARP_DEVICE void operator()(B block, i64 row) const {
    const window_run<1> window = frame.windows_from<1>(block, row, 1);
    preceding.set(row, 1 - window.begins[0]);
    following.set(row, window.ends[0] - 1);
  }
};

}  // namespace colwarp::detail
