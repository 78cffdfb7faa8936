// The kernels of a gather. plan.hpp chooses among them.
#pragma once

#include "kernels/collective/column_view.hpp"
#include "kernels/collective/fault.hpp"
#include "kernels/collective/move.hpp"

namespace colwarp::detail {

// Rows of any width, at any distance from each other.
struct source_rows {
  const u8* first = nullptr;
  i64 stride = 0;
  bitmap validity = {};
  i64 size = 0;
};

// Which source row each row of the result takes.
struct row_choice {
  integer_column indices;
  bool wraps = false;
  fault* bad_index = nullptr;  // without it, a bad index just gives a null row

  COLWARP_DEVICE i64 size() const { return indices.rows.size; }

  // The source row, or -1 if the result is null there.
  template <block B>
  COLWARP_DEVICE i64 resolve(B block, const source_rows& source, i64 row, u64 stored_index) const {
    if (!indices.rows.validity[row]) return -1;
    i64 index = indices.widen(stored_index);
    if (wraps && index < 0) index += source.size;
    if (static_cast<u64>(index) < static_cast<u64>(source.size)) return source.validity[index] ? index : -1;
    if (bad_index != nullptr) bad_index->record(block, row, indices.extend(stored_index));
    return -1;
  }
};

struct gather_job {
  static constexpr u64 cached_source_bytes = u64{4} << 20;  // up to here, looking ahead only costs

  source_rows source;
  row_choice choice;
  i64 row_bytes;
  u8* out;
  i64 out_stride;

  template <block B>
  COLWARP_DEVICE const u8* address(B block, i64 row, u64 stored_index) const {
    const i64 index = choice.resolve(block, source, row, stored_index);
    return index < 0 ? nullptr : source.first + index * source.stride;
  }

  // While `row` moves, the source of a later one is on its way, and so is the line that it starts in.
  template <block B>
  COLWARP_DEVICE void look_ahead(B block, i64 row) const {
    if (static_cast<u64>(source.size) * row_bytes <= cached_source_bytes) return;
    const i64 later = row + (row_bytes < 256 ? 24 : 4);
    if (later >= choice.size()) return;
    if (row_bytes >= 64 && !passes_caches()) block.prefetch(out + later * out_stride, 1);
    const u64 index = choice.indices.stored(later);
    if (index < static_cast<u64>(source.size))
      block.prefetch(source.first + index * source.stride, row_bytes);
  }

  COLWARP_DEVICE bool passes_caches() const { return choice.size() * row_bytes >= i64{1} << 24; }
};

// One block writes one tile of the result's units, whichever rows they fall in.
template <class Unit>
struct gather_units {
  static constexpr launch_shape shape{.threads = 256, .items = sizeof(Unit) == 16 ? 4 : 8};
  static constexpr int serial_tile = 4 * shape.tile();
  template <block B>
  using shared = uninitialized<const u8*, B::tile>;

  gather_job job;

  template <block B>
  COLWARP_DEVICE void operator()(B block, shared<B>& addresses) const {
    const u64 row_units = static_cast<u64>(job.row_bytes) / sizeof(Unit);
    const u64 first_unit = block.index() * B::tile;
    const i64 first_row = static_cast<i64>(first_unit / row_units);
    const auto skip = static_cast<u32>(first_unit - first_row * row_units);
    const auto units = static_cast<u32>(min<u64>(B::tile, job.choice.size() * row_units - first_unit));
    const auto rows = static_cast<int>((skip + units - 1) / static_cast<u32>(row_units) + 1);

    if (block.thread() < rows) find_sources(block, first_row, rows, addresses);
    block.sync();
    move_units<Unit, shape.items>(
        block, job.out + first_row * job.out_stride, job.out_stride, static_cast<u32>(row_units), skip, units,
        [&](u32 row) {
          job.look_ahead(block, first_row + row);
          return addresses[static_cast<int>(row)];
        },
        job.passes_caches());
  }

 private:
  template <block B>
  COLWARP_DEVICE void find_sources(B block, i64 first_row, int rows, shared<B>& addresses) const {
    const auto for_my_rows = [&](auto use) {
      COLWARP_UNROLL
      for (int item = 0; item < B::items; ++item) {
        const int i = block.thread() + item * B::threads;
        if (i >= rows) break;
        use(item, i);
      }
    };
    // All loads come first, so that they overlap.
    const integer_column& indices = job.choice.indices;
    u64 stored[B::items];
    if (indices.rows.values == nullptr) {
      for_my_rows([&](int item, int i) { stored[item] = indices.stored(first_row + i); });
    } else {
      with_unsigned(indices.bytes, [&]<class U>(U) {
        for_my_rows([&](int item, int i) { stored[item] = indices.rows.get<U>(first_row + i); });
      });
    }
    for_my_rows([&](int item, int i) { addresses[i] = job.address(block, first_row + i, stored[item]); });
  }
};

// Packed rows in their order. Large blocks of one vector a thread are faster than the runtime's own copy.
struct copy_vectors {
  static constexpr launch_shape shape{.threads = 1024, .items = 1};
  static constexpr int serial_tile = 1 << 16;
  static constexpr i64 least_bytes = 1 << 16;
  template <block B>
  using shared = no_storage;

  span<const bytes16> from;
  bytes16* to;
  bool passes_caches;

  template <block B>
  COLWARP_DEVICE void operator()(B block, no_storage&) const {
    const i64 first = block.index() * B::tile + block.thread() * B::items;
    if (first >= from.size) return;
    if constexpr (B::items == 1) {
      to[first] = from[first];
    } else {
      move_alone<bytes16>(block, reinterpret_cast<u8*>(to + first), reinterpret_cast<const u8*>(&from[first]),
                          min<i64>(B::items, from.size - first) * sizeof(bytes16), passes_caches);
    }
  }
};

// Wide rows that share no useful alignment: one warp moves one piece of a row.
struct gather_pieces {
  static constexpr launch_shape shape{.threads = 256, .items = 1};
  static constexpr int serial_tile = 4 * shape.tile();
  static constexpr int piece_items = 32;          // of the tile
  static constexpr int piece_bytes_per_item = 8;  // a larger tile has longer pieces too
  static constexpr int narrowest_row = 512;
  template <block B>
  using shared = no_storage;

  gather_job job;
  i64 row_pieces;

  template <block B>
  COLWARP_DEVICE void operator()(B block, no_storage&) const {
    constexpr int block_pieces = B::tile / piece_items;
    constexpr int piece_bytes = B::tile * piece_bytes_per_item;
    for (int i = block.warp(); i < block_pieces; i += B::warps) {
      const i64 piece = block.index() * block_pieces + i;
      const i64 row = row_pieces == 1 ? piece : piece / row_pieces;
      if (row >= job.choice.size()) return;
      const i64 skip = (piece - row * row_pieces) * piece_bytes;
      if (skip == 0) job.look_ahead(block, row);
      const u8* from = job.address(block, row, job.choice.indices.stored(row));
      move_bytes(block, job.out + row * job.out_stride + skip, from == nullptr ? nullptr : from + skip,
                 static_cast<int>(min<i64>(piece_bytes, job.row_bytes - skip)), job.passes_caches());
    }
  }
};

// The validity of the result, and its values if they are booleans. Either may be left out.
struct gather_bit {
  source_rows source;
  bitmap source_values;
  row_choice choice;
  u32* validity;
  u32* values;

  template <block B>
  COLWARP_DEVICE void operator()(B block, i64 row) const {
    const i64 index =
        row < choice.size() ? choice.resolve(block, source, row, choice.indices.stored(row)) : -1;
    if (validity != nullptr) write_bit(block, validity, row, choice.size(), index >= 0);
    if (values != nullptr) write_bit(block, values, row, choice.size(), index >= 0 && source_values[index]);
  }
};

}  // namespace colwarp::detail
