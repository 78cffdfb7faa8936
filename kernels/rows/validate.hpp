// Offsets, views and indices from outside are checked once, so that no other kernel need do so.
#pragma once

#include "kernels/collective/row_numbers.hpp"
#include "kernels/collective/text.hpp"
#include "kernels/rows/kernels.hpp"

namespace colwarp::detail {

// Each offset must lie between the one before it and `items`.
struct validate_offsets {
  static constexpr launch_shape shape{.threads = 256, .items = 8};
  static constexpr int serial_tile = 1 << 14;
  static constexpr bool is_compute_bound = true;
  template <block B>
  using shared = no_storage;

  row_numbers offsets;
  i64 size;
  i64 items;
  fault* found;

  template <block B>
  COLWARP_DEVICE void operator()(B block, no_storage&) const {
    const row_range own{block.index() * B::tile, min((block.index() + 1) * B::tile, size)};
    const bool is_inner = own.begin != 0 && own.size() == B::tile;
    if (is_inner && (offsets.bytes == 4 ? are_good<i32>(block, own.begin) : are_good<i64>(block, own.begin)))
      return;
    COLWARP_LOOP
    for (i64 index = own.begin + block.thread(); index < own.end; index += B::threads) {
      const i64 offset = offsets[index];
      if (offset < (index == 0 ? 0 : max<i64>(offsets[index - 1], 0)) || offset > items)
        found->record(block, index, offset);
    }
  }

 private:
  // The same test without a branch, which a host turns into vector instructions.
  template <class T, block B>
  COLWARP_DEVICE bool are_good(B block, i64 first) const {
    const T* mine = static_cast<const T*>(offsets.data) + first + block.thread();
    const auto highest = static_cast<T>(sizeof(T) == 4 ? min<i64>(items, 0x7fffffff) : items);
    T flaws = 0;
    for (int i = 0; i < B::tile; i += B::threads)
      flaws |= T{mine[i] < max<T>(mine[i - 1], 0)} | T{mine[i] > highest};
    return flaws == 0;
  }
};

struct validate_view {
  text_view source;
  fault* found;

  template <block B>
  COLWARP_DEVICE void operator()(B block, i64 row) const {
    if (!source.validity[row]) return;
    const string_view_entry view = static_cast<const string_view_entry*>(source.rows)[row];
    if (view.size >= 0 && view.size <= string_view_entry::most_inline_bytes) return;
    const bool is_inside = view.size >= 0 && view.buffer >= 0 && view.buffer < source.buffers.size &&
                           view.offset >= 0 &&
                           i64{view.offset} + view.size <= source.buffers[view.buffer].size;
    if (!is_inside) found->record(block, row, i64{view.size});
  }
};

struct validate_index {
  row_choice indices;  // with the fault
  i64 entries;

  template <block B>
  COLWARP_DEVICE void operator()(B block, i64 row) const {
    indices.resolve(block, {.size = entries}, row, indices.indices.stored(row));
  }
};

}  // namespace colwarp::detail
