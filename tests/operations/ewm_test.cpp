#include <cmath>

#include "tests/support/window_test.hpp"

namespace colwarp::test {
namespace {

class Ewm : public window_test {
 protected:
  // The error of a mean is relative to the same mean of the magnitudes.
  AssertionResult agrees(const column& values, const ewm_options& options, agg statistic) {
    const auto ewm = statistic == agg::mean ? ewm_mean : statistic == agg::var ? ewm_var : ewm_std;
    ewm_options placed = options;
    placed.by = place(options.by);
    if (options.on) placed.on = place(*options.on);
    const column expected = ewm(oracle, values, options, {});
    const column scale = statistic == agg::mean ? ewm_mean(oracle, magnitudes_of(values), options) : expected;
    const number slack = statistic == agg::mean ? 1e-300L : 0x1p-1074L;
    return close(ewm(on, place(values), placed, {}), expected,
                 [&](int64_t row) {
                   return std::isinf(*cell_at(scale, row)) ? 0 : 1e-11 * *cell_at(scale, row) + slack;
                 })
           << " in the " << name_of(statistic) << " with alpha " << options.alpha.value_or(nan)
           << ", halflife " << options.halflife.value_or(nan) << ", adjust " << options.adjust
           << ", ignore_na " << options.ignore_na;
  }

  AssertionResult agrees(const column& values, const ewm_options& options) {
    const AssertionResult mean = agrees(values, options, agg::mean);
    return mean ? agrees(values, options, random.pick({agg::var, agg::std})) : mean;
  }

  ewm_options any_options(table by = {}) {
    return {.alpha = random.pick({0.001, 0.3, 0.9, 1.0}),
            .adjust = random.one_in(2),
            .ignore_na = random.one_in(2),
            .min_periods = random.between(0, 3),
            .nan_as_null = random.one_in(2),
            .by = std::move(by)};
  }
};
COLWARP_TEST_ON_EVERY_BACKEND(Ewm);

TEST_P(Ewm, EveryType) {
  for (const data_type& type : summable_types()) {
    const recipe made{type, random.between(0, 300), random.pick(all_spreads), random.pick(all_null_patterns)};
    ASSERT_TRUE(agrees(make(made), any_options())) << " of " << made;
  }
}

TEST_P(Ewm, AcrossTilesInEveryGrouping) {
  for (const grouping layout : all_groupings) {
    const recipe made{type_id::float64, 2 * scan_tile(8) + random.between(-1, 1), spread::uniform,
                      random.pick(all_null_patterns)};
    ASSERT_TRUE(agrees(make(made), any_options(any_groups(layout, made.size, 4000).by)))
        << " of " << made << ", " << shown(layout);
  }
}

// Tiles are the leaves of a tree with 32 children to a node. So slow a decay makes every one of them count.
TEST_P(Ewm, AcrossEveryLevelOfTheTreeOfTiles) {
  const int64_t size = (is_slow() ? 34 : 1058) * scan_tile(8) + 7;
  const ewm_options options{.alpha = 1.0 / static_cast<double>(size)};
  const column values = make({type_id::float64, size, spread::uniform, nulls::no_bitmap});
  EXPECT_TRUE(agrees(values, options, agg::mean));
  // These take the run in wide floats, which has smaller tiles.
  std::vector<double> huge = values.slice(0, size / 4).to_vector<double>();
  for (double& each : huge) each *= 1e200;
  EXPECT_TRUE(agrees(column::view(huge), options, agg::mean));
}

TEST_P(Ewm, ValuesOfAnyExponentAcrossTiles) {
  const column values = make({type_id::float64, scan_tile(8) + 1, spread::wide, nulls::runs});
  EXPECT_TRUE(agrees(values, any_options(any_groups(grouping::contiguous, values.size(), 2000).by)));
}

TEST_P(Ewm, ADeviationKeepsFallingWhileValuesRepeat) {
  std::vector<cell> rows(2 * scan_tile(8), 0.7);
  rows[0] = 0.1;
  const column values = column_of(type_id::float64, rows);
  EXPECT_TRUE(agrees(values, {.alpha = 0.01}, agg::std));
  EXPECT_TRUE(agrees(values, {.alpha = 0.1, .adjust = false}, agg::std));
}

TEST_P(Ewm, OverTime) {
  for (const grouping layout : all_groupings) {
    const int64_t size = layout == grouping::contiguous ? scan_tile(8) + 40 : random.between(0, 500);
    const groups grouped = any_groups(layout, size, 100);
    const column times =
        make({random.pick(integer_types()), size, random.pick({spread::whole, spread::wide})});
    const ewm_options options{.halflife = random.pick({0.01, 30.0, 1e17}),
                              .by = grouped.by,
                              .on = ascending_within(grouped, times)};
    ASSERT_TRUE(
        agrees(make({type_id::float32, size, spread::uniform, random.pick(all_null_patterns)}), options))
        << " on " << times.type() << ", " << shown(layout);
  }
}

TEST_P(Ewm, KnownVariances) {
  // The weights are 1/4 and 1, and then 1/8, 1/2 and 1.
  const column expected = column_of(type_id::float64, {null, null, 18, 54.0L / 11});
  const auto within = [](int64_t) { return 1e-13; };
  const column values = column_of(type_id::int32, {8, null, 2, 2});
  EXPECT_TRUE(close(ewm_var(on, values, {.alpha = 0.5}), expected, within));
  const column times = column_of(type_id::int64, {0, 1, 4, 6}).as(data_type::timestamp(time_unit::second));
  EXPECT_TRUE(
      close(ewm_var(on, values, {.on = times, .halflife_time = std::chrono::seconds{2}}), expected, within));
  EXPECT_EQ(ewm_std(on, values, {.alpha = 1}).null_count(), 4);
}

TEST_P(Ewm, WritesToAnyOutput) {
  const column values = make({type_id::int16, 100, spread::uniform, nulls::sparse});
  const ewm_options options{.span = 5, .by = any_groups(grouping::interleaved, 100, 20).by};
  EXPECT_TRUE(writes_to_any_output(ewm_std(on, values, options).to_host(),
                                   [&](const column& out) { return ewm_std(on, values, options, out); }));
}

TEST_P(Ewm, RefusesWrongTimes) {
  const auto numbers = [](const std::vector<cell>& cells) { return column_of(type_id::int8, cells); };
  const column times = numbers({5, -1, 6, -2});
  const auto refuses = [&](error_kind kind, const std::string& words, const ewm_options& options) {
    return fails(kind, "ewm_std", {words}, [&] { ewm_std(on, times, options).wait(); });
  };
  const std::chrono::seconds second{1};
  EXPECT_TRUE(refuses(error_kind::value, "not sorted: row 3 ",
                      {.halflife = 1, .by = {numbers({1, 0, 1, 0})}, .on = times}));
  EXPECT_TRUE(refuses(error_kind::value, "null at row 1", {.halflife = 1, .on = numbers({1, null, 2, 3})}));
  EXPECT_TRUE(refuses(error_kind::value, "on has", {.halflife = 1, .on = numbers({1})}));
  EXPECT_TRUE(refuses(error_kind::value, "span counts rows", {.span = 2, .on = times}));
  EXPECT_TRUE(refuses(error_kind::value, "adjust is false", {.halflife = 1, .adjust = false, .on = times}));
  EXPECT_TRUE(refuses(error_kind::value, "must be above 0", {.on = times, .halflife_time = -second}));
  EXPECT_TRUE(refuses(error_kind::type, "on is float32", {.halflife = 1, .on = make({type_id::float32, 4})}));
  EXPECT_TRUE(refuses(error_kind::type, "on is int8", {.on = times, .halflife_time = second}));
  EXPECT_TRUE(refuses(error_kind::type, "needs a time column", {.halflife_time = second}));
}

TEST_P(Ewm, KnownAnswers) {
  const column values = column_of(type_id::int32, {null, 8, null, 2});
  const auto gives = [&](const ewm_options& options, number last) {
    return close(ewm_mean(on, values, options), column_of(type_id::float64, {null, 8, 8, last}),
                 [](int64_t) { return 1e-14; });
  };
  EXPECT_TRUE(gives({.alpha = 0.5}, 3.2L));
  EXPECT_TRUE(gives({.span = 3, .ignore_na = true}, 4));
  EXPECT_TRUE(gives({.halflife = 1, .adjust = false}, 4));
  EXPECT_TRUE(gives({.alpha = 0.5, .adjust = false, .ignore_na = true}, 5));
}

TEST_P(Ewm, RefusesAWrongDecay) {
  const auto refuses = [&](const std::string& words, const ewm_options& options) {
    return fails(error_kind::value, "ewm_mean", {words},
                 [&] { ewm_mean(on, make({type_id::int32, 3}), options); });
  };
  EXPECT_TRUE(refuses("0 of alpha, span and halflife", {}));
  EXPECT_TRUE(refuses("2 of alpha, span and halflife", {.alpha = 0.5, .span = 3}));
  EXPECT_TRUE(refuses("alpha is 0", {.alpha = 0}));
  EXPECT_TRUE(refuses("alpha is nan", {.alpha = nan}));
  EXPECT_TRUE(refuses("span is 0.5", {.span = 0.5}));
  EXPECT_TRUE(refuses("halflife is -1", {.halflife = -1}));
}

}  // namespace
}  // namespace colwarp::test
