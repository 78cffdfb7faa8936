// Scattered queries: levels of sampled keys make each 32-byte read settle three bits of the answer and not
// one.
#pragma once

#include "kernels/search/job.hpp"

namespace colwarp::detail {

template <class T>
inline constexpr bool is_indexable = sizeof(T) <= 16 && (sizeof(T) & (sizeof(T) - 1)) == 0;

// Level 0 is the keys, cut into aligned nodes. Entry i of each further level is the last key of node i below
// it.
template <class T>
struct sampled_levels {
  static constexpr int node_bits = sizeof(T) <= 4 ? 3 : sizeof(T) == 8 ? 2 : 1;
  static constexpr int node_keys = 1 << node_bits;
  static constexpr int top_capacity = 32 * 1024 / max<int>(sizeof(T), 4);
  static constexpr int most_levels = 40;

  struct alignas(min(sizeof(T) * node_keys, sizeof(bytes16))) node {
    uninitialized<T, node_keys> keys;
  };

  T* entries = nullptr;
  i64 starts[most_levels] = {};  // level n lies at [starts[n], starts[n + 1])
  int top = 0;
  int top_bits = 0;  // the top level has at most 2^top_bits entries

  explicit sampled_levels(i64 key_count) {
    i64 size = key_count + node_keys - 1;  // the first node may start before the keys
    do {
      size = divide_up(size, node_keys);
      ++top;
      starts[top + 1] = starts[top] + round_up(size, node_keys);
    } while (size > top_capacity);
    while (i64{1} << top_bits < size) ++top_bits;
  }

  COLWARP_DEVICE i64 size() const { return starts[top + 1]; }

  // The unused places in the first node of the keys.
  COLWARP_DEVICE static i64 lead(span<const T> keys) { return address_of(keys.data) / sizeof(T) % node_keys; }
};

template <class T, class Job>
struct sample_levels {
  static constexpr launch_shape shape{.threads = 256, .items = 1};
  template <block B>
  using shared = no_storage;

  Job job;
  sampled_levels<T> index;
  query_survey survey;

  template <block B>
  COLWARP_DEVICE void operator()(B block, no_storage&) const {
    const span<const T> keys = job.keys();
    if (!survey.is_scattered() || keys.size == 0) return;
    int level = 1;
    for (i64 i = block.index() * B::threads + block.thread(); i < index.size();
         i += block.count() * B::threads) {
      while (i >= index.starts[level + 1]) ++level;
      const i64 end = ((i - index.starts[level] + 1) << (level * index.node_bits)) - index.lead(keys);
      index.entries[i] = keys[min(end, keys.size) - 1];
    }
  }
};

template <class T, class Job>
struct search_levels {
  using levels = sampled_levels<T>;
  static constexpr launch_shape shape{.threads = 1024, .items = 1, .min_resident = 2};
  template <block B>
  using shared = uninitialized<T, levels::top_capacity>;

  Job job;
  levels index;
  query_survey survey;

  template <block B>
  COLWARP_DEVICE void operator()(B block, shared<B>& tree) const {
    if (!survey.is_scattered()) return;
    const span<const T> keys = job.keys();
    load_top(block, tree);
    block.sync();

    const T last_key = keys[keys.size - 1];
    constexpr int depth = min(B::items, 16);  // searches in flight
    constexpr int step = depth * B::threads;
    for (i64 first = block.index() * step; first < job.queries.size; first += block.count() * step) {
      const auto queries = job.template load_queries<depth>(block, first);
      bool is_past[depth];
      i64 node[depth];
      COLWARP_UNROLL
      for (int n = 0; n < depth; ++n) {
        is_past[n] = job.is_before(last_key, queries[n]);
        node[n] = search_top(tree, queries[n]);
      }
      for (int level = index.top - 1; level > 0; --level) {
        // A query past the last key would walk off the level, as could any with an inconsistent comparator.
        const i64 last_node = ((index.starts[level + 1] - index.starts[level]) >> levels::node_bits) - 1;
        COLWARP_UNROLL
        for (int n = 0; n < depth; ++n) {
          node[n] = descend(index.entries + index.starts[level], min(node[n], last_node), queries[n]);
        }
      }
      COLWARP_UNROLL
      for (int n = 0; n < depth; ++n)
        node[n] = is_past[n] ? keys.size : search_leaf(keys, node[n], queries[n]);
      COLWARP_UNROLL
      for (int n = 0; n < depth; ++n) {
        const i64 query = first + block.thread() + n * B::threads;
        if (query < job.queries.size) job.answer(query, node[n]);
      }
    }
  }

 private:
  // Breadth first, with the root at 1. In sorted order the probes of one step would all share a bank.
  template <block B>
  COLWARP_DEVICE void load_top(B block, shared<B>& tree) const {
    for (int i = 1 + block.thread(); i < 1 << index.top_bits; i += B::threads) {
      const int depth = 63 - block.leading_zeros(i);
      const int rank = ((2 * (i - (1 << depth)) + 1) << (index.top_bits - 1 - depth)) - 1;
      tree[i] = index.entries[min(index.starts[index.top] + rank, index.size() - 1)];
    }
  }

  template <class Tree>
  COLWARP_DEVICE int search_top(const Tree& tree, const T& query) const {
    int at = 1;
    for (int bit = 0; bit < index.top_bits; ++bit) at = 2 * at + (job.is_before(tree[at], query) ? 1 : 0);
    return at - (1 << index.top_bits);
  }

  COLWARP_DEVICE i64 descend(const T* level, i64 node, const T& query) const {
    const auto loaded = reinterpret_cast<const typename levels::node*>(level)[node];
    int before = 0;
    COLWARP_UNROLL
    for (int i = 0; i < levels::node_keys - 1; ++i) before += job.is_before(loaded.keys[i], query) ? 1 : 0;
    return node * levels::node_keys + before;
  }

  COLWARP_DEVICE i64 search_leaf(span<const T> keys, i64 node, const T& query) const {
    const i64 lead = levels::lead(keys);
    const i64 first = node * levels::node_keys - lead;
    if (first >= 0 && first + levels::node_keys <= keys.size)
      return descend(keys.data - lead, node, query) - lead;
    const i64 begin = clamp(first, i64{0}, keys.size);
    return begin + job.find(keys.slice(begin, min(first + levels::node_keys, keys.size) - begin), query);
  }
};

}  // namespace colwarp::detail
