// States whose checksum is right and whose contents are not. docs/accumulator-state.md gives the offsets.
#include "tests/support/backend_test.hpp"
#include "tests/support/resealed.hpp"

namespace colwarp::test {
namespace {

class StoredStates : public backend_test {
 protected:
  template <class Field>
  static std::vector<std::byte> with_field(std::vector<std::byte> state, std::size_t at, Field value) {
    std::memcpy(&state.at(at), &value, sizeof value);
    return resealed(std::move(state));
  }

  template <class Accumulator, class Field>
  AssertionResult refuses(const Accumulator& source, std::size_t at, Field value, const std::string& words) {
    return fails(error_kind::value, "from_state", {"state ", words},
                 [&] { Accumulator::from_state(on, with_field(source.state(), at, value)); });
  }

  accumulator tally_of(agg aggregate) const {
    accumulator tally(on, aggregate, values.type());
    tally.update(values);
    return tally;
  }

  grouped_accumulator groups_of(agg aggregate) const {
    grouped_accumulator totals(on, {keys.type()}, {{aggregate, values.type()}});
    totals.update({keys}, {values});
    return totals;
  }

  static constexpr std::size_t squares_of_tally = 384;
  static constexpr std::size_t squares_of_first_group = 125;

  const column keys = column_of(type_id::int8, {7, 8, 7});
  const column values = column_of(type_id::int16, {1, 2, 4});
};
COLWARP_TEST_ON(StoredStates, "cuda", "hip", "cpu");

TEST_P(StoredStates, AnImpossibleAccumulatorIsRefused) {
  constexpr std::size_t type = 18;
  constexpr std::size_t rows = 40;
  constexpr std::size_t picked = 352;
  const accumulator sum = tally_of(agg::sum);
  EXPECT_TRUE(refuses(sum, 4, std::uint32_t{99}, "format version 99"));
  EXPECT_TRUE(refuses(sum, 8, agg{99}, "aggregate number 99"));
  EXPECT_TRUE(refuses(sum, 8, agg::median, "median"));
  EXPECT_TRUE(refuses(sum, 9, std::uint8_t{2}, "flag is 2"));
  EXPECT_TRUE(refuses(sum, 10, int64_t{-1}, "ddof is -1"));
  EXPECT_TRUE(refuses(sum, type, type_id{99}, "type number 99"));
  EXPECT_TRUE(refuses(sum, type + 2, int64_t{8}, "int16 type disagree"));
  EXPECT_TRUE(refuses(sum, type + 10, int64_t{4}, "int16[4]"));
  for (const std::size_t count : {rows, rows + 8, picked - 24, picked - 16, picked - 8}) {
    for (const int64_t huge : {int64_min, int64_max})
      EXPECT_TRUE(refuses(sum, count, huge, text("count of ", huge)));
  }
  const accumulator best = tally_of(agg::argmax);
  EXPECT_TRUE(refuses(best, rows + 8, int64_t{4}, "4 values in 3 rows"));
  EXPECT_TRUE(refuses(best, picked, int64_t{1} << 16, "wider than int16"));
  EXPECT_TRUE(refuses(best, picked + 8, int64_t{3}, "row 3 of 3"));
  EXPECT_TRUE(refuses(tally_of(agg::var), rows + 8, int64_t{-3}, "-3 values"));
}

TEST_P(StoredStates, ImpossibleGroupsAreRefused) {
  constexpr std::size_t group_count = 17;
  constexpr std::size_t second_key = 56;
  constexpr std::size_t aggregate = 58;
  constexpr std::size_t words = 101;
  const grouped_accumulator mean = groups_of(agg::mean);
  EXPECT_TRUE(refuses(mean, 4, std::uint32_t{3}, "format version 3"));
  EXPECT_TRUE(refuses(mean, group_count, int64_t{-1}, "-1 groups"));
  EXPECT_TRUE(refuses(mean, group_count, int64_max, "cut short"));
  EXPECT_TRUE(refuses(mean, group_count + 12, ~std::uint32_t{0}, "cut short"));
  EXPECT_TRUE(refuses(mean, second_key, std::int8_t{7}, "2 groups have 1 distinct keys"));
  EXPECT_TRUE(refuses(mean, aggregate + 1, int64_t{-1}, "ddof is -1"));
  EXPECT_TRUE(refuses(mean, words - 4, std::int32_t{1000}, "impossible digits"));
  EXPECT_TRUE(refuses(mean, words, uint64_max, text(uint64_max, " values in 3 rows")));
  EXPECT_TRUE(refuses(mean, words + 8, int64_t{1}, "flags 1"));
  EXPECT_TRUE(refuses(groups_of(agg::min), aggregate, agg{99}, "aggregate number 99"));
  EXPECT_TRUE(refuses(groups_of(agg::argmin), words + 16, int64_t{3}, "row 3 of 3"));
}

TEST_P(StoredStates, VersionOneHasNoNegatedSquares) {
  const auto refuses_old = [&]<class Accumulator>(const Accumulator& source, std::size_t at,
                                                  std::size_t newer_bytes) {
    std::vector<std::byte> state = with_field(source.state(), at, -1.0);
    state.resize(state.size() - newer_bytes);
    return fails(error_kind::value, "from_state", {"squares is -1"},
                 [&] { Accumulator::from_state(on, with_field(state, 4, std::uint32_t{1})); });
  };
  EXPECT_TRUE(refuses_old(tally_of(agg::var), squares_of_tally, 32));
  EXPECT_TRUE(refuses_old(groups_of(agg::std), squares_of_first_group, 0));
}

// No int16 values have such squares, and merging them gives the scaled form.
TEST_P(StoredStates, WhatLoadsAndMergesLoadsAgain) {
  const auto stores_again = [&]<class Accumulator>(const Accumulator& source, std::size_t at) {
    const std::vector<std::byte> vast = with_field(source.state(), at, 1e308);
    Accumulator merged = Accumulator::from_state(on, vast);
    merged.merge(Accumulator::from_state(on, vast));
    return Accumulator::from_state(on, merged.state()).state() == merged.state();
  };
  EXPECT_TRUE(stores_again(tally_of(agg::var), squares_of_tally));
  EXPECT_TRUE(stores_again(groups_of(agg::std), squares_of_first_group));
}

TEST_P(StoredStates, MergesStopBeforeACountOverflows) {
  const auto stops = [&](auto totals) {
    std::vector<std::byte> last;
    const AssertionResult failed = fails(error_kind::overflow, "", {}, [&] {
      for (int doubling = 0; doubling < 64; ++doubling) {
        last = totals.state();
        totals.merge(totals);
      }
    });
    EXPECT_EQ(totals.state(), last);
    EXPECT_EQ(decltype(totals)::from_state(on, last).state(), last);
    return failed;
  };
  EXPECT_TRUE(stops(tally_of(agg::mean)));
  EXPECT_TRUE(stops(tally_of(agg::last)));
  EXPECT_TRUE(stops(groups_of(agg::argmax)));
}

}  // namespace
}  // namespace colwarp::test
