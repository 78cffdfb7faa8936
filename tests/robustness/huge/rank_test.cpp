// Ranks that take the most passes to reach their rows.
#include "colwarp/rank.hpp"

#include "tests/robustness/huge/huge_test.hpp"

namespace colwarp::test {
namespace {

class HugeRank : public huge_test {};
INSTANTIATE_TEST_SUITE_P(, HugeRank, testing::ValuesIn(huge_cases()), huge_name);

TEST_P(HugeRank, NumbersEveryRow) {
  if_it_fits([&] {
    const int64_t size = rows / 2;  // since a row takes 25 bytes on the way
    const column each = pattern(type_id::uint8);
    const auto values = each.to_vector<uint8_t>();
    std::vector<int64_t> first_rank(period, 1);
    std::vector<int64_t> ties(period);
    for (int64_t place = 0; place < period; ++place) {
      for (int64_t other = 0; other < period; ++other) {
        if (values[other] < values[place]) first_rank[place] += occurrences(other, size);
        if (values[other] != values[place]) continue;
        ++ties[place];
        if (other < place) ++first_rank[place];
      }
    }
    const column ranks = rank(on, tiled(on, each, size), {.method = rank_method::ordinal});
    EXPECT_TRUE(follows(ranks, size, [&](int64_t row) {
      return first_rank[row % period] + row / period * ties[row % period];
    }));
    EXPECT_TRUE(has_totals(ranks, size, static_cast<number>(size) * static_cast<number>(size + 1) / 2));
  });
}

}  // namespace
}  // namespace colwarp::test
