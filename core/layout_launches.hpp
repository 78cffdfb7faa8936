// The requests that change a column's layout. A gather_job is one too.
#pragma once

#include "kernels/bitmap/kernels.hpp"
#include "kernels/rows/columns.hpp"
#include "kernels/rows/kernels.hpp"

namespace colwarp::detail {

struct copy_bitmap_request {
  bitmap from;
  u8* to;
  i64 to_offset;
  i64 size;
};

struct bit_counts_request {
  i64 size;
  bitmap first, second;
  counted_word* words;
};

}  // namespace colwarp::detail
