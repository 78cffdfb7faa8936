// Inputs that are large enough to take each route of the plan.
#include <algorithm>
#include <cfloat>
#include <numeric>

#include "tests/support/group_by_test.hpp"

namespace colwarp::test {
namespace {

// Where the plan changes its route.
constexpr int64_t unsampled_rows = (1 << 15) - 1;
constexpr int64_t sampled_rows = 1 << 16;
constexpr int64_t unpartitioned_slots = 1 << 22;
constexpr int64_t slotted_rows = 1 << 23;

class LargeGroupBy : public group_by_test {
 protected:
  void SetUp() override {
    group_by_test::SetUp();
    if (!IsSkipped() && !HasFailure()) always_sample();
  }
};
COLWARP_TEST_ON_KERNELS(LargeGroupBy);

// The reference would take minutes, so these have answers that follow from their inputs.
class HugeGroupBy : public group_by_test {};
COLWARP_TEST_ON(HugeGroupBy, "cuda", "hip", "cpu");

TEST_P(LargeGroupBy, AroundEachNumberOfCopiesAndTheEndOfTheCache) {
  for (const int64_t edge : {4, 8, 16, 32, 64, 128, 1536, 5000, 9000}) {
    for (const int64_t groups : {edge, edge + 1})
      ASSERT_TRUE(sums_and_picks_agree({sparse_keys(groups, 7000)})) << groups << " groups";
  }
}

// Many updates leave a cache few cells, so few rows reach its tags. It is all but full with the most groups.
TEST_P(LargeGroupBy, GroupsThatNearlyFillTheCache) {
  for (const int64_t groups : {900, 1700, 3500, 5900, 10'500}) {
    if (is_slow() && groups > 1700) break;
    std::vector<cell> keys = cells_of(sparse_keys(groups, 33 * groups));
    keys[1] = {};
    const column by = column_of(type_id::int64, keys);
    const column values = make({type_id::float64, by.size(), spread::uniform, nulls::sparse});
    EXPECT_TRUE(agrees({by}, {{values, agg::std}, {values, agg::min}, {values, agg::max}}, {})) << groups;
    if (is_slow()) continue;
    const column whole = make({type_id::float64, by.size(), spread::uniform});
    EXPECT_TRUE(agrees({by}, {{whole, agg::sum}}, {})) << groups;
  }
}

TEST_P(LargeGroupBy, DenseKeysAndMultiplesOfTwoToThe32) {
  for (const int64_t step : {int64_t{1}, int64_t{3}, int64_t{4}, int64_t{1} << 32}) {
    for (const int64_t groups : {50, 3000}) {
      int64_t next = -groups / 2;
      ASSERT_TRUE(sums_and_picks_agree(
          {keys_from(tabulated(type_id::int64, groups, [&] { return step * next++; }), 7000)}))
          << groups << " groups " << step << " apart";
    }
  }
}

TEST_P(LargeGroupBy, ASampleOfSkewedOrDistinctKeys) {
  const auto zipf = [&] { return std::floor(std::pow(1e9, random.fraction() * random.fraction())); };
  ASSERT_TRUE(sums_and_picks_agree({tabulated(type_id::int32, sampled_rows + 1, zipf)}));
  ASSERT_TRUE(sums_and_picks_agree({sparse_keys(sampled_rows, sampled_rows)}));
  ASSERT_TRUE(sums_and_picks_agree({sparse_keys(sampled_rows + 1, sampled_rows + 1)}));
}

TEST_P(LargeGroupBy, GroupsThatFirstAppearEarlyOrLate) {
  std::vector<cell> keys = cells_of(sparse_keys(20, sampled_rows + 1));
  EXPECT_TRUE(agrees({column_of(type_id::int64, keys)}, {}, {}));
  for (const int64_t late : {sampled_rows, int64_t{257}, int64_t{256}, int64_t{255}, int64_t{9000}})
    keys[late] = -late;
  EXPECT_TRUE(agrees({column_of(type_id::int64, keys)}, {}, {}));
}

TEST_P(LargeGroupBy, PackedWordsOfEachWidth) {
  for (const int64_t values : {16, 17, 100, 256, 257, 70'000}) {
    const auto key = [&] {
      return tabulated(type_id::int32, 5000, [&] { return random.between(-3, values - 4); });
    };
    EXPECT_TRUE(sums_and_picks_agree({key(), key()})) << values;
  }
}

TEST_P(LargeGroupBy, SumsOfSmallIntegersPastTheCache) {
  const auto any_of = [&](const data_type& type) { return make({type, 24'000, spread::any_bits}); };
  EXPECT_TRUE(agrees({sparse_keys(20'000, 24'000)},
                     {{any_of(type_id::int32), agg::sum}, {any_of(type_id::uint32), agg::sum}}, {}));
}

// There the first add to a group enters its key, even if the total stays 0 or comes back to it.
TEST_P(LargeGroupBy, DenseKeysPastTheCache) {
  const int64_t size = 40'000;
  int64_t row = 0;
  // Two rows each, since keys with more would count as hot and get a cache.
  const column keys = tabulated(type_id::int64, size, [&] { return row++ % (size / 2) - 7000; });
  const column signs = tabulated(type_id::int8, size, [&] { return random.between(-1, 1); });
  const column large = make({type_id::uint32, size, spread::any_bits});
  EXPECT_TRUE(agrees({keys}, {{signs, agg::sum}, {large, agg::sum}}, {}));

  std::vector<cell> with_null = cells_of(keys);
  with_null[1] = {};
  EXPECT_TRUE(agrees({column_of(type_id::int64, with_null)}, {{large, agg::sum}, {signs, agg::mean}}, {}));
}

// There a count and a small sum share one word, whose half these sums outgrow in both directions.
TEST_P(LargeGroupBy, ACountAndASmallSumOfDenseKeys) {
  const int64_t size = 40'000;
  int64_t row = 0;
  const column keys = tabulated(type_id::int32, size, [&] { return row++ % (size / 2); });
  const column floats = make({type_id::float64, size, spread::uniform});
  const column some_floats = make({type_id::float64, size, spread::uniform, nulls::sparse});
  const column wide = make({type_id::int32, size, spread::any_bits});
  EXPECT_TRUE(agrees({keys}, {{some_floats, agg::mean}, {floats, agg::mean}, {wide, agg::sum}}, {}));
  if (is_slow()) return;

  for (const type_id type : {type_id::boolean, type_id::int8, type_id::uint16, type_id::uint32}) {
    const column small = make({type, size, random.pick({spread::any_bits, spread::special})});
    EXPECT_TRUE(agrees({keys}, {{small, agg::mean}, {wide, agg::sum}, {floats, agg::max}}, any_options()));
  }
}

TEST_P(LargeGroupBy, KeysInRuns) {
  for (const int64_t run : {9, 700}) {
    int64_t row = 0;
    const column keys =
        tabulated(type_id::int64, sampled_rows + 300, [&] { return row++ / run * (run == 9 ? 1 : -77); });
    const column values = make({type_id::float64, keys.size()});
    EXPECT_TRUE(
        agrees({keys}, {{values, agg::sum}}, {.order = run == 9 ? group_order::any : group_order::first}));
  }
}

// These need no hash table, unless one row that the sample missed is out of order.
TEST_P(LargeGroupBy, SortedKeysInShortRuns) {
  const int64_t size = sampled_rows + 300;
  int64_t key = -1000;
  std::vector<cell> keys =
      cells_of(tabulated(type_id::int64, size, [&] { return key += random.one_in(3) ? 9 : 0; }));
  keys[size - 2] = keys[size - 1] = {};
  const column values = make({type_id::float64, size, spread::uniform, nulls::sparse});
  group_options filtered = any_options();
  filtered.where = make({type_id::boolean, size, spread::any_bits, nulls::sparse});
  const column sorted = column_of(type_id::int64, keys);
  EXPECT_TRUE(agrees({sorted}, {{values, agg::sum}, {values, agg::argmax}}, filtered));
  if (is_slow()) return;

  const column constant = tabulated(type_id::int8, size, [] { return 3; });
  for (const group_order order : all_group_orders) {
    EXPECT_TRUE(agrees({sorted}, {{values, agg::var}, {values, agg::median}}, {.order = order}));
    EXPECT_TRUE(agrees({constant, sorted}, {{constant, agg::sum}}, {.order = order}));
  }
  const std::vector<int64_t> sample = sampled_group_rows(size);
  int64_t row = 100;
  while (std::ranges::count(sample, row) != 0) ++row;
  keys[row] = keys[0];
  EXPECT_TRUE(agrees({column_of(type_id::int64, keys)}, {{values, agg::sum}}, {}));
}

// With the fixture's little room, their results are put in order after they are whole.
TEST_P(LargeGroupBy, ManyGroupsInEachOrder) {
  const column keys = sparse_keys(900, 2000);
  const column values = make({type_id::float64, keys.size(), spread::uniform, nulls::half});
  for (const group_order order : {group_order::first, group_order::sorted}) {
    EXPECT_TRUE(agrees({keys}, {{values, agg::mean}, {values, agg::count_distinct}, {values, agg::argmin}},
                       {.order = order}));
  }
  // In the order of their first rows, keys are read from those.
  const column special = make({type_id::float32, keys.size(), spread::special, nulls::sparse});
  group_options filtered{.where = make({type_id::boolean, keys.size(), spread::any_bits})};
  EXPECT_TRUE(agrees({special, keys}, {{values, agg::max}}, filtered));
}

TEST_P(HugeGroupBy, RowsAreNumberedInAsFewBytesAsTheirGroupsNeed) {
  for (const int64_t groups : {256, 257, 65'536, 65'537}) {
    int64_t row = 0;
    const column keys = tabulated(type_id::int32, 2 * groups, [&] { return row++ % groups; });
    const column values = make({type_id::int8, keys.size(), spread::ties, nulls::sparse});
    EXPECT_TRUE(agrees({keys}, {{values, agg::count_distinct}, {values, agg::median}}, {})) << groups;
  }
}

TEST_P(LargeGroupBy, WideSumsPastTheCache) {
  EXPECT_TRUE(agrees({sparse_keys(20'000, 24'000)},
                     {{make({type_id::float64, 24'000, spread::wide}), agg::sum}}, {}));
}

TEST_P(LargeGroupBy, StraysThatTheSampleMisses) {
  const int64_t size = sampled_rows + 500;
  const std::vector<int64_t> sample = sampled_group_rows(size);
  const auto with_stray = [&](const recipe& made, number stray) {
    std::vector<cell> values = cells_of(make(made));
    int64_t row = 0;
    do row = random.between(0, size - 1);
    while (std::ranges::count(sample, row) != 0);
    values[row] = stray;
    return column_of(made.type, values);
  };
  std::vector<aggregation> wanted;
  for (const number stray : {1e300L, -0x1p-1074L, 3e20L, number{nan}})
    wanted.push_back({with_stray({type_id::float64, size, spread::whole}, stray), agg::sum});
  wanted.push_back({with_stray({type_id::float64, size, spread::whole}, 1e12), agg::var});
  EXPECT_TRUE(
      agrees({with_stray({type_id::int64, size, spread::ties}, random.pick({-1000, 1000}))}, wanted, {}));
}

// The sample sees only small whole numbers. Up to `most_strays` others cost only their own groups more
// digits.
TEST_P(HugeGroupBy, StraysShareGroupsAndCancel) {
  constexpr int64_t most_strays = 4096;
  const int64_t size = sampled_rows + 1;
  std::vector<bool> is_sampled(size);
  for (const int64_t row : sampled_group_rows(size)) is_sampled[row] = true;
  // With fewer groups, the sample's own table would set the peak.
  const column keys = on.upload(sparse_keys(10'000, size));
  const auto peak_with = [&](int64_t strays) {
    int64_t row = 0;
    const column values = on.upload(tabulated(type_id::float64, size, [&]() -> number {
      return is_sampled[row++] || strays-- <= 0 ? static_cast<double>(row % 7)
                                                : random.pick({1e300, -1e300, 3e-300, 0x1p-1074});
    }));
    const std::vector<aggregation> wanted{{values, agg::sum}, {values, agg::mean}};
    on.reset_peak_memory();
    const int64_t before = on.memory().bytes;
    const grouped_table actual = group_by(on, {keys}, wanted);
    const int64_t peak = on.memory().peak_bytes - before;
    const column on_host = values.to_host();
    EXPECT_TRUE(same_groups(actual,
                            group_by(oracle, {keys.to_host()}, {{on_host, agg::sum}, {on_host, agg::mean}}),
                            wanted, group_order::first));
    return peak;
  };
  const int64_t with_few = peak_with(5);
  peak_with(most_strays);
  EXPECT_LT(with_few, peak_with(most_strays + 1));
}

TEST_P(HugeGroupBy, AStrayCostsAVarianceNoDigits) {
  const int64_t size = sampled_rows + 1;
  const std::vector<int64_t> sample = sampled_group_rows(size);
  int64_t unsampled = 0;
  while (std::ranges::count(sample, unsampled) != 0) ++unsampled;
  const column keys = sparse_keys(20'000, size);
  const auto peak_with = [&](number stray) {
    int64_t row = 0;
    const column values =
        tabulated(type_id::float64, size, [&]() -> number { return row++ == unsampled ? stray : row % 7; });
    const column placed_keys = on.upload(keys), placed = on.upload(values);
    on.reset_peak_memory();
    const int64_t before = on.memory().bytes;
    const grouped_table actual = group_by(on, {placed_keys}, {{placed, agg::std}, {placed, agg::mean}});
    const int64_t peak = on.memory().peak_bytes - before;
    const std::vector<aggregation> wanted{{values, agg::std}, {values, agg::mean}};
    EXPECT_TRUE(same_groups(actual, group_by(oracle, {keys}, wanted), wanted, group_order::first));
    return peak;
  };
  const int64_t usual = peak_with(3);
  for (const number stray : {1e300L, -0x1p-1074L}) EXPECT_LT(peak_with(stray), 2 * usual);
}

TEST_P(HugeGroupBy, AnAccumulatorHoldsStraysUntilThereAreTooMany) {
  const int64_t size = sampled_rows + 1;
  std::vector<bool> is_sampled(size);
  for (const int64_t row : sampled_group_rows(size)) is_sampled[row] = true;
  grouped_accumulator totals(on, {type_id::int64},
                             {{agg::sum, type_id::float64}, {agg::mean, type_id::float64}});
  std::vector<column> keys, values;
  const auto bytes_after = [&](int64_t groups, int64_t strays) {
    int64_t row = 0;
    keys.push_back(tabulated(type_id::int64, size, [&] { return random.between(0, groups - 1); }));
    values.push_back(tabulated(type_id::float64, size, [&]() -> number {
      return is_sampled[row++] || strays-- <= 0 ? static_cast<double>(row % 7)
                                                : random.pick({1e300, -1e300, 3e-300});
    }));
    totals.update({keys.back()}, {values.back(), values.back()});
    return totals.groups() == 0 ? 0 : totals.size_bytes() / totals.groups();
  };
  const auto agrees_so_far = [&](const grouped_accumulator& found) {
    const column all = concat(oracle, values);
    const std::vector<aggregation> wanted{{all, agg::sum}, {all, agg::mean}};
    return same_groups(found.result(), group_by(oracle, {concat(oracle, keys)}, wanted), wanted,
                       group_order::first);
  };
  bytes_after(1000, 5);
  EXPECT_LT(bytes_after(3000, 3000), 300);  // digits for every exponent take 500
  EXPECT_TRUE(agrees_so_far(totals));
  EXPECT_TRUE(agrees_so_far(grouped_accumulator::from_state(on, totals.state())));
  EXPECT_GT(bytes_after(3000, 2000), 500);
  EXPECT_TRUE(agrees_so_far(totals));
}

// Each part of a partition then has so few groups that a cache holds them.
TEST_P(HugeGroupBy, SeveralUpdatesOfGroupsPastTheCache) {
  const int64_t groups = 7000;
  const int64_t size = 140 * groups;
  const auto value_of = [](int64_t row) { return std::ldexp(1, static_cast<int>(row % 3) * 60 - 60); };
  for (const int64_t spacing : {1, 1'000'003}) {
    std::vector<int64_t> keys(size);
    std::vector<double> values(size);
    for (int64_t row = 0; row < size; ++row) {
      keys[row] = row * 11 % groups * spacing;
      values[row] = row < groups ? 0.75 : row / groups % 2 == 0 ? value_of(row - groups) : -value_of(row);
    }
    const column x = column::view(values);
    // All but the first row of each group and the last cancel.
    const grouped_table found = group_by(on, {column::view(keys)},
                                         {{x, agg::sum}, {x, agg::row_count}, {x, agg::min}, {x, agg::max}});
    std::vector<double> totals(groups);
    for (int64_t group = 0; group < groups; ++group) totals[group] = 0.75 - value_of(size - groups + group);
    EXPECT_TRUE(same(found.keys[0], column::view(keys).slice(0, groups)));
    EXPECT_EQ(found.aggregates[0].to_vector<double>(), totals);
    EXPECT_EQ(found.aggregates[1].to_vector<int64_t>(), std::vector<int64_t>(groups, 140));
    EXPECT_EQ(found.aggregates[2].to_vector<double>(), std::vector<double>(groups, -0x1p60));
    EXPECT_EQ(found.aggregates[3].to_vector<double>(), std::vector<double>(groups, 0x1p60));
  }
}

TEST_P(HugeGroupBy, SparseKeysInShortRuns) {
  int64_t row = 0;
  std::vector<cell> keys =
      cells_of(tabulated(type_id::int64, 2 * sampled_rows, [&] { return row++ / 2 * 1001; }));
  keys[7] = {};
  EXPECT_TRUE(sums_and_picks_agree({column_of(type_id::int64, keys)}));
}

TEST_P(HugeGroupBy, AroundTheMostRowsThatAreNotSampled) {
  for (const int64_t size : {unsampled_rows, unsampled_rows + 1}) {
    for (const int64_t groups : {int64_t{3}, size}) {
      const column keys = sparse_keys(groups, size);
      EXPECT_TRUE(sums_and_picks_agree({keys}));
      EXPECT_TRUE(sums_and_picks_agree({keys, make({type_id::boolean, size})}));
    }
  }
}

TEST_P(HugeGroupBy, ScratchForPairsDoesNotGrowWithRows) {
  on = open_context(GetParam(), {.piece_bytes = 1 << 18});
  const auto scratch_for = [&](int64_t rows) {
    int64_t row = 0;
    const column keys = on.upload(tabulated(type_id::int8, rows, [&] { return row++ % 5; }));
    const column x = on.upload(make({type_id::float32, rows}));
    on.wait();
    on.reset_peak_memory();
    const int64_t before = on.memory().bytes;
    const table found = group_by(on, {keys}, {{x, agg::cov, keys}, {x, agg::corr, x}}).aggregates;
    EXPECT_EQ(found[0].to_vector<double>(), std::vector<double>(5, 0));
    EXPECT_EQ(found[1].to_vector<double>(), std::vector<double>(5, 1));
    return on.memory().peak_bytes - before;
  };
  EXPECT_EQ(scratch_for(2 * sampled_rows), scratch_for(6 * sampled_rows));
}

// Keys are row % groups, scrambled, and the values are the row numbers.
TEST_P(HugeGroupBy, AroundThePartitionAndAcrossSlottedRows) {
  const auto check = [&]<class Key>(Key, int64_t groups, int64_t size, bool has_second_key) {
    std::vector<Key> keys(static_cast<std::size_t>(size));
    std::vector<double> values(keys.size());
    std::vector<double> sums(static_cast<std::size_t>(groups));
    std::vector<int64_t> last_rows(sums.size());
    for (int64_t row = 0; row < size; ++row) {
      keys[row] = static_cast<Key>(row % groups) * static_cast<Key>(0x9e3779b97f4a7c15);
      sums[row % groups] += values[row] = static_cast<double>(row);
      last_rows[row % groups] = row;
    }
    table by{column::view(keys)};
    if (has_second_key) by.push_back(column::zeros(type_id::boolean, size));
    const column placed = on.upload(column::view(values));
    const grouped_table result = group_by(on, by, {{placed, agg::sum}, {placed, agg::argmax}});
    keys.resize(sums.size());
    return result.keys[0].to_vector<Key>() == keys && result.aggregates[0].to_vector<double>() == sums &&
           result.aggregates[1].to_vector<int64_t>() == last_rows;
  };
  EXPECT_TRUE(check(std::uint64_t{}, unpartitioned_slots / 3, unpartitioned_slots / 2, false));
  EXPECT_TRUE(check(std::uint64_t{}, unpartitioned_slots / 2 + 99, unpartitioned_slots * 3 / 4, false));
  EXPECT_TRUE(check(std::uint32_t{}, unpartitioned_slots * 2 / 3, unpartitioned_slots * 2 / 3, false));
  EXPECT_TRUE(check(std::uint32_t{}, 1001, slotted_rows + 77, true));
}

// Each group has a large value, a small one and the large one's negative.
TEST_P(HugeGroupBy, WideSumsOfPartitionedRows) {
  const int64_t groups = unpartitioned_slots * 2 / 3;
  std::vector<int64_t> keys(3 * groups);
  std::vector<double> values(keys.size());
  for (int64_t row = 0; row < 3 * groups; ++row) {
    const int64_t group = row % groups;
    keys[row] = group * 1'000'003;
    const double large = std::ldexp(1 - row / groups, static_cast<int>(group % 60));
    values[row] = large != 0 ? large : std::ldexp(group, -60);
  }
  const grouped_table found = group_by(on, {column::view(keys)}, {{column::view(values), agg::sum}});
  EXPECT_TRUE(same(found.keys[0], column::view(keys).slice(0, groups)));
  EXPECT_TRUE(found.aggregates[0].to_vector<double>() ==
              std::vector(values.begin() + groups, values.end() - groups));
}

// Rows that the sample is known to pass over hide more groups than its table holds.
TEST_P(HugeGroupBy, ADenseTableMeetsKeysThatTheSampleMissed) {
  const int64_t size = 4 * sampled_rows;
  std::vector<int64_t> keys(size);
  std::iota(keys.begin(), keys.end(), 0);
  keys[size - 2] = -size;
  const column ones = tabulated(type_id::int8, size, [] { return 1; });
  const grouped_table found = group_by(on, {column::view(keys)}, {{ones, agg::sum}, {ones, agg::max}});
  EXPECT_EQ(found.keys[0].to_vector<int64_t>(), keys);
  EXPECT_EQ(found.aggregates[0].to_vector<int64_t>(), std::vector<int64_t>(size, 1));
}

TEST_P(HugeGroupBy, ATableThatIsFarTooSmallGrows) {
  const int64_t size = 4 * sampled_rows;
  std::vector<int64_t> keys(size);
  for (int64_t row = 0; int64_t& key : keys) key = 1000 * row++;
  for (const int64_t row : sampled_group_rows(size)) keys[row] = row % 2 * 1'000'003;
  const column values = make({type_id::float32, size});
  for (const table& by :
       {table{column::view(keys)}, table{column::view(keys), column::zeros(type_id::int8, size)}})
    EXPECT_TRUE(agrees(by, {{values, agg::sum}}, {}));
}

TEST_P(HugeGroupBy, ScratchForFewGroupsDoesNotGrowWithRows) {
  const auto scratch_for = [&](int64_t rows, std::size_t key_count) {
    const column zeros = on.upload(column::zeros(type_id::int8, rows));
    std::vector<std::int16_t> wide(static_cast<std::size_t>(rows));
    wide[0] = 30'000;  // two such keys take four bytes
    const column key = on.upload(column::view(wide));
    on.wait();
    on.reset_peak_memory();
    const int64_t before = on.memory().bytes;
    group_by(on, table(key_count, key), {{zeros, agg::mean}, {zeros, agg::var}});
    return on.memory().peak_bytes - before;
  };
  EXPECT_EQ(scratch_for(1 << 20, 1), scratch_for(1 << 22, 1));
  EXPECT_EQ(scratch_for(slotted_rows, 2), scratch_for(slotted_rows + slotted_rows / 4, 2));
}

}  // namespace
}  // namespace colwarp::test
