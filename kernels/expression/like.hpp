// Whether one row's text matches a pattern of `like`.
//
// The bytes before the pattern's first wildcard and after its last are compared with the ends of the text, a
// word at a time. That is all of equality, starts_with and ends_with. What lies between is the middle, which
// has one of three searches:
//
//   automaton     Up to 31 symbols. Shift-and: bit k of the state says that the first k have matched, and a
//                 `%` keeps its bit set. No branch depends on a byte, so the lanes of a warp stay together.
//   fallbacks     Longer, without `_`. Knuth, Morris and Pratt's search for each run of bytes in turn.
//   backtracking  Longer, with `_`. A mismatch goes back to the last `%`, so only this one is not linear.
//
// A far cheaper look for an anchor, four bytes of a run in the middle, comes first and turns most rows away.
#pragma once

#include "kernels/expression/code_points.hpp"

namespace colwarp::detail {

// A compiled pattern is this header and then its tables, all in words of 32 bits.
struct like_header {
  enum search : u32 { nothing, anything, automaton, fallbacks, backtracking };

  search middle;
  u32 least_bytes;  // of a text that matches
  u32 prefix_bytes;
  u32 suffix_bytes;
  u32 prefix_at;  // the word where its bytes start. They are padded with zeros to a multiple of 8
  u32 suffix_at;
  u32 symbols;  // in the middle. Only backtracking counts a `%`
  u32 anchor_count;
  u32 anchors[2];  // with the earliest byte lowest
  // Sets of the automaton's states.
  u32 after_run;         // those that a `%` follows
  u32 after_code_point;  // those just past a `_`, which stay while its code point goes on
};

// The middle's table follows the header. For the automaton it has, for each byte, the states that the byte
// leads to. For the other two it has the symbols.
struct like_symbol {
  static constexpr u32 run = 256;
  static constexpr u32 any_byte = 257;
  static constexpr u32 any_code_point = 258;
  // With fallbacks a symbol is a byte, and above it the symbol to try after a mismatch. The first of a run
  // names itself.
  static constexpr int fallback_shift = 8;
};

struct like_pattern {
  static constexpr int header_words = sizeof(like_header) / sizeof(u32);
  static constexpr int most_automaton_symbols = 31;

  const u32* words;

  // Whether the row matches, or if it needs_search() whether it may.
  COLWARP_DEVICE bool screen(const text& row) const {
    const like_header& pattern = header();
    if (row.size < pattern.least_bytes) return false;
    const text middle = middle_of(row);
    if (!begins_with(row, pattern.prefix_at, pattern.prefix_bytes)) return false;
    if (!begins_with(middle.after(middle.size), pattern.suffix_at, pattern.suffix_bytes)) return false;
    if (pattern.middle == like_header::nothing) return middle.size == 0;
    return pattern.anchor_count == 0 || may_hold(middle, pattern.anchors[0]);
  }

  COLWARP_DEVICE bool needs_search() const { return header().middle >= like_header::automaton; }

  // Whether a row that has passed the screen matches.
  COLWARP_DEVICE bool search(const text& row) const {
    const like_header& pattern = header();
    const text middle = middle_of(row);
    if (pattern.anchor_count == 2 && !may_hold(middle, pattern.anchors[1])) return false;
    switch (pattern.middle) {
      case like_header::automaton: return run_automaton(middle);
      case like_header::fallbacks: return search_with_fallbacks(middle);
      default: return backtrack(middle);
    }
  }

 private:
  COLWARP_DEVICE const like_header& header() const { return *reinterpret_cast<const like_header*>(words); }
  COLWARP_DEVICE const u32* table() const { return words + header_words; }

  COLWARP_DEVICE text middle_of(const text& row) const {
    const like_header& pattern = header();
    return {row.bytes + pattern.prefix_bytes, row.size - pattern.prefix_bytes - pattern.suffix_bytes,
            row.buffer};
  }

  // It reads whole aligned words, so a neighbour's bytes may make it true. The row is not empty.
  COLWARP_DEVICE static bool may_hold(const text& row, u32 anchor) {
    const u8* at = row.bytes - address_of(row.bytes) % 8;
    const u8* last = row.bytes + (row.size - 1);
    last -= address_of(last) % 8;
    if (at < row.buffer.data || last + 8 > row.buffer.data + row.buffer.size) return true;
    u32 before = 0;
    bool is_found = false;
    const auto take = [&](u32 next) {
      COLWARP_UNROLL
      for (int shift = 8; shift <= 32; shift += 8)
        is_found |= static_cast<u32>((u64{next} << 32 | before) >> shift) == anchor;
      before = next;
    };
    const auto take_word = [&](u64 word) {
      take(static_cast<u32>(word));
      take(static_cast<u32>(word >> 32));
    };
    if ((last - at) % 16 == 0) {
      take_word(text::load_aligned(at));
      at += 8;
    }
    COLWARP_LOOP
    for (; at <= last && !is_found; at += 16) {
      const u64 first = text::load_aligned(at), second = text::load_aligned(at + 8);
      take_word(first);
      take_word(second);
    }
    return is_found;
  }

  COLWARP_DEVICE bool begins_with(const text& row, u32 at, u32 bytes) const {
    COLWARP_LOOP
    for (u32 done = 0; done < bytes; done += 8, at += 2) {
      const u64 wanted = words[at] | u64{words[at + 1]} << 32;
      if (row.load(done, static_cast<int>(min(bytes - done, 8U))) != wanted) return false;
    }
    return true;
  }

  struct shift_and {
    const u32* leads_to;
    u32 after_run;
    u32 after_code_point;
    u32 state = 1;

    // The first `count` bytes of the word.
    COLWARP_DEVICE void take(u64 word, int count) {
      if (after_code_point != 0 && (word & high_bits) != 0) {
        COLWARP_LOOP
        for (; count > 0; --count, word >>= 8) {
          const auto byte = static_cast<u8>(word);
          step(leads_to[byte], is_continuation(byte) ? after_run | after_code_point : after_run);
        }
        return;
      }
      // Loads that do not wait for `count` are all in flight together.
      u32 next[8];
      COLWARP_UNROLL
      for (int i = 0; i < 8; ++i)
        next[i] = leads_to[static_cast<u32>(word >> (i / 4 * 32)) >> (i % 4 * 8) & 0xff];
      COLWARP_UNROLL
      for (int i = 0; i < 8; ++i) {
        if (i < count) step(next[i], after_run);
      }
    }

    COLWARP_DEVICE void step(u32 next, u32 staying) { state = (state << 1 & next) | (state & staying); }
  };

  COLWARP_DEVICE bool run_automaton(const text& row) const {
    shift_and machine{table(), header().after_run, header().after_code_point};
    const u32 last = u32{1} << header().symbols;
    const u32 settled = last & machine.after_run;
    // Up to the first aligned word, then whole words, then the rest.
    const int head = static_cast<int>(min<i64>(row.size, static_cast<i64>(-address_of(row.bytes) % 8)));
    const int tail = static_cast<int>((row.size - head) & 7);
    const u8* at = row.bytes + head;
    const u8* const end = row.bytes + (row.size - tail);
    // Every load starts before the bytes ahead of it are taken.
    const u64 head_word = head == 0 ? 0 : row.load(0, head);
    const u64 tail_word = tail == 0 ? 0 : row.load(row.size - tail, tail);
    u64 ahead = at == end ? 0 : text::load_aligned(at);
    machine.take(head_word, head);
    COLWARP_LOOP
    while (at != end && (machine.state & settled) == 0) {
      const u64 word = ahead;
      at += 8;
      if (at != end) ahead = text::load_aligned(at);
      machine.take(word, 8);
    }
    machine.take(tail_word, tail);
    return (machine.state & last) != 0;
  }

  // Each turn takes a byte or falls back, and it cannot fall back further than it has come.
  COLWARP_DEVICE bool search_with_fallbacks(const text& row) const {
    const u32 symbols = header().symbols;
    u32 matched = 0;
    COLWARP_LOOP
    for (i64 at = 0; at < row.size && matched < symbols;) {
      const u32 symbol = table()[matched];
      const u32 fallback = symbol >> like_symbol::fallback_shift;
      const bool is_equal = row.bytes[at] == static_cast<u8>(symbol);
      if (is_equal || fallback == matched) ++at;
      matched = is_equal ? matched + 1 : fallback;
    }
    return matched == symbols;
  }

  // What lies between two `%` is best matched as early as it can be, so only the last one is tried again.
  COLWARP_DEVICE bool backtrack(const text& row) const {
    const u32 symbols = header().symbols;
    u32 next = 0;
    u32 after_run = 0;  // 0 before the first `%`
    i64 run_end = 0;
    COLWARP_LOOP
    for (i64 at = 0; at < row.size;) {
      if (next < symbols && table()[next] == like_symbol::run) {
        after_run = ++next;
        run_end = at;
        if (next == symbols) return true;
      } else if (const i64 past = next < symbols ? past_symbol(table()[next], row, at) : at; past != at) {
        at = past;
        ++next;
      } else {
        if (after_run == 0) return false;
        at = ++run_end;
        next = after_run;
      }
    }
    return next == symbols || (next + 1 == symbols && table()[next] == like_symbol::run);
  }

  // `at` itself where the symbol does not match.
  COLWARP_DEVICE static i64 past_symbol(u32 symbol, const text& row, i64 at) {
    const u8 byte = row.bytes[at];
    if (symbol != like_symbol::any_code_point)
      return symbol == byte || symbol == like_symbol::any_byte ? at + 1 : at;
    if (is_continuation(byte)) return at;
    COLWARP_LOOP
    do ++at;
    while (at < row.size && is_continuation(row.bytes[at]));
    return at;
  }
};

}  // namespace colwarp::detail
