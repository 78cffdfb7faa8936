// A gather of several columns in one launch, which reads each index once.
#pragma once

#include "kernels/collective/column_view.hpp"
#include "kernels/collective/move.hpp"

namespace colwarp::detail {

// Packed, aligned and without nulls.
struct moved_column {
  const void* from;
  void* to;
  int row_bytes;  // 1, 2, 4, 8 or 16
};

struct gather_columns {
  static constexpr launch_shape shape{.threads = 256, .items = 4, .min_resident = 4};
  static constexpr int most_columns = 16;
  template <block B>
  using shared = no_storage;

  integer_column indices;  // of 4 or 8 bytes, and in range unless they are null, which gives zeros
  int count = 0;
  moved_column columns[most_columns] = {};

  template <block B>
  COLWARP_DEVICE void operator()(B block, no_storage&) const {
    const i64 first = block.index() * B::tile;
    const auto size = static_cast<int>(min<i64>(B::tile, indices.rows.size - first));
    i64 sources[B::items];
    find_sources(block, first, size, sources);
    COLWARP_LOOP
    for (int i = 0; i < count; ++i) {
      const moved_column each = columns[i];
      with_unit(each.row_bytes, [&]<class Unit>(Unit) {
        move(block, static_cast<const Unit*>(each.from), static_cast<Unit*>(each.to) + first, size, sources);
      });
    }
  }

 private:
  // A null gives -1.
  template <block B>
  COLWARP_DEVICE void find_sources(B block, i64 first, int size, i64 (&sources)[B::items]) const {
    const auto row_of = [&](int item) { return first + min(block.thread() + item * B::threads, size - 1); };
    const auto load = [&]<class Index>(Index) {
      COLWARP_UNROLL
      for (int item = 0; item < B::items; ++item) sources[item] = indices.rows.get<Index>(row_of(item));
    };
    indices.bytes == 4 ? load(u32{}) : load(i64{});
    if (!indices.rows.validity.is_present()) return;
    COLWARP_UNROLL
    for (int item = 0; item < B::items; ++item) {
      if (!indices.rows.validity[row_of(item)]) sources[item] = -1;
    }
  }

  template <block B, class Unit>
  COLWARP_DEVICE static void move(B block, const Unit* from, Unit* to, int size,
                                  const i64 (&sources)[B::items]) {
    Unit held[B::items];
    COLWARP_UNROLL
    for (int item = 0; item < B::items; ++item) {
      held[item] = {};
      if (sources[item] >= 0) held[item] = from[sources[item]];
    }
    COLWARP_UNROLL
    for (int item = 0; item < B::items; ++item) {
      const int i = block.thread() + item * B::threads;
      if (i < size) to[i] = held[item];
    }
  }
};

}  // namespace colwarp::detail
