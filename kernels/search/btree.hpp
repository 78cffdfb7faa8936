// A static B+ tree over sorted keys, built for one call. indexed.hpp searches it.
#pragma once

#include "kernels/search/job.hpp"
#include "kernels/search/locality.hpp"

namespace colwarp::detail {

template <class T>
inline constexpr bool is_indexable = sizeof(T) <= 16 && (sizeof(T) & (sizeof(T) - 1)) == 0;

// The base-2 logarithms of the keys in a node, in a line and in a leaf. A search reads one node of each upper
// level, and then one or more lines of a leaf.
struct btree_shape {
  int node_bits, line_bits, leaf_bits;
};

// A cache gives 32 bytes at a time, and memory 64. So keys that no cache could hold get lines of 64, and
// leaves of several lines, which keep the levels above them small enough for the cache.
template <class T>
constexpr btree_shape btree_shape_of(bool is_large) {
  const int bits = sizeof(T) <= 4 ? 3 : sizeof(T) == 8 ? 2 : 1;
  return is_large ? btree_shape{bits + 1, bits + 1, bits + 4} : btree_shape{bits, bits, bits};
}

// Level 0 is the keys, cut into leaves of aligned lines. Entry i of each further level is the last key of
// leaf or node i below it.
template <class T>
struct btree_index {
  static constexpr int most_levels = 40;

  btree_shape shape;
  T* entries = nullptr;
  i64 starts[most_levels] = {};  // level n lies at [starts[n], starts[n + 1])
  int top = 0;
  int top_bits = 0;    // the top level has at most 2^top_bits entries
  int held_nodes = 0;  // of the level below that, which shared storage has room for as well

  // The first line may start before the keys, so `size` counts those places too.
  btree_index(btree_shape bits, i64 size, int shared_bytes) : shape(bits) {
    const int node_keys = 1 << shape.node_bits;
    const i64 top_capacity = (i64{1} << (31 - __builtin_clz(shared_bytes))) / max<i64>(sizeof(T), 4);
    do {
      size = divide_up(size, top == 0 ? 1 << shape.leaf_bits : node_keys);
      ++top;
      starts[top + 1] = starts[top] + round_up(size, 1 << shape.line_bits);
    } while (size > top_capacity);
    while (i64{1} << top_bits < max<i64>(size, sizeof(bytes16))) ++top_bits;
    const i64 room = (shared_bytes / i64{sizeof(T)} - (i64{1} << top_bits)) / node_keys;
    if (top > 1) held_nodes = static_cast<int>(min(room, size));
  }

  COLWARP_DEVICE i64 size() const { return starts[top + 1]; }

  // The unused places in the first line of the keys.
  COLWARP_DEVICE static i64 lead(span<const T> keys, int line_bits) {
    return address_of(keys.data) / sizeof(T) & ((1 << line_bits) - 1);
  }
};

template <class T, class Job>
struct build_index {
  static constexpr launch_shape shape{.threads = 256, .items = 1};
  template <block B>
  using shared = no_storage;

  Job job;
  btree_index<T> index;
  query_locality locality;

  template <block B>
  COLWARP_DEVICE void operator()(B block, no_storage&) const {
    const span<const T> keys = job.keys();
    if (locality.get() == query_locality::ascending || keys.size == 0) return;
    int level = 1;
    for (i64 i = block.index() * B::threads + block.thread(); i < index.size();
         i += block.count() * B::threads) {
      while (i >= index.starts[level + 1]) ++level;
      const int bits_below = index.shape.leaf_bits + (level - 1) * index.shape.node_bits;
      const i64 end = ((i - index.starts[level] + 1) << bits_below) - index.lead(keys, index.shape.line_bits);
      index.entries[i] = keys[min(end, keys.size) - 1];
    }
  }
};

}  // namespace colwarp::detail
