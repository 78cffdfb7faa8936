// lower_bound and upper_bound for many queries, in one of three ways.
//   - Few queries, or large keys: one binary search for each thread.
//   - Queries that roughly ascend: each tile searches a short stretch of the keys (nearby.hpp).
//   - Scattered queries, if there are enough to pay for it: a B+ tree (indexed.hpp). Where they
//     spread over more keys than a cache holds, they are ordered by region first (by_region.hpp).
#pragma once

#include "kernels/device/each_index.hpp"
#include "kernels/search/by_region.hpp"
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

// Returns false, and launches nothing, unless each line of the keys is read several times and the regions are
// few enough.
template <executor E, class T, class Job>
bool search_by_region(E& device, const search_index<T, Job, true>& indexed) {
  constexpr i64 most_key_bytes_per_query = 16;
  constexpr int usual_region_bits = 6;
  const Job& job = indexed.job;
  const span<const T> leaf_ends{indexed.index.entries, indexed.index.starts[2]};
  // Shared storage would hold twice the leaves of 4-byte keys, but the cache would not hold their region.
  const int most_leaf_bits =
      31 - __builtin_clz(min(device.most_shared_bytes(), most_index_bytes) / sizeof(u64));
  const int leaf_bits = min(bin_shift(leaf_ends.size, usual_region_bits), most_leaf_bits);
  const i64 regions = divide_up(leaf_ends.size, i64{1} << leaf_bits);
  const i64 size = job.queries.size;
  const i64 share = divide_up(size, divide_up(size, job.most_placed_queries));
  if (regions > most_key_regions || job.sorted.size * i64{sizeof(T)} > most_key_bytes_per_query * share)
    return false;

  const buffer<region_run> runs(device, divide_up(share, region_pass<T, Job>::shape.tile()) * regions);
  const buffer<u16> slots(device, share);
  const buffer<u32> answers(device, share);
  for (i64 first = 0; first < size; first += share) {
    const i64 count = min(share, size - first);
    const auto cursors = zeroed_buffer<u32>(device, regions);
    const region_pass<T, Job> pass{.job = job.for_queries(first, count),
                                   .locality = indexed.locality,
                                   .leaf_ends = leaf_ends,
                                   .leaf_bits = leaf_bits,
                                   .regions = static_cast<int>(regions),
                                   .cursors = cursors.data(),
                                   .runs = runs.data(),
                                   .slots = slots.data(),
                                   .placed_answers = answers.data()};
    launch_resident(device, count_regions<T, Job>{pass}, count);
    launch_resident(device, place_queries<T, Job>{pass}, count);
    launch_resident(device, search_regions<T, Job>{indexed, pass}, count);
    launch_resident(device, fetch_answers<T, Job>{pass}, count);
  }
  return true;
}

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
  if constexpr (IsLarge) {
    query_locality with_spread = locality;
    with_spread.tolerated.far = locality.tolerated.all;
    if (search_by_region(device, search_index<T, Job, true>{job, index, with_spread})) locality = with_spread;
  }
  launch_resident(device, search_index<T, Job, IsLarge>{job, index, locality}, job.queries.size);
}

template <executor E, class T, class IsBefore>
void search_many(E& device, const search_job<T, IsBefore>& job) {
  using Job = search_job<T, IsBefore>;
  constexpr i64 tile = search_nearby<T, Job>::shape.tile();
  const i64 tiles = divide_up(job.queries.size, tile);
  const buffer<i64> places(device, tiles + 1);
  const auto descents = zeroed_buffer<query_descents>(device, 1);
  launch_each(device, places.size(), search_tile_start<Job>{job, tile, places.data(), descents.data()});

  query_locality locality;
  if constexpr (is_indexable<T>) {
    if (job.sorted.size / most_keys_per_indexed_query <= job.queries.size &&
        address_of(job.sorted.data) % sizeof(T) == 0) {
      locality = {descents.data(), {.all = static_cast<u32>(tiles / 8), .far = ~u32{0}}};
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
