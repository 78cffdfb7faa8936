// Searching for queries that roughly ascend. The answers of a tile of queries lie in one short stretch of the
// keys, so the block stages that in shared storage and searches there. A query that falls outside it gets a
// binary search of all keys.
#pragma once

#include "kernels/collective/partition_point.hpp"
#include "kernels/search/job.hpp"
#include "kernels/search/locality.hpp"

namespace colwarp::detail {

inline constexpr u64 largest_nearby_key = 16;

template <class T, class Job>
struct search_nearby {
  static constexpr launch_shape shape{.threads = 256, .items = sizeof(T) <= 8 ? 8 : 4, .min_resident = 4};
  static constexpr int capacity = 2 * shape.tile();
  template <block B>
  using shared = uninitialized<T, capacity>;

  Job job;
  const i64* places;
  query_locality locality;

  template <block B>
  COLWARP_DEVICE void operator()(B block, shared<B>& staged) const {
    if (locality.get() != query_locality::ascending) return;
    const span<const T> keys = job.keys();
    for (i64 tile = block.index(); tile * B::tile < job.queries.size; tile += block.count()) {
      const auto queries = job.template load_queries<B::items>(block, tile * B::tile);
      const auto is_before = [&](const T& key, int n) { return job.is_before(key, queries[n]); };
      // One more key at each end shows whether a query belongs outside.
      row_range near{max(places[tile] - 1, i64{0}), min(places[tile + 1] + 1, keys.size)};
      if (near.size() < 0) near = {0, keys.size};

      const auto answer_all = [&](const auto& found) {
        COLWARP_UNROLL
        for (int n = 0; n < B::items; ++n) {
          const i64 query = tile * B::tile + block.thread() + n * B::threads;
          if (query >= job.queries.size) break;
          const bool is_unsure = found[n] == 0 || found[n] == near.size();
          job.answer(query, is_unsure ? job.find(keys, queries[n]) : near.begin + found[n]);
        }
      };
      if (near.size() <= capacity) {
        block.stage(staged.values, keys.data + near.begin, static_cast<int>(near.size()));
        block.sync_staged();
        int found[B::items];
        partition_points(staged.values, static_cast<int>(near.size()), is_before, found);
        answer_all(found);
        block.sync();
      } else {
        i64 found[B::items];
        partition_points(keys.data + near.begin, near.size(), is_before, found);
        answer_all(found);
      }
    }
  }
};

}  // namespace colwarp::detail
