// Streaming a column through a block.
#pragma once

#include "kernels/collective/column_view.hpp"

namespace colwarp::detail {

template <class T>
inline constexpr bool packs_into_vectors =
    !is_same<T, no_value> && sizeof(bytes16) % sizeof(T) == 0 && alignof(T) == sizeof(T);

// Blocks start roughly in order. So one that is about to load some rows can ask for those of a later block,
// which then waits for the cache and not for memory. Much farther ahead they would be evicted first.
inline constexpr int usual_lead_bytes = 2 << 20;

template <block B>
COLWARP_DEVICE void read_later_bytes(B block, span<const u8> all, row_range own,
                                     int lead_bytes = usual_lead_bytes) {
  // The first thread may be busy with the block's own loads.
  if (block.thread() != B::threads - 1) return;
  if (own.end + lead_bytes <= all.size)
    block.read_ahead(all.data + own.begin + lead_bytes, static_cast<int>(own.size()));
}

template <block B>
COLWARP_DEVICE void read_later_tile(B block, const column_view& rows, int row_bytes, row_range own,
                                    int lead_bytes = usual_lead_bytes) {
  read_later_bytes(block,
                   {static_cast<const u8*>(rows.values) + rows.offset * row_bytes, rows.size * row_bytes},
                   {own.begin * row_bytes, own.end * row_bytes}, lead_bytes);
}

// Loads Depth vectors that are Step rows apart, all before the first is used, and visits their non-null rows.
template <class T, int Depth, int Step, block B, class Visit>
COLWARP_DEVICE void visit_vectors(B block, const column_view& rows, i64 first, Visit& visit) {
  constexpr int width = sizeof(bytes16) / sizeof(T);
  using vector = uninitialized<T, width>;
  uninitialized<vector, Depth> loaded;
  u32 valid[Depth];
  COLWARP_UNROLL
  for (int v = 0; v < Depth; ++v) {
    if constexpr (is_same<T, bit>) {
      const u32 bits = rows.bits().run<width>(first + v * Step);
      COLWARP_UNROLL
      for (int i = 0; i < width; ++i) loaded[v][i] = {((bits >> i) & 1) != 0};
    } else {
      loaded[v] = bit_cast<vector>(
          block.load_once(reinterpret_cast<const bytes16*>(rows.data<T>() + first + v * Step)));
    }
    valid[v] = ~u32{0};
  }
  if (rows.validity.is_present()) {
    // From a bitmap that starts in its first byte, the compiler folds the steps into the addresses.
    const u64 start = rows.validity.offset + first;
    const bitmap near{rows.validity.bytes + start / 8, static_cast<i64>(start % 8)};
    COLWARP_UNROLL
    for (int v = 0; v < Depth; ++v) valid[v] = near.stored_run<width>(v * Step);
  }
  COLWARP_UNROLL
  for (int i = 0; i < Depth * width; ++i) {
    const int v = i / width;
    if (((valid[v] >> (i % width)) & 1) != 0) visit(loaded[v][i % width], first + v * Step + i % width);
  }
}

// Calls visit(value, row) for each non-null row, in no fixed order. The block reads 16 bytes a thread at a
// time.
template <class T, block B, class Visit>
COLWARP_DEVICE void for_each_valid(B block, const column_view& rows, Visit visit) {
  row_range body;
  if constexpr (packs_into_vectors<T>) {
    constexpr int width = sizeof(bytes16) / sizeof(T);
    constexpr int depth = clamp(16 / width, 1, 4);
    constexpr int step = B::threads * width;
    if constexpr (!is_same<T, bit>) {
      body.begin = min<i64>((0 - address_of(rows.data<T>())) % sizeof(bytes16) / sizeof(T), rows.size);
    }
    body.end = body.begin + (rows.size - body.begin) / width * width;

    i64 first = body.begin + block.thread() * width;
    COLWARP_LOOP
    for (; first + (depth - 1) * step < body.end; first += depth * step) {
      visit_vectors<T, depth, step>(block, rows, first, visit);
    }
    if constexpr (depth > 1) {
      COLWARP_LOOP
      for (; first < body.end; first += step) visit_vectors<T, 1, step>(block, rows, first, visit);
    }
  }
  COLWARP_LOOP
  for (i64 i = block.thread(); i < rows.size - body.size(); i += B::threads) {
    const i64 row = i < body.begin ? i : i + body.size();
    if (rows.validity[row]) visit(rows.get<T>(row), row);
  }
}

}  // namespace colwarp::detail
