// The device functions for one row of text, called on the host.
#include "kernels/expression/like.hpp"

#include <gtest/gtest.h>

#include <limits>
#include <string>
#include <vector>

#include "operations/expression/like_pattern.hpp"
#include "tests/support/random_source.hpp"

namespace colwarp::test {
namespace {

using detail::like_header;

// Text at some distance into a buffer that ends soon after it, among bytes that would change the answer.
class placed_text {
 public:
  placed_text(const std::string& value, int before, int after) : size_(std::ssize(value)), before_(before) {
    const std::string all = std::string(before, 'a') + value + std::string(after, 'b');
    bytes_.assign(all.begin(), all.end());
  }
  detail::text row() const { return {bytes_.data() + before_, size_, {bytes_.data(), std::ssize(bytes_)}}; }

 private:
  std::vector<u8> bytes_;
  i64 size_;
  int before_;
};

bool goes_on_code_point(char byte) { return static_cast<u8>(byte) / 64 == 2; }

// Keeps every position in the text that the pattern so far can reach.
bool plainly_like(const std::string& value, const std::string& pattern, bool is_binary) {
  std::vector<char> reached(value.size() + 1);
  reached[0] = 1;
  for (std::size_t i = 0; i < pattern.size(); ++i) {
    const bool is_escaped = pattern[i] == '\\';
    const char symbol = pattern[is_escaped ? ++i : i];
    std::vector<char> next(reached.size());
    for (std::size_t at = 0; at <= value.size(); ++at) {
      if (symbol == '%' && !is_escaped) {
        next[at] = static_cast<char>(reached[at] != 0 || (at > 0 && next[at - 1] != 0));
      } else if (reached[at] != 0 && at < value.size()) {
        std::size_t past = at + 1;
        const bool is_any = symbol == '_' && !is_escaped;
        while (is_any && !is_binary && past < value.size() && goes_on_code_point(value[past])) ++past;
        if (is_any ? is_binary || !goes_on_code_point(value[at]) : symbol == value[at]) next[past] = 1;
      }
    }
    reached = next;
  }
  return reached.back() != 0;
}

bool matches(const std::vector<u32>& words, const detail::text& row) {
  const detail::like_pattern pattern{words.data()};
  return pattern.screen(row) && (!pattern.needs_search() || pattern.search(row));
}

class OneText : public testing::Test {
 protected:
  int below(int end) { return static_cast<int>(random.between(0, end - 1)); }
  placed_text placed(const std::string& value) { return {value, below(17), below(10)}; }

  // Of the first `kinds` of these. The last two make invalid UTF-8.
  std::string letters(int count, int kinds) {
    static const std::string all[] = {"a", "b", "é", "%", "_", "\\", {'\0'}, "\n", "🚌", "\x80", "\xe2"};
    std::string value;
    for (int i = 0; i < count; ++i) value += all[below(kinds)];
    return value;
  }

  // One that is near to matching.
  std::string pattern_from(const std::string& value, int wildcard_odds, bool has_any) {
    std::string pattern = below(2) == 0 ? "%" : "";
    for (std::size_t at = 0; at < value.size(); ++at) {
      if (below(wildcard_odds) == 0) {
        pattern += '%';
        at += below(4);
      } else if (has_any && below(wildcard_odds) == 0) {
        pattern += '_';
        while (at + 1 < value.size() && goes_on_code_point(value[at + 1]) && below(8) != 0) ++at;
      } else {
        if (value[at] == '%' || value[at] == '_' || value[at] == '\\' || below(50) == 0) pattern += '\\';
        pattern += value[at];
      }
    }
    return pattern + (below(2) == 0 ? "%" : "");
  }

  random_source random;
};

TEST_F(OneText, LikeAgreesWithAPlainLoop) {
  int outcomes[5][2] = {};
  for (int trial = 0; trial < 3000; ++trial) {
    const int kinds = random.pick({2, 3, 9, 11});
    const std::string seed = letters(below(below(2) == 0 ? 8 : 60), kinds);
    const std::string pattern = pattern_from(seed, 2 + below(30), below(2) == 0);
    const bool is_binary = below(4) == 0;
    const std::vector<u32> words = detail::compile_like_pattern(pattern, is_binary);
    const std::string near = seed.substr(0, below(static_cast<int>(seed.size()) + 1));
    for (const std::string& value :
         {seed, near + seed, seed + letters(below(3), kinds), near + letters(below(20), kinds)}) {
      const bool expected = plainly_like(value, pattern, is_binary);
      ASSERT_EQ(matches(words, placed(value).row()), expected)
          << testing::PrintToString(value) << " like " << testing::PrintToString(pattern);
      ++outcomes[words[0]][expected ? 1 : 0];
    }
  }
  for (u32 search = like_header::nothing; search <= like_header::backtracking; ++search) {
    EXPECT_GT(outcomes[search][0], 10) << search;
    EXPECT_GT(outcomes[search][1], 10) << search;
  }
}

TEST_F(OneText, AnAnchorIsFoundAtEveryPlaceAndTurnsOtherRowsAway) {
  const std::vector<u32> words = detail::compile_like_pattern("%ab%needle%", false);
  const detail::like_pattern pattern{words.data()};
  for (int before = 8; before < 16; ++before) {
    for (std::size_t at = 0; at <= 34; ++at) {
      std::string value(40, '.');
      EXPECT_FALSE(pattern.screen(placed_text(value.replace(at, 3, "nee"), before, 8).row()));
      EXPECT_TRUE(pattern.screen(placed_text(value.replace(at, 6, "needle"), before, 8).row()));
    }
  }
}

// Trying each start in turn would take 2^36 steps.
TEST_F(OneText, LikeIsLinearWithoutUnderscores) {
  const std::vector<u32> words = detail::compile_like_pattern("%" + std::string(65'533, 'a') + "b%", false);
  const std::string run(1 << 20, 'a');
  EXPECT_FALSE(matches(words, placed(run).row()));
  EXPECT_TRUE(matches(words, placed(run + "ba").row()));
}

TEST_F(OneText, LengthsAndSubstringsAgreeWithAPlainLoop) {
  constexpr i64 most = std::numeric_limits<i64>::max();
  for (int trial = 0; trial < 3000; ++trial) {
    const std::string value = letters(below(24), 11);
    const bool is_binary = below(4) == 0;
    const placed_text held = placed(value);
    std::vector<std::string> parts;
    for (const char byte : value) {
      if (is_binary || !goes_on_code_point(byte)) parts.emplace_back();
      if (!parts.empty()) parts.back() += byte;
    }
    ASSERT_EQ(detail::text_length(held.row(), is_binary), std::ssize(parts));

    const i64 start = below(10) == 0 ? random.pick({most, -most - 1}) : below(60) - 30;
    const i64 length = below(5) == 0 ? most : below(30);
    const __int128 first = start < 0 ? start + std::ssize(parts) : start;
    std::string expected;
    for (int i = 0; i < std::ssize(parts); ++i) expected += i >= first && i < first + length ? parts[i] : "";
    const detail::text found = detail::substring(held.row(), start, length, is_binary);
    ASSERT_EQ(std::string(found.bytes, found.bytes + found.size), expected) << start << ", " << length;
  }
}

}  // namespace
}  // namespace colwarp::test
