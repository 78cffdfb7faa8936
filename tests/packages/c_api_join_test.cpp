#include <array>
#include <memory>

#include "colwarp/join.hpp"
#include "tests/packages/c_api_test.hpp"

namespace colwarp::test {
namespace {

class CApiJoin : public c_api_test {
 protected:
  using owned_table = std::unique_ptr<colwarp_table, decltype(&colwarp_table_release)>;

  owned_table table_in(const table& rows) {
    std::vector<const char*> names;
    std::vector<const colwarp_column*> columns;
    for (std::size_t place = 0; place < rows.size(); ++place) {
      names.push_back(rows.name(place).c_str());
      columns.push_back(in(rows[place]));
    }
    colwarp_table* result = nullptr;
    check(colwarp_table_create(names.data(), columns.data(), rows.size(), &result));
    return {result, colwarp_table_release};
  }

  void expect_join(const colwarp_join_options& wanted, unsigned options, const join_options& in_cpp) {
    colwarp_table* result = nullptr;
    check(colwarp_table_join(c, table_in(left).get(), table_in(right).get(), &wanted, options, &result));
    const owned_table owner(result, colwarp_table_release);
    const table expected = join(oracle, left, right, in_cpp);
    ASSERT_EQ(colwarp_table_column_count(result), expected.size());
    for (std::size_t place = 0; place < expected.size(); ++place) {
      colwarp_column* found = nullptr;
      check(colwarp_table_column_at(result, place, &found));
      EXPECT_EQ(colwarp_table_column_name(result, place), expected.name(place));
      EXPECT_TRUE(same(out(found), expected[place]));
    }
  }

  const table left{{"id", column::of<int>({7, {}, 8, 7})}, {"x", column::of<int>({1, 2, 3, 4})}};
  const table right{{"key", column::of<std::int64_t>({{}, 7, 9, 7})}, {"x", column::of<int>({4, 4, 2, 0})}};
};
COLWARP_TEST_ON(CApiJoin, "cuda", "hip", "cpu");

TEST_P(CApiJoin, TablesTakeEveryOption) {
  const std::array left_on{"id"};
  const std::array right_on{"key"};
  expect_join({}, 0, {});
  expect_join({.how = COLWARP_JOIN_CROSS}, 0, {.how = join_kind::cross});
  expect_join(
      {.how = COLWARP_JOIN_FULL,
       .on = left_on.data(),
       .right_on = right_on.data(),
       .key_count = 1,
       .suffix = "2"},
      COLWARP_NULLS_EQUAL,
      {.on = {"id"}, .how = join_kind::full, .right_on = {"key"}, .nulls_equal = true, .suffix = "2"});
}

TEST_P(CApiJoin, AConditionIsPartOfTheMatch) {
  std::array<colwarp_expression*, 3> made{};
  check(colwarp_expression_column("x", &made[0]));
  check(colwarp_expression_column("x_right", &made[1]));
  check(colwarp_expression_call("<", made.data(), 2, &made[2]));
  const std::array left_on{"id"};
  const std::array right_on{"key"};
  expect_join(
      {.how = COLWARP_JOIN_LEFT,
       .on = left_on.data(),
       .right_on = right_on.data(),
       .key_count = 1,
       .where = made[2]},
      0, {.on = {"id"}, .how = join_kind::left, .right_on = {"key"}, .where = col("x") < col("x_right")});
  for (colwarp_expression* each : made) colwarp_expression_release(each);
}

TEST_P(CApiJoin, RowNumbersOfEveryKind) {
  const colwarp_column* left_key = in(left["id"]);
  const colwarp_column* right_key = in(right["key"]);
  for (const auto& [how, kind] : {std::pair(COLWARP_JOIN_INNER, join_kind::inner),
                                  {COLWARP_JOIN_LEFT, join_kind::left},
                                  {COLWARP_JOIN_RIGHT, join_kind::right},
                                  {COLWARP_JOIN_FULL, join_kind::full},
                                  {COLWARP_JOIN_SEMI, join_kind::semi},
                                  {COLWARP_JOIN_ANTI, join_kind::anti},
                                  {COLWARP_JOIN_CROSS, join_kind::cross}}) {
    colwarp_column* left_rows = nullptr;
    colwarp_column* right_rows = in(keys);
    check(colwarp_join_indices(c, &left_key, &right_key, 1, how, 0, &left_rows, &right_rows));
    const row_pairs expected = join_indices(oracle, {left["id"]}, {right["key"]}, kind);
    EXPECT_TRUE(same(out(left_rows), expected.left));
    if (kind == join_kind::semi || kind == join_kind::anti) {
      EXPECT_EQ(right_rows, nullptr);
    } else {
      EXPECT_TRUE(same(out(right_rows), expected.right));
    }
  }
  EXPECT_TRUE(same(made(colwarp_is_in, left_key, right_key, 0), is_in(oracle, left["id"], right["key"])));
}

TEST_P(CApiJoin, MarksOutliveTheirIndex) {
  const colwarp_column* left_key = in(left["id"]);
  const colwarp_column* right_key = in(right["key"]);
  colwarp_join_index* index = nullptr;
  colwarp_join_marks* marks = nullptr;
  check(colwarp_join_index_create(c, &right_key, 1, 0, &index));
  check(colwarp_join_marks_create(c, index, &marks));
  EXPECT_EQ(colwarp_join_index_rows(index), 4);
  EXPECT_GT(colwarp_join_index_size_bytes(index), 0);

  colwarp_column* left_rows = nullptr;
  colwarp_column* right_rows = nullptr;
  check(colwarp_join_index_probe(c, index, &left_key, 1, COLWARP_JOIN_INNER, marks, 0, &left_rows,
                                 &right_rows));
  EXPECT_TRUE(same(out(left_rows), column_of(type_id::int64, {0, 0, 3, 3})));
  EXPECT_TRUE(same(out(right_rows), column_of(type_id::int64, {1, 3, 1, 3})));
  check(colwarp_join_index_probe(c, index, &left_key, 1, COLWARP_JOIN_ANTI, nullptr, 0, &left_rows, nullptr));
  EXPECT_TRUE(same(out(left_rows), column_of(type_id::int64, {1, 2})));
  colwarp_join_index_release(index);

  EXPECT_TRUE(same(made(colwarp_join_marks_unmatched, marks), column_of(type_id::int64, {0, 2})));
  check(colwarp_join_marks_mark(c, marks, in(column_of(type_id::int32, {2}))));
  EXPECT_TRUE(same(made(colwarp_join_marks_unmatched, marks), column_of(type_id::int64, {0})));
  colwarp_join_marks_release(marks);
}

TEST_P(CApiJoin, RefusesWhatItWouldMisread) {
  colwarp_table* result = nullptr;
  const auto status_of_join = [&](const colwarp_join_options& wanted, unsigned options = 0) {
    return colwarp_table_join(c, table_in(left).get(), table_in(right).get(), &wanted, options, &result);
  };
  const std::array<const char*, 2> names{"x", nullptr};
  EXPECT_TRUE(refuses(status_of_join({.on = names.data()}), COLWARP_ERROR_VALUE, "key_count is 0"));
  EXPECT_TRUE(refuses(status_of_join({.right_on = names.data()}), COLWARP_ERROR_VALUE, "key_count is 0"));
  EXPECT_TRUE(refuses(status_of_join({.key_count = 1}), COLWARP_ERROR_VALUE, "join.on is NULL"));
  EXPECT_TRUE(
      refuses(status_of_join({.on = names.data(), .key_count = 2}), COLWARP_ERROR_VALUE, "on[1] is NULL"));
  EXPECT_TRUE(refuses(status_of_join({.how = 7}), COLWARP_ERROR_VALUE, "how is 7"));
  EXPECT_TRUE(refuses(status_of_join({.reserved = {0, 5}}), COLWARP_ERROR_VALUE, "reserved[1] is 5"));
  EXPECT_TRUE(refuses(status_of_join({}, COLWARP_DESCENDING), COLWARP_ERROR_VALUE, "options"));
  EXPECT_EQ(result, nullptr);

  const colwarp_column* key = in(keys);
  EXPECT_TRUE(refuses(colwarp_join_indices(c, &key, &key, 1, COLWARP_JOIN_INNER, 0, nullptr, nullptr),
                      COLWARP_ERROR_VALUE, "left_rows is NULL"));
}

}  // namespace
}  // namespace colwarp::test
