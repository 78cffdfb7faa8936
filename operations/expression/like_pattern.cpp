#include "operations/expression/like_pattern.hpp"

#include <algorithm>
#include <cstring>
#include <functional>
#include <span>

#include "kernels/expression/like.hpp"

namespace colwarp::detail {
namespace {

using like_symbols = std::span<const u32>;

bool is_like_wildcard(u32 symbol) { return symbol >= like_symbol::run; }

// With escapes undone, and no two `%` in a row.
std::vector<u32> read_like_symbols(std::string_view pattern, bool is_binary) {
  std::vector<u32> symbols;
  for (std::size_t at = 0; at < pattern.size(); ++at) {
    if (pattern[at] == '%') {
      if (symbols.empty() || symbols.back() != like_symbol::run) symbols.push_back(like_symbol::run);
    } else if (pattern[at] == '_') {
      symbols.push_back(is_binary ? like_symbol::any_byte : like_symbol::any_code_point);
    } else {
      if (pattern[at] == '\\' && at + 1 < pattern.size()) ++at;
      symbols.push_back(static_cast<u8>(pattern[at]));
    }
  }
  return symbols;
}

// Only a pattern that is not UTF-8 does. The automaton, or a suffix, would take that byte away from a `_`.
bool may_split_code_point(like_symbols symbols) {
  const auto is_stray = [](u32 first, u32 second) {
    return is_like_wildcard(first) && !is_like_wildcard(second) && is_continuation(static_cast<u8>(second));
  };
  return std::ranges::count(symbols, like_symbol::any_code_point) != 0 &&
         std::ranges::adjacent_find(symbols, is_stray) != symbols.end();
}

u32 symbols_besides_runs(like_symbols symbols) {
  return static_cast<u32>(std::ssize(symbols) - std::ranges::count(symbols, like_symbol::run));
}

like_header::search choose_like_search(like_symbols middle) {
  if (middle.empty()) return like_header::nothing;
  if (symbols_besides_runs(middle) == 0) return like_header::anything;
  if (may_split_code_point(middle)) return like_header::backtracking;
  if (symbols_besides_runs(middle) <= like_pattern::most_automaton_symbols) return like_header::automaton;
  return std::ranges::max(middle) == like_symbol::run ? like_header::fallbacks : like_header::backtracking;
}

std::vector<u32> automaton_table(like_symbols middle, like_header& header) {
  std::vector<u32> leads_to(256);
  u32 state = 1;
  for (const u32 symbol : middle) {
    if (symbol == like_symbol::run) {
      header.after_run |= state;
      continue;
    }
    state <<= 1;
    if (symbol == like_symbol::any_code_point) header.after_code_point |= state;
    for (u32 byte = 0; byte < leads_to.size(); ++byte) {
      const bool starts = symbol == like_symbol::any_code_point && !is_continuation(static_cast<u8>(byte));
      if (symbol == byte || symbol == like_symbol::any_byte || starts) leads_to[byte] |= state;
    }
  }
  return leads_to;
}

// The middle begins and ends with `%`.
std::vector<u32> fallback_table(like_symbols middle) {
  std::vector<u32> table;
  u32 first = 0;     // of this run of bytes
  u32 fallback = 0;  // past the longest proper start of the run that also ends what there is of it
  for (const u32 symbol : middle) {
    const auto position = static_cast<u32>(table.size());
    if (symbol == like_symbol::run) {
      first = fallback = position;
      continue;
    }
    table.push_back(symbol | fallback << like_symbol::fallback_shift);
    if (position == first) continue;
    const auto goes_on = [&] { return static_cast<u8>(table[fallback]) == symbol; };
    while (fallback != first && !goes_on()) fallback = table[fallback] >> like_symbol::fallback_shift;
    if (goes_on()) ++fallback;
  }
  return table;
}

std::vector<u32> like_table(like_symbols middle, like_header& header) {
  if (header.middle == like_header::automaton) return automaton_table(middle, header);
  if (header.middle == like_header::fallbacks) return fallback_table(middle);
  return {middle.begin(), middle.end()};
}

// From the longest runs of bytes, as those are likely to be the rarest.
void choose_anchors(like_symbols middle, like_header& header) {
  std::vector<like_symbols> runs;
  for (auto begin = middle.begin(); begin != middle.end();) {
    const auto end = std::find_if(begin, middle.end(), is_like_wildcard);
    if (end - begin >= i64{sizeof(u32)}) runs.emplace_back(begin, end);
    begin = std::find_if_not(end, middle.end(), is_like_wildcard);
  }
  std::ranges::stable_sort(runs, std::greater{}, &like_symbols::size);
  header.anchor_count = static_cast<u32>(std::min(runs.size(), std::size(header.anchors)));
  for (u32 each = 0; each < header.anchor_count; ++each) {
    for (std::size_t i = 0; i < sizeof(u32); ++i) header.anchors[each] |= runs[each][i] << (8 * i);
  }
}

// Returns the word where they start.
u32 append_like_bytes(std::vector<u32>& words, like_symbols bytes) {
  const std::size_t at = words.size();
  words.resize(at + (bytes.size() + 7) / 8 * 2);
  for (std::size_t i = 0; i < bytes.size(); ++i) words[at + i / 4] |= bytes[i] << (i % 4 * 8);
  return static_cast<u32>(at);
}

}  // namespace

std::vector<u32> compile_like_pattern(std::string_view pattern, bool is_binary) {
  const std::vector<u32> symbols = read_like_symbols(pattern, is_binary);
  const auto begin = std::ranges::find_if(symbols, is_like_wildcard);
  auto end = symbols.end();
  if (!may_split_code_point(symbols)) {
    while (end != begin && !is_like_wildcard(end[-1])) --end;
  }
  const like_symbols prefix(symbols.begin(), begin);
  const like_symbols middle(begin, end);
  const like_symbols suffix(end, symbols.end());

  like_header header{.middle = choose_like_search(middle),
                     .least_bytes = symbols_besides_runs(symbols),
                     .prefix_bytes = static_cast<u32>(prefix.size()),
                     .suffix_bytes = static_cast<u32>(suffix.size())};
  const bool counts_runs = header.middle == like_header::backtracking;
  header.symbols = counts_runs ? static_cast<u32>(middle.size()) : symbols_besides_runs(middle);
  choose_anchors(middle, header);

  std::vector<u32> words = like_table(middle, header);
  words.insert(words.begin(), like_pattern::header_words, 0);
  header.prefix_at = append_like_bytes(words, prefix);
  header.suffix_at = append_like_bytes(words, suffix);
  std::memcpy(words.data(), &header, sizeof header);
  return words;
}

}  // namespace colwarp::detail
