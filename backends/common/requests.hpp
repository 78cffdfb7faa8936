// What the column API asks of a backend. Arguments are checked, and all memory is on the backend's device.
#pragma once

#include <variant>

#include "colwarp/aggregate.hpp"
#include "colwarp/group_layout.hpp"
#include "colwarp/ordering.hpp"
#include "kernels/merge/carry.hpp"
#include "kernels/reduce/aggregators.hpp"
#include "kernels/reduce/kernels.hpp"
#include "kernels/rolling/frame.hpp"
#include "kernels/rows/kernels.hpp"

namespace colwarp::detail {

// Which reduce kernel runs, and so what its partial result is.
struct reduction {
  enum class method {
    integer_sum,  // counted<wide_integer>
    exact_sum,    // exact_total
    pick,         // counted<candidate>
    spread,       // moments
  };

  agg aggregate;
  number_format format;

  method kind() const {
    if (aggregate == agg::var || aggregate == agg::std) return method::spread;
    if (aggregate >= agg::min) return method::pick;
    return format.is_float() ? method::exact_sum : method::integer_sum;
  }

  detail::pick picker() const {
    const bool wants_largest = aggregate == agg::max || aggregate == agg::argmax;
    const bool wants_row = aggregate == agg::argmin || aggregate == agg::argmax;
    return {ranking<u64>(format, wants_largest, wants_row), aggregate != agg::first && aggregate != agg::last,
            aggregate == agg::last};
  }

  friend bool operator==(reduction, reduction) = default;
};

// Reduces each of `batches`, or if there are none `whole`.
struct reduce_request {
  reduction how;
  batch whole = {};
  span<const batch> batches = {};
};

struct rolling_request {
  agg aggregate;
  number_format format;
  column_view rows;
  window_frame frame;
  void* out;
  u32* out_validity;
  fault* overflow;
};

struct merge_request {
  number_format format;
  ordering order;
  column_view left, right;
  void* out = nullptr;
  u32* out_validity = nullptr;
  carried_column values = {};
  i64* indices = nullptr;
};

struct search_request {
  number_format format;
  ordering order;
  bool is_upper;
  column_view sorted, queries;
  i64* out;
};

struct group_buffer_request {
  const group_layout* layout;
  u8* out;
};

struct copy_bitmap_request {
  bitmap from;
  u8* to;
  i64 to_offset;
  i64 size;
};

using request =
    std::variant<reduce_request, rolling_request, merge_request, search_request, group_buffer_request,
                 gather_job, gather_bit, copy_bitmap_request, find_null, mark_numbers>;

}  // namespace colwarp::detail
