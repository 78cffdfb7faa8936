// A look at some random rows, from which the host picks a strategy. A wrong guess costs only a second try.
#pragma once

#include "kernels/aggregators/magnitudes.hpp"
#include "kernels/aggregators/number_column.hpp"
#include "kernels/collective/flag.hpp"
#include "kernels/collective/reduce.hpp"
#include "kernels/group_by/fixed_point.hpp"
#include "kernels/hash/sample.hpp"
#include "kernels/keys/row_keys.hpp"
#include "kernels/keys/sortable_key.hpp"

namespace colwarp::detail {

// The word of a row is that of its first key.
struct look_at_row {
  row_keys keys;

  COLWARP_DEVICE sampled_key operator()(i64 row) const {
    const nullable_key first = keys[0][row];
    return {.hash = hash_row(keys, row), .word = first.sortable, .has_word = first.side == 0};
  }
  template <block B>
  COLWARP_DEVICE void prefetch(B block, i64 row) const {
    keys[0].stored.prefetch(block, row);
  }
};

// Step i compares row i of the sample with the row before it. It needs whole warps.
struct sample_runs {
  static constexpr i64 samples = 1 << 13;

  row_keys keys;
  i64 rows;
  u32* repeats;
  u32* has_fall;

  template <block B>
  COLWARP_DEVICE void operator()(B block, i64 index) const {
    const i64 row = sampled_row(index, rows);
    const int side = row == 0 ? -1 : compare_rows(keys, row - 1, keys, row);
    if (side > 0) raise_flag(block, has_fall);
    const u32 count = block.sum_lanes(side == 0 ? 1 : 0);
    if (block.lane() == 0 && count != 0) block.atomic_add(repeats, count, scope::device);
  }
};

struct sample_exponents {
  static constexpr launch_shape shape = sample_shape;
  template <block B>
  using shared = no_storage;

  number_column values;
  bit_extent* out;

  template <block B>
  COLWARP_DEVICE void operator()(B block, no_storage&) const {
    bit_extent mine{};
    for_sampled_rows(block, values.stored.rows.size, [&](i64 row) { values.stored.prefetch(block, row); });
    for_sampled_rows(block, values.stored.rows.size, [&](i64 row) {
      if (values.stored.rows.validity[row])
        mine = uniting{}.combine(mine, bit_extent::of(block, scaled_number::of(values.nearest_double(row))));
    });
    mine = reduce_warp(block, mine, uniting{});
    if (block.lane() == 0) out->include(block, mine);
  }

 private:
  struct uniting {
    COLWARP_DEVICE bit_extent identity() const { return {}; }
    COLWARP_DEVICE bit_extent combine(const bit_extent& a, const bit_extent& b) const {
      return {max(a.above_top, b.above_top), max(a.below_lowest, b.below_lowest), 0};
    }
  };
};

}  // namespace colwarp::detail
