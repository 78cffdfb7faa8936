// What every search kernel is given.
#pragma once

#include "kernels/collective/column_view.hpp"
#include "kernels/collective/partition_point.hpp"

namespace colwarp::detail {

// The part of a sorted column that is not null, and the answer to a null query.
struct valid_run {
  row_range rows;
  i64 null_answer = 0;
};

struct find_valid_run {
  bitmap validity;
  i64 size;
  bool nulls_first;
  bool is_upper;
  valid_run* out;

  template <block B>
  COLWARP_DEVICE void operator()(B, i64) const {
    const i64 edge = partition_point(i64{0}, size, [&](i64 row) { return validity[row] != nulls_first; });
    *out = nulls_first ? valid_run{{edge, size}, is_upper ? edge : 0}
                       : valid_run{{0, edge}, is_upper ? size : edge};
  }
};

// Whether a key lies before the place of a query.
template <class Less, bool IsUpper>
struct bound_test {
  Less less;

  template <class T>
  COLWARP_DEVICE bool operator()(const T& key, const T& query) const {
    return IsUpper ? !less(query, key) : less(key, query);
  }
};

// Whether the keys are wide numbers in one of the library's own orders. Only those get kernels for large
// inputs.
template <class T, class IsBefore>
concept searches_wide_numbers =
    sizeof(T) >= 4 && requires(IsBefore test, T key) { T{test.less.sortable_key(key)}; };

template <class T, class IsBefore>
struct search_job {
  span<const T> sorted;
  span<const T> queries;
  IsBefore is_before;
  i64* out;
  bitmap query_validity = {};
  const valid_run* run = nullptr;  // needed only where keys or queries can be null
  i64 most_cached_keys = (i64{64} << 20) / sizeof(T);
  i64 most_placed_queries = i64{1} << 27;  // at a time, which bounds the scratch of by_region.hpp

  search_job for_queries(i64 first, i64 count) const {
    search_job part = *this;
    part.queries = queries.slice(first, count);
    part.out += first;
    part.query_validity = query_validity.from(first);
    return part;
  }

  COLWARP_DEVICE span<const T> keys() const {
    return run == nullptr ? sorted : sorted.slice(run->rows.begin, run->rows.size());
  }

  COLWARP_DEVICE i64 find(span<const T> among, const T& query) const {
    return partition_point(i64{0}, among.size, [&](i64 i) { return is_before(among[i], query); });
  }

  // `place` counts from keys().
  COLWARP_DEVICE void answer(i64 query, i64 place) const {
    if (run != nullptr) place = query_validity[query] ? run->rows.begin + place : run->null_answer;
    out[query] = place;
  }

  // A thread's share of the queries from `first` on. The last one stands in for any past the end.
  template <int N, block B>
  COLWARP_DEVICE uninitialized<T, N> load_queries(B block, i64 first) const {
    uninitialized<T, N> mine;
    const int last = static_cast<int>(min<i64>(queries.size - first, N * B::threads)) - 1;
    COLWARP_UNROLL
    for (int n = 0; n < N; ++n) mine[n] = (queries.data + first)[min(block.thread() + n * B::threads, last)];
    return mine;
  }
};

template <class Job>
struct search_one {
  Job job;

  template <block B>
  COLWARP_DEVICE void operator()(B, i64 query) const {
    job.answer(query, job.find(job.keys(), job.queries[query]));
  }
};

}  // namespace colwarp::detail
