// Rows of text, dictionaries and nested types: making, moving and reading them.
#include "tests/support/backend_test.hpp"
#include "tests/support/typed_columns.hpp"

namespace colwarp::test {
namespace {

using texts = std::vector<std::optional<std::string>>;

std::vector<data_type> types_with_children() {
  const data_type point = data_type::structure({{"x", type_id::float32}, {"name", type_id::string_view}});
  const data_type entry =
      data_type::structure({{"key", type_id::string, false}, {"value", type_id::boolean}});
  std::vector<data_type> types(text_types.begin(), text_types.end());
  types.insert(types.end(), {data_type::dictionary(type_id::string, type_id::int8),
                             data_type::dictionary(point, type_id::uint64, true), point,
                             data_type::structure({}), data_type::list({"item", point}),
                             data_type::large_list({"item", data_type::list({"item", type_id::int16})}),
                             data_type::fixed_size_list({"item", type_id::large_string}, 3),
                             data_type::map({"entries", entry, false})});
  return types;
}

class Layouts : public backend_test {
 protected:
  column with_own_rows(const data_type& type, const column& own, int64_t size, std::vector<column> children) {
    column_parts parts = on.upload(own).wait().parts();
    parts.type = type;
    parts.size = size;
    for (column& child : children) child = on.upload(child);
    return make_column(on, parts, children);
  }
};
COLWARP_TEST_ON_EVERY_BACKEND(Layouts);

TEST_P(Layouts, RowsMoveAsOnTheReference) {
  for (const data_type& type : types_with_children()) {
    for (const int64_t size : {0, 1, 70, is_slow() ? 1100 : 9000}) {
      SCOPED_TRACE(text(type, " x ", size));
      const column rows = random_of_any_type(random, type, size, random.pick(all_null_patterns));
      EXPECT_TRUE(same(on.upload(place(rows)), rows));
      EXPECT_TRUE(same(copy(on, place(rows)), rows));
      std::vector<std::optional<int>> numbers(random.pick({size / 9, 2 * size + 1}));
      for (auto& number : numbers)
        number = random.one_in(9) ? std::nullopt : std::optional(random.between(-1, size));
      const column indices = column::of(numbers);
      EXPECT_TRUE(same(gather(on, place(rows), indices, out_of_range::null),
                       gather(oracle, rows, indices, out_of_range::null)));
      const column mask = make({type_id::boolean, size, spread::uniform, nulls::sparse});
      EXPECT_TRUE(same(filter(on, place(rows), mask), filter(oracle, rows, mask)));
      EXPECT_TRUE(same(lag(on, place(rows), 2), lag(oracle, rows, 2)));
    }
  }
}

TEST_P(Layouts, HugeAndEmptyRowsAmongShortOnes) {
  for (const data_type& type : text_types) {
    for (const nulls missing : {nulls::no_bitmap, nulls::runs}) {
      const column rows = random_text(random, type, is_slow() ? 200 : 3000, words::few_huge, missing);
      std::vector<int64_t> numbers(rows.size() / random.pick({1, 5}));
      for (int64_t& number : numbers) number = random.between(0, rows.size() - 1);
      const texts all = rows.to_vector<std::optional<std::string>>();
      texts expected;
      for (const int64_t number : numbers) expected.push_back(all[number]);
      EXPECT_TRUE(gather(on, place(rows), column::view(numbers)).to_vector<std::optional<std::string>>() ==
                  expected)
          << type;
    }
  }
}

// Rows start at every place within a word, and lie at both ends of their buffer.
TEST_P(Layouts, TextOfEveryLengthIsCopiedBetweenRunsOfEmptyRows) {
  std::vector<std::string> all(is_slow() ? 160 : 1400);
  for (std::size_t length = 0; length < all.size(); ++length) {
    for (std::size_t i = 0; i < length; ++i) all[length] += static_cast<char>(random.between(1, 127));
  }
  std::vector<int64_t> numbers{1, 2, std::ssize(all) - 1};
  for (int64_t i = 0; i < std::ssize(all); ++i) {
    numbers.insert(numbers.end(), random.pick({0, 0, 0, 0, 1, 31, 32, 65}), 0);
    numbers.push_back(random.one_in(2) ? random.between(1, 9) : i);
  }
  texts expected;
  for (const int64_t number : numbers) expected.emplace_back(all[number]);
  for (const data_type& type : text_types) {
    const column rows = place(column::of_text(texts(all.begin(), all.end()), type));
    EXPECT_TRUE(gather(on, rows, column::view(numbers)).to_vector<std::optional<std::string>>() == expected)
        << type;
  }
}

TEST_P(Layouts, ValuesAreReadBack) {
  const texts cities{"Oslo", {}, "", std::string("a\0b", 3), "longer than twelve bytes"};
  for (const data_type& type : text_types) {
    const column rows = on.upload(column::of_text(cities, type));
    EXPECT_EQ(rows.to_vector<std::optional<std::string>>(), cities);
    EXPECT_EQ(rows.at(4).as<std::string>(), cities[4]);
    EXPECT_TRUE(rows.at(1).is_null());
    EXPECT_TRUE(
        fails(error_kind::value, "to_vector", {"row 1 is null"}, [&] { rows.to_vector<std::string>(); }));
    EXPECT_TRUE(fails(error_kind::type, "to_vector", {"std::string"}, [&] { rows.to_vector<int>(); }));
  }
  const column coded =
      on.upload(dictionary_of(column::of<std::int8_t>({2, {}, 1, 0}), column::of<double>({0.5, {}, 2.5})));
  EXPECT_EQ(coded.to_vector<std::optional<double>>(), (std::vector<std::optional<double>>{2.5, {}, {}, 0.5}));
  EXPECT_EQ(coded.at(0).as<double>(), 2.5);
  for (const int bits : {32, 64, 128}) {
    const column prices = on.upload(
        column::of_decimals({decimal::parse("-7.25"), decimal::parse("3")}, data_type::decimal(9, 2, bits)));
    EXPECT_EQ(prices.to_vector<decimal>()[1].to_string(), "3.00");
    EXPECT_EQ(prices.at(0).as<double>(), -7.25);
  }
  EXPECT_TRUE(fails(error_kind::value, "of_decimals", {"0.125", "decimal128(9, 2)"},
                    [] { column::of_decimals({decimal::parse("0.125")}, data_type::decimal(9, 2)); }));
}

TEST_P(Layouts, WhatPointsOutsideTheChildrenIsRefused) {
  const column bytes = column::zeros(type_id::uint8, 20);
  for (const auto& [offsets, words] :
       {std::pair{std::vector{0, 5, 4}, "offset 2"}, {{-1, 5, 6}, "is -1"}, {{0, 5, 21}, "is 21"}}) {
    EXPECT_TRUE(fails(error_kind::value, "column", {words, "20"},
                      [&] { with_own_rows(type_id::string, column::view(offsets), 2, {bytes}); }));
  }
  for (const std::vector<int>& view :
       {std::vector{-1, 0, 0, 0}, {13, 0, 1, 0}, {13, 0, 0, 8}, {13, 0, 0, -1}}) {
    EXPECT_TRUE(fails(error_kind::value, "column", {"view at row 0"},
                      [&] { with_own_rows(type_id::string_view, column::view(view), 1, {bytes}); }));
  }
  const data_type coded = data_type::dictionary(type_id::uint8);
  EXPECT_TRUE(fails(error_kind::index, "column", {"row 1 is 20", "20 entries"},
                    [&] { with_own_rows(coded, column::of<int>({3, 20}), 2, {bytes}); }));
  EXPECT_TRUE(fails(error_kind::value, "column", {"has 20 rows, but needs 21"}, [&] {
    with_own_rows(data_type::structure({{"a", type_id::uint8}}), bytes, 21, {bytes});
  }));
}

TEST_P(Layouts, AResultKeepsNoBorrowedMemory) {
  std::vector<double> entries{0.5, 1.5};
  const column taken =
      gather(on, dictionary_of(column::of<int>({1, 0}), column::view(entries)), column::of<int>({0})).wait();
  entries[1] = 9;
  EXPECT_EQ(taken.to_vector<double>(), std::vector{1.5});
}

TEST_P(Layouts, TablesKeepTheirNamesAndMetadata) {
  table rows{{"city", column::of<std::string>({"Oslo", "Lima"})}, {"rain", column::of<int>({7, 0})}};
  rows.metadata() = {{"source", "gauge"}};
  const table kept = filter(on, rows, column::of<bool>({false, true}));
  EXPECT_EQ(kept.names(), (std::vector<std::string>{"city", "rain"}));
  EXPECT_EQ(kept.metadata(), rows.metadata());
  EXPECT_EQ(kept["city"].to_vector<std::string>(), std::vector<std::string>{"Lima"});
  EXPECT_EQ(
      rows.rename({{"rain", "mm"}}).select({"mm", "city"}).drop({"city"}).head(1)["mm"].to_vector<int>(),
      std::vector{7});
  EXPECT_TRUE(fails(error_kind::value, "table", {"\"snow\"", "\"city\", \"rain\""}, [&] { rows["snow"]; }));
  EXPECT_TRUE(
      fails(error_kind::value, "table", {"two columns", "city"}, [&] { rows.rename({{"rain", "city"}}); }));
}

}  // namespace
}  // namespace colwarp::test
