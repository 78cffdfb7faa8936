#pragma once

#include "kernels/collective/each_index.hpp"
#include "kernels/search/indexed.hpp"
#include "kernels/search/nearby.hpp"

namespace colwarp::detail {

// With fewer queries than this, more launches cost more than they save.
inline constexpr i64 fewest_surveyed_queries = 1 << 16;
// An index reads all the keys once, which pays only for enough queries.
inline constexpr i64 most_keys_per_indexed_query = 64;
// More shared storage than this leaves too little cache for the loads in flight.
inline constexpr int most_index_bytes = 163 * 1024;

template <executor E, class T, class IsBefore>
void search_many(E& device, const search_job<T, IsBefore>& job) {
  using Job = search_job<T, IsBefore>;
  constexpr i64 tile = search_nearby<T, Job>::shape.tile();
  const i64 tiles = divide_up(job.queries.size, tile);
  const buffer<i64> places(device, tiles + 1);
  const auto descents = zeroed_buffer<u32>(device, 1);
  launch_each(device, places.size(), survey_tile<Job>{job, tile, places.data(), descents.data()});

  query_survey survey;
  if constexpr (is_indexable<T>) {
    if (job.sorted.size / most_keys_per_indexed_query <= job.queries.size &&
        address_of(job.sorted.data) % sizeof(T) == 0) {
      survey = {descents.data(), static_cast<u32>(tiles / 8)};
      using levels = sampled_levels<T>;
      // Where nulls come first, only the device knows where the keys start.
      const i64 lead = job.run == nullptr ? levels::lead(job.sorted) : levels::node_keys - 1;
      levels index(lead + job.sorted.size, min(device.most_shared_bytes(), most_index_bytes));
      const buffer<T> entries(device, index.size());
      index.entries = entries.data();
      launch_resident(device, sample_levels<T, Job>{job, index, survey}, index.size());
      launch_resident(device, search_levels<T, Job>{job, index, survey}, job.queries.size);
    }
  }
  launch_resident(device, search_nearby<T, Job>{job, places.data(), survey}, job.queries.size);
}

template <executor E, class T, class IsBefore>
void search(E& device, const search_job<T, IsBefore>& job) {
  if constexpr (sizeof(T) <= largest_nearby_key) {
    if (job.queries.size >= fewest_surveyed_queries) return search_many(device, job);
  }
  launch_each(device, job.queries.size, search_one<search_job<T, IsBefore>>{job});
}

}  // namespace colwarp::detail
