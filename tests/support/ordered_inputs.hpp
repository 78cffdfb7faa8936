// Keys and offsets in the forms that sorts and segmented operations treat differently.
#pragma once

#include <array>
#include <iosfwd>
#include <vector>

#include "tests/support/columns.hpp"

namespace colwarp::test {

enum class key_shape {
  any,
  all_equal,
  presorted,
  reversed,
  lopsided,       // one value fills nearly every row
  around_zero,    // close together, but different in every byte
  across_a_byte,  // either side of a power of 256
  one_byte,       // the same in all bytes but one
  one_outlier,    // small, but for one row
};

inline constexpr std::array all_key_shapes = {
    key_shape::any,           key_shape::all_equal, key_shape::presorted,
    key_shape::reversed,      key_shape::lopsided,  key_shape::around_zero,
    key_shape::across_a_byte, key_shape::one_byte,  key_shape::one_outlier};

std::ostream& operator<<(std::ostream& stream, key_shape shape);
column random_keys(random_source& random, const recipe& made, key_shape shape);

enum class segment_mix {
  one,
  single_rows,
  tiny,          // up to 4 rows, and some empty
  mostly_empty,  // long runs of equal offsets
  medium,        // up to 300 rows
  huge,
  tiny_and_huge,
};

inline constexpr std::array all_segment_mixes = {
    segment_mix::one,    segment_mix::single_rows, segment_mix::tiny,         segment_mix::mostly_empty,
    segment_mix::medium, segment_mix::huge,        segment_mix::tiny_and_huge};

std::ostream& operator<<(std::ostream& stream, segment_mix mix);
// They ascend from `first` to `last`.
std::vector<int64_t> random_offsets(random_source& random, int64_t first, int64_t last, segment_mix mix);
// In any integer type that holds them.
column offsets_column(random_source& random, const std::vector<int64_t>& offsets);

// Rows of each width that kernels move in their own way.
std::vector<data_type> payload_types();

}  // namespace colwarp::test
