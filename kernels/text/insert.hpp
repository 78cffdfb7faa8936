// Gives each distinct row of keys that include text a slot in a hash table.
//
// The table holds fingerprints (fingerprint.hpp), and beside each the number of one row that has it. A row
// whose fingerprint is a hash is compared with that row, so a collision is always noticed, and the host then
// tries again with another seed. Where strings have tails, those are hashed before and compared after.
#pragma once

#include "kernels/hash/sample.hpp"
#include "kernels/text/fingerprint.hpp"
#include "kernels/text/tails.hpp"

namespace colwarp::detail {

struct fingerprint_table {
  // What `is_full` becomes, besides 1, when a try must be repeated.
  static constexpr u32 has_collision = 3;
  static constexpr u32 needs_heads = 4;
  static constexpr u32 needs_tails = 5;

  hash_table_ref<2> hashed;
  u64* rows;  // for each slot, a row's number plus one

  template <block B>
  COLWARP_DEVICE void report(B block, u32 flaw) const {
    if (block.load_cached(hashed.is_full) < flaw) block.atomic_max(hashed.is_full, flaw, scope::device);
  }

  // A table with a flaw gets no use, so any slot does then.
  template <block B>
  COLWARP_DEVICE i64 insert_packed(B block, bytes16 exact, i64 row) const {
    const insertion found = hashed.insert(block, exact);
    if (found.is_new) rows[found.slot] = row + 1;
    return max(found.slot, i64{0});
  }
};

// Step i writes the slot of row `first + i` of a part, where all strings are expected to be packed.
struct insert_short_text {
  static constexpr int min_resident = 6;

  fingerprint_table table;
  text_part part;
  i64 first;
  row_numbers slots;

  template <block B>
  COLWARP_DEVICE void operator()(B block, i64 index) const {
    const nullable_text key = nullable_row(part.rows, first + index);
    const bool is_short = key.string.size <= most_packed_bytes;
    if (!is_short) table.report(block, key.string.size > head_bytes ? table.needs_tails : table.needs_heads);
    slots.set(index, is_short ? table.insert_packed(block, packed_fingerprint(block, key),
                                                    part.first_row + first + index)
                              : 0);
  }
};

// The same for row `first + i` of several keys, whose texts have one part and up to `width` bytes each.
struct insert_short_keys {
  static constexpr int min_resident = 6;

  fingerprint_table table;
  mixed_keys keys;
  int width;
  i64 first;
  row_numbers slots;

  template <block B>
  COLWARP_DEVICE void operator()(B block, i64 index) const {
    const i64 row = first + index;
    packed_fields fields;
    bool fits = true;
    COLWARP_LOOP
    for (int key = 0; key < keys.texts.count; ++key) {
      const nullable_text each = nullable_row(keys.texts.parts[key].rows, row);
      fits = fits && each.string.size <= width;
      fields.add(each, width);
    }
    COLWARP_LOOP
    for (int key = 0; key < keys.others.size; ++key) fields.add(keys.others[key], row);
    if (!fits) table.report(block, table.needs_heads);
    slots.set(index, fits ? table.insert_packed(block, fields.fingerprint(), row) : 0);
  }
};

// Some consecutive rows on their way into the table. Item i is row `first_row + i`.
struct inserted_rows {
  fingerprint_table table;
  mixed_keys keys;
  i64 first_row;
  row_numbers slots;
  u64* tail_hashes;  // none where no string is expected to have a tail

  COLWARP_DEVICE text string(int key, i64 item) const { return keys.texts[key][first_row + item].string; }
};

struct insert_mixed_row {
  inserted_rows batch;

  template <block B>
  COLWARP_DEVICE void operator()(B block, i64 item) const {
    batch.slots.set(item, slot_of(block, item));
  }

 private:
  template <block B>
  COLWARP_DEVICE i64 slot_of(B block, i64 item) const {
    const fingerprint_table& table = batch.table;
    const i64 row = batch.first_row + item;
    if (batch.keys.is_lone_text()) {
      const nullable_text key = batch.keys.texts[0][row];
      if (key.string.size <= most_packed_bytes)
        return table.insert_packed(block, packed_fingerprint(block, key), row);
    }

    auto [sum, longest] = batch.keys.hash_heads(row);
    if (longest > head_bytes) {
      if (batch.tail_hashes == nullptr) {
        table.report(block, table.needs_tails);
        return 0;
      }
      sum = {sum.low + batch.tail_hashes[item], sum.high + batch.tail_hashes[item]};
    }
    const i64 slot =
        table.hashed.insert(block, bytes16{sum.low | 1, sum.high | fingerprint_flag::hashed}).slot;
    if (slot < 0) return 0;

    u64 held = block.load_cached(table.rows + slot);
    if (held == 0)
      held =
          block.atomic_compare_exchange(table.rows + slot, u64{0}, static_cast<u64>(row + 1), scope::device);
    if (held != 0 && !batch.keys.heads_equal(block, static_cast<i64>(held) - 1, row))
      table.report(block, table.has_collision);
    return slot;
  }
};

// These two are jobs of tails.hpp for one of the keys. After a flaw they have nothing to do.
struct hash_tails {
  inserted_rows batch;
  int key;

  COLWARP_DEVICE bool is_open(i64 item, i64 byte) const {
    return *batch.table.hashed.is_full == 0 && batch.string(key, item).size > byte;
  }
  template <block B>
  COLWARP_DEVICE void work(B block, i64 item, word_run words) const {
    word_hash hash = word_hash::for_key(batch.keys.seed, key);
    hash.add(batch.string(key, item), words);
    if (hash.sum.low != 0) block.atomic_add(batch.tail_hashes + item, hash.sum.low, scope::device);
  }
};

struct compare_tails {
  inserted_rows batch;
  int key;

  COLWARP_DEVICE bool is_open(i64 item, i64 byte) const {
    return hash_tails{batch, key}.is_open(item, byte) && row_in_table(item) != batch.first_row + item;
  }
  template <block B>
  COLWARP_DEVICE void work(B block, i64 item, word_run words) const {
    const text own = batch.string(key, item);
    if (first_difference(block, own, batch.keys.texts[key][row_in_table(item)].string, words) != own.size)
      batch.table.report(block, fingerprint_table::has_collision);
  }

 private:
  COLWARP_DEVICE i64 row_in_table(i64 item) const {
    return static_cast<i64>(batch.table.rows[batch.slots[item]]) - 1;
  }
};

// For a sample, whose word is the length of a row's longest string. Of a tail it sees only the end, where
// strings with a shared prefix differ.
struct look_at_mixed_row {
  mixed_keys keys;

  COLWARP_DEVICE sampled_key operator()(i64 row) const {
    constexpr i64 end_bytes = 64;
    const auto [sum, longest] = keys.hash_heads(row);
    word_hash ends = word_hash::for_key(keys.seed, -1);
    COLWARP_LOOP
    for (int key = 0; key < keys.texts.count && longest > head_bytes; ++key) {
      const text string = keys.texts[key][row].string;
      if (string.size > head_bytes) ends.add(string.after(string.size - end_bytes), {});
    }
    return {.hash = sum.low + ends.sum.low, .word = static_cast<u64>(longest), .has_word = true};
  }
};

// Step i replaces the slot of row i by that slot's label.
struct label_row {
  row_numbers slots, label_at_slot, labels;

  template <block B>
  COLWARP_DEVICE void operator()(B, i64 row) const {
    labels.set(row, label_at_slot[slots[row]]);
  }
};

}  // namespace colwarp::detail
