// A row's keys as two words, neither of them 0, which a hash table can hold.
//
// A lone string of up to 15 bytes is packed into them, and so are several keys that all fit. They are then
// exact. Any other row is hashed.
#pragma once

#include "kernels/collective/int128.hpp"
#include "kernels/keys/row_keys.hpp"
#include "kernels/text/keys.hpp"

namespace colwarp::detail {

inline constexpr i64 most_packed_bytes = 15;

// The top byte of the second word has a packed string's length in its four low bits, and these above it.
struct fingerprint_flag {
  enum : u64 { first_bit = u64{1} << 60, packed = u64{1} << 61, null = u64{1} << 62, hashed = u64{1} << 63 };
};

template <block B>
COLWARP_DEVICE bytes16 packed_fingerprint(B block, const nullable_text& key) {
  if (!key.is_valid) return {1, fingerprint_flag::null};
  const bytes16 words = key.string.short_words(block);
  return {words.low | 1, words.high | static_cast<u64>(key.string.size) << 56 |
                             (words.low & 1) * fingerprint_flag::first_bit | fingerprint_flag::packed};
}

// Keys side by side, each in a fixed number of bits.
class packed_fields {
 public:
  static constexpr int most_bits = 126;
  static constexpr int length_bits = 4;
  static constexpr int longest_text = 14;  // the length after it stands for null

  COLWARP_DEVICE static int bits_for(const key_view& key) { return max(8 * key.stored.bytes, 1) + 1; }

  // The string has at most `width` bytes.
  COLWARP_DEVICE void add(const nullable_text& key, int width) {
    const u64 high = width > 8 ? key.string.word(1) : 0;
    append(u128{high} << 64 | key.string.word(0), 8 * width);
    append(key.is_valid ? key.string.size : longest_text + 1, length_bits);
  }
  COLWARP_DEVICE void add(const key_view& keys, i64 row) {
    const nullable_key key = keys[row];
    const int bits = bits_for(keys);
    append(u128{key.sortable & ~u64{0} >> (65 - bits)} << 1 | (key.side == 0 ? 1 : 0), bits);
  }

  COLWARP_DEVICE bytes16 fingerprint() const {
    return {static_cast<u64>(fields_) << 1 | 1, static_cast<u64>(fields_ >> 63) | u64{1} << 63};
  }

 private:
  COLWARP_DEVICE void append(u128 field, int bits) { fields_ = fields_ << bits | field; }

  u128 fields_ = 0;
};

// A sum with a term for each word and its place, so that many threads can share a string. Words that collide
// under one seed do not under the next.
struct word_hash {
  u64 salt;
  bytes16 sum = {};

  COLWARP_DEVICE static word_hash for_key(u64 seed, i64 key) {
    return {mix_bits(mix_bits(seed + 1) + static_cast<u64>(key)) | 1};
  }

  // A string's words have the places from this one on.
  static constexpr u64 first_word_place = 3;

  COLWARP_DEVICE void add(u64 word, u64 place) {
    const u64 once = folded_product(word ^ place * salt, 0x9e3779b97f4a7c15);
    sum.low += folded_product(once, salt);
    sum.high += once;
  }
  // A number, or a string's length.
  COLWARP_DEVICE void add_nullable(u64 word, bool is_valid) { add(word, is_valid ? 1 : 2); }
  COLWARP_DEVICE void add(const text& string, word_run words) {
    const i64 end = words.end_in(string);
    COLWARP_LOOP
    for (i64 index = words.begin; index < end; index += words.step)
      add(string.word(index), first_word_place + index);
  }

 private:
  COLWARP_DEVICE static u64 folded_product(u64 a, u64 b) {
    const u128 product = u128{a} * b;
    return static_cast<u64>(product) ^ static_cast<u64>(product >> 64);
  }
};

// The key columns of a table that has text among them.
struct mixed_keys {
  text_keys texts;
  row_keys others;
  u64 seed = 0;

  COLWARP_DEVICE bool is_lone_text() const { return texts.count == 1 && others.size == 0; }

  struct head_hash {
    bytes16 sum;
    i64 longest;  // of the row's strings
  };

  // Of all but the strings' tails.
  COLWARP_DEVICE head_hash hash_heads(i64 row) const {
    head_hash result{};
    COLWARP_LOOP
    for (int key = 0; key < texts.count + others.size; ++key) {
      word_hash hash = word_hash::for_key(seed, key);
      if (key < texts.count) {
        const nullable_text each = texts[key][row];
        hash.add_nullable(each.string.size, each.is_valid);
        hash.add(each.string, {});
        result.longest = max(result.longest, each.string.size);
      } else {
        const nullable_key each = others[key - texts.count][row];
        hash.add_nullable(each.sortable, each.side == 0);
      }
      result.sum = {result.sum.low + hash.sum.low, result.sum.high + hash.sum.high};
    }
    return result;
  }

  template <block B>
  COLWARP_DEVICE bool heads_equal(B block, i64 a_row, i64 b_row) const {
    COLWARP_LOOP
    for (int key = 0; key < texts.count; ++key) {
      const nullable_text a = texts[key][a_row];
      const nullable_text b = texts[key][b_row];
      if (a.is_valid != b.is_valid || a.string.size != b.string.size ||
          first_difference(block, a.string, b.string, {}) != a.string.size)
        return false;
    }
    return rows_equal(others, a_row, others, b_row);
  }
};

}  // namespace colwarp::detail
