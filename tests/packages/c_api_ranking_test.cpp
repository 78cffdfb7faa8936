#include <array>
#include <memory>

#include "colwarp/rank.hpp"
#include "colwarp/top_k.hpp"
#include "tests/packages/c_api_test.hpp"

namespace colwarp::test {
namespace {

class CApiRanking : public c_api_test {};
COLWARP_TEST_ON(CApiRanking, "cuda", "cpu");

TEST_P(CApiRanking, FindsTheTopOfAColumn) {
  const colwarp_column* groups = in(keys);
  EXPECT_TRUE(same(made(colwarp_top_k, in(values), 7, nullptr, 0, 0), top_k(oracle, values, 7)));
  const unsigned options = COLWARP_ASCENDING | COLWARP_NULLS_FIRST | COLWARP_NAN_AS_NULL;
  EXPECT_TRUE(same(made(colwarp_top_k_indices, in(values), 40, &groups, 1, options),
                   top_k_indices(oracle, values, 40, {false, null_order::first, true}, {keys})));
}

TEST_P(CApiRanking, FindsTheTopOfATable) {
  using owned = std::unique_ptr<colwarp_table, decltype(&colwarp_table_release)>;
  const std::array names{"key", "value"};
  const std::array<const colwarp_column*, 2> columns{in(keys), in(values)};
  colwarp_table* handle = nullptr;
  check(colwarp_table_create(names.data(), columns.data(), 2, &handle));
  const owned rows(handle, colwarp_table_release);

  const std::array<colwarp_sort_key, 2> by{{{"key", COLWARP_ASCENDING, {}}, {"value", 0, {}}}};
  const column expected = top_k_indices(oracle, {keys, values}, 9, {{0, {.descending = false}}, {1}});
  EXPECT_TRUE(same(made(colwarp_table_top_k_indices, rows.get(), 9, by.data(), 2, nullptr, 0, 0), expected));

  check(colwarp_table_top_k(c, rows.get(), 9, by.data(), 2, nullptr, 0, 0, &handle));
  const owned best(handle, colwarp_table_release);
  colwarp_column* found = nullptr;
  check(colwarp_table_column_at(best.get(), 1, &found));
  EXPECT_TRUE(same(out(found), gather(oracle, values, expected)));
}

TEST_P(CApiRanking, TakesEitherFlagOfAPairButNotBoth) {
  const unsigned upward = COLWARP_ASCENDING | COLWARP_NULLS_LAST;
  EXPECT_TRUE(same(made(colwarp_argsort, in(values), upward), argsort(oracle, values)));
  EXPECT_TRUE(same(made(colwarp_top_k_indices, in(values), 7, nullptr, 0, upward),
                   top_k_indices(oracle, values, 7, {.descending = false})));
  EXPECT_TRUE(same(made(colwarp_rank, in(values), COLWARP_RANK_MIN, nullptr, 0, upward),
                   rank(oracle, values, {.nulls = rank_nulls::last})));

  colwarp_column* result = nullptr;
  for (const unsigned opposite : {COLWARP_DESCENDING, COLWARP_NULLS_FIRST}) {
    const unsigned both = upward | opposite;
    const char* named = opposite == COLWARP_DESCENDING ? "COLWARP_ASCENDING" : "COLWARP_NULLS_LAST";
    EXPECT_TRUE(refuses(colwarp_sort(c, in(values), both, &result), COLWARP_ERROR_VALUE, named));
    EXPECT_TRUE(
        refuses(colwarp_top_k(c, in(values), 1, nullptr, 0, both, &result), COLWARP_ERROR_VALUE, named));
    EXPECT_TRUE(refuses(colwarp_rank(c, in(values), COLWARP_RANK_MIN, nullptr, 0, both, &result),
                        COLWARP_ERROR_VALUE, named));
  }
}

TEST_P(CApiRanking, Ranks) {
  for (const auto& [in_c, in_cpp] : {std::pair(COLWARP_RANK_MIN, rank_method::min),
                                     {COLWARP_RANK_MAX, rank_method::max},
                                     {COLWARP_RANK_DENSE, rank_method::dense},
                                     {COLWARP_RANK_ORDINAL, rank_method::ordinal},
                                     {COLWARP_RANK_AVERAGE, rank_method::average}})
    EXPECT_TRUE(same(made(colwarp_rank, in(keys), in_c, nullptr, 0, 0), rank(oracle, keys, {in_cpp})));

  const colwarp_column* by = in(keys);
  for (const auto& [flag, nulls] :
       {std::pair(COLWARP_NULLS_FIRST, rank_nulls::first), {COLWARP_NULLS_LAST, rank_nulls::last}}) {
    const unsigned options = flag | COLWARP_DESCENDING | COLWARP_NAN_AS_NULL;
    EXPECT_TRUE(same(made(colwarp_rank, in(values), COLWARP_RANK_MIN, &by, 1, options),
                     rank(oracle, values, {rank_method::min, true, nulls, true, {keys}})));
  }

  colwarp_column* result = nullptr;
  EXPECT_TRUE(refuses(colwarp_rank(c, by, static_cast<colwarp_rank_method>(7), nullptr, 0, 0, &result),
                      COLWARP_ERROR_VALUE, "method is 7"));
}

}  // namespace
}  // namespace colwarp::test
