// Searching for scattered queries through a static B+ tree, built for this call. A node is at most 32 bytes,
// so one read settles up to three bits of the answer, where a binary search settles one.
//   1. build_index samples the keys into the tree's levels. The keys themselves are the leaves.
//   2. search_index holds the top level in shared storage, in Eytzinger (breadth-first) order, and descends
//      from there with several queries in flight for each thread. In a leaf of several lines it
//      interpolates, so that its first read is most often the only one.
//
// For both layouts see Khuong and Morin, "Array Layouts for Comparison-Based Searching" (2017).
#pragma once

#include "kernels/search/breadth_first.hpp"
#include "kernels/search/btree.hpp"
#include "kernels/search/job.hpp"
#include "kernels/search/locality.hpp"

namespace colwarp::detail {

template <class T, class Job, bool IsLarge>
struct search_index {
  using levels = btree_index<T>;
  static constexpr btree_shape bits = btree_shape_of<T>(IsLarge);
  static constexpr int node_keys = 1 << bits.node_bits;
  static constexpr int line_keys = 1 << bits.line_bits;
  static constexpr int leaf_keys = 1 << bits.leaf_bits;
  static constexpr launch_shape shape{.threads = 1024, .items = 2};
  template <block B>
  using shared = sized_storage;

  Job job;
  levels index;
  query_locality locality;

  int shared_bytes() const {
    return (sizeof(T) << index.top_bits) + index.held_nodes * node_keys * sizeof(T);
  }

  template <block B>
  COLWARP_DEVICE void operator()(B block, sized_storage& storage) const {
    if (locality.get() != query_locality::scattered) return;

    const span<const T> keys = job.keys();
    T* top = storage.at<T>(0);
    load_breadth_first(block, top, index.top_bits, [&](i64 rank) {
      return index.entries[min(index.starts[index.top] + rank, index.size() - 1)];
    });
    T* held = storage.at<T>(sizeof(T) << index.top_bits);
    block.stage(held, index.entries + index.starts[index.top - 1], index.held_nodes * node_keys);
    block.sync_staged();

    const T last_key = keys[keys.size - 1];
    constexpr int depth = min(B::items, 16);  // searches in flight
    constexpr int step = depth * B::threads;
    for (i64 first = block.index() * step; first < job.queries.size; first += block.count() * step) {
      const auto queries = job.template load_queries<depth>(block, first);
      bool is_past[depth];
      i64 node[depth];
      COLWARP_UNROLL
      for (int n = 0; n < depth; ++n) is_past[n] = job.is_before(last_key, queries[n]);
      u32 paths[depth];
      search_breadth_first(top, index.top_bits, job.is_before, queries, paths);
      COLWARP_UNROLL
      for (int n = 0; n < depth; ++n) node[n] = paths[n] - (u32{1} << index.top_bits);
      for (int level = index.top - 1; level > 0; --level) {
        // A query past the last key would walk off the level, as could any with an inconsistent comparator.
        const i64 last_node = ((index.starts[level + 1] - index.starts[level]) >> bits.node_bits) - 1;
        COLWARP_UNROLL
        for (int n = 0; n < depth; ++n) {
          const bool is_held = level == index.top - 1 && node[n] < index.held_nodes;
          node[n] = descend(block, is_held ? held : index.entries + index.starts[level],
                            min(node[n], last_node), queries[n]);
        }
      }
      if constexpr (leaf_keys > line_keys) {
        int guesses[depth];
        COLWARP_UNROLL
        for (int n = 0; n < depth; ++n) {
          const T* upper = index.entries + clamp(node[n], i64{1}, index.starts[2] - 1);
          guesses[n] = interpolate(block, upper[-1], *upper, queries[n]);
        }
        search_long_leaves(block, keys, queries, guesses, true, node);
      } else {
        COLWARP_UNROLL
        for (int n = 0; n < depth; ++n) node[n] = search_leaf(block, keys, node[n], queries[n]);
      }
      COLWARP_UNROLL
      for (int n = 0; n < depth; ++n) {
        const i64 query = first + block.thread() + n * B::threads;
        if (query < job.queries.size) job.answer(query, is_past[n] ? keys.size : node[n]);
      }
    }
  }

 protected:
  template <int Keys, block B>
  COLWARP_DEVICE int count_before(B block, const T* first, const T& query, bool is_read_once) const {
    constexpr int width = min<int>(Keys, sizeof(bytes16) / sizeof(T));
    struct alignas(sizeof(T) * width) aligned_keys {
      uninitialized<T, width> keys;
    };
    const auto load = [&](const T* from) {
      if constexpr (sizeof(aligned_keys) == sizeof(bytes16)) {
        if (is_read_once)
          return bit_cast<aligned_keys>(block.load_once(reinterpret_cast<const bytes16*>(from)));
      }
      return *reinterpret_cast<const aligned_keys*>(from);
    };
    int before = 0;
    COLWARP_UNROLL
    for (int part = 0; part < Keys; part += width) {
      const aligned_keys loaded = load(first + part);
      COLWARP_UNROLL
      for (int i = 0; i < width; ++i) before += job.is_before(loaded.keys[i], query) ? 1 : 0;
    }
    return before;
  }

  // A load costs as many turns as it touches nodes. So where a node takes several loads, as many lanes read
  // one part each, of the nodes of them all.
  template <int Keys, block B>
  COLWARP_DEVICE int count_together(B block, const T* node, const T& query, bool is_read_once = false) const {
    constexpr int team = sizeof(T) * Keys / sizeof(bytes16);
    if constexpr (B::warp_width == 1 || team <= 1) {
      return count_before<Keys>(block, node, query, is_read_once);
    } else {
      constexpr int part = Keys / team;
      const int me = block.lane() % team;
      choose<team <= 4, u32, u64> counts = 0;  // a byte for each lane's query
      COLWARP_UNROLL
      for (int mate = 0; mate < team; ++mate) {
        const int lane = block.lane() - me + mate;
        const decltype(counts) count = count_before<part>(block, block.shuffle(node, lane) + me * part,
                                                          block.shuffle(query, lane), is_read_once);
        counts += count << (8 * mate);
      }
      COLWARP_UNROLL
      for (int distance = 1; distance < team; distance *= 2)
        counts += block.shuffle(counts, block.lane() ^ distance);
      return static_cast<u8>(counts >> (8 * me));
    }
  }

  template <block B>
  COLWARP_DEVICE i64 descend(B block, const T* level, i64 node, const T& query) const {
    return node * node_keys +
           min(count_together<node_keys>(block, level + node * node_keys, query), node_keys - 1);
  }

  COLWARP_DEVICE static i64 first_key_of(span<const T> keys, i64 leaf) {
    return leaf * leaf_keys - levels::lead(keys, bits.line_bits);
  }

  // The first and last leaves may be partly outside the keys.
  COLWARP_DEVICE static bool is_whole_leaf(span<const T> keys, i64 first) {
    return first >= 0 && first + leaf_keys <= keys.size;
  }

  COLWARP_DEVICE i64 search_partial_leaf(span<const T> keys, i64 first, const T& query) const {
    const i64 begin = clamp(first, i64{0}, keys.size);
    return begin + job.find(keys.slice(begin, min(first + leaf_keys, keys.size) - begin), query);
  }

  template <block B>
  COLWARP_DEVICE i64 search_leaf(B block, span<const T> keys, i64 leaf, const T& query) const {
    const i64 first = first_key_of(keys, leaf);
    const bool is_whole = is_whole_leaf(keys, first);
    // Keys that no cache could hold should leave the levels above them there.
    const bool is_read_once = keys.size > job.most_cached_keys;
    const int before =
        count_together<line_keys>(block, is_whole ? keys.data + first : index.entries, query, is_read_once);
    return is_whole ? first + min(before, line_keys - 1) : search_partial_leaf(keys, first, query);
  }

  // Where in its leaf a query would lie if the keys there were evenly spaced. Any guess gives the right
  // answer.
  template <block B>
  COLWARP_DEVICE int interpolate(B block, const T& lower, const T& upper, const T& query) const {
    const auto& order = job.is_before.less;
    const T lowest = order.sortable_key(lower);
    const u64 width = order.sortable_key(upper) - lowest;
    const u64 offset = min<u64>(order.sortable_key(query) - lowest, width);
    const int shift = max(48 - block.leading_zeros(width), 0);  // to 16 bits
    return static_cast<int>(static_cast<u32>(offset >> shift) * leaf_keys /
                            (static_cast<u32>(width >> shift) + 1));
  }

  // The places in a leaf where the answer may still lie, from `low` to `high`.
  struct candidates {
    int low = 0;
    int high = leaf_keys - 1;

    COLWARP_DEVICE int line_near(int place) const { return clamp(place, low, high - 1) & -line_keys; }
    COLWARP_DEVICE void narrow(int line, int keys_before) {
      if (keys_before > 0) low = line + keys_before;
      if (keys_before < line_keys) high = line + keys_before;
    }
  };

  // Turns leaves into answers. The warp reads the lines of the guesses together. A thread that has missed
  // then reads the line beside that, and bisects from there on.
  template <block B, int N>
  COLWARP_DEVICE void search_long_leaves(B block, span<const T> keys, const uninitialized<T, N>& queries,
                                         int (&guess)[N], bool is_read_once, i64 (&places)[N]) const {
    candidates left[N];
    COLWARP_UNROLL
    for (int n = 0; n < N; ++n) {
      places[n] = first_key_of(keys, places[n]);
      const int line = left[n].line_near(guess[n]);
      const T* first = is_whole_leaf(keys, places[n]) ? keys.data + places[n] + line : index.entries;
      left[n].narrow(line, count_together<line_keys>(block, first, queries[n], is_read_once));
    }
    COLWARP_UNROLL
    for (int n = 0; n < N; ++n) {
      if (!is_whole_leaf(keys, places[n])) {
        places[n] = search_partial_leaf(keys, places[n], queries[n]);
        continue;
      }
      COLWARP_LOOP
      while (left[n].low < left[n].high) {
        const int line = left[n].line_near(guess[n]);
        left[n].narrow(
            line, count_before<line_keys>(block, keys.data + places[n] + line, queries[n], is_read_once));
        guess[n] = (left[n].low + left[n].high) / 2;
      }
      places[n] += left[n].low;
    }
  }
};

}  // namespace colwarp::detail
