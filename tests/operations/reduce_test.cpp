#include <algorithm>
#include <cfloat>
#include <cmath>

#include "tests/support/aggregates.hpp"
#include "tests/support/backend_test.hpp"
#include "tests/support/edges.hpp"

namespace colwarp::test {
namespace {

const int64_t reduce_edge = reduce_tile();

class Reduce : public backend_test {
 protected:
  AssertionResult agrees(const column& values, const column& placed, agg aggregate,
                         aggregate_options options = {}) {
    const auto expected = unless_overflow([&] { return reduce(oracle, values, aggregate, options).get(); });
    const auto run = [&] { return reduce(on, placed, aggregate, options).get(); };
    AssertionResult check = expected ? same_aggregate(run(), *expected, aggregate)
                                     : fails(error_kind::overflow, "sum", {"overflows"}, run);
    return check << " in " << name_of(aggregate) << (options.nan_as_null ? " with nan_as_null" : "");
  }

  AssertionResult agrees(const recipe& made, agg aggregate, aggregate_options options = {}) {
    const column values = make(made);
    return agrees(values, place(values), aggregate, options) << " of " << text(made);
  }

  AssertionResult totals_agree(const column& values) {
    const column placed = place(values);
    const AssertionResult sum = agrees(values, placed, agg::sum);
    return sum ? agrees(values, placed, agg::mean) : sum;
  }

  void shuffle(std::vector<cell>& values) {
    for (std::size_t i = 1; i < values.size(); ++i) std::swap(values[i], values[random.bits() % (i + 1)]);
  }
};
COLWARP_TEST_ON_EVERY_BACKEND(Reduce);

TEST_P(Reduce, EveryAggregateOfEveryTypeAndSpread) {
  for (const agg aggregate : all_aggregates) {
    for (const data_type& type : input_types(aggregate)) {
      for (int round = 0; round < 8; ++round) {
        const int64_t size = random.between(1, round < 6 ? 400 : 20'000);
        ASSERT_TRUE(agrees(any_recipe(random, type, size), aggregate,
                           {.ddof = random.between(0, 2), .nan_as_null = random.one_in(3)}));
      }
    }
  }
}

TEST_P(Reduce, EdgeSizes) {
  for (const int64_t size : edge_sizes({reduce_edge / 2, reduce_edge, 2 * reduce_edge, 3 * reduce_edge})) {
    for (const agg aggregate : all_aggregates) {
      for (int round = 0; round < 2; ++round) {
        ASSERT_TRUE(agrees(any_recipe(random, random.pick(input_types(aggregate)), size), aggregate));
      }
    }
  }
}

TEST_P(Reduce, EveryNullPatternInEveryPlacement) {
  for (const nulls missing : all_null_patterns) {
    for (const placement how : all_placements) {
      const recipe made{random.pick(summable_types()), random.between(1, 6000), spread::special, missing};
      const column values = make(made);
      const column placed = place(values, how);
      for (const agg aggregate : all_aggregates)
        ASSERT_TRUE(agrees(values, placed, aggregate)) << made << ", " << how;
    }
  }
}

TEST_P(Reduce, EveryBitOffset) {
  for (const type_id type : {type_id::boolean, type_id::int8, type_id::float32}) {
    const column whole = make({type, 700, spread::uniform, nulls::half});
    const column uploaded = on.upload(whole);
    for (int64_t first = 0; first <= 66; ++first) {
      const int64_t count = random.between(0, 700 - first);
      for (const agg aggregate : {agg::count, agg::sum, agg::argmax}) {
        ASSERT_TRUE(agrees(whole.slice(first, count), uploaded.slice(first, count), aggregate))
            << "from " << first;
      }
    }
  }
}

TEST_P(Reduce, ManyTilesForEachBlock) {
  for (const type_id type : {type_id::float32, type_id::float64, type_id::int64}) {
    const recipe made{type, is_slow() ? 300'007 : 3'000'017, spread::uniform,
                      random.pick({nulls::no_bitmap, nulls::sparse})};
    const column values = make(made);
    const column placed = place(values, placement::sliced);
    for (const agg aggregate : {agg::sum, agg::argmin, agg::var})
      ASSERT_TRUE(agrees(values, placed, aggregate)) << made;
  }
}

TEST_P(Reduce, SumsOfWideExponentsAreExact) {
  for (const data_type& type : float_types()) {
    for (const int64_t size : {2, 3, 100, 16'000, 50'000})
      ASSERT_TRUE(totals_agree(make({type, size, spread::wide}))) << type;
  }
}

TEST_P(Reduce, CancellationLeavesTheSmallTerms) {
  for (const data_type& type : float_types()) {
    for (const int64_t pairs : {1, 40, 20'000}) {
      std::vector<cell> values = cells_of(make({type, 3, spread::wide}));
      for (const cell& value : cells_of(make({type, pairs, spread::wide})))
        values.insert(values.end(), {value, -*value});
      shuffle(values);
      ASSERT_TRUE(totals_agree(column_of(type, values))) << pairs << " pairs of " << type;
    }
  }
}

TEST_P(Reduce, OneOutlierAnywhereInANarrowRange) {
  for (const type_id type : {type_id::float32, type_id::float64}) {
    for (const double outlier : {0x1p-140, 0x1.8p-60, 0x1p60, -0x1p127, inf, nan}) {
      std::vector<cell> values = cells_of(make({type, 10'000}));
      for (std::size_t row = 0; row < 10'000; ++row) values.emplace_back(-*values[row]);
      values.insert(values.begin() + random.between(0, 20'000), outlier);
      ASSERT_TRUE(totals_agree(column_of(type, values))) << outlier;
    }
  }
}

TEST_P(Reduce, PartialSumsMayLeaveTheRange) {
  const std::vector<std::pair<type_id, number>> largest = {
      {type_id::float64, DBL_MAX}, {type_id::float32, FLT_MAX}, {type_id::int64, int64_max}};
  for (const auto& [type, most] : largest) {
    for (const std::size_t surplus : {0U, 1U, 2U}) {
      std::vector<cell> values(15'000 + surplus, most);
      values.insert(values.end(), 15'000, -most);
      ASSERT_TRUE(totals_agree(column_of(type, values))) << "in order, " << surplus << " x " << most;
      shuffle(values);
      ASSERT_TRUE(totals_agree(column_of(type, values))) << "shuffled, " << surplus << " x " << most;
    }
  }
}

TEST_P(Reduce, NarrowIntegersAtTheirLimits) {
  for (const data_type& type : integer_types()) {
    const column limits = make({type, 3000, spread::any_bits});
    for (const agg extreme : {agg::min, agg::max}) {
      const cell value = cell_of(reduce(oracle, limits, extreme).get());
      ASSERT_TRUE(totals_agree(column_of(type, std::vector<cell>(140'000, value)))) << type;
    }
  }
}

TEST_P(Reduce, VarianceFarFromZero) {
  const std::vector<std::pair<type_id, number>> levels = {
      {type_id::float64, 4e15}, {type_id::float64, -1e9},   {type_id::float32, 1e7},
      {type_id::int64, 9e18L},  {type_id::int64, -9.1e18L}, {type_id::uint64, 1.8e19L}};
  for (const auto& [type, level] : levels) {
    for (const int64_t size : {2, 500, 30'000}) {
      std::vector<cell> values = cells_of(make({type_id::int8, size, spread::ties, nulls::half}));
      for (cell& value : values) value = value ? cell{*value + level} : null;
      const column shifted = column_of(type, values);
      ASSERT_TRUE(agrees(shifted, place(shifted), agg::var)) << size << " rows at " << level;
    }
  }
}

TEST_P(Reduce, VarianceWhenTheFirstValueIsAnOutlier) {
  std::vector<cell> values = cells_of(make({type_id::float64, 200'000}));
  values.front() = 1e12;
  const column spiked = column_of(type_id::float64, values);
  EXPECT_TRUE(agrees(spiked, place(spiked), agg::var));
}

TEST_P(Reduce, VarianceOfEqualValuesIsZero) {
  for (const data_type& type : summable_types()) {
    const cell value = cell_at(make({type, 1, spread::wide}), 0);
    const column equal = place(column_of(type, std::vector<cell>(9001, value)));
    EXPECT_TRUE(same(reduce(on, equal, agg::var).get(), {type_id::float64, 0.0})) << type;
  }
}

TEST_P(Reduce, ALoneValueIsFoundAtAnyRow) {
  const int64_t size = 2 * reduce_edge + 99;
  for (const int64_t row :
       {int64_t{0}, int64_t{1}, reduce_edge - 1, reduce_edge, random.between(0, size - 1), size - 1}) {
    std::vector<cell> values(static_cast<std::size_t>(size));
    values[static_cast<std::size_t>(row)] = -7;
    const column lone = column_of(type_id::float32, values);
    const column placed = place(lone);
    for (const agg aggregate : all_aggregates) ASSERT_TRUE(agrees(lone, placed, aggregate)) << "row " << row;
  }
}

TEST_P(Reduce, ManyResultsMayBePending) {
  const column values = make({type_id::float64, 2000});
  const column placed = on.upload(values);
  std::vector<pending_scalar> pending;
  for (int64_t size = 0; size < 2000; size += 5)
    pending.push_back(reduce(on, placed.slice(0, size), agg::sum));
  for (int64_t size = 1995; size >= 0; size -= 5) {
    ASSERT_TRUE(same(pending[static_cast<std::size_t>(size / 5)].get(),
                     reduce(oracle, values.slice(0, size), agg::sum).get()));
  }
}

}  // namespace
}  // namespace colwarp::test
