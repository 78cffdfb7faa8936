// Searching for scattered queries through a static B+ tree, built for this call. A node is at most 64 bytes,
// so one read settles up to four bits of the answer, where a binary search settles one.
//   1. build_index samples the keys into the tree's levels. The keys themselves are the leaves.
//   2. search_index holds the top level in shared storage, in Eytzinger (breadth-first) order, and descends
//      from there with several queries in flight for each thread.
//
// For both layouts see Khuong and Morin, "Array Layouts for Comparison-Based Searching" (2017).
#pragma once

#include "kernels/search/btree.hpp"
#include "kernels/search/job.hpp"
#include "kernels/search/locality.hpp"

namespace colwarp::detail {

template <class T, class Job, bool IsLarge>
struct search_index {
  using levels = btree_index<T>;
  static constexpr btree_shape bits = btree_shape_of<T>(IsLarge);
  static constexpr int node_keys = 1 << bits.node_bits;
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
    if (!locality.is_scattered()) return;

    const span<const T> keys = job.keys();
    load_top(block, storage.at<T>(0));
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
      search_top(storage, queries, node);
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
      COLWARP_UNROLL
      for (int n = 0; n < depth; ++n) node[n] = search_leaf(block, keys, node[n], queries[n]);
      COLWARP_UNROLL
      for (int n = 0; n < depth; ++n) {
        const i64 query = first + block.thread() + n * B::threads;
        if (query < job.queries.size) job.answer(query, is_past[n] ? keys.size : node[n]);
      }
    }
  }

 private:
  // Breadth first, with the root at 1. In sorted order the probes of one step would all share a bank.
  template <block B>
  COLWARP_DEVICE void load_top(B block, T* tree) const {
    for (int i = 1 + block.thread(); i < 1 << index.top_bits; i += B::threads) {
      const int depth = 63 - block.leading_zeros(i);
      const int rank = ((2 * (i - (1 << depth)) + 1) << (index.top_bits - 1 - depth)) - 1;
      tree[i] = index.entries[min(index.starts[index.top] + rank, index.size() - 1)];
    }
  }

  // Places count bytes, which spares each step a multiply.
  template <int N>
  COLWARP_DEVICE void search_top(sized_storage& tree, const uninitialized<T, N>& queries,
                                 i64 (&nodes)[N]) const {
    u32 at[N];
    for (u32& root : at) root = sizeof(T);
    COLWARP_LOOP
    for (int bit = 0; bit < index.top_bits; ++bit) {
      COLWARP_UNROLL
      for (int n = 0; n < N; ++n)
        at[n] +=
            at[n] + (job.is_before(*tree.at<T>(static_cast<int>(at[n])), queries[n]) ? u32{sizeof(T)} : 0);
    }
    COLWARP_UNROLL
    for (int n = 0; n < N; ++n) nodes[n] = at[n] / u32{sizeof(T)} - (u32{1} << index.top_bits);
  }

  template <int Keys, block B>
  COLWARP_DEVICE int count_before(B block, const T* first, const T& query, bool is_read_once) const {
    struct alignas(min(sizeof(T) * Keys, sizeof(bytes16))) aligned_keys {
      uninitialized<T, Keys> keys;
    };
    const auto load = [&] {
      if constexpr (sizeof(aligned_keys) == sizeof(bytes16)) {
        if (is_read_once)
          return bit_cast<aligned_keys>(block.load_once(reinterpret_cast<const bytes16*>(first)));
      }
      return *reinterpret_cast<const aligned_keys*>(first);
    };
    const aligned_keys loaded = load();
    int before = 0;
    COLWARP_UNROLL
    for (int i = 0; i < Keys; ++i) before += job.is_before(loaded.keys[i], query) ? 1 : 0;
    return before;
  }

  // A load costs as many turns as it touches nodes. So where a node takes several loads, as many lanes read
  // one part each, of the nodes of them all.
  template <block B>
  COLWARP_DEVICE int count_in_node(B block, const T* node, const T& query, bool is_read_once = false) const {
    constexpr int team = sizeof(T) * node_keys / sizeof(bytes16);
    if constexpr (B::warp_width == 1 || team <= 1) {
      return count_before<node_keys>(block, node, query, is_read_once);
    } else {
      constexpr int part = node_keys / team;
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
    return node * node_keys + min(count_in_node(block, level + node * node_keys, query), node_keys - 1);
  }

  // The first and last nodes may be partly outside the keys.
  template <block B>
  COLWARP_DEVICE i64 search_leaf(B block, span<const T> keys, i64 node, const T& query) const {
    const i64 first = node * node_keys - levels::lead(keys, bits.node_bits);
    const bool is_whole = first >= 0 && first + node_keys <= keys.size;
    // Keys that no cache could hold should leave the levels above them there.
    const bool is_read_once = IsLarge || keys.size > job.most_cached_keys;
    const int before =
        count_in_node(block, is_whole ? keys.data + first : index.entries, query, is_read_once);
    if (is_whole) return first + min(before, node_keys - 1);
    const i64 begin = clamp(first, i64{0}, keys.size);
    return begin + job.find(keys.slice(begin, min(first + node_keys, keys.size) - begin), query);
  }
};

}  // namespace colwarp::detail
