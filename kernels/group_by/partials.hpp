// An aggregate's state for each group, as a row of words that starts with the count of its values. With a
// count of 0 the rest means nothing. Stored accumulator states hold these rows, so they never change.
#pragma once

#include "kernels/aggregators/number_column.hpp"
#include "kernels/aggregators/variance.hpp"
#include "kernels/collective/fault.hpp"
#include "kernels/group_by/fixed_point.hpp"

namespace colwarp::detail {

enum class partial_kind : u8 {
  count,
  exact_sum,  // special values, digits
  float_sum,  // a double
  largest,    // a sortable key, its first row
  first,      // bits, their row
  last,
  variance,  // the other members of `moments`
};

struct partial_rows {
  partial_kind kind;
  fixed_window window;
  u64* words = nullptr;

  COLWARP_DEVICE int width() const {
    if (kind == partial_kind::exact_sum) return 2 + window.digits;
    return kind == partial_kind::count       ? 1
           : kind == partial_kind::float_sum ? 2
           : kind == partial_kind::variance  ? 4
                                             : 3;
  }
  COLWARP_DEVICE u64* operator[](i64 group) const { return words + group * width(); }
};

COLWARP_DEVICE void put_moments(u64* partial, const moments& result) {
  partial[1] = bit_cast<u64>(result.pivot);
  partial[2] = bit_cast<u64>(result.mean_from_pivot);
  partial[3] = bit_cast<u64>(result.squared_deviations);
}

struct slot_planes {
  const i64* slots;   // of each group
  const u64* counts;  // none where every group is known to have values
  const u64* words;
  int count;
  i64 size;

  COLWARP_DEVICE u64 at(int plane, i64 group) const {
    return plane < count ? words[plane * size + slots[group]] : 0;
  }
};

// One group's partial.
struct partial_words {
  u64 count;
  spaced_words rest;

  COLWARP_DEVICE moments as_moments() const {
    return {static_cast<double>(count), bit_cast<double>(rest[0]), bit_cast<double>(rest[1]),
            bit_cast<double>(rest[2])};
  }
};

COLWARP_DEVICE moments moments_in(const u64* partial) {
  return partial_words{partial[0], {partial + 1}}.as_moments();
}

// Where results come from. Partials that only give results need no rows, if the planes hold them as they are.
struct partial_source {
  partial_rows rows;
  slot_planes planes = {};  // in place of the rows' words, if it has slots

  COLWARP_DEVICE partial_words operator[](i64 group) const {
    if (planes.slots == nullptr) return {rows[group][0], {rows[group] + 1}};
    const i64 slot = planes.slots[group];
    return {planes.counts == nullptr ? 1 : planes.counts[slot],
            {planes.count == 0 ? nullptr : planes.words + slot, planes.size}};
  }
};

// Step i copies word i of the partials from the planes.
struct collect_word {
  partial_rows out;
  slot_planes planes;

  template <block B>
  COLWARP_DEVICE void operator()(B, i64 index) const {
    const i64 group = index / out.width();
    const auto word = static_cast<int>(index - group * out.width());
    out.words[index] = word != 0                  ? planes.at(word - 1, group)
                       : planes.counts == nullptr ? 1
                                                  : planes.counts[planes.slots[group]];
  }
};

// Step i turns what was copied for group i into its partial, for the kinds where the two differ.
struct complete_partial {
  partial_rows out;
  slot_planes planes;
  number_column values;
  bool holds_place;  // its row in place of its value; see held_values.hpp

  template <block B>
  COLWARP_DEVICE void operator()(B, i64 group) const {
    u64* partial = out[group];
    if (partial[0] == 0) return;
    if (out.kind == partial_kind::largest && planes.count == 2) partial[2] = ~partial[2];
    if (out.kind == partial_kind::first || out.kind == partial_kind::last) {
      partial[2] = out.kind == partial_kind::first ? ~partial[1] : partial[1];
      partial[1] = values.stored.stored(static_cast<i64>(partial[2]));
    }
    if (holds_place) partial[1] = partial[2];
    if (out.kind == partial_kind::variance)
      put_moments(partial, moments::from_scale(from_distances(partial, bit_cast<double>(planes.at(3, group))),
                                               scale_for(bit_cast<double>(planes.at(4, group)))));
  }

 private:
  // The planes hold the centre, the sum of the distances from it, that of their squares, and what that one
  // lost. A fifth may hold the largest magnitude, which gives their scale.
  COLWARP_DEVICE moments from_distances(const u64* partial, double square_errors) const {
    const moments sums = moments_in(partial);
    const bool is_negative = values.format.is_signed && partial[1] >> 63 != 0;
    moments result = values.format.mantissa_bits != 0
                         ? moments::of(sums.pivot)
                         : moments::of(wide_integer{partial[1], is_negative ? -1 : 0});
    const double shift = sums.mean_from_pivot / sums.count;
    result.mean_from_pivot += shift;
    result.squared_deviations =
        max(sums.squared_deviations + square_errors - sums.mean_from_pivot * shift, 0.0);
    return result;
  }
};

// Step i writes the value that is nearest to group i's mean. Distances from it then cancel by half at most.
struct find_centre {
  partial_rows sums;
  bool is_float;
  const i64* slots;
  u64* centres;

  template <block B>
  COLWARP_DEVICE void operator()(B, i64 group) const {
    const u64* sum = sums[group];
    if (sum[0] == 0) return;
    centres[slots[group]] = is_float ? bit_cast<u64>(round_digits(sum[1], {sum + 2}, sums.window, sum[0]))
                                     : nearest_integer(integer_of_digits({sum + 2}), sum[0]);
  }

 private:
  COLWARP_DEVICE static u64 nearest_integer(wide_integer total, u64 count) {
    const u128 bits = u128{static_cast<u64>(total.high)} << 64 | total.low;
    const auto magnitude = static_cast<u64>(((total.high < 0 ? 0 - bits : bits) + count / 2) / count);
    return total.high < 0 ? 0 - magnitude : magnitude;
  }
};

// Step i adds partial i of `later` to one of `ours`, whose window covers its own. No two targets are the
// same.
struct merge_partial {
  partial_rows ours, later;
  integer_column targets;
  i64 rows_before;

  template <block B>
  COLWARP_DEVICE void operator()(B, i64 index) const {
    const u64* from = later[index];
    u64* to = ours[targets[index]];
    if (from[0] == 0) return;
    if (ours.kind == partial_kind::exact_sum) {
      to[1] |= from[1];
      for (int i = 0; i < later.window.digits; ++i) {
        add_to_digits(static_cast<i64>(from[2 + i]), 64 * i + later.window.unit - ours.window.unit,
                      ours.window.digits,
                      [&](int digit, u64 amount) { return (to[2 + digit] += amount) - amount; });
      }
    } else if (ours.kind == partial_kind::variance) {
      put_moments(to, moments_in(to) + moments_in(from));
    } else if (ours.kind != partial_kind::count && is_replaced(to, from)) {
      to[1] = from[1];
      to[2] = from[2] + rows_before;
    }
    to[0] += from[0];
  }

 private:
  COLWARP_DEVICE bool is_replaced(const u64* to, const u64* from) const {
    return to[0] == 0 || ours.kind == partial_kind::last ||
           (ours.kind == partial_kind::largest && from[1] > to[1]);
  }
};

}  // namespace colwarp::detail
