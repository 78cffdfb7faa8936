// lower_bound and upper_bound for many queries, in one of three ways.
//   - Few queries, or large keys: one binary search for each thread.
//   - Queries that roughly ascend: each tile searches a short stretch of the keys (nearby.hpp).
//   - Scattered queries, if there are enough to pay for it: a B+ tree (indexed.hpp).
#pragma once

#include "kernels/device/each_index.hpp"
#include "kernels/search/indexed.hpp"
#include "kernels/search/job.hpp"
#include "kernels/search/locality.hpp"
#include "kernels/search/nearby.hpp"

namespace colwarp::detail {

// With fewer queries than this, more launches cost more than they save.
inline constexpr i64 fewest_tiled_queries = 1 << 16;
// An index reads all the keys once, which pays only for enough queries.
inline constexpr i64 most_keys_per_indexed_query = 64;
// More shared storage than this leaves too little cache for the loads in flight.
inline constexpr int most_index_bytes = 163 * 1024;

template <bool IsLarge, executor E, class T, class IsBefore>
void search_by_index(E& device, const search_job<T, IsBefore>& job, query_locality locality) {
  using Job = search_job<T, IsBefore>;
  constexpr btree_shape bits = btree_shape_of<T>(IsLarge);
  // Where nulls come first, only the device knows where the keys start.
  const i64 lead =
      job.run == nullptr ? btree_index<T>::lead(job.sorted, bits.line_bits) : (1 << bits.line_bits) - 1;
  btree_index<T> index(bits, lead + job.sorted.size, min(device.most_shared_bytes(), most_index_bytes));
  const buffer<T> entries(device, index.size());
  index.entries = entries.data();
  launch_resident(device, build_index<T, Job>{job, index, locality}, index.size());
  launch_resident(device, search_index<T, Job, IsLarge>{job, index, locality}, job.queries.size);
}

template <executor E, class T, class IsBefore>
void search_many(E& device, const search_job<T, IsBefore>& job) {
  using Job = search_job<T, IsBefore>;
  constexpr i64 tile = search_nearby<T, Job>::shape.tile();
  const i64 tiles = divide_up(job.queries.size, tile);
  const buffer<i64> places(device, tiles + 1);
  const auto descents = zeroed_buffer<u32>(device, 1);
  launch_each(device, places.size(), search_tile_start<Job>{job, tile, places.data(), descents.data()});

  query_locality locality;
  if constexpr (is_indexable<T>) {
    if (job.sorted.size / most_keys_per_indexed_query <= job.queries.size &&
        address_of(job.sorted.data) % sizeof(T) == 0) {
      locality = {descents.data(), static_cast<u32>(tiles / 8)};
      constexpr bool may_be_large = searches_wide_numbers<T, IsBefore>;
      job.sorted.size > job.most_cached_keys ? search_by_index<may_be_large>(device, job, locality)
                                             : search_by_index<false>(device, job, locality);
    }
  }
  launch_resident(device, search_nearby<T, Job>{job, places.data(), locality}, job.queries.size);
}

template <executor E, class T, class IsBefore>
void search(E& device, const search_job<T, IsBefore>& job) {
  if constexpr (sizeof(T) <= largest_nearby_key) {
    if (job.queries.size >= fewest_tiled_queries) return search_many(device, job);
  }
  launch_each(device, job.queries.size, search_one<search_job<T, IsBefore>>{job});
}

}  // namespace colwarp::detail
