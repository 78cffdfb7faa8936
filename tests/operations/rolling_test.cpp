#include <algorithm>
#include <set>
#include <tuple>

#include "kernels/rolling/shared_gap.hpp"
#include "kernels/scan/repair_plan.hpp"
#include "tests/support/edges.hpp"
#include "tests/support/window_test.hpp"

namespace colwarp::test {
namespace {

// Tiles depend on the size of the aggregate's state.
constexpr std::array<std::tuple<type_id, agg, std::uint64_t>, 4> one_for_each_tile = {{
    {type_id::int32, agg::max, 4},
    {type_id::float64, agg::min, 8},
    {type_id::float64, agg::sum, 8},
    {type_id::int64, agg::sum, 16},
}};

// For the tests that would take too long with every aggregate.
constexpr std::array simple_aggregates = {agg::count, agg::sum, agg::mean, agg::min, agg::max};

// The reference loops over each window, which is too slow for long ones. This slides one along instead, and
// is exact for whole numbers.
column slide(const column& values, agg aggregate, int64_t preceding, int64_t following, int64_t min_periods) {
  std::multiset<number> inside;
  number total = 0;
  int64_t first = 0;
  int64_t end = 0;
  std::vector<cell> results;
  for (int64_t row = 0; row < values.size(); ++row) {
    for (; end < std::min(row + 1 + following, values.size()); ++end) {
      if (const cell value = cell_at(values, end)) total += *inside.insert(*value);
    }
    for (; first < std::min(row + 1 - preceding, end); ++first) {
      if (const cell value = cell_at(values, first)) total -= inside.extract(*value).value();
    }
    if (std::ssize(inside) < min_periods) {
      results.emplace_back();
    } else if (aggregate == agg::min || aggregate == agg::max) {
      results.emplace_back(aggregate == agg::min ? *inside.begin() : *inside.rbegin());
    } else {
      results.emplace_back(aggregate == agg::sum ? total : static_cast<number>(inside.size()));
    }
  }
  return column_of(result_type(aggregate, values.type()), results);
}

class Rolling : public window_test {};
COLWARP_TEST_ON_EVERY_BACKEND(Rolling);

class LongWindows : public Rolling {};
COLWARP_TEST_ON_KERNELS(LongWindows);

TEST_P(Rolling, SimpleAggregatesOfEveryType) {
  for (const agg aggregate : simple_aggregates) {
    for (const data_type& type : input_types(aggregate)) {
      for (const int64_t length : {1, 2, 3, 20, 250}) {
        const int64_t size = random.between(1, length < 100 ? 2 * rolling_edge : 700);
        ASSERT_TRUE(agrees(any_recipe(random, type, size), aggregate, any_window(length)));
      }
    }
  }
}

TEST_P(Rolling, EdgeSizes) {
  for (const int64_t size : edge_sizes({rolling_edge / 2, rolling_edge, 2 * rolling_edge})) {
    for (const agg aggregate : rolling_aggregates) {
      ASSERT_TRUE(agrees(any_values(aggregate, size), aggregate, any_window(random.pick({1, 3, 33, 70}))));
    }
  }
}

TEST_P(Rolling, SizesAroundWhatOneBlockWrites) {
  for (const auto& [type, aggregate, state_bytes] : one_for_each_tile) {
    // A block also loads the rows that its first window reaches back to.
    const int64_t own_tile = rolling_tile(state_bytes);
    for (const int64_t size : around({own_tile - 64, own_tile, 2 * (own_tile - 64)})) {
      ASSERT_TRUE(agrees(any_recipe(random, type, size), aggregate, {3}));
    }
  }
}

TEST_P(Rolling, EveryShortLength) {
  for (int64_t length = 1; length <= 70; ++length) {
    for (const agg aggregate : {agg::sum, agg::max}) {
      const recipe made{type_id::float64, rolling_edge + 300, spread::uniform,
                        random.pick({nulls::no_bitmap, nulls::half})};
      ASSERT_TRUE(agrees(made, aggregate, any_window(length)));
    }
  }
}

TEST_P(Rolling, EveryNullPatternInEveryPlacement) {
  for (const nulls missing : all_null_patterns) {
    for (const placement how : all_placements) {
      const recipe made{random.pick(summable_types()), rolling_edge + 77, spread::special, missing};
      const column values = make(made);
      for (const agg aggregate : {agg::mean, agg::min}) {
        const window frame = any_window(9);
        ASSERT_TRUE(matches([&] { return rolling(on, place(values, how), aggregate, frame); },
                            {values, aggregate}, frame))
            << made << ", " << how;
      }
    }
  }
}

TEST_P(LongWindows, AroundEachTile) {
  for (const auto& [type, aggregate, state_bytes] : one_for_each_tile) {
    const int64_t own_tile = rolling_tile(state_bytes);
    std::set<int64_t> lengths = around({256, own_tile / 2, own_tile, 5 * own_tile});
    lengths.insert({250, own_tile / 3, 3 * own_tile + 700, 40 * own_tile + 5});
    for (const int64_t length : lengths) {
      const int64_t size = length + random.between(own_tile, 3 * own_tile);
      const nulls missing = random.pick({nulls::no_bitmap, nulls::sparse, nulls::runs});
      // Whole numbers with few ties, so that each extreme is one row's.
      const column whole = make({type_id::int32, size, spread::any_bits, missing});
      const column values = column_of(type, cells_of(whole));
      const int64_t following = random.one_in(2) ? 0 : random.between(-rolling_edge, length + rolling_edge);
      const window frame{length - following, following, random.one_in(2) ? 1 : random.between(1, length)};
      ASSERT_TRUE(same(rolling(on, place(values), aggregate, frame),
                       slide(values, aggregate, length - following, following, frame.min_periods)))
          << name_of(aggregate) << " of " << values.type() << " with " << shown(frame);
    }
  }
}

// Blocks share the totals of so many tiles, and past that a pass of its own finds them.
TEST_P(LongWindows, EitherSideOfTheMostSharedTiles) {
  if (is_slow()) GTEST_SKIP() << "too large for a slow backend";
  for (const int64_t tiles : {detail::shared_gap::most_tiles + 1, detail::shared_gap::most_tiles + 2}) {
    const int64_t length = tiles * rolling_edge + 5;
    const int64_t size = length + 3 * rolling_edge, following = random.pick({int64_t{0}, length / 2});
    std::vector<double> values, before{0}, sums;
    for (int64_t row = 0; row < size; ++row)
      before.push_back(before.back() + values.emplace_back(random.between(0, 999)));
    for (int64_t row = 0; row < size; ++row) {
      const int64_t end = row + following + 1;
      sums.push_back(before[std::min(end, size)] - before[std::max<int64_t>(end - length, 0)]);
    }
    const column actual = rolling(on, column::view(values), agg::sum, {length - following, following});
    EXPECT_TRUE(actual.to_vector<double>() == sums) << length << " rows, " << following << " following";
  }
}

// Without nulls, each block folds the middle of its windows itself, up to three tiles in all.
TEST_P(LongWindows, WithoutNullsUpToThreeTiles) {
  for (const int64_t length :
       {rolling_edge + 1, 2 * rolling_edge + 9, 3 * rolling_edge, 3 * rolling_edge + 1}) {
    const column whole = make({type_id::int32, length + 2 * rolling_edge + 70, spread::any_bits});
    const column values = column_of(type_id::float64, cells_of(whole));
    const agg aggregate = random.pick({agg::sum, agg::max});
    const int64_t following = random.between(0, length);
    const window frame{length - following, following, random.between(1, length)};
    ASSERT_TRUE(same(rolling(on, place(values), aggregate, frame),
                     slide(values, aggregate, length - following, following, frame.min_periods)))
        << name_of(aggregate) << " with " << shown(frame);
  }
}

// A short column is repaired by one block, and a long one in three launches.
TEST_P(LongWindows, ComeBackFromPastFloat64InShortAndLongColumns) {
  for (const int64_t size : {detail::most_rows_repaired_at_once, detail::most_rows_repaired_at_once + 1}) {
    std::vector<double> values(size), means(size);
    std::fill_n(values.end() - 128, 128, 0x1p1023);
    for (int rows = 1; rows <= 128; ++rows) means[size - 129 + rows] = 0x1p1016 * rows;
    EXPECT_TRUE(same(rolling(on, column::view(values), agg::mean, {128}), column::view(means))) << size;
  }
}

TEST_P(LongWindows, OfEveryType) {
  for (const data_type& type : summable_types()) {
    const agg aggregate = random.pick({agg::sum, agg::mean, agg::min, agg::max});
    ASSERT_TRUE(agrees(any_recipe(random, type, rolling_edge + 600), aggregate,
                       any_window(rolling_edge + random.between(1, 300))));
  }
}

TEST_P(Rolling, NegativeEmptyAndExtremeBounds) {
  const std::vector<int64_t> reaches = {int64_min, int64_min + 1,    -300,     -4, -1, 0, 1, 5,
                                        300,       int64_t{1} << 31, int64_max};
  for (const int64_t preceding : reaches) {
    for (const int64_t following : reaches) {
      const agg aggregate = random.pick(rolling_aggregates);
      ASSERT_TRUE(
          agrees(any_values(aggregate, 330), aggregate, {preceding, following, random.between(0, 1)}));
    }
  }
}

TEST_P(Rolling, AShortWindowFarFromItsRow) {
  for (const int64_t shift : {-3 * rolling_edge, -rolling_edge - 1, rolling_edge, 3 * rolling_edge + 5}) {
    for (const agg aggregate : simple_aggregates) {
      ASSERT_TRUE(agrees(any_values(aggregate, 5 * rolling_edge), aggregate,
                         {7 - shift, shift, random.between(0, 1)}));
    }
  }
}

TEST_P(LongWindows, Expanding) {
  const column values = make({type_id::int32, 30 * rolling_edge + 1, spread::any_bits, nulls::sparse});
  const int64_t all = values.size();
  const column placed = place(values);
  for (const agg aggregate : {agg::count, agg::sum, agg::min}) {
    EXPECT_TRUE(same(rolling(on, placed, aggregate, {int64_max}), slide(values, aggregate, all, 0, 1)));
    EXPECT_TRUE(same(rolling(on, placed, aggregate, {1, int64_max}), slide(values, aggregate, 1, all, 1)));
    EXPECT_TRUE(
        same(rolling(on, placed, aggregate, {int64_max, int64_max}), slide(values, aggregate, all, all, 1)));
  }
}

TEST_P(Rolling, MinPeriodsFromZeroToPastTheLength) {
  for (const nulls missing : {nulls::no_bitmap, nulls::half}) {
    for (const int64_t min_periods :
         std::vector<int64_t>{0, 1, 2, 3, 4, 5, (int64_t{1} << 32) + 1, int64_max}) {
      for (const agg aggregate : rolling_aggregates) {
        ASSERT_TRUE(
            agrees({type_id::float32, 200, spread::uniform, missing}, aggregate, {3, 1, min_periods}));
      }
    }
  }
}

TEST_P(LongWindows, WhatHasLeftTheWindowLeavesNoTrace) {
  for (const int64_t length : {int64_t{3}, int64_t{250}, rolling_edge + 1, 3 * rolling_edge}) {
    std::vector<cell> values(static_cast<std::size_t>(2 * length + 3 * rolling_edge), 0);
    const int64_t last_spike = random.between(4, rolling_edge);
    std::ranges::copy(std::vector<cell>{nan, 0.1, inf, -inf, 4.1e35}, values.begin() + last_spike - 4);
    const column placed = place(column_of(type_id::float64, values));
    const int64_t clean = last_spike + length;
    const column zeros = column::zeros(type_id::float64, placed.size() - clean);
    for (const window_bound& preceding :
         {window_bound{length},
          window_bound{tabulated(type_id::int32, placed.size(), [&] { return length; })}}) {
      for (const agg aggregate : {agg::sum, agg::mean, agg::max}) {
        const column result = rolling(on, placed, aggregate, {preceding});
        EXPECT_GT(cell_at(result.to_host(), clean - 1), 0);
        EXPECT_TRUE(same(result.slice(clean, zeros.size()), zeros)) << name_of(aggregate) << " of " << length;
      }
    }
  }
}

TEST_P(LongWindows, FloatSumsAreTheSameFromRunToRun) {
  const column values = on.upload(make({type_id::float64, 20 * rolling_edge}));
  for (const int64_t length : {int64_t{250}, 7 * rolling_edge}) {
    EXPECT_TRUE(
        same(rolling(on, values, agg::sum, {length}), rolling(on, values, agg::sum, {length}).to_host()));
  }
}

TEST_P(Rolling, OnlyAWindowsFinalTotalMustFit) {
  std::vector<cell> values;
  for (int64_t i = 0; i < rolling_edge; ++i)
    values.insert(values.end(), {int64_max, int64_max, -int64_max, -int64_max});
  const column placed = place(column_of(type_id::int64, values));
  for (const int64_t length : {int64_t{4}, int64_t{252}, 2 * rolling_edge}) {
    std::vector<cell> expected(values.size(), 0);
    std::fill_n(expected.begin(), length - 1, null);
    EXPECT_TRUE(
        same(rolling(on, placed, agg::sum, {length, 0, length}), column_of(type_id::int64, expected)));
    EXPECT_TRUE(fails(error_kind::overflow, "rolling", {text("row ", length + 1)},
                      [&] { rolling(on, placed, agg::sum, {length + 2, 0, length + 2}).wait(); }));
  }
}

TEST_P(Rolling, PerRowWindowsOfEveryType) {
  for (const agg aggregate : simple_aggregates) {
    for (const data_type& type : input_types(aggregate)) {
      const int64_t size = random.pick(edge_sizes({rolling_edge, 2 * rolling_edge}));
      const auto any_bound = [&]() -> window_bound {
        return make({random.pick(integer_types()), size, random.pick({spread::ties, spread::whole})});
      };
      window frame = any_window(5);
      (random.one_in(2) ? frame.preceding : frame.following) = any_bound();
      if (random.one_in(2)) frame.preceding = any_bound();
      ASSERT_TRUE(agrees(any_recipe(random, type, size), aggregate, frame));
    }
  }
}

TEST_P(Rolling, PerRowWindowsOfEveryLength) {
  for (const int64_t size : {3 * rolling_edge + 1, 40 * rolling_edge + 9}) {
    const auto reach = [&] {
      const int64_t most = random.one_in(size / 100) ? size : random.one_in(size / 1000) ? rolling_edge : 20;
      return random.between(-most / 2, most);
    };
    for (const agg aggregate : simple_aggregates) {
      const recipe made{random.pick({type_id::float64, type_id::int32}), size, spread::uniform,
                        random.pick({nulls::no_bitmap, nulls::runs})};
      ASSERT_TRUE(agrees(made, aggregate,
                         {tabulated(type_id::int32, size, reach), tabulated(type_id::int64, size, reach)}));
    }
  }
}

// One launch builds three levels of the tree, over 4,096 rows for each block.
TEST_P(Rolling, PerRowWindowsReachEveryLevelOfTheTree) {
  for (const int64_t size : {4096, 4104, 32'768, 32'776, is_slow() ? 40'000 : 2'200'000}) {
    const auto reach = [&] { return random.one_in(size / 40) ? random.between(1, size) : 1; };
    ASSERT_TRUE(agrees({type_id::int32, size, spread::uniform}, agg::sum,
                       {tabulated(type_id::int32, size, reach), tabulated(type_id::int32, size, reach)}));
  }
}

TEST_P(Rolling, PerRowBoundsAtTheLimitsOfTheirType) {
  for (const data_type& type : integer_types()) {
    const auto extremes = [&] {
      return concatenated({make({type, 150, spread::special}), make({type, 150, spread::any_bits})});
    };
    ASSERT_TRUE(agrees({type_id::int32, 300}, agg::sum, {extremes(), extremes(), 0}));
  }
  const column most = column_of(type_id::uint64, {uint64_max, 0x1p63L, int64_max});
  EXPECT_TRUE(agrees({type_id::int32, 3}, agg::sum, {most, most}));
}

TEST_P(Rolling, WritesToOut) {
  for (const data_type type : {type_id::boolean, type_id::int8, type_id::int32}) {
    for (const int64_t size : {int64_t{0}, int64_t{3}, rolling_edge + 45}) {
      const column values = make({type, size, spread::uniform, nulls::half});
      for (const window& frame :
           {window{3}, window{rolling_edge + 1, 0, 9}, window{make({type_id::int8, size, spread::ties})}}) {
        const agg aggregate = random.pick({agg::sum, agg::max});
        ASSERT_TRUE(writes_to_any_output(
            rolling(oracle, values, aggregate, frame),
            [&](const column& out) { return rolling(on, place(values), aggregate, frame, out); }))
            << name_of(aggregate) << " of " << size << " x " << type << " with " << shown(frame);
      }
    }
  }
}

TEST_P(Rolling, OutNeedsNoBitmapWhenNoRowIsNull) {
  const column values = make({type_id::int32, 100});
  const column out = on.allocate(type_id::int64, 100);
  EXPECT_TRUE(same(rolling(on, values, agg::sum, {3}, out), rolling(oracle, values, agg::sum, {3})));
  EXPECT_TRUE(fails(error_kind::value, "rolling", {"out", "null"},
                    [&] { rolling(on, values, agg::sum, {3, 0, 2}, out).wait(); }));
}

}  // namespace
}  // namespace colwarp::test
