#include "tests/support/join_inputs.hpp"
#include "tests/support/typed_columns.hpp"

namespace colwarp::test {
namespace {

class JoinIndex : public join_test {
 protected:
  // Whether the probe and its marks give what a whole join does.
  AssertionResult probes_like_a_join(const table& left, const table& right, join_kind how, bool nulls_equal) {
    const join_index index(on, placed(right), {nulls_equal});
    const join_marks marks(on, index);
    const row_pairs pairs =
        random.one_in(2) ? index.probe(on, placed(left), how) : index.probe(on, left, how, marks);
    index.probe(on, placed(left), how, marks);
    AssertionResult result = same_pairs(pairs, join_indices(oracle, left, right, how, {nulls_equal}));
    if (result)
      result =
          same(marks.unmatched(on), join_indices(oracle, right, left, join_kind::anti, {nulls_equal}).left);
    return result << " for " << left[0].type() << " in an index of " << right[0].type() << ", how "
                  << static_cast<int>(how) << ", nulls_equal " << nulls_equal;
  }

  // Each in an index, probed by some of the others.
  void expect_to_match_across(const std::vector<column>& keys) {
    for (const column& right : keys) {
      for (const column& left : keys) {
        if (is_slow() && !random.one_in(std::ssize(keys))) continue;
        EXPECT_TRUE(probes_like_a_join({left}, {right}, join_kind::left, random.one_in(2)));
      }
    }
  }
};
COLWARP_TEST_ON_EVERY_BACKEND(JoinIndex);

TEST_P(JoinIndex, ProbesLikeAJoin) {
  const std::vector<table> pools{
      {int64_column(90, scattered)},
      {make({type_id::float32, 90, spread::special, nulls::sparse})},
      {random_text(random, type_id::string_view, 90, words::short_ones, nulls::sparse)},
      {random_of_any_type(random, data_type::dictionary(type_id::string), 90, nulls::sparse),
       random_decimals(random, data_type::decimal(38, 0), 90, nulls::sparse)}};
  for (const table& pool : pools) {
    for (const table& right : {pool.head(50), drawn_from(random, pool, 50), pool.head(0)})
      EXPECT_TRUE(probes_like_a_join(drawn_from(random, pool, 70), right, random.pick(probing_joins),
                                     random.one_in(2)));
  }
}

TEST_P(JoinIndex, RefusesTheSameKeyNamesInAnotherOrder) {
  const table right{{"a", column::of<int>({1})}, {"b", column::of<int>({2})}};
  const table swapped = right.select({"b", "a"});
  const join_index index(on, right);
  EXPECT_TRUE(fails(error_kind::value, "join_indices", {"key 0 is \"b\"", "same order"},
                    [&] { join_indices(on, swapped, right); }));
  EXPECT_TRUE(
      fails(error_kind::value, "join_index::probe", {"same order"}, [&] { index.probe(on, swapped); }));

  for (const table& left : {right, right.rename({{"a", "b"}, {"b", "c"}}), table{right[0], right[1]}})
    EXPECT_EQ(index.probe(on, left).left.size(), 1);
  EXPECT_EQ(join(on, swapped, right, {.on = {"b", "a"}, .right_on = {"a", "b"}}).rows(), 0);
}

TEST_P(JoinIndex, TakesNumbersOfOtherTypes) {
  const auto decimals = [](const data_type& type, const std::vector<std::optional<decimal>>& values) {
    return column::of_decimals(values, type);
  };
  const __int128_t huge = __int128_t{1} << 100;
  expect_to_match_across(
      {column::of<int8_t>({0, -1, 100, 44, null}),
       column::of<uint64_t>({0, uint64_max, 300, 100, uint64_t{1} << 63, (1UL << 53) + 1}),
       column::of<int64_t>({-1, int64_min, 300, null, (1L << 53) + 1, 1L << 53}),
       column::of<double>({-0.0, nan, 0.5, 100, 0x1p53, 0x1p63, -0x1p63, 0x1p64, 0x1p100, 0.1, null}),
       column::of<float>({nan, 0.5F, -1, 0.1F, 300, inf}),
       decimals(data_type::decimal(9, 2, 32), {decimal{50, 2}, decimal{-100, 2}, decimal{10, 2}, null}),
       decimals(data_type::decimal(20, 1), {decimal{5, 1}, decimal{1000, 1}, decimal{-11, 1}}),
       decimals(data_type::decimal(38, 0), {decimal{huge, 0}, decimal{huge + 100, 0}, decimal{-1, 0}, null}),
       decimals(data_type::decimal(38, 37), {decimal{0, 0}, decimal{-1, 0}, decimal{5, 1}, decimal{1, 37}}),
       decimals(data_type::decimal(5, -2, 64), {decimal{0, 0}, decimal{3, -2}}),
       column::zeros(data_type::null(), 2, true)});
}

TEST_P(JoinIndex, TakesTimesOfOtherUnitsAndTextOfOtherLayouts) {
  const auto times = [](time_unit unit, const std::vector<std::optional<int64_t>>& counts) {
    return column::of(counts).as(data_type::timestamp(unit));
  };
  expect_to_match_across({column::of<int>({0, -1, 1, 2'000'000}).as(type_id::date32),
                          times(time_unit::second, {-86'400, 86'401, 1, int64_max, null}),
                          times(time_unit::nanosecond, {86'400'000'000'000, 1'000'000'000, 1, 0, null})});
  const std::vector<std::optional<std::string>> some{"", "a text of more than 15 bytes", null, "short"};
  expect_to_match_across({column::of_text(some), column::of_text(some, type_id::string_view).slice(1, 3),
                          dictionary_of(column::of<int8_t>({3, 2, 1, null}), column::of_text(some), true),
                          column::zeros(data_type::null(), 2, true)});
}

TEST_P(JoinIndex, TakesHostKeysInPieces) {
  on = open_context(GetParam(), {.piece_bytes = 1000});
  const table pool{make({type_id::int64, 60, spread::any_bits, nulls::sparse})};
  for (const join_kind how : probing_joins)
    EXPECT_TRUE(probes_like_a_join(drawn_from(random, pool, 300), drawn_from(random, pool, 40), how, false));
}

TEST_P(JoinIndex, OwnsItsKeysAndOutlivesItsContext) {
  std::vector<int64_t> keys{int64_min, int64_max, 7};
  const join_index index(open_context(GetParam()), {column::view(keys)});
  keys = {0, 0, 0};
  EXPECT_EQ(index.rows(), 3);
  EXPECT_GE(index.size_bytes(), 24);
  EXPECT_TRUE(same(index.probe(on, {column::of<int>({0, 7})}, join_kind::left).right,
                   column::of<int64_t>({null, 2})));
}

TEST_P(JoinIndex, MarksAddUpOverBatchesAndByRow) {
  const join_index index(on, {column::of<int>({5, 6, 5, 7, 7, null})});
  const join_marks marks(on, index);
  const auto unmatched = [&] { return marks.unmatched(on).to_vector<int64_t>(); };
  index.probe(on, {column::of<int>({5, null})}, join_kind::anti, marks);
  EXPECT_EQ(unmatched(), (std::vector<int64_t>{1, 3, 4, 5}));
  marks.mark(on, column::of<int16_t>({3, null}));
  EXPECT_EQ(unmatched(), (std::vector<int64_t>{1, 4, 5}));
  EXPECT_TRUE(fails(error_kind::index, "join_marks::mark", {"right_rows[1] is -1", "6 rows"},
                    [&] { marks.mark(on, column::of<int>({4, -1})); }));
  index.probe(on, {column::of<int>({6})}, join_kind::inner, marks);
  EXPECT_EQ(unmatched(), (std::vector<int64_t>{4, 5}));
}

TEST_P(JoinIndex, RefusesBadArguments) {
  const table one{column::of<int>({1})};
  const join_index index(on, one);
  const auto refuses = [&](error_kind kind, const std::string& word, const std::function<void()>& call) {
    return fails(kind, "join_index::probe", {word}, call);
  };
  EXPECT_TRUE(refuses(error_kind::value, "marks", [&] { index.probe(on, one, join_kind::full); }));
  EXPECT_TRUE(refuses(error_kind::value, "2 columns", [&] { index.probe(on, {one[0], one[0]}); }));
  EXPECT_TRUE(refuses(error_kind::type, "string", [&] { index.probe(on, {column::of_text({"1"})}); }));
  EXPECT_TRUE(refuses(error_kind::value, "another index",
                      [&] { index.probe(on, one, join_kind::inner, join_marks(on, join_index(on, one))); }));
  EXPECT_TRUE(refuses(error_kind::value, "backend",
                      [&] { index.probe(context::open(GetParam() == "cpu" ? "reference" : "cpu"), one); }));
  EXPECT_TRUE(fails(error_kind::type, "join_index", {"no order"},
                    [&] { join_index(on, {column::zeros(bytes_type(4), 1)}); }));
}

}  // namespace
}  // namespace colwarp::test
