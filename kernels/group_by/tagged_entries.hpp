// Finding a word's entry in a cache that is nearly full, where probing would keep a warp waiting for its
// unluckiest lane. A word may lie in either of two buckets of eight entries. Each entry has a tag, which is a
// byte of its word's hash, so one load screens a whole bucket, as in Abseil's Swiss tables.
//
// A new word goes to the emptier bucket. Threads that bring it at once may each claim an entry for it, which
// only wastes one, since the flush adds every entry to its group.
#pragma once

#include "kernels/hash/table_ref.hpp"
#include "kernels/keys/mix_bits.hpp"

namespace colwarp::detail {

struct tagged_entries {
  static constexpr int bucket_size = 8;

  u64* words;
  u64* tags;  // a word of them for each bucket. An empty entry has 0
  u32 buckets;

  // The word's entry, which it may claim, or -1.
  template <block B>
  COLWARP_DEVICE int find(B block, u64 word) const {
    const u64 stored = word ^ key_set_apart;
    const u64 hash = mix_bits(word);
    const u32 tag = max(static_cast<u32>(hash >> 24) & 0xff, u32{1});
    const u32 first = (static_cast<u32>(hash >> 48) * buckets) >> 16;
    const u32 second = ((static_cast<u32>(hash >> 32) & 0xffff) * buckets) >> 16;
    const u64 first_tags = block.load_cached(tags + first), second_tags = block.load_cached(tags + second);
    if (stored == 0) return -1;
    COLWARP_LOOP
    for (u32 left = matches(first_tags, second_tags, tag); left != 0; left &= left - 1) {
      const u32 bit = block.count_ones(~left & (left - 1));
      const u32 entry = (bit % 4 < 2 ? first : second) * bucket_size + bit % 2 * 4 + bit / 8;
      if (block.load_cached(words + entry) == stored) return static_cast<int>(entry);
    }
    // Buckets fill from their first entry on, so the lower tags are the fewer.
    if (min(first_tags, second_tags) >> 56 != 0) return -1;
    return claim(block, first_tags <= second_tags ? first : second, stored, tag);
  }

 private:
  // Bit 8 b + n is set if byte b of the tags' n-th half may be the tag.
  COLWARP_DEVICE static u32 matches(u64 first, u64 second, u32 tag) {
    const auto of_half = [tag](u64 half) {
      const u32 differences = static_cast<u32>(half) ^ tag * 0x01010101;
      return (differences - 0x01010101) & ~differences & 0x80808080;
    };
    return of_half(first) >> 7 | of_half(first >> 32) >> 6 | of_half(second) >> 5 |
           of_half(second >> 32) >> 4;
  }

  template <block B>
  COLWARP_DEVICE int claim(B block, u32 bucket, u64 stored, u32 tag) const {
    COLWARP_LOOP
    for (int place = 0; place < bucket_size; ++place) {
      const int entry = static_cast<int>(bucket) * bucket_size + place;
      const u64 held = block.atomic_compare_exchange(words + entry, u64{0}, stored, scope::block);
      if (held == 0) block.atomic_or(tags + bucket, u64{tag} << (8 * place), scope::block);
      if (held == 0 || held == stored) return entry;
    }
    return -1;
  }
};

}  // namespace colwarp::detail
