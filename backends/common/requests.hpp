// What the column API asks of a backend. Arguments are checked, and all memory is on the backend's device.
#pragma once

#include <optional>
#include <variant>
#include <vector>

#include "colwarp/aggregate.hpp"
#include "colwarp/group_layout.hpp"
#include "colwarp/ordering.hpp"
#include "kernels/filter/plan.hpp"
#include "kernels/merge/carry.hpp"
#include "kernels/reduce/aggregators.hpp"
#include "kernels/reduce/kernels.hpp"
#include "kernels/rolling/frame.hpp"
#include "kernels/rows/scatter_plan.hpp"
#include "kernels/sort/radix_plan.hpp"
#include "kernels/table/asof.hpp"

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

inline ranked_keys ranked_keys_of(const column_view& keys, number_format format, ordering order) {
  return {{keys, format.bytes},
          keys.size,
          ranking<u64>(format, order.descending),
          order.nulls == null_order::first};
}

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

struct sort_request {
  number_format format;
  bool descending;
  radix_job job;
};

struct scan_request {
  agg aggregate;
  number_format format;
  column_view rows;
  bool is_exclusive;
  std::optional<integer_column> offsets;
  void* out;
  u32* null_if_empty;
  fault* bad_offset;
  fault* overflow;
};

// For min to argmax the result is the chosen row.
struct segments_request {
  reduction how;
  i64 ddof;
  column_view rows;
  integer_column offsets;
  void* out;
  u32* out_validity;
  fault* bad_offset;
  fault* overflow;
};

// Waits, and fills in `kept`.
struct count_kept_request {
  column_view mask;
  bool has_bytes;
  counted_word* words;
  kept_rows* kept;
};

struct filter_request {
  kept_rows kept;
  source_rows source;
  i64 row_bytes;
  std::optional<bitmap> booleans;
  u8* out;
  u32* out_validity;
};

struct scatter_request {
  scatter_job job;
  scattered_bitmap validity, booleans;
};

struct merge_tables_request {
  key_table keys;
  std::vector<i64> ends;
  i64* out;
};

// A request that is one launch of a step, for `size` indices or for the rows of a bitmap.
template <class Step>
struct each {
  i64 size;
  Step step;
};
template <class Step>
struct each_bit {
  i64 size;
  Step step;
};

using request =
    std::variant<reduce_request, rolling_request, merge_request, search_request, group_buffer_request,
                 gather_job, copy_bitmap_request, sort_request, scan_request, segments_request,
                 count_kept_request, filter_request, scatter_request, merge_tables_request, each<find_null>,
                 each<unpack_bit>, each<pack_word>, each<search_table>, each<find_disorder<table_rows_less>>,
                 each_bit<gather_bit>, each_bit<mark_numbers>, each_bit<choose_match>>;

}  // namespace colwarp::detail
