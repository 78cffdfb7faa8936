#include "tests/support/join_inputs.hpp"
#include "tests/support/typed_columns.hpp"

namespace colwarp::test {
namespace {

using maybe_rows = std::vector<std::optional<int64_t>>;

class Join : public join_test {
 protected:
  void expect_rows(const row_pairs& pairs, const maybe_rows& left, const maybe_rows& right) {
    EXPECT_EQ(pairs.left.to_vector<std::optional<int64_t>>(), left);
    EXPECT_EQ(pairs.right.to_vector<std::optional<int64_t>>(), right);
  }
};
COLWARP_TEST_ON_EVERY_BACKEND(Join);

TEST_P(Join, GivesEachKindsRowsInOrder) {
  const column left = column::of<int>({7, null, 5, 9, 7});
  const column right = column::of<int>({3, 7, null, 5, 7});
  const auto pairs = [&](join_kind how) { return join_indices(on, {left}, {right}, how); };
  expect_rows(pairs(join_kind::inner), {0, 0, 2, 4, 4}, {1, 4, 3, 1, 4});
  expect_rows(pairs(join_kind::left), {0, 0, 1, 2, 3, 4, 4}, {1, 4, null, 3, null, 1, 4});
  expect_rows(pairs(join_kind::right), {0, 0, 2, 4, 4, null, null}, {1, 4, 3, 1, 4, 0, 2});
  expect_rows(pairs(join_kind::full), {0, 0, 1, 2, 3, 4, 4, null, null}, {1, 4, null, 3, null, 1, 4, 0, 2});
  expect_rows(pairs(join_kind::semi), {0, 2, 4}, {});
  expect_rows(pairs(join_kind::anti), {1, 3}, {});
  expect_rows(join_indices(on, {left.slice(0, 2)}, {column::of_text({"a", "b", null})}, join_kind::cross),
              {0, 0, 0, 1, 1, 1}, {0, 1, 2, 0, 1, 2});
  expect_rows(join_indices(on, {left}, {right}, join_kind::inner, {.nulls_equal = true}), {0, 0, 1, 2, 4, 4},
              {1, 4, 2, 3, 1, 4});
}

TEST_P(Join, ComparesExactValues) {
  for (const type_id type : {type_id::float64, type_id::float32}) {
    expect_rows(join_indices(on, {column::of<double>({-0.0, -nan, inf, 0.0})},
                             {column_of(type, {nan, 0.0, -inf, -0.0})}),
                {0, 0, 1, 3, 3}, {1, 3, 0, 1, 3});
  }
  constexpr int64_t large = int64_t{1} << 60;
  expect_rows(join_indices(on, {column::of<int64_t>({large, large + 1, -1, int64_max, int64_min})},
                           {column::of<uint64_t>({uint64_max, uint64_t{1} << 63, large + 1, int64_max})}),
              {1, 3}, {2, 3});
}

TEST_P(Join, TakesEmptySidesAndTheNullType) {
  const column words = column::of_text({"a", null});
  const column numbers = column::of<int>({4, null});
  for (const join_kind how : keyed_joins) {
    for (const column& some : {words, numbers}) {
      const column none = some.slice(0, 0);
      EXPECT_TRUE(agrees({some}, {none}, how));
      EXPECT_TRUE(agrees({none}, {some}, how));
      EXPECT_TRUE(agrees({none}, {none}, how));
    }
  }
  expect_rows(join_indices(on, {words}, {numbers.slice(0, 0)}, join_kind::cross), {}, {});
  const column nothing = column::zeros(data_type::null(), 2, true);
  expect_rows(join_indices(on, {words}, {nothing}), {}, {});
  expect_rows(join_indices(on, {nothing}, {words}, join_kind::inner, {.nulls_equal = true}), {0, 1}, {1, 1});
}

TEST_P(Join, RefusesBadArguments) {
  const column one = column::of<int>({1});
  const auto refuses = [&](error_kind kind, const std::vector<std::string>& words, const table& left,
                           const table& right, join_kind how = join_kind::inner) {
    return fails(kind, "join_indices", words, [&] { join_indices(on, left, right, how); });
  };
  EXPECT_TRUE(refuses(error_kind::value, {"left_keys", "no columns"}, {}, {one}));
  EXPECT_TRUE(refuses(error_kind::value, {"2 columns", "has 1"}, {one, one}, {one}));
  EXPECT_TRUE(refuses(error_kind::value, {"right_keys[1]", "rows"}, {one, one}, {one, one.slice(0, 0)}));
  EXPECT_TRUE(refuses(error_kind::value, {"65 keys"}, table(65, one), table(65, one)));
  EXPECT_TRUE(refuses(error_kind::type, {"int32", "string"}, {one}, {column::of_text({"1"})}));
  EXPECT_TRUE(refuses(error_kind::type, {"right_keys[0]"}, {one}, {column::zeros(bytes_type(4), 1)}));
  EXPECT_TRUE(refuses(error_kind::value, {"how"}, {one}, {one}, static_cast<join_kind>(9)));
  EXPECT_TRUE(fails(error_kind::type, "is_in", {"x is int32", "values is string"},
                    [&] { is_in(on, one, column::of_text({"1"})); }));
}

TEST_P(Join, IsInIgnoresNullValues) {
  const column found = is_in(on, column::of_text({"a", null, "", "b"}), column::of_text({null, "b", ""}));
  EXPECT_TRUE(same(found, column::of<bool>({false, null, true, true})));
}

class JoinKernels : public join_test {};
COLWARP_TEST_ON_KERNELS(JoinKernels);

// Dense and scattered keys, unique or repeated, of which all, most, few or none match.
TEST_P(JoinKernels, AgreeAtAnyShareOfMatches) {
  for (const bool is_dense : {true, false}) {
    for (const int64_t repeats : {1, 3}) {
      const auto key = [&](int64_t id) { return is_dense ? 2 * id - 50 : scattered(id); };
      const column right = int64_column(100 * repeats, [&](int64_t row) { return key(row * 37 % 100); });
      for (const int64_t percent : {100, 90, 10, 0}) {
        const auto size = random.pick<int64_t>({255, 257, 2048, 2049, is_slow() ? 2500 : 9000});
        const column left = int64_column(size, [&](int64_t) {
          return key(random.between(0, 99)) + (random.between(0, 99) < percent ? 0 : 1);
        });
        EXPECT_TRUE(agrees({left}, {right}, join_kind::inner));
        EXPECT_TRUE(agrees({left}, {right}, random.pick(keyed_joins)));
      }
    }
  }
}

TEST_P(JoinKernels, AgreeOnEveryType) {
  std::vector<data_type> types = ordered_types();
  types.insert(types.end(), {data_type::decimal(9, 2, 32), data_type::decimal(38, 4),
                             data_type::dictionary(type_id::string), data_type::dictionary(type_id::int16)});
  for (const data_type& type : types) {
    const nulls missing = random.pick({nulls::no_bitmap, nulls::sparse, nulls::half});
    const table pool{type.is_primitive() && !type.is_decimal()
                         ? make({type, 80, random.pick(all_spreads), missing})
                         : random_of_any_type(random, type, 80, missing)};
    EXPECT_TRUE(agrees(drawn_from(random, pool, 150), drawn_from(random, pool, 40), random.pick(keyed_joins),
                       random.one_in(2)));
  }
}

TEST_P(JoinKernels, AgreeOnTextOfAnyLengthAndLayout) {
  for (const words kind : all_words) {
    const column pool = random_text(random, random.pick(text_types), 60, kind, nulls::sparse);
    const column other_layout =
        column::zeros(pool.type().is_string() ? type_id::string_view : type_id::binary, 0);
    const table right{concat(oracle, {other_layout, drawn_from(random, {pool}, 50)[0]})};
    for (const bool nulls_equal : {false, true})
      EXPECT_TRUE(agrees(drawn_from(random, {pool}, 130), right, random.pick(keyed_joins), nulls_equal));
  }
}

// Keys that pack densely, that pack into a hashed word, and that do not pack.
TEST_P(JoinKernels, AgreeOnSeveralKeys) {
  const auto key = [&](const data_type& type, spread values) {
    return make({type, 90, values, nulls::sparse});
  };
  const std::vector<table> pools{
      {key(type_id::int8, spread::ties), key(type_id::boolean, spread::ties),
       key(type_id::int64, spread::whole)},
      {key(type_id::int32, spread::any_bits), key(type_id::float16, spread::special)},
      {key(type_id::int64, spread::any_bits), key(type_id::float64, spread::special)},
      {random_text(random, type_id::string, 90, words::few, nulls::sparse), key(type_id::int16, spread::ties),
       random_text(random, type_id::binary_view, 90, words::short_ones)},
      table(64, key(type_id::int8, spread::ties))};
  for (const table& pool : pools) {
    for (const bool nulls_equal : {false, true}) {
      EXPECT_TRUE(agrees(drawn_from(random, pool, 140), drawn_from(random, pool, 50),
                         random.pick(keyed_joins), nulls_equal));
    }
  }
}

TEST_P(JoinKernels, ReserveNoKey) {
  const column all = column::of<uint64_t>({0, uint64_max - 1, null, uint64_max, 1});
  for (const int64_t first : {0, 1}) {
    for (const int64_t count : {2, 3, 4}) {
      for (const bool nulls_equal : {false, true})
        EXPECT_TRUE(agrees({all}, {all.slice(first, count)}, join_kind::full, nulls_equal));
    }
  }
}

TEST_P(JoinKernels, AgreeWhenOneKeyFillsSeveralTiles) {
  const column right = int64_column(5000, [](int64_t row) { return row % 10 == 0 ? row : -1; });
  const column left = int64_column(3000, [](int64_t row) { return row == 7 || row == 2990 ? -1 : 5 * row; });
  EXPECT_TRUE(agrees({left}, {right}, join_kind::inner));
  EXPECT_TRUE(agrees({left}, {right}, join_kind::full));
}

TEST_P(JoinKernels, AgreeWhenTheLeftSideIsInTheTable) {
  const table pool{make({type_id::int64, 3000, spread::any_bits, nulls::sparse})};
  const table right = drawn_from(random, pool.slice(0, 2000), long_right_side);
  const table left = drawn_from(random, pool.slice(1900, 200), 150);
  for (const join_kind how : {join_kind::inner, join_kind::full, join_kind::anti})
    EXPECT_TRUE(agrees(left, right, how, random.one_in(2)));
  EXPECT_TRUE(agrees(left.slice(0, 0), right, join_kind::right));
  EXPECT_TRUE(same(is_in(on, left[0], right[0]), is_in(oracle, left[0], right[0])));
}

TEST_P(JoinKernels, AgreeWhenALeftRowInTheTableHasOnePartner) {
  const auto key = [](int64_t number) { return scattered(number); };
  std::vector<cell> right = cells_of(int64_column(long_right_side, key));
  right[77] = {};
  std::vector<cell> left =
      cells_of(int64_column(300, [&](int64_t) { return key(random.between(-40, 200)); }));
  left[5] = {};
  left[6] = right[9];
  for (const bool has_two : {false, true}) {
    if (has_two) right.back() = right[9];
    for (const join_kind how : {join_kind::inner, join_kind::full}) {
      EXPECT_TRUE(agrees({column_of(type_id::int64, left)}, {column_of(type_id::int64, right)}, how,
                         random.one_in(2)));
    }
  }
}

// They are too few for an array of their range, which the other side makes worth a bitmap.
TEST_P(JoinKernels, AgreeOnKeysThatAreSparseInTheirRange) {
  const int64_t range = 70'000;
  const auto any_key = [&](int64_t) { return random.between(-5, range + 5); };
  for (const int64_t keys : {40, 3000}) {
    // Neighbours, which share a word of the bitmap, and both ends.
    const column few = int64_column(keys, [&](int64_t row) {
      return row < 20 ? 31 + row : row == 20 ? 0 : row == 21 ? range : 100 + 23 * row;
    });
    const table many{concat(oracle, {int64_column(long_right_side, any_key), few})};
    const table repeated{concat(oracle, {few, few.slice(3, 30)})};
    EXPECT_TRUE(agrees(many, {few}, join_kind::inner));
    EXPECT_TRUE(agrees(many, repeated, random.pick(keyed_joins)));
    EXPECT_TRUE(agrees(repeated, many, random.pick(keyed_joins)));
  }
}

TEST_P(JoinKernels, IsInAgrees) {
  for (const data_type& type : {data_type(type_id::int16), data_type(type_id::float64),
                                data_type(type_id::string), data_type::dictionary(type_id::string)}) {
    const table pool{random_of_any_type(random, type, 60, random.pick({nulls::no_bitmap, nulls::sparse}))};
    const column x = drawn_from(random, pool, 300)[0];
    const column values = drawn_from(random, pool, 20)[0];
    EXPECT_TRUE(same(is_in(on, place(x), place(values)), is_in(oracle, x, values))) << type;
  }
  const column x = make({type_id::int8, 70, spread::ties, nulls::sparse});
  const column values = column::of<double>({1, 0.5, -2});
  EXPECT_TRUE(writes_to_any_output(is_in(oracle, x, values),
                                   [&](const column& out) { return is_in(on, x, values, out); }));
}

class JoinTooBig : public backend_test {};
COLWARP_TEST_ON(JoinTooBig, "cuda", "hip", "cpu");

TEST_P(JoinTooBig, SaysHowManyRowsAndTheContextGoesOn) {
  const table equal{on.upload(column::zeros(type_id::int8, 1 << 20))};
  for (const join_kind how : {join_kind::inner, join_kind::cross}) {
    EXPECT_TRUE(fails(error_kind::memory, "", {"join_indices", "1099511627776 rows"},
                      [&] { join_indices(on, equal, equal, how); }));
  }
  EXPECT_EQ(join_indices(on, equal.head(2), equal.head(3)).left.size(), 6);
}

}  // namespace
}  // namespace colwarp::test
