// Filling and searching a table of keys that do not pack into a word. A slot holds a row's number below some
// bits of its hash, so rows are compared only when they are almost sure to be equal.
#pragma once

#include "kernels/hash/table_ref.hpp"
#include "kernels/join/found_rows.hpp"
#include "kernels/text/fingerprint.hpp"

namespace colwarp::detail {

COLWARP_DEVICE u64 hash_whole_text(const nullable_text& key) {
  word_hash hash = word_hash::for_key(0, 0);
  hash.add_nullable(key.string.size, key.is_valid);
  hash.add(key.string, {.end = key.string.size});
  return hash.sum.low;
}

template <block B>
COLWARP_DEVICE bool texts_equal(B block, const nullable_text& a, const nullable_text& b) {
  return a.is_valid == b.is_valid && a.string.size == b.string.size &&
         first_difference(block, a.string, b.string, {.end = a.string.size}) == a.string.size;
}

// Any key columns.
struct wide_keys {
  span<const text_view> texts;
  row_keys others;

  template <block B>
  COLWARP_DEVICE u64 hash(B, i64 row) const {
    u64 hash = hash_row(others, row);
    COLWARP_LOOP
    for (i64 key = 0; key < texts.size; ++key)
      hash = mix_bits(hash) + hash_whole_text(nullable_row(texts[key], row));
    return hash;
  }

  template <block B>
  COLWARP_DEVICE bool equal(B block, i64 row, const wide_keys& other, i64 other_row) const {
    COLWARP_LOOP
    for (i64 key = 0; key < texts.size; ++key) {
      if (!texts_equal(block, nullable_row(texts[key], row), nullable_row(other.texts[key], other_row)))
        return false;
    }
    return rows_equal(others, row, other.others, other_row);
  }
};

// One column of text. A short string is compared by its packed fingerprint, in one load.
struct lone_text {
  text_view rows;
  bytes16* fingerprints = nullptr;  // of the table's rows; zeros for a long string

  COLWARP_DEVICE static u64 hash_of(bytes16 packed) { return mix_bits(packed.low) + packed.high; }

  template <block B>
  COLWARP_DEVICE bytes16 fingerprint(B block, i64 row) const {
    const nullable_text key = nullable_row(rows, row);
    return key.string.size <= most_packed_bytes ? packed_fingerprint(block, key) : bytes16{};
  }

  template <block B>
  COLWARP_DEVICE u64 hash(B block, i64 row) const {
    const bytes16 packed = fingerprint(block, row);
    return packed.low != 0 ? hash_of(packed) : hash_whole_text(nullable_row(rows, row));
  }

  template <block B>
  COLWARP_DEVICE bool equal(B block, i64 row, const lone_text& other, i64 other_row) const {
    return texts_equal(block, nullable_row(rows, row), nullable_row(other.rows, other_row));
  }
};

// A key of the table that matches any row with its tag, whatever that row's keys are.
struct hash_tag {
  static constexpr int row_bits = 40;

  u64 hashed;

  COLWARP_DEVICE static i64 row_in(u64 word) { return static_cast<i64>(word % (u64{1} << row_bits)) - 1; }

  COLWARP_DEVICE u64 hash() const { return hashed; }
  // The highest bits of the mix choose the slot, so neighbours share those.
  COLWARP_DEVICE u64 word() const { return mix_bits(hashed) >> 12 << row_bits; }
  COLWARP_DEVICE bool matches(u64 held) const { return (held ^ word()) >> row_bits == 0; }
};

template <class Keys, class B>
struct tagged_row {
  hash_tag tag;
  B block;
  const Keys& keys;
  i64 row;
  const Keys& inserted;

  COLWARP_DEVICE u64 hash() const { return tag.hash(); }
  COLWARP_DEVICE u64 word() const { return tag.word() | static_cast<u64>(row + 1); }
  COLWARP_DEVICE bool matches(u64 held) const {
    return tag.matches(held) && keys.equal(block, row, inserted, hash_tag::row_in(held));
  }
};

template <class Keys>
struct wide_table {
  hash_table_ref<> slots;
  Keys inserted;

  template <block B>
  COLWARP_DEVICE bool insert(B block, i64 row) const {
    if constexpr (is_same<Keys, lone_text>) inserted.fingerprints[row] = inserted.fingerprint(block, row);
    return slots
        .insert(block, tagged_row<Keys, B>{{inserted.hash(block, row)}, block, inserted, row, inserted})
        .is_new;
  }

  // The table's row, or -1.
  template <block B>
  COLWARP_DEVICE i64 find(B block, const Keys& keys, i64 row) const {
    if constexpr (is_same<Keys, lone_text>) {
      // With the comparison after the search, the lanes of a warp wait for it once.
      if (const bytes16 own = keys.fingerprint(block, row); own.low != 0) {
        const i64 likely = first_row_with(hash_tag{lone_text::hash_of(own)});
        if (likely < 0) return -1;
        const bytes16 held = inserted.fingerprints[likely];
        if (held.low == own.low && held.high == own.high) return likely;
      }
    }
    return row_at(
        slots.find(block, tagged_row<Keys, B>{{keys.hash(block, row)}, block, keys, row, inserted}));
  }

 private:
  // Or -1. A warp waits for its longest search, so after the first slot it reads several at once.
  COLWARP_DEVICE i64 first_row_with(hash_tag tag) const {
    constexpr int batch = 3;
    const linear_probing sequence{static_cast<u64>(slots.capacity)};
    const auto ends_search = [&](u64 word) { return word == 0 || tag.matches(word); };
    u64 slot = slots.home_of(tag.hash());
    u64 held = slots.words[slot];
    COLWARP_LOOP
    while (!ends_search(held)) {
      u64 next[batch];
      COLWARP_UNROLL
      for (int i = 0; i < batch; ++i) next[i] = slots.words[slot = sequence.after(slot)];
      COLWARP_UNROLL
      for (int i = 0; i < batch; ++i) held = ends_search(held) ? held : next[i];
    }
    return hash_tag::row_in(held);
  }

  COLWARP_DEVICE i64 row_at(i64 slot) const { return slot < 0 ? -1 : hash_tag::row_in(slots.word_at(slot)); }
};

template <class Keys>
struct insert_wide_row {
  wide_table<Keys> table;
  bitmap usable;
  u32* has_duplicates;

  template <block B>
  COLWARP_DEVICE void operator()(B block, i64 row) const {
    if (usable[row] && !table.insert(block, row)) raise_flag(block, has_duplicates);
  }
};

template <class Keys>
struct find_wide_row {
  static constexpr int min_resident = is_same<Keys, lone_text> ? 6 : 4;

  wide_table<Keys> table;
  Keys keys;
  bitmap usable;
  i64 size;
  found_rows out;  // not packed

  template <block B>
  COLWARP_DEVICE void operator()(B block, i64 row) const {
    const i64 found = row < size && usable[row] ? table.find(block, keys, row) : -1;
    write_bit(block, out.bits, row, size, found >= 0);
    if (row < size && out.rows.data != nullptr) store_number(block, out.rows, row, max(found, i64{0}));
  }
};

}  // namespace colwarp::detail
