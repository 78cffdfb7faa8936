// The hash table that gives each group a slot. A single key is stored as its word, and so are several that
// pack into one. Any other keys are stored as the number of a row that has them. Where a key is text,
// kernels/text/insert.hpp fills in those numbers.
#pragma once

#include "kernels/hash/row_key.hpp"
#include "kernels/hash/table_ref.hpp"

namespace colwarp::detail {

struct group_table {
  // What `is_full` becomes if a key has the word that stands for null.
  static constexpr u32 null_word_is_taken = 2;

  hash_table_ref<> hashed;  // without its words, a word is its own slot

  // It gives the group's slot, or raises `is_full` and gives -1.
  template <block B>
  COLWARP_DEVICE i64 insert(B block, u64 word) const {
    return hashed.words == nullptr ? static_cast<i64>(word) : hashed.find_or_insert(block, word);
  }

  COLWARP_DEVICE u64 null_word() const { return hashed.is_direct ? hashed.base : ~key_set_apart; }

  // For keys that may be null.
  template <block B>
  COLWARP_DEVICE u64 word_or_null(B block, u64 word, bool is_valid) const {
    if (is_valid && word == null_word())
      block.store_relaxed(hashed.is_full, hashed.is_direct ? u32{1} : null_word_is_taken);
    return is_valid ? word : null_word();
  }
};

// The table with all that only the steps around the passes need.
struct slot_table : group_table {
  // Where groups have few rows, the number of the row that claimed a key is the group's slot, so that all
  // later steps go through memory nearly in order. These flag those rows.
  span<u8> claims = {};
  // Where the keys are sorted there is no hash table, and a group's slot is the number of its run.
  span<const i64> run_starts = {};

  // As insert().
  template <block B>
  COLWARP_DEVICE i64 insert_row(B block, row_keys keys, i64 row) const {
    const auto [slot, is_new] = hashed.insert(block, row_key{.inserted = keys, .keys = keys, .row = row});
    if (!is_by_row() || slot < 0) return slot;
    if (is_new) claims[row] = 1;
    return is_new ? row : row_key::row_in(block.load_relaxed(hashed.words + slot));
  }

  COLWARP_DEVICE bool is_by_row() const { return claims.data != nullptr; }
  COLWARP_DEVICE bool is_by_run() const { return run_starts.data != nullptr; }
  COLWARP_DEVICE i64 slots() const {
    return is_by_run() ? run_starts.size : is_by_row() ? claims.size : hashed.slots();
  }
  COLWARP_DEVICE bool is_filled(i64 slot) const {
    return is_by_run() || (is_by_row() ? claims[slot] != 0 : hashed.is_filled(slot));
  }
  COLWARP_DEVICE i64 row_at(i64 slot) const {
    return is_by_run() ? run_starts[slot] : is_by_row() ? slot : row_key::row_in(hashed.word_at(slot));
  }
};

}  // namespace colwarp::detail
