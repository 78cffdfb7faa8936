// Sort, merge, search and gather on several columns at once.

#include "tests/support/join_inputs.hpp"
#include "tests/support/ordered_test.hpp"
#include "tests/support/typed_columns.hpp"

namespace colwarp::test {
namespace {

class Tables : public ordered_test {
 protected:
  std::vector<data_type> with_payloads(std::vector<data_type> types) {
    types.insert(types.end(), {random.pick(payload_types()), type_id::int64});
    return types;
  }

  AssertionResult sorts_agree(const table& rows, const sort_keys& keys) {
    AssertionResult check = same(argsort(on, place(rows), keys), argsort(oracle, rows, keys));
    if (check) check = same(sort(on, place(rows), keys), sort(oracle, rows, keys));
    return check << " for " << shown(rows, keys);
  }

  AssertionResult merges_agree(const std::vector<table>& tables, const sort_keys& keys) {
    std::vector<table> placed;
    for (const table& rows : tables) placed.push_back(place(rows));
    AssertionResult check = same(merge_indices(on, placed, keys), merge_indices(oracle, tables, keys));
    if (check) check = same(merge(on, placed, keys), merge(oracle, tables, keys));
    for (const table& rows : tables) check << "\n  " << shown(rows, keys);
    return check;
  }

  AssertionResult merges_agree(const std::vector<int64_t>& sizes, int key_count) {
    const std::vector<data_type> types = with_payloads(any_key_types(key_count));
    const sort_keys keys = any_keys(key_count);
    std::vector<table> tables;
    for (const int64_t size : sizes) tables.push_back(in_order(make_table(types, size), keys));
    return merges_agree(tables, keys);
  }

  AssertionResult bounds_agree(const table& rows, const table& queries, const sort_keys& keys) {
    return same({lower_bound(on, place(rows), place(queries), keys),
                 upper_bound(on, place(rows), place(queries), keys)},
                table{lower_bound(oracle, rows, queries, keys), upper_bound(oracle, rows, queries, keys)})
           << " of the two bounds, for " << shown(queries, {}) << " among " << shown(rows, keys);
  }
};
COLWARP_TEST_ON_EVERY_BACKEND(Tables);

TEST_P(Tables, SortBySeveralKeysInMixedOrders) {
  for (int round = 0; round < 30; ++round) {
    const int key_count = 1 + round % 5;
    const int64_t size = round < 3 ? round : random.between(3, 1500);
    ASSERT_TRUE(sorts_agree(make_table(with_payloads(any_key_types(key_count)), size), any_keys(key_count)));
  }
}

// Few rows are sorted by counting, in a launch for each factor of 32, unless there is no room for that.
TEST_P(Tables, SortAroundTheEdgesOfFewRows) {
  const context without_room = open_context(GetParam(), {.piece_bytes = 1});
  for (const int64_t size : {1, 32, 33, 192, 193, 512, 1024, 1025, 32'768, 32'769}) {
    if (size > 193 && is_slow()) break;
    const table pool{random_text(random, random.pick(text_types), 9, words::short_ones, nulls::sparse),
                     random_decimals(random, data_type::decimal(30, 2), 9, nulls::sparse)};
    table rows = make_table(any_key_types(1), size);
    rows.append_columns(drawn_from(random, pool, size));
    const sort_keys keys = any_keys(3);
    const column expected = argsort(oracle, rows, keys);
    EXPECT_TRUE(same(argsort(on, place(rows), keys), expected)) << shown(rows, keys);
    if (size <= 33) {
      EXPECT_TRUE(same(argsort(without_room, rows, keys), expected)) << shown(rows, keys);
    }
  }
}

TEST_P(Tables, SortOverSeveralTiles) {
  for (const key_shape shape : {key_shape::all_equal, key_shape::lopsided, key_shape::around_zero}) {
    const int64_t size = 2 * radix_tile(4, 8) + 1;
    const table rows = {random_keys(random, {type_id::int32, size, spread::uniform, nulls::sparse}, shape),
                        make({type_id::float32, size, spread::special, nulls::runs})};
    ASSERT_TRUE(sorts_agree(rows, {{0, any_ordering(random)}, {1, any_ordering(random)}})) << shape;
  }
}

TEST_P(Tables, NoKeysMeansEveryColumn) {
  const table rows = make_table({type_id::int8, type_id::boolean, type_id::float32}, 900);
  const sort_keys each = {{0}, {1}, {2}};
  const table ordered = sort(oracle, rows, each);
  EXPECT_TRUE(same(sort(on, rows), ordered));
  EXPECT_TRUE(same(argsort(on, rows), argsort(oracle, rows, each)));
  EXPECT_TRUE(same(merge(on, std::vector{ordered, ordered}), merge(oracle, {ordered, ordered}, each)));
  EXPECT_TRUE(same(upper_bound(on, ordered, rows), upper_bound(oracle, ordered, rows, each)));
  EXPECT_NO_THROW(check_sorted(on, ordered));
}

TEST_P(Tables, TheLastOf64KeysStillDecides) {
  const column tied = column::zeros(type_id::int8, 300);
  table rows(63, tied);
  rows.push_back(make({type_id::int16, tied.size()}));
  const table ordered = in_order(rows, {});
  EXPECT_TRUE(same(argsort(on, rows), argsort(oracle, rows.back())));
  EXPECT_TRUE(merges_agree({ordered, ordered}, {}));
  EXPECT_TRUE(bounds_agree(ordered, rows, {}));
}

TEST_P(Tables, MergeAnyNumber) {
  for (const std::size_t count : {1U, 2U, 3U, 5U, 17U}) {
    for (int key_count = 1; key_count <= 4; ++key_count) {
      std::vector<int64_t> sizes;
      while (sizes.size() < count) sizes.push_back(random.one_in(5) ? 0 : random.between(1, 600));
      ASSERT_TRUE(merges_agree(sizes, key_count));
    }
  }
}

TEST_P(Tables, MergeEmptyAndLopsidedTables) {
  const std::vector<std::vector<int64_t>> cases = {
      {0}, {0, 0, 0}, {0, 70}, {70, 0}, {1, 9000}, {9000, 0, 2}, {5000, 4000, 7, 3000, 1}};
  for (const std::vector<int64_t>& sizes : cases) {
    for (const int key_count : {1, 2}) ASSERT_TRUE(merges_agree(sizes, key_count));
  }
}

TEST_P(Tables, MergeEdgeSizes) {
  for (const int64_t size : edge_sizes({merge_tile(8, false), merge_tile(8, true)})) {
    const int64_t first = random.between(0, size);
    ASSERT_TRUE(merges_agree(std::vector{first, size - first}, 2));
  }
}

TEST_P(Tables, MergeKeepsEarlierTablesFirst) {
  const std::vector<table> tables(5, table(2, column::zeros(type_id::int32, 1500)));
  const std::vector<int64_t> rows = merge_indices(on, tables, any_keys(2)).to_vector<int64_t>();
  ASSERT_EQ(rows.size(), 7500U);
  for (int64_t expected = 0; const int64_t row : rows) ASSERT_EQ(row, expected++);
}

TEST_P(Tables, MergeOfUnsortedTablesStaysInBounds) {
  for (const int key_count : {1, 2, 3}) {
    const std::vector<data_type> types = with_payloads(any_key_types(key_count));
    const std::vector<table> tables = {place(make_table(types, 3000)), place(make_table(types, 5000)),
                                       place(make_table(types, 1000))};
    sort_keys keys = any_keys(key_count);
    for (sort_key& key : keys) key.order.assume_sorted = true;
    for (const int64_t row : merge_indices(on, tables, keys).to_vector<int64_t>()) {
      ASSERT_TRUE(0 <= row && row < 9000) << row;
    }
    EXPECT_EQ(merge(on, tables, keys).back().wait().size(), 9000);
  }
}

TEST_P(Tables, SearchBySeveralKeys) {
  for (int round = 0; const int64_t size : edge_sizes({3000})) {
    const int key_count = 1 + round++ % 4;
    const std::vector<data_type> types = with_payloads(any_key_types(key_count));
    const sort_keys keys = any_keys(key_count);
    const table rows = in_order(make_table(types, size), keys);
    ASSERT_TRUE(bounds_agree(rows, make_table(types, random.pick({0, 1, 300, 1025})), keys));
    ASSERT_TRUE(bounds_agree(rows, rows, keys));
  }
}

TEST_P(Tables, CheckSortedNamesTheFirstRowOutOfOrder) {
  for (int round = 0; round < 12; ++round) {
    const int key_count = 1 + round % 3;
    const sort_keys keys = any_keys(key_count);
    const table rows = in_order(make_table(with_payloads(any_key_types(key_count)), 1500), keys);
    ASSERT_NO_THROW(check_sorted(on, place(rows), keys)) << shown(rows, keys);
  }
  const table rows = {column_of(type_id::int8, {1, 1, 2, 2, 2, 0}),
                      column_of(type_id::float64, {5, 3, 9, null, 8, 1})};
  EXPECT_TRUE(fails(error_kind::value, "check_sorted", {"row 1 "}, [&] { check_sorted(on, rows); }));
  EXPECT_TRUE(fails(error_kind::value, "check_sorted", {"row 4 "},
                    [&] { check_sorted(on, rows, {{0}, {1, {.descending = true}}}); }));
  EXPECT_TRUE(fails(error_kind::value, "check_sorted", {"row 5 "}, [&] { check_sorted(on, rows, {{0}}); }));
}

TEST_P(Tables, GatherMovesEveryColumn) {
  const table rows = make_table(payload_types(), 101);
  const column indices = make({type_id::int16, 1500, spread::whole, nulls::sparse});
  for (const out_of_range policy : {out_of_range::null, out_of_range::wrap}) {
    table expected;
    for (const column& each : rows) expected.push_back(gather(oracle, each, indices, policy));
    EXPECT_TRUE(same(gather(on, place(rows), place(indices), policy), expected));
  }
}

TEST_P(Tables, ABadIndexReachesEveryGatheredColumn) {
  const table rows = make_table({type_id::int32, type_id::boolean, bytes_type(0), bytes_type(12)}, 5);
  for (std::size_t place = 0; place < rows.size(); ++place) {
    EXPECT_TRUE(fails(error_kind::index, "gather", {"77"},
                      [&] { gather(on, rows, column_of(type_id::int8, {0, 77, 4})).at(place).wait(); }));
  }
}

TEST_P(Tables, IndicesAreWrittenToOut) {
  const table rows = make_table({type_id::int8, type_id::float32}, 300);
  const sort_keys keys = any_keys(2);
  const table ordered = in_order(rows, keys);
  EXPECT_TRUE(writes_to_any_output(argsort(oracle, rows, keys),
                                   [&](const column& out) { return argsort(on, rows, keys, out); }));
  EXPECT_TRUE(writes_to_any_output(lower_bound(oracle, ordered, rows, keys), [&](const column& out) {
    return lower_bound(on, ordered, rows, keys, out);
  }));
  for (const std::size_t count : {1U, 2U, 3U}) {
    const std::vector<table> tables(count, ordered);
    EXPECT_TRUE(writes_to_any_output(merge_indices(oracle, tables, keys), [&](const column& out) {
      return merge_indices(on, tables, keys, out);
    }));
  }
}

}  // namespace
}  // namespace colwarp::test
