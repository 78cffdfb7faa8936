// What a pass over the rows reads, and how a thread loads its share of a tile.
#pragma once

#include "kernels/group_by/table.hpp"
#include "kernels/group_by/updates.hpp"

namespace colwarp::detail {

struct group_pass {
  word_keys keys;
  integer_column values;
  i64 first_row;  // of the whole input, where these are a part of it
  group_table table;
  u64* counts;  // of each slot's non-null values, if they are wanted
};

template <class Update>
inline constexpr bool reads_wide_rows = requires { Update::reads_wide_rows; };

// Flags for what is left to do for a row.
struct row_work {
  enum flag : u32 { nothing = 0, insert = 1, count = 2, add = 4 };
};

// One thread's rows of a tile. Items past the end repeat the last row, with nothing to do.
template <block B>
struct thread_rows {
  u64 words[B::items];
  u64 operands[B::items];
  u32 pending[B::items];
};

template <block B>
COLWARP_DEVICE void load_stored_bits(B block, const integer_column& from, i64 first, int size,
                                     u64 (&bits)[B::items]) {
  // The usual case comes first, or the compiler would prepare the addresses of all the others for it.
  if (from.bytes == 8 && from.rows.values != nullptr && size == B::tile) {
    const u64* mine = from.rows.data<u64>() + first + block.thread();
    COLWARP_UNROLL
    for (int item = 0; item < B::items; ++item) bits[item] = block.load_once(mine + item * B::threads);
    return;
  }
  const auto load_each = [&](auto read) {
    COLWARP_UNROLL
    for (int item = 0; item < B::items; ++item) {
      const int i = block.thread() + item * B::threads;
      bits[item] = read(min(i, size - 1));
    }
  };
  if (from.rows.values == nullptr) return load_each([&](int i) { return from.first + first + i; });
  if (from.bytes == 0) return load_each([&](int i) { return from.rows.bits()[first + i] ? 1 : 0; });
  with_unsigned(from.bytes, [&]<class U>(U) {
    const U* values = from.rows.data<U>() + first;
    if (size != B::tile) return load_each([&](int i) { return values[i]; });
    COLWARP_UNROLL
    for (int item = 0; item < B::items; ++item)
      bits[item] = block.load_once(values + block.thread() + item * B::threads);
  });
}

// Turns the stored bits of keys into words. row_of(item) is an item's row.
template <block B, class RowOf>
COLWARP_DEVICE void make_key_words(B block, const word_keys& keys, const group_table& table, RowOf row_of,
                                   u64 (&words)[B::items]) {
  keys.make_words(words);
  if (const bitmap validity = keys.stored.rows.validity; validity.is_present())
    for_items(words,
              [&](u64 word, int item) { return table.word_or_null(block, word, validity[row_of(item)]); });
}

// Every choice that is the same for all rows is made once for the thread's items.
template <block B, class Update>
COLWARP_DEVICE void load_thread_rows(B block, const group_pass& pass, const Update& update, i64 first,
                                     int size, thread_rows<B>& mine) {
  const auto row_of = [&](int item) { return first + min(block.thread() + item * B::threads, size - 1); };
  load_stored_bits(block, pass.keys.stored, first, size, mine.words);
  if constexpr (reads_wide_rows<Update>) {
    update.load(block, pass.values.rows.data<bytes16>() + first, size, mine.operands);
  } else if constexpr (!is_same<Update, add_nothing>) {
    load_stored_bits(block, pass.values, first, size, mine.operands);
  }

  // A null value still makes its group.
  for_items(mine.pending, [&](u32, int item) {
    return block.thread() + item * B::threads < size ? row_work::insert | row_work::count | row_work::add
                                                     : row_work::nothing;
  });
  if (const bitmap validity = pass.values.rows.validity; validity.is_present())
    for_items(mine.pending, [&](u32 pending, int item) {
      return validity[row_of(item)] ? pending : pending & row_work::insert;
    });

  make_key_words(block, pass.keys, pass.table, row_of, mine.words);
  update.lift(mine.operands);
  if constexpr (requires { update.reads_group(); }) {
    if (!update.reads_group()) return;
    for_items(mine.operands, [&](u64 operand, int item) {
      return update.relate(operand, pass.first_row + row_of(item),
                           pass.table.insert(block, mine.words[item]));
    });
  }
}

}  // namespace colwarp::detail
