// Names decide which columns meet, and values that a caller makes are never changed on the way in.
#include "tests/support/backend_test.hpp"
#include "tests/support/typed_columns.hpp"

namespace colwarp::test {
namespace {

class NamedTables : public backend_test {};
COLWARP_TEST_ON_EVERY_BACKEND(NamedTables);

TEST_P(NamedTables, ConcatRefusesPositionsThatContradictNames) {
  const column one = column::of<int>({1});
  table first{{"a", one}, {"b", one}};
  table second{{"b", one}, {"a", one}};
  first.push_back(one);
  second.push_back(one);
  EXPECT_TRUE(
      fails(error_kind::value, "concat", {"\"b\" is column 1"}, [&] { concat(on, {first, second}); }));
  EXPECT_EQ(concat(on, {first}).names(), first.names());
}

TEST_P(NamedTables, ASearchFindsItsKeysByName) {
  const table sorted{{"year", column::of<int>({2020, 2021})}, {"month", column::of<int>({5, 5})}};
  const table queries{{"month", column::of<int>({6})}, {"year", column::of<int>({2020})}};
  EXPECT_EQ(lower_bound(on, sorted, queries).to_vector<int64_t>(), std::vector<int64_t>{1});
  EXPECT_EQ(upper_bound(on, sorted, queries, {{0}}).to_vector<int64_t>(), std::vector<int64_t>{1});
  EXPECT_TRUE(fails(error_kind::value, "lower_bound", {"no column \"month\""},
                    [&] { lower_bound(on, sorted, queries.rename({{"month", "day"}})); }));
}

TEST_P(NamedTables, AppendKeepsNamesOrChangesNothing) {
  const column one = column::of<int>({1});
  table rows{{"a", one}};
  rows.append_columns({{"b", one}});
  EXPECT_TRUE(fails(error_kind::value, "table", {"two columns"},
                    [&] { rows.append_columns({{"c", one}, {"a", one}}); }));
  EXPECT_EQ(rows.names(), (std::vector<std::string>{"a", "b"}));
  EXPECT_TRUE(rows.contains("b"));
  EXPECT_FALSE(rows.contains("c"));
}

class Dictionaries : public backend_test {};
COLWARP_TEST_ON_EVERY_BACKEND(Dictionaries);

TEST_P(Dictionaries, AreIndicesMasksOffsetsAndBounds) {
  const column values = column::of<int64_t>({10, 20, 30});
  const column coded = dictionary_of(column::of<int8_t>({1, 2, 0}), column::of<int8_t>({3, 0, 1}));
  using numbers = std::vector<int64_t>;
  EXPECT_EQ(decode(on, coded).to_vector<int8_t>(), (std::vector<int8_t>{0, 1, 3}));
  EXPECT_EQ(gather(on, values, coded.slice(0, 2)).to_vector<int64_t>(), (numbers{10, 20}));
  EXPECT_EQ(filter(on, values, coded).to_vector<int64_t>(), (numbers{20, 30}));
  EXPECT_EQ(reduce_segments(on, values, coded, agg::sum).to_vector<int64_t>(), (numbers{10, 50}));
  EXPECT_EQ(scan(on, values, agg::sum, {.offsets = coded}).to_vector<int64_t>(), (numbers{10, 20, 50}));
  EXPECT_EQ(rolling(on, values, agg::count, {.preceding = coded, .min_periods = 0}).to_vector<int64_t>(),
            (numbers{0, 1, 3}));
}

TEST_P(Dictionaries, ACopySharesNoEntries) {
  const column entries = copy(on, column::of<int>({7, 8}));
  column_parts parts = copy(on, column::of<int>({1, 0})).wait().parts();
  parts.type = data_type::dictionary(type_id::int32);
  const column copied = copy(on, make_column(on, parts, {entries}));
  copy(on, column::of<int>({0, 0}), entries).wait();
  EXPECT_EQ(copied.to_vector<int>(), (std::vector<int>{8, 7}));
}

TEST(Values, AScalarMustFitItsType) {
  for (const scalar& unfit : {scalar{type_id::int8, int64_t{300}}, scalar{type_id::int32, 2.7},
                              scalar{type_id::boolean, int64_t{2}}, scalar{type_id::float16, 1e6},
                              scalar{type_id::uint64, int64_t{-1}}, scalar{type_id::float32, 0.1}}) {
    EXPECT_TRUE(fails(error_kind::value, "of_scalar", {"cannot hold"}, [&] { column::of_scalar(unfit); }));
  }
  EXPECT_EQ(column::of_scalar({type_id::int8, int64_t{-3}}).at(0).as<int>(), -3);
}

TEST(Values, PointersToTextAreText) {
  EXPECT_EQ(column::of<const char*>({"a", std::nullopt}).at(0).as<std::string>(), "a");
  EXPECT_EQ(column::of<std::string_view>({"b"}).at(0).as<std::string>(), "b");
}

static_assert(!std::is_constructible_v<decimal, double>);

}  // namespace
}  // namespace colwarp::test
