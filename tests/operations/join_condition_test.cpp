#include <algorithm>

#include "tests/support/backend_test.hpp"
#include "tests/support/typed_columns.hpp"

namespace colwarp::test {
namespace {

constexpr std::array every_kind_of_join = {join_kind::inner, join_kind::left, join_kind::right,
                                           join_kind::full,  join_kind::semi, join_kind::anti,
                                           join_kind::cross};

class join_with_where : public backend_test {
 protected:
  using numbers = std::vector<std::optional<int64_t>>;

  static column integers(const numbers& values) { return column::of(values); }
  static numbers read(const column& values) { return values.to_vector<std::optional<int64_t>>(); }

  context in_pieces_of(int64_t bytes) const { return open_context(GetParam(), {.piece_bytes = bytes}); }

  // Keys are below `keys`, or with 0 all different.
  table side(int64_t size, int64_t keys) {
    numbers values(size);
    for (int64_t row = 0; row < size; ++row) {
      if (!random.one_in(20)) values[row] = keys == 0 ? row : random.between(0, keys - 1);
    }
    return {{"key", integers(values)},
            {"x", make({type_id::int32, size, spread::whole, nulls::sparse})},
            {"word", random_text(random, type_id::string, size, words::few, nulls::sparse)}};
  }

  void expect_the_reference(const context& where, const table& left, const table& right,
                            join_options options) {
    if (options.how != join_kind::cross) options.on = {"key"};
    const table expected = join(oracle, left, right, options);
    const table actual = join(where, left, right, options);
    ASSERT_EQ(actual.names(), expected.names());
    for (std::size_t place = 0; place < expected.size(); ++place)
      ASSERT_TRUE(same(actual[place], expected[place]))
          << expected.name(place) << " of kind " << static_cast<int>(options.how);
  }

  const table bids{{"key", integers({1, 2, 3, 1})}, {"price", integers({50, 50, 50, null})}};
  const table asks{{"key", integers({1, 2, 1, 1, 4})}, {"price", integers({60, 20, 10, 70, 99})}};
  const expression dearer = col("price_right") > col("price");
};

TEST_P(join_with_where, is_part_of_the_match) {
  const auto joined = [&](join_kind how) {
    return join(on, bids, asks, {.on = {"key"}, .how = how, .where = dearer});
  };
  EXPECT_EQ(read(joined(join_kind::inner)["price_right"]), (numbers{60, 70}));
  EXPECT_EQ(read(joined(join_kind::left)["price_right"]), (numbers{60, 70, null, null, null}));
  EXPECT_EQ(read(joined(join_kind::right)["price"]), (numbers{50, 50, null, null, null}));
  const table full = joined(join_kind::full);
  EXPECT_EQ(read(full["key"]), (numbers{1, 1, 2, 3, 1, 2, 1, 4}));
  EXPECT_EQ(read(full["price_right"]), (numbers{60, 70, null, null, null, 20, 10, 99}));
  EXPECT_EQ(read(joined(join_kind::semi)["key"]), (numbers{1}));
  EXPECT_EQ(read(joined(join_kind::anti)["key"]), (numbers{2, 3, 1}));
  const table crossed = join(on, bids, asks, {.how = join_kind::cross, .where = dearer & (col("key") == 3)});
  EXPECT_EQ(read(crossed["key_right"]), (numbers{1, 1, 4}));
}

TEST_P(join_with_where, may_read_no_column) {
  EXPECT_EQ(join(on, bids, asks, {.on = {"key"}, .where = true}).rows(), 7);
  EXPECT_EQ(join(on, bids, asks, {.on = {"key"}, .how = join_kind::full, .where = lit(null)}).rows(), 9);
}

TEST_P(join_with_where, finds_a_partner_in_a_later_piece) {
  numbers prices(700, 10);
  prices.back() = 60;
  const table many{{"key", integers(numbers(700, 1))}, {"price", integers(prices)}};
  const table anti =
      join(in_pieces_of(10'000), bids, many, {.on = {"key"}, .how = join_kind::anti, .where = dearer});
  EXPECT_EQ(read(anti["price"]), (numbers{50, 50, null}));
}

TEST_P(join_with_where, agrees_with_the_reference_in_any_pieces) {
  const expression where = (col("x") < col("x_right")) | (col("word") == col("word_right"));
  for (const join_kind how : every_kind_of_join) {
    for (const int64_t keys : {0, 6}) {
      const table left = side(random.pick({0, 1, 70, 90}), 8);
      const table right = side(random.pick({0, 40, 90}), keys);
      expect_the_reference(in_pieces_of(random.pick({20'000, 200'000})), left, right,
                           {.how = how, .nulls_equal = random.one_in(2), .where = where});
    }
  }
}

// A much smaller left side is hashed, and here pieces start and end inside its runs and tiles.
TEST_P(join_with_where, agrees_with_the_reference_for_a_long_right_side) {
  expect_the_reference(in_pieces_of(100'000), side(12, 4), side(1 << 14, 30).drop({"word"}),
                       {.how = join_kind::left, .where = col("x") == col("x_right")});
}

// Only where the hashed left keys are unique do the pairs stay in the order of the right rows.
TEST_P(join_with_where, marks_left_rows_from_a_long_right_side) {
  const table right = side(1 << 14, random.pick({9, 300})).drop({"word"});
  for (const int64_t keys : {0, 4}) {
    expect_the_reference(in_pieces_of(100'000), side(12, keys), right,
                         {.how = random.pick({join_kind::semi, join_kind::anti}),
                          .nulls_equal = random.one_in(2),
                          .where = (col("x") < col("x_right")) & (col("x_right") < 0)});
  }
}

TEST_P(join_with_where, names_the_first_left_row_that_fails_beside_a_long_right_side) {
  numbers keys(1 << 14, 2);
  keys.back() = 1;
  const table right{{"key", integers(keys)}, {"x", column::zeros(type_id::int64, std::ssize(keys))}};
  const table left{{"key", integers({1, 2})}};
  EXPECT_TRUE(fails(error_kind::value, "join", {"left row 0 with right row 16383"}, [&] {
    join(on, left, right, {.on = {"key"}, .how = join_kind::semi, .where = col("key") % col("x") > 0});
  }));
  // Every right row has a partner here.
  const table kept = join(on, left, right, {.on = {"key"}, .how = join_kind::semi, .where = col("key") > 1});
  EXPECT_EQ(read(kept["key"]), (numbers{2}));
}

TEST_P(join_with_where, holds_only_a_piece_of_the_candidates) {
  if (is_slow()) GTEST_SKIP() << "the reference takes all pairs at once, and emulators are slow";
  constexpr int64_t size = 400;
  numbers counted(size);
  for (int64_t row = 0; row < size; ++row) counted[row] = row;
  const table rows{{"key", integers(numbers(size, 7))}, {"x", integers(counted)}};
  const expression next = col("x") + 1 == col("x_right");
  for (const join_options& options :
       {join_options{.how = join_kind::cross, .where = next}, join_options{.on = {"key"}, .where = next}}) {
    const context limited = in_pieces_of(1 << 18);
    EXPECT_EQ(join(limited, rows, rows, options).rows(), size - 1);
    EXPECT_LT(limited.memory().peak_bytes, size * size * 8);
  }
}

TEST_P(join_with_where, names_both_rows_of_a_pair_that_fails) {
  const expression ratio = col("price").floor_divide(col("price_right") - 20) > 0;
  EXPECT_TRUE(fails(error_kind::value, "join", {"row 3 ", "divides by zero", "left row 1 with right row 1"},
                    [&] { join(in_pieces_of(100), bids, asks, {.on = {"key"}, .where = ratio}); }));
  EXPECT_NO_THROW(on.wait());
  // Rows whose keys differ are never computed.
  EXPECT_EQ(join(on, bids, asks, {.on = {"key"}, .where = lit(1) % (col("price_right") - 99) < 0}).rows(), 7);
}

TEST_P(join_with_where, refuses_a_bad_condition_even_without_rows) {
  const auto refuses = [&](error_kind kind, const std::vector<std::string>& words, const expression& where) {
    return fails(kind, "join", words, [&] { join(on, bids.head(0), asks, {.on = {"key"}, .where = where}); });
  };
  EXPECT_TRUE(refuses(error_kind::value, {"\"price_rihgt\"", "\"price_right\""}, col("price_rihgt") > 0));
  EXPECT_TRUE(refuses(error_kind::type, {"int64", "not bool"}, col("price") + 1));
  EXPECT_TRUE(refuses(error_kind::value, {"column object"}, asks["price"] > 0));
  EXPECT_TRUE(fails(error_kind::value, "join", {"\"price\"", "two columns"}, [&] {
    join(on, bids, asks, {.on = {"key"}, .how = join_kind::semi, .suffix = "", .where = col("price") > 0});
  }));
}

COLWARP_TEST_ON_EVERY_BACKEND(join_with_where);

}  // namespace
}  // namespace colwarp::test
