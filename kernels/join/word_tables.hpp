// Tables from a row's packed keys to one of the rows that have them, in 32 bits. Each has
//
//   bool insert(block, u64 word, u32 row) const;  // whether the word is new
//   void find(block, const word_batch<N>&, u32 (&rows)[N], bool expects_misses) const;  // no_row for a miss
#pragma once

#include "kernels/hash/bloom_filter.hpp"
#include "kernels/hash/table_ref.hpp"
#include "kernels/keys/packed_keys.hpp"

namespace colwarp::detail {

inline constexpr u32 no_row = ~u32{0};

// For dense words, which index an array. At 4 bytes an entry, caches hold eight times as many keys of it as
// of a hash table.
struct direct_words {
  static constexpr int min_resident = 5;

  u32* entries;  // a row's number plus one

  template <block B>
  COLWARP_DEVICE bool insert(B block, u64 word, u32 row) const {
    return block.load_cached(entries + word) == 0 &&
           block.atomic_compare_exchange(entries + word, u32{0}, row + 1, scope::device) == 0;
  }

  template <block B, int N>
  COLWARP_DEVICE void find(B, const word_batch<N>& batch, u32 (&rows)[N], bool) const {
    COLWARP_UNROLL
    for (int i = 0; i < N; ++i) rows[i] = batch.has_word[i] != 0 ? entries[batch.words[i]] : 0;
    COLWARP_UNROLL
    for (int i = 0; i < N; ++i) --rows[i];
  }
};

// For words that are sparse in their range, as the keys of a filtered table are. A bitmap of the range turns
// most searches away with no hash, and ranks the others. Once every word is in it, allot_rows makes room for
// their rows, and place_row writes those.
struct ranked_words {
  static constexpr int min_resident = 5;

  u32* bits;
  u32* starts;  // for each word of `bits` that has any, the place in `rows` of its first
  u32* rows;    // none where a search only asks whether the word is there

  template <block B>
  COLWARP_DEVICE bool insert(B block, u64 word, u32) const {
    const u32 bit = u32{1} << word % 32;
    return (block.load_cached(bits + word / 32) & bit) == 0 &&
           (block.atomic_or(bits + word / 32, bit, scope::device) & bit) == 0;
  }

  // `held` is the word of `bits` that it lies in.
  template <block B>
  COLWARP_DEVICE u32 place_of(B block, u32 word, u32 held) const {
    return starts[word / 32] + block.count_ones(held & ((u32{1} << word % 32) - 1));
  }

  template <block B, int N>
  COLWARP_DEVICE void find(B block, const word_batch<N>& batch, u32 (&found)[N], bool) const {
    u32 held[N];
    COLWARP_UNROLL
    for (int i = 0; i < N; ++i)
      held[i] = batch.has_word[i] != 0 ? bits[static_cast<u32>(batch.words[i]) / 32] : 0;
    COLWARP_UNROLL
    for (int i = 0; i < N; ++i) found[i] = (held[i] >> batch.words[i] % 32 & 1) - 1;  // 0 or no_row
    if (rows == nullptr) return;
    COLWARP_UNROLL
    for (int i = 0; i < N; ++i) {
      if (found[i] != no_row) found[i] = place_of(block, static_cast<u32>(batch.words[i]), held[i]);
    }
    COLWARP_UNROLL
    for (int i = 0; i < N; ++i) {
      if (found[i] != no_row) found[i] = rows[found[i]];
    }
  }
};

// A word and its row lie side by side, so that one load gives both. A search for an absent word is the
// longest, and a filter that is a sixteenth of the table's size spares most of those.
struct hashed_words {
  static constexpr int min_resident = 4;
  // Slots hold a word plus one, since 0 is empty.
  static constexpr u64 highest_word = ~u64{0} - 1;

  hash_table_ref<2> table;  // with fewer than 2^32 slots, of which some stay empty
  bloom_filter filter;      // may have no words

  template <block B>
  COLWARP_DEVICE bool insert(B block, u64 word, u32 row) const {
    const insertion found = table.insert(block, stored_word{word + 1});
    if (!found.is_new) return false;
    *table.payload(found.slot) = row;
    if (filter.words != nullptr) filter.add(block, mix_bits(word + 1));
    return true;
  }

  // As hash_table_ref::find, but the N searches go in step.
  template <block B, int N>
  COLWARP_DEVICE void find(B, word_batch<N> batch, u32 (&rows)[N], bool expects_misses) const {
    u64 hashes[N];
    COLWARP_UNROLL
    for (int i = 0; i < N; ++i) hashes[i] = mix_bits(++batch.words[i]);
    if (expects_misses && filter.words != nullptr) drop_absent(hashes, batch.has_word);

    const auto* slots = reinterpret_cast<const bytes16*>(table.words);
    const auto capacity = static_cast<u32>(table.capacity);
    u32 places[N];
    COLWARP_UNROLL
    for (int i = 0; i < N; ++i) places[i] = static_cast<u32>(u128{hashes[i]} * capacity >> 64);
    bytes16 held[N];
    COLWARP_UNROLL
    for (int i = 0; i < N; ++i) {
      held[i] = {};
      if (batch.has_word[i] != 0) held[i] = slots[places[i]];
    }
    // A search that has ended keeps its last slot, and needs no other state.
    for (bool goes_on = true; goes_on;) {
      goes_on = false;
      COLWARP_UNROLL
      for (int i = 0; i < N; ++i) {
        const bool is_open = held[i].low != batch.words[i] && held[i].low != 0;
        places[i] = min(places[i] + 1, places[i] + 1 - capacity);
        if (is_open) held[i] = slots[places[i]];
        goes_on |= is_open;
      }
    }
    COLWARP_UNROLL
    for (int i = 0; i < N; ++i) rows[i] = held[i].low != 0 ? static_cast<u32>(held[i].high) : no_row;
  }

 private:
  struct stored_word {
    u64 stored;

    COLWARP_DEVICE u64 hash() const { return stored; }
    COLWARP_DEVICE u64 word() const { return stored; }
    COLWARP_DEVICE bool matches(u64 held) const { return held == stored; }
  };

  template <int N>
  COLWARP_DEVICE void drop_absent(const u64 (&hashes)[N], u32 (&has_word)[N]) const {
    u32 held[N];
    COLWARP_UNROLL
    for (int i = 0; i < N; ++i) held[i] = has_word[i] != 0 ? *filter.word_of(hashes[i]) : 0;
    COLWARP_UNROLL
    for (int i = 0; i < N; ++i) has_word[i] = bloom_filter::may_hold(held[i], hashes[i]) ? 1 : 0;
  }
};

}  // namespace colwarp::detail
