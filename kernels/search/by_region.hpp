// Ordering queries by the region of the keys that they fall in, where no cache could hold all the keys. The
// cache then holds a region, and shared storage its whole index, which gains more than the moves cost.
//   1. count_regions finds where each region's queries start.
//   2. place_queries sorts each tile by region, and appends its runs there.
//   3. search_regions goes through the regions in turn, with all blocks.
//   4. fetch_answers collects a tile's runs of answers, and undoes its sort.
#pragma once

#include "kernels/collective/bin_tile.hpp"
#include "kernels/collective/load.hpp"
#include "kernels/search/indexed.hpp"

namespace colwarp::detail {

inline constexpr int most_key_regions = 256;

// The queries of one tile that fall in one region.
struct alignas(8) region_run {
  u32 place;
  u16 slot;  // in the sorted tile
  u16 size;
};

template <class T, class Job>
struct region_pass {
  static constexpr launch_shape shape{.threads = 512, .items = 8, .min_resident = 2};

  Job job;  // with fewer than 2^32 keys and queries
  query_locality locality;
  span<const T> leaf_ends;  // the last key of each leaf
  int leaf_bits;            // a region has two to this many
  int regions;
  u32* cursors;  // of each region: zero, then its first place, and then its end
  region_run* runs;
  u16* slots;  // of each query
  u32* placed_answers;

  // They lie where the answers go, until fetch_answers writes those.
  COLWARP_DEVICE T* placed_queries() const { return reinterpret_cast<T*>(job.out); }
  static_assert(sizeof(T) <= sizeof(i64));

  COLWARP_DEVICE bool is_wanted() const { return locality.get() == query_locality::spread; }

  // Calls use(first query, count, the tile's runs) for this block's tiles.
  template <block B, class Item, class Use>
  COLWARP_DEVICE void for_my_tiles(B block, const Item* streamed, Use use) const {
    const i64 size = job.queries.size, step = block.count() * B::tile;
    COLWARP_LOOP
    for (i64 first = block.index() * B::tile; first < size; first += step) {
      read_later_tile(block, {streamed, 0, {}, size}, sizeof(Item), {first, first + B::tile},
                      static_cast<int>(step * sizeof(Item)));
      use(first, static_cast<int>(min<i64>(B::tile, size - first)), runs + first / B::tile * regions);
    }
  }

  // The keys between the regions, in shared storage.
  struct region_tree {
    uninitialized<T, most_key_regions> nodes;

    // It ends synced, and returns the depth.
    template <block B>
    COLWARP_DEVICE int load(B block, const region_pass& pass) {
      const int depth = 64 - block.leading_zeros(static_cast<u64>(pass.regions - 1));
      load_breadth_first(block, nodes.values, depth, [&](i64 region) {
        return pass.leaf_ends[min((region + 1) << pass.leaf_bits, pass.leaf_ends.size) - 1];
      });
      block.sync();
      return depth;
    }

    template <int N>
    COLWARP_DEVICE void find(const region_pass& pass, int depth, const uninitialized<T, N>& queries,
                             u32 (&found)[N]) const {
      search_breadth_first(nodes.values, depth, pass.job.is_before, queries, found);
      COLWARP_UNROLL
      for (int n = 0; n < N; ++n) found[n] = min<u32>(found[n] - (u32{1} << depth), pass.regions - 1);
    }
  };
};

template <class T, class Job>
struct count_regions {
  static constexpr launch_shape shape = region_pass<T, Job>::shape;
  template <block B>
  struct shared {
    typename region_pass<T, Job>::region_tree tree;
    u32 counts[most_key_regions];
  };

  region_pass<T, Job> pass;

  template <block B>
  COLWARP_DEVICE void operator()(B block, shared<B>& storage) const {
    if (!pass.is_wanted()) return;
    for (int region = block.thread(); region < pass.regions; region += B::threads) storage.counts[region] = 0;
    const int depth = storage.tree.load(block, pass);
    pass.for_my_tiles(block, pass.job.queries.data, [&](i64 first, int count, region_run*) {
      u32 regions[B::items];
      storage.tree.find(pass, depth, pass.job.template load_queries<B::items>(block, first), regions);
      for_my_striped(block, count, [&](int i, int) {
        block.atomic_add(storage.counts + regions[i], u32{1}, scope::block);
      });
    });
    block.sync();
    for (int region = block.thread(); region < pass.regions; region += B::threads) {
      u32 before = 0;
      for (int earlier = 0; earlier < region; ++earlier) before += storage.counts[earlier];
      block.atomic_add(pass.cursors + region, before, scope::device);
    }
  }
};

template <class T, class Job>
struct place_queries {
  static constexpr launch_shape shape = region_pass<T, Job>::shape;
  template <block B>
  struct shared {
    typename region_pass<T, Job>::region_tree tree;
    tile_bins<B, most_key_regions> bins;
    u32 shifts[most_key_regions];  // from a slot to a place
    uninitialized<T, B::tile> queries;
    u8 regions[B::tile];
  };

  region_pass<T, Job> pass;

  template <block B>
  COLWARP_DEVICE void operator()(B block, shared<B>& tile) const {
    if (!pass.is_wanted()) return;
    const int depth = tile.tree.load(block, pass);
    pass.for_my_tiles(block, pass.job.queries.data, [&](i64 first, int count, region_run* runs) {
      const auto queries = pass.job.template load_queries<B::items>(block, first);
      u32 regions[B::items], slots[B::items] = {};
      tile.tree.find(pass, depth, queries, regions);
      tile.bins.find_slots(block, count, regions, 0, slots, [&](int region, u32 slot, u32 size) {
        if (region >= pass.regions) return;
        const u32 place = block.atomic_add(pass.cursors + region, size, scope::device);
        runs[region] = {place, static_cast<u16>(slot), static_cast<u16>(size)};
        tile.shifts[region] = place - slot;
      });
      for_my_striped(block, count, [&](int i, int own) {
        (pass.slots + first)[own] = static_cast<u16>(slots[i]);
        tile.queries[static_cast<int>(slots[i])] = queries[i];
        tile.regions[slots[i]] = static_cast<u8>(regions[i]);
      });
      block.sync();
      for_my_striped(block, count, [&](int, int slot) {
        pass.placed_queries()[slot + tile.shifts[tile.regions[slot]]] = tile.queries[slot];
      });
    });
  }
};

// Its top level is the leaves of one region.
template <class T, class Job>
struct search_regions : search_index<T, Job, true> {
  region_pass<T, Job> pass;

  int shared_bytes() const { return sizeof(T) << pass.leaf_bits; }

  template <block B>
  COLWARP_DEVICE void operator()(B block, sized_storage& storage) const {
    if (!pass.is_wanted()) return;
    T* tree = storage.at<T>(0);
    COLWARP_LOOP
    for (int region = 0; region < pass.regions; ++region) {
      const i64 begin = region == 0 ? 0 : pass.cursors[region - 1], size = pass.cursors[region] - begin;
      const i64 share = divide_up(size, block.count());
      const row_range mine{begin + block.index() * share, begin + min((block.index() + 1) * share, size)};
      if (mine.size() <= 0) continue;
      const i64 first_leaf = i64{region} << pass.leaf_bits;
      block.sync();
      load_breadth_first(block, tree, pass.leaf_bits, [&](i64 leaf) {
        return pass.leaf_ends[min(first_leaf + leaf, pass.leaf_ends.size - 1)];
      });
      if (block.thread() == 0) tree[0] = pass.leaf_ends[first_leaf];  // only for guesses
      block.sync();
      search_region(block, tree, first_leaf, mine);
    }
  }

 private:
  template <block B>
  COLWARP_DEVICE void search_region(B block, const T* tree, i64 first_leaf, row_range mine) const {
    constexpr int depth = min(B::items, 16);  // searches in flight
    const span<const T> keys = pass.job.keys();
    const T last_key = keys[keys.size - 1];
    const auto load = [&](i64 first) {
      uninitialized<T, depth> queries;
      COLWARP_UNROLL
      for (int n = 0; n < depth; ++n)
        queries[n] = block.load_once(pass.placed_queries() +
                                     min(first + n * B::threads + block.thread(), mine.end - 1));
      return queries;
    };
    auto next = load(mine.begin);
    COLWARP_LOOP
    for (i64 first = mine.begin; first < mine.end; first += depth * B::threads) {
      const auto queries = next;
      next = load(first + depth * B::threads);
      u32 paths[depth];
      search_breadth_first(tree, pass.leaf_bits, pass.job.is_before, queries, paths);
      i64 places[depth];
      int guesses[depth];
      COLWARP_UNROLL
      for (int n = 0; n < depth; ++n) {
        // The last turns to the right and to the left were at the keys on either side.
        const u32 path = paths[n];
        const T& lower = tree[path >> block.count_ones(path ^ (path - 1))];
        const T& upper = tree[path >> block.count_ones(path ^ (path + 1))];
        guesses[n] = this->interpolate(block, lower, upper, queries[n]);
        places[n] = first_leaf + (path - (u32{1} << pass.leaf_bits));
      }
      this->search_long_leaves(block, keys, queries, guesses, false, places);
      COLWARP_UNROLL
      for (int n = 0; n < depth; ++n) {
        const i64 place = first + n * B::threads + block.thread();
        if (place < mine.end)
          block.store_once(
              pass.placed_answers + place,
              static_cast<u32>(pass.job.is_before(last_key, queries[n]) ? keys.size : places[n]));
      }
    }
  }
};

template <class T, class Job>
struct fetch_answers {
  static constexpr launch_shape shape{region_pass<T, Job>::shape.threads, region_pass<T, Job>::shape.items,
                                      4};
  template <block B>
  using shared = uninitialized<u32, B::tile>;

  region_pass<T, Job> pass;

  template <block B>
  COLWARP_DEVICE void operator()(B block, shared<B>& answers) const {
    if (!pass.is_wanted()) return;
    pass.for_my_tiles(block, pass.slots, [&](i64 first, int count, const region_run* runs) {
      // A few lanes share a run, so that the loads of all runs are in flight together.
      constexpr int team = min(B::threads, 8), batch = 4;
      COLWARP_LOOP
      for (int region = block.thread() / team; region < pass.regions; region += B::threads / team) {
        const region_run run = runs[region];
        COLWARP_LOOP
        for (int own = block.thread() % team; own < run.size; own += batch * team) {
          u32 loaded[batch];
          COLWARP_UNROLL
          for (int i = 0; i < batch; ++i)
            loaded[i] = (pass.placed_answers + run.place)[min(own + i * team, run.size - 1)];
          COLWARP_UNROLL
          for (int i = 0; i < batch; ++i) {
            if (own + i * team < run.size) answers[run.slot + own + i * team] = loaded[i];
          }
        }
      }
      u16 slots[B::items] = {};
      for_my_striped(block, count, [&](int i, int own) { slots[i] = (pass.slots + first)[own]; });
      block.sync();
      for_my_striped(block, count, [&](int i, int own) { pass.job.answer(first + own, answers[slots[i]]); });
      block.sync();
    });
  }
};

}  // namespace colwarp::detail
