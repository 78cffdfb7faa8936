// Text, dictionaries, decimals and mixed types as the keys of sorts, searches, as-of joins and windows.
#include "tests/support/ordered_test.hpp"
#include "tests/support/typed_columns.hpp"

namespace colwarp::test {
namespace {

using type_family = std::vector<data_type>;
using places = std::vector<std::optional<int64_t>>;

data_type encoded(const data_type& values, bool is_ordered = false) {
  return data_type::dictionary(values, type_id::int16, is_ordered);
}

type_family number_family() {
  return {type_id::int8,
          type_id::uint16,
          type_id::int32,
          type_id::int64,
          type_id::uint64,
          type_id::float16,
          type_id::float32,
          type_id::float64,
          data_type::decimal(9, 1, 32),
          data_type::decimal(18, -2, 64),
          data_type::decimal(15, 2),
          data_type::decimal(38, 2),
          data_type::decimal(38, 30),
          data_type::decimal(38, 76),
          data_type::decimal(38, -76),
          encoded(type_id::float32),
          encoded(data_type::decimal(30, 3))};
}

// The types of each compare with each other.
std::vector<type_family> time_families() {
  using enum time_unit;
  return {{type_id::date32, type_id::date64, data_type::timestamp(second), data_type::timestamp(nanosecond),
           encoded(type_id::date32)},
          {data_type::timestamp(millisecond, "UTC"), data_type::timestamp(microsecond, "Asia/Tokyo")},
          {data_type::duration(second), data_type::duration(nanosecond)},
          {data_type::time_of_day(second), data_type::time_of_day(microsecond)}};
}

type_family text_family() {
  return {type_id::string, type_id::large_string, type_id::string_view, type_id::binary,
          encoded(type_id::string)};
}

data_type interval_type() {
  return data_type::structure({{"left", type_id::int8}, {"right", type_id::int8}});
}

type_family key_types_past_primitives() {
  return {type_id::string,
          type_id::binary_view,
          data_type::decimal(15, 2),
          data_type::decimal(38, 18),
          data_type::decimal(9, 2, 32),
          data_type::time_of_day(time_unit::second),
          encoded(type_id::large_string),
          encoded(type_id::float32),
          encoded(type_id::boolean),
          encoded(type_id::string, true),
          encoded(type_id::float64, true),
          encoded(interval_type(), true)};
}

column decimals(const std::vector<std::string>& texts, const std::optional<data_type>& type = {}) {
  std::vector<std::optional<decimal>> values;
  values.reserve(texts.size());
  for (const std::string& each : texts) values.emplace_back(decimal::parse(each));
  return column::of_decimals(values, type);
}

column categories_of(const std::vector<cell>& indices, const std::vector<std::string>& entries) {
  return dictionary_of(column_of(type_id::int8, indices), column::of(entries), true);
}

places places_in(const column& result) { return result.to_vector<std::optional<int64_t>>(); }

class TypedKeys : public ordered_test {
 protected:
  int64_t some_rows() { return random.between(1, is_slow() ? 60 : 300); }
  int rounds(int fast) const { return is_slow() ? fast / 12 : fast; }
  column any_rows(const data_type& type, int64_t size) {
    const nulls missing = random.pick({nulls::no_bitmap, nulls::sparse});
    // Few digits make ties with other types.
    if (type.is_decimal() && random.one_in(2)) return random_decimals(random, type, size, missing, 3);
    return random_of_any_type(random, type, size, missing);
  }
  ordering any_order() { return any_keys(1)[0].order; }

  AssertionResult searches_agree(const data_type& sorted_type, const data_type& query_type) {
    const ordering order = any_order();
    const column keys = sort(oracle, table{any_rows(sorted_type, some_rows())}, {{0, order}})[0];
    const column queries = any_rows(query_type, some_rows());
    const auto search = [&](const context& with, const column& a, const column& b) {
      return is_upper_ ? upper_bound(with, a, b, order) : lower_bound(with, a, b, order);
    };
    is_upper_ = !is_upper_;
    return same(search(on, place(keys), place(queries)), search(oracle, keys, queries))
           << " for " << query_type << " in " << sorted_type;
  }

  asof_options any_asof_options(const data_type& left) {
    using enum asof_direction;
    asof_options options{.direction = random.pick({backward, forward, nearest}),
                         .allow_exact_matches = !random.one_in(3)};
    const int64_t length = random.pick<int64_t>({0, 1, 7, 1500, int64_t{1} << 40, int64_max});
    if (random.one_in(3)) {
      options.tolerance = length;
    } else if (random.one_in(2) && left.value_type().is_temporal()) {
      options.tolerance = std::chrono::milliseconds(length);
    } else if (random.one_in(2) && !left.value_type().is_temporal()) {
      options.tolerance = decimal{length, random.pick({-30, 0, 1, 5, 60})};
    }
    return options;
  }

  // A refusal must be the same too.
  AssertionResult joins_agree(const data_type& left_type, const data_type& right_type) {
    const column left = any_rows(left_type, some_rows());
    const column right = sort(oracle, any_rows(right_type, some_rows()), {.nan_as_null = true});
    asof_options options = any_asof_options(left_type);
    asof_options placed = options;
    if (random.one_in(3)) {
      const bool is_text = random.one_in(2);
      const data_type left_by = is_text ? encoded(type_id::string, true) : type_id::uint64;
      const data_type right_by =
          is_text ? random.pick({left_by, data_type(type_id::string_view)}) : type_id::int8;
      placed.left_by = place(options.left_by = {any_rows(left_by, left.size())});
      placed.right_by = place(options.right_by = {any_rows(right_by, right.size())});
    }
    const auto actual = [&] { return asof_join(on, place(left), place(right), placed).wait(); };
    std::optional<column> expected;
    try {
      expected = asof_join(oracle, left, right, options);
    } catch (const error& refusal) {
      return fails(refusal.kind(), "asof_join", {refusal.what(), "no exact distance"}, actual);
    }
    return same(actual(), *expected) << " for " << left_type << " and " << right_type;
  }

 private:
  bool is_upper_ = false;
};
COLWARP_TEST_ON_EVERY_BACKEND(TypedKeys);

TEST_P(TypedKeys, Sorts) {
  for (const data_type& type : key_types_past_primitives()) {
    SCOPED_TRACE(type.name());
    const ordering order = any_order();
    const column keys = any_rows(type, is_slow() ? 90 : 3000);
    const column payload = any_rows(random.pick(key_types_past_primitives()), keys.size());
    const keyed_columns actual = sort_pairs(on, place(keys), place(payload), order);
    const keyed_columns expected = sort_pairs(oracle, keys, payload, order);
    EXPECT_TRUE(same(actual.keys, expected.keys));
    EXPECT_TRUE(same(actual.values, expected.values));
    if (is_slow()) continue;
    EXPECT_TRUE(same(sort(on, place(keys), order), expected.keys));
    EXPECT_NO_THROW(check_sorted(on, actual.keys, order));
    const table rows = {keys, payload};
    const sort_keys both = any_keys(2);
    EXPECT_TRUE(same(argsort(on, place(rows), both), argsort(oracle, rows, both)));
    EXPECT_EQ(sort(on, place(keys.slice(0, 0))).size(), 0);
    EXPECT_TRUE(same(argsort(on, place(keys.slice(5, 9))), argsort(oracle, keys.slice(5, 9))));
  }
}

TEST_P(TypedKeys, RowsWithChildrenFollowPrimitiveKeys) {
  const column keys = make({type_id::int16, 80, spread::ties});
  for (const data_type& type : {data_type(type_id::string), encoded(type_id::int64),
                                data_type::list({"item", type_id::int8}), data_type::decimal(38, 0)}) {
    const column payload = random_of_any_type(random, type, keys.size());
    EXPECT_TRUE(same(sort_pairs(on, keys, place(payload)).values, sort_pairs(oracle, keys, payload).values));
  }
}

TEST_P(TypedKeys, SearchesAcrossNumbers) {
  for (int round = 0; round < rounds(240); ++round)
    ASSERT_TRUE(searches_agree(random.pick(number_family()), random.pick(number_family())));
}

TEST_P(TypedKeys, SearchesAcrossTimesAndText) {
  std::vector<type_family> families = time_families();
  families.insert(families.end(), 2, text_family());
  for (int round = 0; round < rounds(120); ++round) {
    const type_family types = random.pick(families);
    ASSERT_TRUE(searches_agree(random.pick(types), random.pick(types)));
  }
}

TEST_P(TypedKeys, AsofJoinsAcrossTypes) {
  for (int round = 0; round < rounds(300); ++round) {
    const type_family types = random.one_in(2) ? number_family() : random.pick(time_families());
    ASSERT_TRUE(joins_agree(random.pick(types), random.pick(types)));
  }
}

TEST_P(TypedKeys, WindowsGroupByAnyKey) {
  const column values = make({type_id::int32, some_rows(), spread::whole});
  for (int round = 0; round < rounds(36); ++round) {
    const table by = {any_rows(random.pick(key_types_past_primitives()), values.size())};
    EXPECT_TRUE(same(lag(on, values, 1, place(by)), lag(oracle, values, 1, by))) << by[0].type();
    EXPECT_TRUE(same(rolling(on, values, agg::sum, {.preceding = 3, .by = place(by)}),
                     rolling(oracle, values, agg::sum, {.preceding = 3, .by = by})));
  }
}

TEST_P(TypedKeys, WindowsOnTimesOfDayAndDictionaries) {
  const column values = column_of(type_id::int32, {1, 2, 4});
  const column times = column_of(data_type::time_of_day(time_unit::second), {0, 59, 60});
  const column entries = column_of(times.type(), {60, 0, 59, null});
  const auto sums = [&](const column& keys) {
    return places_in(rolling(on, values, agg::sum, {.preceding = std::chrono::minutes(1), .on = keys}));
  };
  EXPECT_EQ(sums(times), (places{1, 3, 6}));
  EXPECT_EQ(sums(dictionary_of(column_of(type_id::int8, {1, 2, 0}), entries, true)), (places{1, 3, 6}));
  EXPECT_TRUE(fails(error_kind::value, "rolling", {"on is null at row 1"},
                    [&] { sums(dictionary_of(column_of(type_id::int8, {1, 3, 0}), entries)); }));
}

TEST_P(TypedKeys, NumbersThatAFloatWouldRound) {
  const auto equal_range = [&](const column& keys, const column& queries) {
    return std::pair(places_in(lower_bound(on, keys, queries)), places_in(upper_bound(on, keys, queries)));
  };
  // The double 0.1 is 0.1000000000000000055511151231257827021181583...
  EXPECT_EQ(equal_range(decimals({"-0.5", "0", "0.1", "0.10000000000000000555111512312578270211",
                                  "0.10000000000000000555111512312578270212", "0.5"}),
                        column_of(type_id::float64, {0.1, 0.5, -0.5, -0.0, 5e-324, -inf, nan, null})),
            std::pair(places{4, 5, 0, 1, 2, 0, 6, 6}, places{4, 6, 1, 2, 2, 0, 6, 6}));
  EXPECT_EQ(equal_range(column_of(type_id::int64, {-1, 0x1p53L, 0x1p53L + 1, int64_max}),
                        column_of(type_id::float64, {0x1p53, 0x1p63})),
            std::pair(places{1, 4}, places{2, 4}));
  EXPECT_EQ(equal_range(column_of(type_id::int64, {-1, int64_max}),
                        column_of(type_id::uint64, {uint64_max, int64_max})),
            std::pair(places{2, 1}, places{2, 2}));
}

TEST_P(TypedKeys, ADeclaredPrecisionIsNotTrusted) {
  const column wide = decimals({"18446744073709551617", "2", "-18446744073709551615"});
  EXPECT_EQ(places_in(argsort(on, wide.as(data_type::decimal(5, 0)))), (places{2, 1, 0}));
}

TEST_P(TypedKeys, OrderedDictionariesGoByPosition) {
  const column sizes = categories_of({2, 0, 3, 1, null}, {"small", "medium", "large", "small"});
  EXPECT_EQ(places_in(argsort(on, sizes)), (places{1, 2, 3, 0, 4}));
  const column in_order = sort(on, sizes);
  EXPECT_EQ(places_in(lower_bound(on, in_order, sizes)), (places{3, 0, 0, 2, 4}));
  EXPECT_EQ(places_in(lower_bound(on, in_order, column::of_text({"large", std::nullopt, "medium"}))),
            (places{3, 4, 2}));
  const column unused_entry =
      dictionary_of(column_of(type_id::int8, {1}), column::of_text({"huge", "large"}));
  EXPECT_EQ(places_in(upper_bound(on, in_order, unused_entry)), places{4});
  EXPECT_EQ(places_in(lower_bound(on, categories_of({}, {}), sizes)), places(5, 0));

  EXPECT_TRUE(fails(error_kind::value, "lower_bound", {"row 1", "not one of the categories"},
                    [&] { lower_bound(on, in_order, column::of_text({"large", "huge"})).wait(); }));
  for (const column& other :
       {categories_of({0}, {"medium", "small", "large", "small"}), categories_of({0}, {"small"})}) {
    EXPECT_TRUE(fails(error_kind::value, "lower_bound", {"different categories"},
                      [&] { lower_bound(on, in_order, other).wait(); }));
  }
}

TEST_P(TypedKeys, CategoriesOfATypeWithoutOrder) {
  const auto bins = [&](const std::vector<cell>& indices, const std::vector<cell>& ends) {
    const column entries = make_column(oracle, {.type = interval_type(), .size = 2},
                                       {column_of(type_id::int8, {1, 1}), column_of(type_id::int8, ends)});
    return dictionary_of(column_of(type_id::int8, indices), entries, true);
  };
  EXPECT_EQ(places_in(argsort(on, bins({1, 0}, {20, 10}))), (places{1, 0}));
  const column times = column_of(type_id::int8, {5, 5});
  EXPECT_EQ(places_in(asof_join(on, times, times,
                                {.left_by = {bins({0, 1}, {20, 30})}, .right_by = {bins({0, 1}, {10, 20})}})),
            (places{1, null}));
}

TEST_P(TypedKeys, TheOrderCheckKeepsItsHints) {
  const column names = column::of_text({"c", "b", "a"});
  EXPECT_TRUE(fails(error_kind::value, "lower_bound", {"sorted is not sorted: row 1", "descending=True"},
                    [&] { lower_bound(on, names, names).wait(); }));
  EXPECT_TRUE(fails(error_kind::value, "check_sorted", {"row 1"}, [&] { check_sorted(on, names); }));
  EXPECT_TRUE(fails(error_kind::value, "asof_join", {"row 1", "descending"},
                    [&] { asof_join(on, decimals({"1"}), decimals({"2.5", "1.5"})).wait(); }));
}

TEST_P(TypedKeys, TolerancesAreExact) {
  using namespace std::chrono;
  const auto matches = [&](const column& left, const column& right, decltype(asof_options::tolerance) limit) {
    return asof_join(on, left, right, {.tolerance = limit}).null_count() == 0;
  };
  // 500 years and a nanosecond, which 64 bits of nanoseconds do not reach from 1970.
  const column day = column_of(type_id::date32, {182'621});
  const column instant = column_of(data_type::timestamp(time_unit::nanosecond), {-1});
  EXPECT_FALSE(matches(day, instant, days(182'621)));
  EXPECT_TRUE(matches(day, instant, time_tolerance(days(182'621), nanoseconds(1))));
  EXPECT_FALSE(matches(day, instant, 182'621));
  EXPECT_TRUE(matches(day, instant, 182'622));
  EXPECT_FALSE(matches(day, column_of(type_id::date32, {182'620}), hours(23)));

  const column one = column_of(type_id::int8, {1});
  EXPECT_TRUE(matches(decimals({"2.00"}), one, 1));
  EXPECT_FALSE(matches(decimals({"2.01"}), one, 1));
  EXPECT_TRUE(matches(decimals({"1.25"}), one, decimal::parse("0.25")));
  EXPECT_FALSE(matches(decimals({"1.25"}), one, decimal::parse("0.2499")));
  EXPECT_TRUE(matches(column_of(type_id::uint64, {uint64_max}), column_of(type_id::int64, {-1}),
                      decimal::parse("18446744073709551616")));

  const auto refuses = [&](error_kind kind, const std::string& cause, const column& left, const column& right,
                           decltype(asof_options::tolerance) limit) {
    return fails(kind, "asof_join", {cause}, [&] { matches(left, right, limit); });
  };
  const column real = column_of(type_id::float64, {1});
  EXPECT_TRUE(refuses(error_kind::type, "is a duration", one, one, seconds(1)));
  EXPECT_TRUE(refuses(error_kind::type, "give a duration", day, day, decimal{1}));
  EXPECT_TRUE(refuses(error_kind::type, "or a decimal", decimals({"1"}), one, 0.5));
  EXPECT_TRUE(refuses(error_kind::value, "negative", day, day, seconds(-1)));
  EXPECT_TRUE(refuses(error_kind::value, "negative", one, one, decimal{-1, 3}));
  EXPECT_TRUE(refuses(error_kind::type, "no exact distance", decimals({"1"}), real, 1));
  EXPECT_TRUE(refuses(error_kind::overflow, "would round", column_of(type_id::int64, {int64_max}), real, 1));
  EXPECT_TRUE(refuses(error_kind::overflow, "38 digits", column::of_decimals({decimal{1, 60}}), one, 1));
}

TEST_P(TypedKeys, RefusalsNameBothTypes) {
  const data_type months = data_type(type_id::int64).with_extension("period", "M");
  const data_type zoned = data_type::timestamp(time_unit::second, "UTC");
  const std::vector<std::pair<data_type, data_type>> pairs = {
      {zoned, data_type::timestamp(time_unit::second)},
      {zoned, type_id::date32},
      {type_id::string, type_id::int32},
      {encoded(type_id::string), data_type::decimal(15, 2)},
      {type_id::boolean, type_id::int8},
      {type_id::duration, type_id::time64},
      {type_id::duration, type_id::int64},
      {type_id::int8, interval_type()},
      {months, months.with_extension("period", "D")}};
  for (const auto& pair : pairs) {
    EXPECT_TRUE(fails(error_kind::type, "lower_bound", {pair.first.name(), pair.second.name()},
                      [&] { lower_bound(on, any_rows(pair.first, 1), any_rows(pair.second, 1)); }));
  }
  const column storage = column_of(type_id::int64, {3, 7});
  EXPECT_EQ(places_in(lower_bound(on, storage.as(months), storage)), (places{0, 1}));
  EXPECT_EQ(sort(on, storage.as(months)).type(), months);
}

}  // namespace
}  // namespace colwarp::test
