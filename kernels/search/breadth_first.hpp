// A binary search tree in shared storage, in Eytzinger (breadth-first) order with the root at 1. In sorted
// order the probes of one step would all share a bank.
#pragma once

#include "kernels/device/block.hpp"

namespace colwarp::detail {

// key_at(rank) gives the 2^depth - 1 keys in sorted order. The tree is ready after the next sync.
template <block B, class T, class KeyAt>
COLWARP_DEVICE void load_breadth_first(B block, T* tree, int depth, KeyAt key_at) {
  constexpr int batch = 4;  // of loads in flight
  const int last = (1 << depth) - 1;
  COLWARP_LOOP
  for (int first = 1 + block.thread(); first <= last; first += batch * B::threads) {
    uninitialized<T, batch> keys;
    COLWARP_UNROLL
    for (int i = 0; i < batch; ++i) keys[i] = key_at(min(first + i * B::threads, last) - 1);
    COLWARP_UNROLL
    for (int i = 0; i < batch; ++i) {
      const u32 count = first + i * B::threads;  // of the keys through this one
      if (count <= static_cast<u32>(last))
        tree[(count + (u32{1} << depth)) >> block.count_ones(count ^ (count - 1))] = keys[i];
    }
  }
}

// Each path ends as 2^depth plus the number of keys before its query.
template <class T, class IsBefore, int N>
COLWARP_DEVICE void search_breadth_first(const T* tree, int depth, const IsBefore& is_before,
                                         const uninitialized<T, N>& queries, u32 (&paths)[N]) {
  // Until then they count bytes, which spares each step a multiply.
  const u8* bytes = reinterpret_cast<const u8*>(tree);
  for (u32& root : paths) root = sizeof(T);
  COLWARP_LOOP
  for (int level = 0; level < depth; ++level) {
    COLWARP_UNROLL
    for (int n = 0; n < N; ++n)
      paths[n] += paths[n] +
                  (is_before(*reinterpret_cast<const T*>(bytes + paths[n]), queries[n]) ? u32{sizeof(T)} : 0);
  }
  COLWARP_UNROLL
  for (int n = 0; n < N; ++n) paths[n] /= u32{sizeof(T)};
}

}  // namespace colwarp::detail
