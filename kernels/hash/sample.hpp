// A look at some random rows, from which the host sizes a table. A wrong guess costs only a second try.
#pragma once

#include "kernels/collective/reduce.hpp"
#include "kernels/hash/table_ref.hpp"

namespace colwarp::detail {

inline constexpr i64 most_sampled_rows = 1 << 16;

// A thread takes its rows one after another, so later ones find a hot key counted already, and skip the
// atomics.
inline constexpr launch_shape sample_shape{.threads = 128, .items = 4};

// Row i of the sample, which is all of a short column.
COLWARP_DEVICE i64 sampled_row(i64 i, i64 rows) {
  return rows <= most_sampled_rows
             ? i
             : static_cast<i64>(u128{mix_bits(mix_bits(i + 1))} * static_cast<u64>(rows) >> 64);
}

template <block B, class Use>
COLWARP_DEVICE void for_sampled_rows(B block, i64 rows, Use use) {
  const i64 end = min(min(rows, most_sampled_rows), (block.index() + 1) * B::tile);
  for (i64 i = block.index() * B::tile + block.thread(); i < end; i += B::threads) use(sampled_row(i, rows));
}

// It starts as zeros.
struct key_sample {
  u64 highest_word;
  u64 lowest_word_complement;
  u32 seen[3];  // the keys that came at least once, twice and three times
};

// What a sample says of the keys.
struct key_estimate {
  i64 groups;
  bool has_hot_keys;
};

struct sampled_key {
  u64 hash;
  u64 word;  // any number whose range is wanted
  bool has_word;
};

// look(row) gives a sampled_key, and it may have prefetch(block, row).
template <class Look>
struct sample_keys {
  static constexpr launch_shape shape = sample_shape;
  template <block B>
  using shared = no_storage;

  Look look;
  i64 rows;
  hash_table_ref<> table;  // empty, with room for all
  u32* repeats;            // zeroed, for each slot
  key_sample* out;

  template <block B>
  COLWARP_DEVICE void operator()(B block, no_storage&) const {
    word_range words{};
    u32 seen[3] = {};
    if constexpr (requires { look.prefetch(block, rows); })
      for_sampled_rows(block, rows, [&](i64 row) { look.prefetch(block, row); });
    for_sampled_rows(block, rows, [&](i64 row) {
      const sampled_key key = look(row);
      u32* count = repeats + table.find_or_insert(block, key.hash);
      const u32 before = block.load_relaxed(count) < 3 ? block.atomic_add(count, u32{1}, scope::device) : 3;
      if (key.has_word) words = uniting{}.combine(words, {key.word, ~key.word});
      for (u32 times = 0; times < 3; ++times) seen[times] += before == times ? 1 : 0;
    });
    for (u32& count : seen) count = block.sum_lanes(count);
    words = reduce_warp(block, words, uniting{});
    if (block.lane() != 0) return;
    block.atomic_max(&out->highest_word, words.highest, scope::device);
    block.atomic_max(&out->lowest_word_complement, words.lowest_complement, scope::device);
    for (int i = 0; i < 3; ++i) block.atomic_add(out->seen + i, seen[i], scope::device);
  }

 private:
  struct word_range {
    u64 highest, lowest_complement;
  };
  struct uniting {
    COLWARP_DEVICE word_range identity() const { return {}; }
    COLWARP_DEVICE word_range combine(word_range a, word_range b) const {
      return {max(a.highest, b.highest), max(a.lowest_complement, b.lowest_complement)};
    }
  };
};

}  // namespace colwarp::detail
