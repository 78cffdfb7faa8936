// Windows over times and within groups, centred and expanding.

#include "tests/support/edges.hpp"
#include "tests/support/window_test.hpp"

namespace colwarp::test {
namespace {

using std::chrono::nanoseconds;

struct clock_type {
  data_type type;
  int64_t tick;  // in nanoseconds
};

std::vector<clock_type> clock_types() {
  std::vector<clock_type> clocks = {{type_id::date32, 86'400'000'000'000}, {type_id::date64, 1'000'000}};
  int64_t tick = 1;
  for (const time_unit unit :
       {time_unit::nanosecond, time_unit::microsecond, time_unit::millisecond, time_unit::second}) {
    clocks.push_back({data_type::timestamp(unit, "Asia/Tokyo"), tick});
    clocks.push_back({data_type::duration(unit), tick});
    tick *= 1000;
  }
  return clocks;
}

std::vector<data_type> on_types() {
  std::vector<data_type> types = integer_types();
  for (const clock_type& clock : clock_types()) types.push_back(clock.type);
  return types;
}

class Windows : public window_test {
 protected:
  // In one group, about one row for each unit, so with both ties and gaps.
  column dense_times(const groups& grouped, const data_type& type, int64_t range) {
    const int64_t start = random.between(-range, 0);
    return ascending_within(grouped, tabulated(type, std::ssize(grouped.of_row),
                                               [&] { return start + random.between(0, range); }));
  }

  window over(const column& times, window frame) {
    frame.on = times;
    frame.closed = random.pick(all_closed_ends);
    return frame;
  }

  // Any kind of bound, with or without times, and centred or not.
  window any_frame(const groups& grouped, int64_t length) {
    const int64_t size = std::ssize(grouped.of_row);
    window frame = any_window(length);
    frame.by = grouped.by;
    frame.center = random.one_in(3);
    if (frame.center) std::tie(frame.preceding, frame.following) = std::pair(length, int64_t{0});
    for (window_bound* bound : {&frame.preceding, &frame.following}) {
      if (random.one_in(4))
        *bound = tabulated(type_id::int32, size, [&] { return random.between(-2, length); });
      if (frame.center) break;
    }
    return random.one_in(2) ? frame : over(dense_times(grouped, type_id::int64, size / 2), frame);
  }

  // Which rows a window holds shows in the exact sum of values that all differ.
  AssertionResult finds_the_rows(int64_t size, window frame) {
    frame.min_periods = 0;
    return agrees({type_id::int32, size, spread::any_bits}, agg::sum, frame);
  }
};
COLWARP_TEST_ON_EVERY_BACKEND(Windows);

class LongTimeWindows : public Windows {};
COLWARP_TEST_ON_KERNELS(LongTimeWindows);

TEST_P(Windows, OnEveryTypeWithEveryClosedEnd) {
  for (const data_type& type : on_types()) {
    const column times = sorted(make({type, 300, random.pick({spread::whole, spread::whole, spread::ties})}));
    for (const closed_ends closed : all_closed_ends) {
      window frame = over(times, any_window(random.pick({0, 1, 2, 9})));
      frame.closed = closed;
      ASSERT_TRUE(finds_the_rows(300, frame));
    }
  }
}

TEST_P(Windows, DurationsThatAreNoWholeNumberOfTicks) {
  for (const auto& [type, tick] : clock_types()) {
    const column times = sorted(make({type, 200, spread::whole}));
    const auto near_a_tick = [&, unit = tick](int64_t fewest) {
      return nanoseconds{random.between(fewest, 4) * unit + random.pick<int64_t>({-1, 0, 1, unit / 2})};
    };
    for (int repeat = 0; repeat < 6; ++repeat) {
      ASSERT_TRUE(finds_the_rows(200, over(times, {near_a_tick(-2), near_a_tick(-2)})));
      ASSERT_TRUE(finds_the_rows(200, over(times, {.preceding = near_a_tick(0), .center = true})));
    }
  }
}

TEST_P(Windows, PerRowBoundsOverTimes) {
  for (const data_type& type : on_types()) {
    const column times = sorted(make({type, 300, spread::whole}));
    const bool has_unit = type.id() == type_id::timestamp || type.id() == type_id::duration;
    const column preceding = make(
        {has_unit ? data_type::duration(type.unit()) : random.pick(integer_types()), 300, spread::whole});
    const column following = make({random.pick(integer_types()), 300, spread::ties});
    ASSERT_TRUE(finds_the_rows(300, over(times, {preceding, following})));
    ASSERT_TRUE(finds_the_rows(300, over(times, {.preceding = preceding, .center = true})));
  }
}

TEST_P(Windows, TimesAndBoundsAtTheLimitsOfTheirTypes) {
  const auto extremes = [&](const data_type& type) {
    std::vector<cell> values = cells_of(make({type, 20, spread::any_bits}));
    const int bits = 8 * static_cast<int>(type.element_bytes());
    const bool is_unsigned = is_unsigned_integer(type);
    const number half = std::uint64_t{1} << (bits - 1);
    const number middle = is_unsigned ? half : 0;
    for (int copy = 0; copy < 20; ++copy)
      values.push_back(middle + random.pick<number>({-half, 1 - half, -1, 0, 1, half - 2, half - 1}));
    return column_of(type, values);
  };
  for (const data_type& type :
       {data_type(type_id::int8), data_type(type_id::uint32), data_type(type_id::int64),
        data_type(type_id::uint64), data_type(type_id::date32), data_type(type_id::timestamp),
        data_type::timestamp(time_unit::second)}) {
    const column times = sorted(extremes(type));
    std::vector<window_bound> bounds = {int64_min,
                                        int64_min + 1,
                                        -1,
                                        0,
                                        1,
                                        int64_max - 1,
                                        int64_max,
                                        unbounded,
                                        extremes(type_id::int64),
                                        extremes(type_id::uint64)};
    if (!type.is_integer()) bounds.insert(bounds.end(), {nanoseconds::min(), nanoseconds::max()});
    for (const window_bound& bound : bounds) {
      ASSERT_TRUE(finds_the_rows(40, over(times, {bound, random.pick(bounds)})));
      ASSERT_TRUE(finds_the_rows(40, over(times, {random.pick(bounds), bound})));
      ASSERT_TRUE(finds_the_rows(40, over(times, {.preceding = bound, .center = true})));
    }
  }
}

TEST_P(Windows, CentredOnEveryWidth) {
  for (const window_bound& width :
       std::vector<window_bound>{int64_min, -3, -1, 0, 1, 2, 3, 4, 7, 64, 199, 200, 399, int64_max, unbounded,
                                 make({type_id::int8, 200})}) {
    for (const grouping layout : {grouping::none, grouping::interleaved}) {
      const table by = any_groups(layout, 200, 50).by;
      ASSERT_TRUE(finds_the_rows(200, {.preceding = width, .by = by, .center = true}));
    }
  }
}

TEST_P(Windows, EveryAggregateInEveryGrouping) {
  for (const agg aggregate : rolling_aggregates) {
    for (const grouping layout : all_groupings) {
      const int64_t size =
          random.one_in(4) ? random.between(rolling_edge, 2 * rolling_edge) : random.between(1, 500);
      const groups grouped = any_groups(layout, size, random.pick({3, 40, 700}));
      ASSERT_TRUE(agrees(any_values(aggregate, size), aggregate, any_frame(grouped, random.pick({1, 4, 25}))))
          << ", " << shown(layout);
    }
  }
}

TEST_P(Windows, EveryAggregateToTheEdgesOfItsGroup) {
  for (const agg aggregate : rolling_aggregates) {
    for (window frame : {window{unbounded}, window{1, unbounded}, window{unbounded, unbounded}}) {
      const groups grouped = any_groups(random.pick(all_groupings), 150, 40);
      frame.by = grouped.by;
      if (random.one_in(2)) frame = over(dense_times(grouped, type_id::date32, 100), frame);
      ASSERT_TRUE(agrees(any_values(aggregate, 150), aggregate, frame));
    }
  }
}

TEST_P(Windows, EdgeSizes) {
  for (const int64_t size : edge_sizes({rolling_edge})) {
    for (const grouping layout : {grouping::none, grouping::contiguous, grouping::interleaved}) {
      const agg aggregate = random.pick(rolling_aggregates);
      ASSERT_TRUE(agrees(any_values(aggregate, size), aggregate, any_frame(any_groups(layout, size, 30), 5)))
          << ", " << shown(layout);
    }
  }
}

TEST_P(Windows, KeysOfEveryTypeWithNullsAndNaNs) {
  for (const data_type& type : ordered_types()) {
    const auto keys = [&](spread values) {
      return make({type, 200, values, random.pick(all_null_patterns)});
    };
    // Sorting makes groups contiguous, and leaves zeros of both signs, and NaNs of any bits, mixed in theirs.
    for (const table& by :
         {table{keys(spread::ties)}, table{sorted(keys(spread::ties), {.descending = true})},
          table{keys(spread::special)}, table{sorted(keys(spread::special))},
          table{keys(spread::ties), make({type_id::boolean, 200}), keys(spread::ties)}}) {
      ASSERT_TRUE(finds_the_rows(200, {.preceding = 3, .following = 1, .nan_as_null = true, .by = by}));
    }
  }
}

TEST_P(LongTimeWindows, InGroupsOfManyTiles) {
  const int64_t size = 12 * rolling_edge + 5;
  for (const grouping layout :
       {grouping::none, grouping::contiguous, grouping::rejoined, grouping::interleaved}) {
    const groups grouped = any_groups(layout, size, 3 * rolling_edge);
    const column times = dense_times(grouped, type_id::timestamp, size);
    ASSERT_TRUE(finds_the_rows(size, over(times, {.preceding = 60, .by = grouped.by})))
        << ", " << shown(layout);
    ASSERT_TRUE(finds_the_rows(size, {.preceding = 250, .by = grouped.by})) << ", " << shown(layout);
    for (const window& frame :
         {window{.preceding = 2 * rolling_edge, .by = grouped.by},
          window{.preceding = unbounded, .by = grouped.by},
          over(times, {.preceding = 5 * rolling_edge, .following = rolling_edge, .by = grouped.by})}) {
      const agg aggregate = random.pick(rolling_aggregates);
      const recipe made{type_id::float64, size, spread::uniform,
                        random.pick({nulls::no_bitmap, nulls::runs})};
      ASSERT_TRUE(agrees_at_some_rows(any_aggregation(made, aggregate), frame)) << ", " << shown(layout);
    }
  }
}

// Past 1,024 groups the partition takes two passes, and the keys overflow the small table.
TEST_P(LongTimeWindows, InThousandsOfInterleavedGroups) {
  for (const int64_t count : {1024, 1025, 2500}) {
    const int64_t size = 3 * count + 7;
    int64_t row = 0;
    const column keys = tabulated(type_id::int32, size, [&] { return number(row++ * 7919 % count); });
    ASSERT_TRUE(agrees({type_id::int16, size, spread::uniform, nulls::sparse}, agg::sum,
                       {.preceding = 2, .by = {keys}}));
  }
}

// Rows move to their groups and back in tiles of 4,096.
TEST_P(LongTimeWindows, RowsOfEveryWidthReturnFromTheirGroups) {
  for (const auto& [type, size] : {std::pair{type_id::int8, 4096}, std::pair{type_id::int16, 4097},
                                   std::pair{type_id::int32, 4095}, std::pair{type_id::int64, 20001}}) {
    const column values = make({type, size, spread::any_bits, nulls::sparse});
    const table by = {make({type_id::int8, size, spread::any_bits})};
    ASSERT_TRUE(same(lag(on, place(values), 1, place(by)), lag(oracle, values, 1, by))) << values.type();
  }
}

// A tile whose rows all come from their own group is copied whole.
TEST_P(LongTimeWindows, LagNearTheEdgesOfLongGroups) {
  constexpr int64_t tile = 2048;
  for (const int64_t length : {2 * tile - 1, 2 * tile, 2 * tile + 1}) {
    int64_t row = 0;
    const table by = {tabulated(type_id::int8, 6 * tile, [&] { return row++ / length; })};
    const column values =
        make({random.pick({type_id::int16, type_id::float64}), by.rows(), spread::any_bits});
    for (const int64_t back : {int64_t{1}, int64_t{-1}, tile + random.between(-1, 1)})
      ASSERT_TRUE(same(lag(on, place(values), back, place(by)), lag(oracle, values, back, by))) << back;
  }
}

TEST_P(LongTimeWindows, FloatSumsInGroupsAreTheSameFromRunToRun) {
  const int64_t size = 2 * rolling_edge;
  const column values = make({type_id::float64, size, spread::uniform});
  const window frame{.preceding = 50, .by = any_groups(grouping::interleaved, size, 100).by};
  EXPECT_TRUE(same(rolling(on, values, agg::sum, frame), rolling(on, values, agg::sum, frame)));
}

TEST_P(LongTimeWindows, BurstsOfEqualTimesAndLongSilences) {
  const int64_t size = 6 * rolling_edge;
  int64_t now = 0;
  int64_t row = 0;
  const column times = tabulated(type_id::int64, size, [&] {
    ++row;
    const bool is_in_burst = row > 2 * rolling_edge - 9 && row < 3 * rolling_edge + 9;
    return now += is_in_burst ? 0 : random.one_in(500) ? int64_t{1} << 40 : random.between(0, 3);
  });
  for (const int64_t span : {0, 300}) ASSERT_TRUE(finds_the_rows(size, over(times, {span})));
}

TEST_P(Windows, SeveralAggregatesInOneCall) {
  for (const grouping layout : all_groupings) {
    const window frame = any_frame(any_groups(layout, 300, 60), 12);
    std::vector<aggregation> wanted;
    std::vector<aggregation> placed;
    for (const agg aggregate : rolling_aggregates) {
      const recipe made{random.pick({type_id::int16, type_id::float32}), 300, spread::special, nulls::sparse};
      wanted.push_back(any_aggregation(made, aggregate));
      placed.push_back(place(wanted.back()));
    }
    const table results = rolling(on, placed, place(frame));
    ASSERT_EQ(results.size(), wanted.size());
    for (std::size_t each = 0; each < wanted.size(); ++each)
      ASSERT_TRUE(matches([&] { return results[each]; }, wanted[each], frame)) << ", " << shown(layout);
  }
}

TEST_P(Windows, WritesToOut) {
  for (const grouping layout : {grouping::none, grouping::contiguous, grouping::interleaved}) {
    for (const auto& [type, aggregate] : {std::pair(type_id::boolean, agg::first),
                                          {type_id::int16, agg::last},
                                          {type_id::int8, agg::argmin},
                                          {type_id::float32, agg::median}}) {
      const aggregation wanted{make({type, 130, spread::uniform, nulls::half}), aggregate};
      const window frame = any_frame(any_groups(layout, 130, 30), 4);
      ASSERT_TRUE(writes_to_any_output(rolling(oracle, wanted, frame),
                                       [&](const column& out) { return rolling(on, wanted, frame, out); }))
          << shown(wanted) << " with " << shown(frame);
    }
  }
}

TEST_P(Windows, LeadAndLagOfEveryType) {
  for (const data_type& type : input_types(agg::count)) {
    for (const grouping layout : {grouping::none, random.pick(all_groupings), random.pick(all_groupings)}) {
      const int64_t size = random.pick(edge_sizes({rolling_edge}));
      const column values = make_any(type, size);
      const table by = any_groups(layout, size, 20).by;
      const int64_t rows = random.pick<int64_t>({-9, -1, 0, 1, 1, 2, 33, size - 1, size});
      const auto shift = random.pick({lag, lead});
      const column placed = place(values);
      ASSERT_TRUE(same(shift(on, placed, rows, place(by), {}), shift(oracle, values, rows, by, {})))
          << (shift == lag ? "lag " : "lead ") << rows << " of " << type << ", " << shown(layout);
    }
  }
}

TEST_P(Windows, LeadAndLagWriteToOut) {
  for (const grouping layout : {grouping::none, grouping::interleaved}) {
    const column values = make({random.pick({type_id::boolean, type_id::int16}), 100});
    const table by = any_groups(layout, 100, 20).by;
    for (const auto shift : {lag, lead}) {
      ASSERT_TRUE(writes_to_any_output(shift(oracle, values, 3, by, {}),
                                       [&](const column& out) { return shift(on, values, 3, by, out); }));
    }
  }
}

}  // namespace
}  // namespace colwarp::test
