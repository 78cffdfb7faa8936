// Moving rows to their places and back.
//
// Both ways go through the rows in the input's order. The places of each group then rise one by one, so the
// cache holds one line for each group and sends it to memory whole.
#pragma once

#include "kernels/collective/column_view.hpp"
#include "kernels/collective/row_numbers.hpp"
#include "kernels/groups/conditional.hpp"

namespace colwarp::detail {

// to[to_rows[i]] = from[from_rows[i]]. Without `from`, a row's value is its number.
struct move_rows {
  static constexpr launch_shape shape{.threads = 256, .items = 4, .min_resident = 4};
  template <block B>
  using shared = no_storage;

  condition when, and_when = {};
  i64 size;
  int bytes;  // 1, 2, 4 or 8
  const void* from = nullptr;
  row_numbers from_rows = {};
  void* to;
  row_numbers to_rows = {};
  u32* tickets = nullptr;  // for tile_moves.hpp, where there are row numbers. It is 0 before and after

  template <block B>
  COLWARP_DEVICE void operator()(B block, no_storage&) const {
    if (!when.holds() || !and_when.holds()) return;
    with_unsigned(bytes, [&]<class U>(U) {
      COLWARP_LOOP
      for (i64 first = block.index() * B::tile; first < size; first += block.count() * B::tile) {
        for (int done = 0; done < B::items; done += batch)
          move_batch<U, B::threads>(first + done * B::threads + block.thread());
      }
    });
  }

 private:
  static constexpr int batch = shape.items;

  template <class U, int Step>
  COLWARP_DEVICE void move_batch(i64 first) const {
    const auto for_mine = [&](auto use) {
      COLWARP_UNROLL
      for (int i = 0; i < batch; ++i) {
        if (first + i * Step < size) use(i);
      }
    };
    i64 sources[batch] = {}, targets[batch] = {};
    const auto load_rows = [&](const row_numbers& rows, i64(&loaded)[batch]) {
      if (rows.data == nullptr) return for_mine([&](int i) { loaded[i] = first + i * Step; });
      if (rows.bytes == 8)
        return for_mine([&](int i) { loaded[i] = static_cast<i64*>(rows.data)[first + i * Step]; });
      for_mine([&](int i) { loaded[i] = static_cast<u32*>(rows.data)[first + i * Step]; });
    };
    load_rows(from_rows, sources);
    load_rows(to_rows, targets);
    U values[batch] = {};
    for_mine([&](int i) {
      values[i] = from == nullptr ? static_cast<U>(sources[i]) : static_cast<const U*>(from)[sources[i]];
    });
    for_mine([&](int i) { static_cast<U*>(to)[targets[i]] = values[i]; });
  }
};

struct fill_word {
  u64* words;
  u64 value;

  template <block B>
  COLWARP_DEVICE void operator()(B, i64 index) const {
    words[index] = value;
  }
};

struct flip_at_place {
  row_numbers places;
  u32* words;
  bool to;

  template <block B>
  COLWARP_DEVICE void operator()(B block, i64 row) const {
    flip_bit(block, words, places[row], to);
  }
};

struct bit_at_place {
  row_numbers places;
  bitmap arranged;
  i64 size;
  u32* words;

  template <block B>
  COLWARP_DEVICE void operator()(B block, i64 row) const {
    write_bit(block, words, row, size, row < size && arranged[places[row]]);
  }
};

// Step i turns number i from a place into the row there.
struct renumber_row {
  row_numbers order;
  i64* numbers;

  template <block B>
  COLWARP_DEVICE void operator()(B, i64 index) const {
    numbers[index] = order[numbers[index]];
  }
};

}  // namespace colwarp::detail
