// Text of more bytes than 32 bits can count. Here a case's `rows` is the least number of bytes.
#include <algorithm>
#include <limits>

#include "tests/robustness/huge/huge_test.hpp"
#include "tests/support/window_test.hpp"

namespace colwarp::test {
namespace {

class HugeText : public huge_test {
 protected:
  static constexpr int64_t word_count = 251;

  HugeText() {
    for (int64_t i = 0; i < word_count; ++i) {
      std::string& word = words.emplace_back(random.between(8, 500), ' ');
      for (char& letter : word) letter = static_cast<char>(random.between('a', 'z'));
      round_bytes += std::ssize(word);
    }
    rounds = (rows / round_bytes / 4 + 1) * 4;
  }

  // The words in turn, so many times over.
  column repeated(int64_t times) {
    int64_t next = 0;
    return gather(
        on, column::of(words),
        tiled(on, tabulated(type_id::int16, word_count, [&] { return next++; }), times * word_count));
  }

  // Compares slices at both ends and at each quarter, which is where the bytes pass powers of two.
  AssertionResult holds(const column& actual, int64_t size,
                        const std::function<std::string(int64_t)>& word_at) {
    if (actual.size() != size) return testing::AssertionFailure() << actual.size() << " rows, not " << size;
    for (const int64_t middle :
         {int64_t{0}, size / 4, size / 2, 3 * size / 4, size, random.between(0, size)}) {
      int64_t row = std::max<int64_t>(middle - 5 * word_count, 0);
      for (const std::string& got :
           actual.slice(row, std::min(middle + 5 * word_count, size) - row).to_vector<std::string>()) {
        if (got != word_at(row)) return testing::AssertionFailure() << "row " << row << " is " << got;
        ++row;
      }
    }
    return testing::AssertionSuccess();
  }
  void expect_whole(const column& actual) {
    const bool is_large = rounds * round_bytes > std::numeric_limits<std::int32_t>::max();
    EXPECT_EQ(actual.type(), is_large ? type_id::large_string : type_id::string);
    EXPECT_TRUE(holds(actual, rounds * word_count, [&](int64_t row) { return words[row % word_count]; }));
  }

  std::vector<std::string> words;
  int64_t round_bytes = 0;
  int64_t rounds = 0;
};
INSTANTIATE_TEST_SUITE_P(, HugeText, testing::ValuesIn(huge_cases()), huge_name);

TEST_P(HugeText, GatherAndConcatTakeTheLargeForm) {
  if_it_fits([&] {
    const column whole = repeated(rounds);
    expect_whole(whole);
    expect_whole(copy(on, whole));
    const column quarter = repeated(rounds / 4);
    expect_whole(concat(on, std::vector<column>(4, quarter)));
  });
}

TEST_P(HugeText, Filter) {
  if_it_fits([&] {
    int64_t next = 0;
    const column all_but_first = tabulated(type_id::uint8, word_count, [&] { return next++; });
    const column kept = filter(on, repeated(rounds), tiled(on, all_but_first, rounds * word_count));
    EXPECT_TRUE(holds(kept, rounds * (word_count - 1),
                      [&](int64_t row) { return words[1 + row % (word_count - 1)]; }));
  });
}

TEST_P(HugeText, Sort) {
  if_it_fits([&] {
    const column sorted = sort(on, repeated(rounds));
    std::ranges::sort(words);
    EXPECT_TRUE(holds(sorted, rounds * word_count, [&](int64_t row) { return words[row / rounds]; }));
  });
}

TEST_P(HugeText, GroupBy) {
  if_it_fits([&] {
    const column keys = repeated(rounds);
    const column ones = tiled(on, column_of(type_id::int8, {1}), keys.size());
    const grouped_table groups = group_by(on, {keys}, {{.values = ones, .aggregate = agg::sum}});
    EXPECT_EQ(groups.keys[0].to_vector<std::string>(), words);
    EXPECT_EQ(groups.aggregates[0].to_vector<int64_t>(), std::vector<int64_t>(word_count, rounds));
  });
}

}  // namespace
}  // namespace colwarp::test
