// Rolling picks, spreads and quantiles.

#include <algorithm>

#include "tests/support/edges.hpp"
#include "tests/support/window_test.hpp"

namespace colwarp::test {
namespace {

// Where the kernels change their ways.
constexpr int64_t short_quantile_window = 32;
constexpr int64_t medium_quantile_window = 64;
constexpr int64_t long_variance_window = 32'768;

constexpr std::array statistics = {agg::first, agg::last,   agg::argmin,   agg::argmax, agg::var,
                                   agg::std,   agg::median, agg::quantile, agg::cov,    agg::corr};

// Half of each tile and the whole, for states of any size.
std::set<int64_t> lengths_around_tiles() {
  std::vector<int64_t> edges;
  for (std::uint64_t bytes = 4; bytes <= 128; bytes += 4)
    edges.insert(edges.end(), {rolling_tile(bytes) / 2, rolling_tile(bytes)});
  return around(edges);
}

class Statistics : public window_test {
 protected:
  // Values from `level` to `level + range`.
  column noise(const data_type& type, int64_t size, number level, number range) {
    return tabulated(type, size, [&] { return level + range * random.fraction(); });
  }

  // The same windows as fixed bounds, as per-row bounds, over times and within a group.
  std::vector<window> every_kind_of_window(int64_t length, int64_t size) {
    int64_t now = 0;
    return {{length},
            {tabulated(type_id::int32, size, [&] { return length; })},
            {.preceding = length, .on = tabulated(type_id::int32, size, [&] { return ++now; })},
            {.preceding = length, .by = {column::zeros(type_id::int8, size)}}};
  }
};
COLWARP_TEST_ON_EVERY_BACKEND(Statistics);

class LongStatistics : public Statistics {};
COLWARP_TEST_ON_KERNELS(LongStatistics);

TEST_P(Statistics, OfEveryType) {
  for (const agg aggregate : statistics) {
    for (const data_type& type : input_types(aggregate)) {
      ASSERT_TRUE(agrees(any_recipe(random, type, random.between(1, rolling_edge + 300)), aggregate,
                         any_window(random.pick({1, 2, 3, 12}))));
      const column reaches = make({random.pick(integer_types()), 200, spread::whole});
      ASSERT_TRUE(agrees(any_recipe(random, type, 200), aggregate,
                         random.one_in(2) ? any_window(90) : window{reaches}));
    }
  }
}

TEST_P(Statistics, AShortWindowFarFromItsRow) {
  for (const agg aggregate : statistics) {
    const int64_t shift =
        random.pick({-2 * rolling_edge, -rolling_edge - 1, rolling_edge, 2 * rolling_edge + 5});
    ASSERT_TRUE(agrees(any_values(aggregate, 3 * rolling_edge), aggregate, {7 - shift, shift}));
  }
}

TEST_P(LongStatistics, AroundEachTile) {
  for (const int64_t length : lengths_around_tiles()) {
    const agg pick = random.pick({agg::first, agg::last, agg::argmin, agg::argmax});
    for (const agg aggregate : {pick, agg::var, random.pick({agg::cov, agg::corr})}) {
      const recipe made{random.pick({type_id::int32, type_id::float64}),
                        2 * length + random.between(1, rolling_edge), spread::uniform,
                        random.pick({nulls::no_bitmap, nulls::sparse, nulls::runs})};
      ASSERT_TRUE(agrees_at_some_rows(any_aggregation(made, aggregate), any_window(length)));
    }
  }
}

// These have a kernel of their own, whose tile is 2,816 rows.
TEST_P(LongStatistics, VarianceOfFloatsWithoutABitmap) {
  for (const int64_t length : {1, 2, 10, 11, 12, 250, 353, 1408, 1409, 2816, 2817}) {
    const column values =
        noise(random.pick({type_id::float32, type_id::float64}), random.between(5700, 7000), 1e5, 1);
    const int64_t shift = random.pick<int64_t>({0, length / 2, length + 3, -5, 3000, -3000});
    ASSERT_TRUE(agrees_at_some_rows({values, random.pick({agg::var, agg::std})},
                                    {.preceding = length - shift,
                                     .following = shift,
                                     .min_periods = random.pick<int64_t>({1, length, length + 1})}));
  }
}

// So do these, and a null pivot gives way to the values on either side of it.
TEST_P(LongStatistics, VarianceOfFloatsWithNulls) {
  for (const int64_t length : {1, 2, 3, 11, 12, 250, 1409, 2816}) {
    for (const double share_of_nulls : {0.1, 0.6, 0.99}) {
      std::vector<cell> values = cells_of(noise(type_id::float64, random.between(3000, 4000), 1e5, 1));
      for (cell& value : values) {
        if (random.one_in(8 * length + 50)) value = random.pick({4.1e35, -1e18, inf, nan});
        if (random.fraction() < share_of_nulls) value = null;
      }
      const int64_t shift = random.pick<int64_t>({0, length / 2, length + 3, -5});
      ASSERT_TRUE(agrees_at_some_rows(
          {column_of(random.pick({type_id::float32, type_id::float64}), values), agg::var},
          {.preceding = length - shift, .following = shift}));
    }
  }
}

TEST_P(Statistics, ASmallSpreadOnAHighLevel) {
  for (const column& values :
       {noise(type_id::float64, 400, 1e9, 1e-3), noise(type_id::float64, 400, -0x1p52, 4),
        noise(type_id::float64, 400, 1e150, 1e136), noise(type_id::int64, 400, int64_min + 9, 9),
        noise(type_id::uint64, 400, uint64_max - 9, 9)}) {
    const column other = noise(type_id::float64, 400, 1e12, 1);
    for (const window& frame : every_kind_of_window(random.pick({2, 5, 100}), 400)) {
      ASSERT_TRUE(agrees({values, agg::var}, frame));
      ASSERT_TRUE(agrees({values, random.pick({agg::cov, agg::corr}), other}, frame));
    }
  }
}

TEST_P(Statistics, ASmallSpreadBetweenSpikesAndSteps) {
  const int64_t size = rolling_edge + 500;
  number level = 1e9;
  const column values = tabulated(type_id::float64, size, [&]() -> number {
    if (random.one_in(400)) level = random.pick({-1e12, 0.0, 1e6});
    return random.one_in(300) ? random.pick({4.1e35, -1e18, inf, nan}) : level + random.fraction();
  });
  for (const int64_t length : {3, 100}) {
    for (const window& frame : every_kind_of_window(length, size))
      ASSERT_TRUE(agrees({values, agg::var}, frame));
  }
}

// A member that is far from all the others is the worst one to take differences from.
TEST_P(LongStatistics, AnOutlierInALongVariance) {
  for (const int64_t length : {long_variance_window - 1, long_variance_window, long_variance_window + 1}) {
    const int64_t size = length + 3 * rolling_edge;
    std::vector<cell> values = cells_of(noise(type_id::float64, size, 1e9, 1e-3));
    for (const int64_t row : {int64_t{0}, rolling_edge, size - 1})
      values[static_cast<std::size_t>(row)] = 1e9 + 77.7;
    ASSERT_TRUE(agrees_at_some_rows({column_of(type_id::float64, values), agg::var}, {length}));
  }
}

TEST_P(LongStatistics, EqualValuesHaveNoSpreadAtAll) {
  for (const int64_t length : {int64_t{3}, int64_t{250}, rolling_edge + 1, long_variance_window + 1}) {
    const int64_t last_spike = random.between(3, rolling_edge);
    const int64_t clean = last_spike + length;
    std::vector<cell> values(static_cast<std::size_t>(clean + rolling_edge), 1e9 + 0.1);
    std::ranges::copy(std::vector<cell>{nan, -inf, 0.3, 4.1e35}, values.begin() + last_spike - 3);
    const column placed = place(column_of(type_id::float64, values));
    for (const window& frame : every_kind_of_window(length, placed.size())) {
      const agg aggregate = random.pick({agg::var, agg::std});
      const column result = rolling(on, placed, aggregate, frame).to_host();
      EXPECT_GT(cell_at(result, clean - 1), 0);
      EXPECT_TRUE(same(result.slice(clean, rolling_edge), column::zeros(type_id::float64, rolling_edge)))
          << name_of(aggregate) << " with " << shown(frame);
    }
  }
}

TEST_P(Statistics, QuantilesOfEveryShortLength) {
  for (int64_t length = 1; length <= medium_quantile_window + 2; ++length) {
    const recipe made = any_recipe(random, type_id::float64, 300);
    ASSERT_TRUE(agrees(made, random.pick({agg::median, agg::quantile}), any_window(length)));
  }
}

TEST_P(Statistics, QuantilesByEveryMethodOnEveryRoute) {
  for (const int64_t length : around({short_quantile_window, medium_quantile_window})) {
    for (const interpolation method : all_interpolations) {
      const recipe made{random.pick(float_types()), random.between(length, 700),
                        random.pick({spread::ties, spread::special, spread::any_bits}),
                        random.pick({nulls::no_bitmap, nulls::half})};
      aggregation wanted = any_aggregation(made, agg::quantile);
      wanted.interpolation = method;
      ASSERT_TRUE(agrees(wanted, {length})) << " of " << made;
    }
  }
}

TEST_P(LongStatistics, QuantilesOfLongWindows) {
  for (const window& frame : {any_window(300), any_window(1025), any_window(4096), any_window(10'001),
                              window{unbounded}, window{unbounded, unbounded}}) {
    const int64_t size = random.between(12'000, 17'000);
    ASSERT_TRUE(agrees_at_some_rows(any_aggregation(agg::quantile, size), frame));
  }
  for (const int64_t length : {short_quantile_window - 1, medium_quantile_window, int64_t{100}})
    ASSERT_TRUE(agrees({type_id::float64, 5000}, agg::median, {length}));
}

TEST_P(LongStatistics, QuantilesEitherSideOfTheLongestInATile) {
  const int64_t small = longest_tiled_quantile();
  const int64_t large = longest_tiled_quantile(true);
  for (const int64_t length : {small, small + 1, large, large + 1}) {
    const int64_t shift = random.pick({0, 0, -2000, 5000});
    ASSERT_TRUE(agrees_at_some_rows(any_aggregation(agg::quantile, length + 3300), {length - shift, shift}));
  }
}

// A tile is first sorted by its highest bits alone, which here tell only the outliers from the rest.
TEST_P(LongStatistics, QuantilesOfValuesThatDifferInTheirLowestBits) {
  const column values = tabulated(type_id::float64, 4500, [&]() -> number {
    return random.one_in(50) ? -1e300 : 1 + 0x1p-52 * static_cast<double>(random.between(0, 999));
  });
  ASSERT_TRUE(agrees({values, agg::median}, {65}));
}

class WindowScratch : public window_test {
 protected:
  // Inputs that outgrow the fixed 64 MiB would be slow, so this bounds the growth from one size to the next.
  AssertionResult grows_by_at_most(int64_t bytes_per_row, agg aggregate,
                                   const std::function<window(int64_t rows)>& frame_for) {
    const auto scratch_for = [&](int64_t rows) {
      const window frame = frame_for(rows);
      on.wait();
      on.reset_peak_memory();
      const column result = rolling(on, values.slice(0, rows), aggregate, frame);
      on.wait();
      return on.memory().peak_bytes - on.memory().bytes;
    };
    const int64_t half = scratch_for(size / 2);
    const int64_t whole = scratch_for(size);
    if (whole <= (64 << 20) + bytes_per_row * size && whole - half <= bytes_per_row * size / 2)
      return testing::AssertionSuccess();
    return testing::AssertionFailure() << half << " bytes for " << size / 2 << " rows, and " << whole
                                       << " for twice as many, with " << shown(frame_for(size));
  }

  static constexpr int64_t size = 1 << 19;
  column values = column::zeros(type_id::float64, 0);
};
COLWARP_TEST_ON(WindowScratch, "cuda", "hip", "cpu");

TEST_P(WindowScratch, Quantiles) {
  values = on.upload(make({type_id::float64, size, spread::uniform, nulls::sparse}));
  const column times = on.upload(column::zeros(type_id::int64, size));
  const column keys = on.upload(make({type_id::int64, size, spread::whole}));
  for (const window_bound& length : std::vector<window_bound>{31, 10'001, unbounded})
    EXPECT_TRUE(grows_by_at_most(48, agg::median, [&](int64_t) { return window{length}; }));
  EXPECT_TRUE(grows_by_at_most(
      48, agg::median, [&](int64_t rows) { return window{.preceding = 1000, .on = times.slice(0, rows)}; }));
  EXPECT_TRUE(grows_by_at_most(48, agg::median, [&](int64_t rows) {
    return window{.preceding = 1000, .on = times.slice(0, rows), .by = {keys.slice(0, rows)}};
  }));
}

}  // namespace
}  // namespace colwarp::test
