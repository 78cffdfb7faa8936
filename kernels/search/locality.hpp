// How near each other the queries lie. The first query of each tile is searched for, and compared with the
// next tile's. The kernels for every case are launched, and those that do not suit return at once, so the
// host never waits.
#pragma once

#include "kernels/device/block.hpp"

namespace colwarp::detail {

// The tiles whose first query comes after the next tile's. It starts as zeros.
struct query_descents {
  u32 all;
  u32 far;  // by more keys than a cache holds
};

struct query_locality {
  enum kind {
    ascending,  // or nearly
    scattered,
    spread  // scattered over more keys than a cache holds
  };

  const query_descents* descents = nullptr;
  query_descents tolerated = {};

  COLWARP_DEVICE kind get() const {
    if (descents == nullptr || descents->all <= tolerated.all) return ascending;
    return descents->far <= tolerated.far ? scattered : spread;
  }
};

// Step i places the first query of tile i, and the last step the last query.
template <class Job>
struct search_tile_start {
  Job job;
  i64 tile;
  i64* places;
  query_descents* descents;

  template <block B>
  COLWARP_DEVICE void operator()(B block, i64 index) const {
    const auto query_of = [&](i64 i) -> const auto& {
      return job.queries[min(i * tile, job.queries.size - 1)];
    };
    const auto keys = job.keys();
    const i64 place = places[index] = job.find(keys, query_of(index));
    const auto descends_past = [&](i64 skipped) {
      return place > skipped && !job.is_before(keys[place - 1 - skipped], query_of(index + 1));
    };
    if (!descends_past(0)) return;
    block.atomic_add(&descents->all, u32{1}, scope::device);
    if (descends_past(job.most_cached_keys / 4)) block.atomic_add(&descents->far, u32{1}, scope::device);
  }
};

}  // namespace colwarp::detail
