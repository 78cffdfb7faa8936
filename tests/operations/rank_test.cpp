#include "colwarp/rank.hpp"

#include "tests/support/backend_test.hpp"
#include "tests/support/typed_columns.hpp"

namespace colwarp::test {
namespace {

constexpr std::array all_rank_methods = {rank_method::min, rank_method::max, rank_method::dense,
                                         rank_method::ordinal, rank_method::average};

class Rank : public backend_test {
 protected:
  void expect_agreement(const column& values, rank_method method, const table& by = {}) {
    rank_options options{.method = method,
                         .descending = random.one_in(2),
                         .nulls = random.pick({rank_nulls::keep, rank_nulls::first, rank_nulls::last}),
                         .nan_as_null = random.one_in(3),
                         .by = by};
    const column expected = rank(oracle, values, options);
    for (column& key : options.by) key = place(key);
    EXPECT_TRUE(same(rank(on, place(values), options), expected))
        << values.type() << ", " << values.size() << " rows, method " << static_cast<int>(method);
  }

  static column ranks(const std::vector<cell>& values) { return column_of(type_id::int64, values); }
};
COLWARP_TEST_ON_EVERY_BACKEND(Rank);

TEST_P(Rank, GivesKnownAnswers) {
  const column x = column_of(type_id::float64, {20, null, 10, 30, 20, null});
  EXPECT_TRUE(same(rank(on, x), ranks({2, null, 1, 4, 2, null})));
  EXPECT_TRUE(same(rank(on, x, {rank_method::max}), ranks({3, null, 1, 4, 3, null})));
  EXPECT_TRUE(same(rank(on, x, {rank_method::dense}), ranks({2, null, 1, 3, 2, null})));
  EXPECT_TRUE(same(rank(on, x, {.method = rank_method::ordinal, .descending = true}),
                   ranks({2, null, 4, 1, 3, null})));
  EXPECT_TRUE(same(rank(on, x, {.method = rank_method::average, .nulls = rank_nulls::first}),
                   column_of(type_id::float64, {4.5, 1.5, 3, 6, 4.5, 1.5})));
  EXPECT_TRUE(same(rank(on, x, {.descending = true, .nulls = rank_nulls::last}), ranks({2, 5, 4, 1, 2, 5})));
  EXPECT_TRUE(same(rank(on, x, {.by = {ranks({null, 1, 1, null, 1, 2})}}), ranks({1, null, 1, 2, 2, null})));

  const column special = column_of(type_id::float32, {nan, -0.0, inf, 0.0, -nan});
  EXPECT_TRUE(same(rank(on, special), ranks({4, 1, 3, 1, 4})));
  EXPECT_TRUE(same(rank(on, special, {.nan_as_null = true}), ranks({null, 1, 3, 1, null})));
}

TEST_P(Rank, AgreesWithTheReferenceForEveryOrderedType) {
  for (const data_type& type : ordered_types()) {
    if (!is_slow() || random.one_in(3))
      expect_agreement(make_any(type, random.between(0, 300)), random.pick(all_rank_methods));
  }
  for (const data_type& type :
       {data_type(type_id::string), data_type::decimal(38, 2), data_type::dictionary(type_id::float32),
        data_type::dictionary(type_id::string, type_id::int8, true)})
    expect_agreement(random_of_any_type(random, type, 100, nulls::sparse), random.pick(all_rank_methods));
}

// Runs end at, before and after the edges of the words that mark them.
TEST_P(Rank, FindsTheEndsOfLongRuns) {
  for (const rank_method method : all_rank_methods) {
    for (const int64_t size : {0, 64, 129}) expect_agreement(column::zeros(type_id::int8, size), method);
    expect_agreement(make({type_id::int8, is_slow() ? 1000 : 6000, spread::ties, nulls::sparse}), method);
  }
}

// Ranks travel in tiles of 4,096 to regions of 8,192 rows, of which the last may be short.
TEST_P(Rank, ReachesItsRowFromEveryTile) {
  for (const int64_t size : {257, 4096, 8192, 8195}) {
    const column values = make({type_id::int8, size, spread::any_bits, nulls::sparse});
    expect_agreement(values, size % 2 == 0 ? rank_method::ordinal : rank_method::average);
  }
}

// From 2^21 rows on, a second pass splits the regions, and its pairs lie in the result.
TEST_P(Rank, ReachesItsRowThroughTwoPasses) {
  if (is_slow()) GTEST_SKIP() << "too large for a slow backend";
  const int64_t size = (1 << 21) + 4099;
  std::vector<int32_t> shuffled(size);
  std::vector<int64_t> expected(size);
  for (int64_t row = 0; row < size; ++row) {
    shuffled[row] = static_cast<int32_t>(row * 1000003 % size);
    expected[row] = shuffled[row] + 1;
  }
  EXPECT_TRUE(same(rank(on, column::view(shuffled)), column::view(expected)));
}

TEST_P(Rank, StaysInsideEachGroup) {
  for (const rank_method method : all_rank_methods) {
    const int64_t size = random.between(1, is_slow() ? 400 : 3000);
    const column labels =
        make({type_id::int8, size, random.pick({spread::ties, spread::whole}), nulls::sparse});
    expect_agreement(make_any(type_id::float16, size), method, {random.one_in(2) ? sorted(labels) : labels});
    expect_agreement(
        make({type_id::int8, size, spread::ties, nulls::sparse}), method,
        {make_any(type_id::boolean, size), random_text(random, type_id::string, size, words::few)});
  }
}

TEST_P(Rank, WritesToAnyOutput) {
  const column values = make({type_id::int8, 70, spread::ties, nulls::sparse});
  EXPECT_TRUE(writes_to_any_output(rank(oracle, values),
                                   [&](const column& out) { return rank(on, values, {}, out); }));
}

TEST_P(Rank, RefusesBadArguments) {
  const column values = ranks({1, 2});
  EXPECT_TRUE(
      fails(error_kind::type, "rank", {"no order"}, [&] { rank(on, make_any(data_type::opaque(3), 2)); }));
  EXPECT_TRUE(fails(error_kind::value, "rank", {"by"}, [&] { rank(on, values, {.by = {ranks({1})}}); }));
  EXPECT_TRUE(
      fails(error_kind::value, "rank", {"method"}, [&] { rank(on, values, {static_cast<rank_method>(9)}); }));
}

}  // namespace
}  // namespace colwarp::test
