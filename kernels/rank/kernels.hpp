// Ranks from rows that are sorted by their groups and then their values. One step marks where each group and
// each run of equal values starts. Another finds the marks around each place, and sends its rank to its row.
#pragma once

#include "kernels/bitmap/bit_counts.hpp"
#include "kernels/collective/row_numbers.hpp"
#include "kernels/keys/row_keys.hpp"

namespace colwarp::detail {

// For rows in groups. Without those, mark_runs of kernels/groups/runs.hpp does it.
struct mark_rank_runs {
  static constexpr int min_resident = 8;

  key_view first_key;    // of the groups, in sorted order
  row_keys later_keys;   // in the order of the input
  i64 later_group_keys;  // so many of them are the groups', and any other is the values
  row_numbers order;
  u32* group_starts;
  u32* run_starts;

  template <block B>
  COLWARP_DEVICE void operator()(B block, i64 place) const {
    const i64 size = first_key.size;
    const i64 equal = place != 0 && place < size ? equal_keys(place) : 0;
    write_bit(block, group_starts, place, size, equal <= later_group_keys);
    write_bit(block, run_starts, place, size, equal <= later_keys.size);
  }

 private:
  // How many keys, from the first on, the row shares with the one before it.
  COLWARP_DEVICE i64 equal_keys(i64 place) const {
    const bool has_later = later_keys.size != 0;
    const i64 row = has_later ? order[place] : 0;
    const i64 previous = has_later ? order[place - 1] : 0;
    if (!(first_key[place] == first_key[place - 1])) return 0;
    i64 key = 0;
    while (key < later_keys.size && later_keys[key][row] == later_keys[key][previous]) ++key;
    return key + 1;
  }
};

// Where the run that reaches into a word of marks starts, and where the one that reaches out of it ends.
struct alignas(16) run_edges {
  i64 begin, end;
};

// Step i finds them for word i, so that the rows of a long run need not each search.
struct find_run_edges {
  span<const counted_word> words;
  i64 size;
  run_edges* edges;

  template <block B>
  COLWARP_DEVICE void operator()(B block, i64 word) const {
    const i64 before = words[word].ones_before;
    const i64 earlier = word == 0 ? 0 : word_of_mark(before, word);
    const i64 later = word_of_mark(before + block.count_ones(words[word].bits) + 1, word);
    const u64 later_bits = later == word ? 0 : words[later].bits;
    edges[word] = {
        .begin = earlier * 64 + 63 - block.leading_zeros(words[earlier].bits),
        .end = later_bits == 0 ? size : later * 64 + block.count_ones(~later_bits & (later_bits - 1))};
  }

 private:
  // The word that holds the n-th mark, counted from 1, or else the last word.
  COLWARP_DEVICE i64 word_of_mark(i64 n, i64 near) const {
    return partition_point_near(i64{0}, words.size, near, [&](i64 i) { return words[i].ones_before < n; }) -
           1;
  }
};

// Places in runs, of which the first are marked.
struct marked_runs {
  bit_counts marks;
  const run_edges* edges = nullptr;

  // The number of runs that start at `place` or before.
  template <block B>
  COLWARP_DEVICE i64 started(B block, i64 place) const {
    return marks.before(block, place + 1);
  }

  template <block B>
  COLWARP_DEVICE row_range around(B block, u64 place) const {
    const u64 bits = marks.words[place / 64].bits;
    const run_edges outer = edges[place / 64];
    const u64 later = bits & ~u64{1} << (place % 64);
    const auto first = static_cast<i64>(place / 64 * 64);
    return {bits == later ? outer.begin : first + 63 - block.leading_zeros(bits ^ later),
            later == 0 ? outer.end : first + block.count_ones(~later & (later - 1))};
  }
};

enum class tie_rule { lowest, highest, dense, ordinal, average };

struct write_rank {
  static constexpr int min_resident = 8;

  tie_rule rule;
  marked_runs groups;  // empty without groups
  marked_runs runs;
  row_numbers order;
  bitmap is_ranked;  // by the rows of the input
  u64* out;

  template <block B>
  COLWARP_DEVICE void operator()(B block, i64 place) const {
    store(order[place], number_at(block, place));
  }

  COLWARP_DEVICE void store(i64 row, i64 number) const {
    const u64 bits = rule == tie_rule::average ? bit_cast<u64>(static_cast<double>(number) / 2) : number;
    out[row] = is_ranked[row] ? bits : 0;
  }

  // The rank, or twice an average one, so that it is whole.
  template <block B>
  COLWARP_DEVICE i64 number_at(B block, i64 place) const {
    const i64 first = groups.edges == nullptr ? 0 : groups.around(block, place).begin;
    return follows_edges() ? number_of_run(runs.around(block, place), first)
                           : counted_number(block, place, first);
  }

  COLWARP_DEVICE bool follows_edges() const { return rule != tie_rule::ordinal && rule != tie_rule::dense; }

  // In these two, `first` is the first place of the group.
  template <block B>
  COLWARP_DEVICE i64 counted_number(B block, i64 place, i64 first) const {
    if (rule == tie_rule::ordinal) return place - first + 1;
    return runs.started(block, place) - runs.started(block, first) + 1;
  }
  COLWARP_DEVICE i64 number_of_run(row_range equal, i64 first) const {
    const i64 lowest = equal.begin - first + 1;
    const i64 highest = equal.end - first;
    if (rule == tie_rule::average) return lowest + highest;
    return rule == tie_rule::lowest ? lowest : highest;
  }
};

}  // namespace colwarp::detail
