// Short windows from a tile, and what it leaves to the tree.

#include <algorithm>
#include <cmath>
#include <limits>

#include "kernels/rolling/tile_folds.hpp"
#include "tests/support/window_test.hpp"

namespace colwarp::test {
namespace {

class WindowTiles : public window_test {
 protected:
  static constexpr detail::tile_tuning widest = detail::tile_float_sum::tuning;

  static detail::tile_tuning tuning_of(agg aggregate) {
    if (aggregate == agg::corr) return detail::tile_moments<2>::tuning;
    return aggregate == agg::std ? detail::tile_moments<1>::tuning : widest;
  }

  template <class Next>
  static column by_row(const data_type& type, int64_t size, Next next) {
    int64_t row = 0;
    return tabulated(type, size, [&] { return static_cast<number>(next(row++)); });
  }

  recipe plain_values(type_id type, int64_t size) {
    const bool is_float = data_type(type).is_float();
    return {type, size, is_float ? spread::uniform : spread::ties,
            random.pick({nulls::no_bitmap, nulls::sparse})};
  }
};
COLWARP_TEST_ON_KERNELS(WindowTiles);

TEST_P(WindowTiles, EitherSideOfTheLongestWindow) {
  for (const agg aggregate : {agg::mean, agg::max, agg::argmin, agg::std, agg::corr}) {
    const detail::tile_tuning tuning = tuning_of(aggregate);
    const int64_t size = 3 * tuning.shape.tile() + 5;
    const table halves{by_row(type_id::int8, size, [&](int64_t row) { return row > size - 300; })};
    for (const int64_t length : {tuning.longest_window(), tuning.longest_window() + 1}) {
      const recipe made = plain_values(random.pick({type_id::float64, type_id::int32}), size);
      ASSERT_TRUE(agrees_at_some_rows(any_aggregation(made, aggregate), {.preceding = length, .by = halves}));
    }
  }
}

// A thread's windows share a row from 6 rows on, and come from the tree from 28.
TEST_P(WindowTiles, EveryRowOfShortWindows) {
  const int64_t size = widest.shape.tile() + 700;
  for (const int64_t length : {1, 5, 6, 7, 22, 28, 45}) {
    const int64_t group_rows = random.pick({1, 9, 1100});
    const table by{by_row(type_id::int16, size, [&](int64_t row) { return -row / group_rows; })};
    const int64_t following = random.pick({-50, 0, 3, 60});
    const agg aggregate = random.pick({agg::sum, agg::min, agg::argmax, agg::var, agg::cov});
    ASSERT_TRUE(agrees(plain_values(random.pick({type_id::float32, type_id::int64}), size), aggregate,
                       {.preceding = length - following, .following = following, .by = by}));
  }
}

TEST_P(WindowTiles, TimesEitherSideOfWhatATileHolds) {
  const int64_t size = 2 * widest.capacity();
  const column times = by_row(type_id::int32, size, [](int64_t row) { return row - 5000; });
  const column ones = by_row(type_id::int32, size, [](int64_t) { return 1; });
  for (const int64_t length : {widest.longest_window(), widest.longest_window() + 1}) {
    const column expected =
        by_row(type_id::int64, size, [&](int64_t row) { return std::min(row + 1, length); });
    EXPECT_TRUE(same(rolling(on, ones, agg::sum, {.preceding = length, .on = times}), expected));
  }
}

// Edges stand still in a gap, and leap over a burst.
TEST_P(WindowTiles, TimesWithBurstsAndGapsOverWholeTiles) {
  const int64_t size = 3 * widest.shape.tile() + 5;
  for (const int64_t span : {3, 40, 900}) {
    int64_t time = -999, burst = 0;
    const column times = by_row(random.pick({type_id::int32, type_id::int64}), size, [&](int64_t) {
      if (burst-- > 0) return time;
      if (random.between(0, 60) == 0) burst = random.pick({7, 15, 60});
      return time += random.between(0, 99) == 0 ? span : random.between(0, 3);
    });
    const window frame{.preceding = span, .following = random.pick({-2, 0, 0, 9}), .on = times};
    for (const agg aggregate : {agg::mean, random.pick({agg::count, agg::argmax, agg::var})})
      ASSERT_TRUE(
          agrees_at_some_rows(any_aggregation(plain_values(type_id::float64, size), aggregate), frame));
  }
}

// Windows then grow and shrink within a tile, to either side of where the search first looks.
TEST_P(WindowTiles, TimesWhosePaceChangesWithinATile) {
  const int64_t size = 3 * widest.shape.tile();
  for (const int64_t following : {-100, 0, 100}) {
    int64_t time = 0;
    const column times =
        by_row(type_id::int64, size, [&](int64_t row) { return time += row / 500 % 2 == 0 ? 1 : 4; });
    ASSERT_TRUE(agrees({type_id::int64, size, spread::ties}, agg::sum,
                       {.preceding = 200 - following, .following = following, .on = times}));
  }
}

TEST_P(WindowTiles, ADescentInAWholeTileIsReported) {
  const int64_t size = 2 * widest.shape.tile(), wrong = random.between(1, size - 1);
  const column times = by_row(type_id::int64, size, [&](int64_t row) { return row == wrong ? -9 : row; });
  for (const agg aggregate : {agg::sum, agg::count}) {
    EXPECT_TRUE(fails(error_kind::value, "rolling", {"not sorted", "row " + std::to_string(wrong) + " "},
                      [&] { rolling(on, times, aggregate, {.preceding = 20, .on = times}).wait(); }));
  }
}

// The first needs no bounds for each row, the second writes them, and the others find them written.
TEST_P(WindowTiles, AggregatesOverTimeShareTheBoundsThatOneNeeds) {
  const int64_t size = 1500;
  const column times = by_row(type_id::int64, size, [](int64_t row) { return row / 2; });
  const column values = by_row(type_id::int64, size, [&](int64_t) { return random.between(-99, 99); });
  const std::vector<aggregation> wanted{{values, agg::max},
                                        {.values = values, .aggregate = agg::cov, .other = times},
                                        {.values = times, .aggregate = agg::cov, .other = values},
                                        {values, agg::count}};
  const window frame{.preceding = 720, .on = times};
  const table together = rolling(on, wanted, frame);
  for (std::size_t i = 0; i < wanted.size(); ++i)
    EXPECT_TRUE(same(together[i], rolling(on, wanted[i], frame)));
  EXPECT_TRUE(agrees_at_some_rows(wanted[2], frame));
}

// A median frees the times once it has their bounds.
TEST_P(WindowTiles, TilesOverTimeFollowAMedian) {
  const int64_t size = 600;
  const column times = by_row(type_id::int64, size, [](int64_t row) { return row / 2; });
  const column keys = by_row(type_id::int32, size, [&](int64_t) { return random.between(0, 2); });
  const column values = by_row(type_id::int64, size, [&](int64_t) { return random.between(-99, 99); });
  const std::vector<aggregation> wanted{{values, agg::median}, {values, agg::sum}, {values, agg::max}};
  const window frame{.preceding = 20, .on = times, .by = {keys}};
  const table together = rolling(on, wanted, frame);
  for (std::size_t i = 0; i < wanted.size(); ++i)
    EXPECT_TRUE(same(together[i], rolling(oracle, wanted[i], frame)));
}

TEST_P(WindowTiles, TheMeanOfAnExactSumIsRoundedAsADivisionIs) {
  const int64_t size = 700;
  const double scale = random.pick({0x1p-1000, 1.0, 0x1p900});
  double sum = 0;
  std::vector<double> values, means;
  for (int64_t row = 0; row < size; ++row) {
    const auto whole = static_cast<double>(random.between(0, int64_t{1} << 42));
    sum += values.emplace_back(row == size - 1 ? HUGE_VAL : whole * scale);
    means.push_back(sum / static_cast<double>(row + 1));
  }
  const column times = by_row(type_id::int64, size, [](int64_t row) { return row; });
  for (const window& frame : {window{size}, window{.preceding = size, .on = times}})
    EXPECT_TRUE(same(rolling(on, column::view(values), agg::mean, frame), column::view(means)));
}

TEST_P(WindowTiles, AStandardDeviationIsTheRoundedRootOfItsVariance) {
  const int64_t size = 9000;
  for (const double scale : {0x1p-390, 1.0, 0x1p400}) {
    std::vector<double> values;
    for (int64_t row = 0; row < size; ++row)
      values.push_back(scale * static_cast<double>(row % 999 < 30 ? 1 : random.between(1, int64_t{1} << 40)));
    const auto statistic = [&](agg aggregate) {
      return rolling(on, column::view(values), aggregate, {20}).slice(1, size - 1).to_vector<double>();
    };
    std::vector<double> roots = statistic(agg::var);
    for (double& each : roots) each = std::sqrt(each);
    EXPECT_TRUE(statistic(agg::std) == roots) << scale;
  }
}

TEST_P(WindowTiles, AnExtremeValueChangesOnlyItsOwnWindows) {
  const int64_t size = 600, length = 40, spike = 100;
  const auto values_with = [&](double value) {
    return by_row(type_id::float64, size, [&](int64_t row) {
      return row / 2 == spike / 2 ? value : 1 / static_cast<double>(row + 3);
    });
  };
  const column huge = values_with(0x1.8p1023), small = values_with(1);
  const window frame{.preceding = length,
                     .by = {by_row(type_id::int8, size, [](int64_t row) { return row / 500; })}};
  for (const agg aggregate : {agg::mean, agg::std}) {
    EXPECT_TRUE(agrees({huge, aggregate}, frame));
    const auto later = [&](const column& values) {
      return rolling(on, values, aggregate, frame).slice(spike + 1 + length, size - spike - 1 - length);
    };
    EXPECT_TRUE(same(later(huge), later(small)));
  }
}

TEST_P(WindowTiles, IntegersThatNoDoubleHoldsKeepTheirVariance) {
  constexpr int64_t edge = int64_t{1} << 53;
  const column values = column::of<int64_t>({edge - 2, edge - 1, edge, edge + 1, edge + 2, edge + 3});
  EXPECT_TRUE(same(rolling(on, values, agg::var, {3}).slice(2, 4), column::of<double>({1.0, 1.0, 1.0, 1.0})));
}

TEST_P(WindowTiles, ANullNeverTiesWithTheLargestValue) {
  constexpr int64_t largest = std::numeric_limits<int64_t>::max();
  const column values = column::of<int64_t>({std::nullopt, largest, std::nullopt, largest});
  EXPECT_TRUE(same(rolling(on, values, agg::argmin, {2}), column::of<int64_t>({std::nullopt, 1, 1, 3})));
}

TEST_P(WindowTiles, AggregatesOfOneColumnShareItsMove) {
  const int64_t size = 300;
  const column values = make({type_id::float64, size, spread::special, nulls::sparse});
  const column other = make({type_id::float64, size});
  const window frame{
      .preceding = 9, .nan_as_null = true, .by = any_groups(grouping::interleaved, size, 40).by};
  const std::vector<aggregation> wanted{
      {values, agg::min}, {values, agg::argmax}, {other, agg::max}, {values, agg::count}};
  const table actual = rolling(on, wanted, frame), expected = rolling(oracle, wanted, frame);
  for (std::size_t i = 0; i < wanted.size(); ++i) EXPECT_TRUE(same(actual[i], expected[i])) << i;
}

}  // namespace
}  // namespace colwarp::test
