#include "colwarp/top_k.hpp"

#include "kernels/top_k/sample_steps.hpp"
#include "tests/support/backend_test.hpp"
#include "tests/support/orderings.hpp"
#include "tests/support/typed_columns.hpp"

namespace colwarp::test {
namespace {

class TopK : public backend_test {
 protected:
  top_order any_order() {
    const ordering order = any_ordering(random);
    return {order.descending, order.nulls, order.nan_as_null};
  }

  void expect_agreement(const column& values, int64_t k, top_order order, const table& groups = {}) {
    SCOPED_TRACE(text(values.type(), ", ", values.size(), " rows, k ", k, ", ",
                      shown({order.descending, order.nulls, order.nan_as_null})));
    EXPECT_TRUE(same(top_k_indices(on, place(values), k, order, placed(groups)),
                     top_k_indices(oracle, values, k, order, groups)));
    if (values.size() > 1000) return;  // the values only follow the indices
    EXPECT_TRUE(same(top_k(on, place(values), k, order, groups), top_k(oracle, values, k, order, groups)));
  }

  table placed(const table& rows) {
    return detail::map_columns(rows, [&](const column& each) { return place(each); });
  }

  column matrix_of(const column& elements, int64_t rows, int64_t columns) {
    return copy(oracle, column({.type = data_type::matrix_row(elements.type(), columns),
                                .size = rows,
                                .values = elements.row_address(0)}));
  }

  static column numbers(const std::vector<cell>& values) { return column_of(type_id::int64, values); }
};
COLWARP_TEST_ON_EVERY_BACKEND(TopK);

TEST_P(TopK, PutsNullsLastAndKeepsTheOrderOfTies) {
  const column score = numbers({null, 4, 9, null, 4, -2});
  EXPECT_TRUE(same(top_k(on, score, 50), numbers({9, 4, 4, -2, null, null})));
  EXPECT_TRUE(same(top_k_indices(on, score, 5, {.descending = false}), numbers({5, 1, 4, 2, 0})));
  EXPECT_TRUE(same(top_k_indices(on, score, 3, {.nulls = null_order::first}), numbers({0, 3, 2})));
  const table best = top_k(on, {{"id", numbers({0, 1, 2, 3, 4, 5})}, {"score", score}}, 3, {{1}});
  EXPECT_TRUE(same(best["id"], numbers({2, 1, 4})));
  EXPECT_TRUE(
      same(top_k_indices(on, score, 2, {}, {numbers({7, null, 3, 7, 7, null})}), numbers({4, 0, 1, 5, 2})));
}

// A null and the type's last value have the same sortable key.
TEST_P(TopK, TellsNullsFromTheEndsOfAType) {
  for (const int size : {30, 300, 600}) {
    std::vector<cell> rows(size, null);
    rows[10] = rows[25] = int64_min;
    rows[20] = int64_max;
    EXPECT_TRUE(same(top_k_indices(on, numbers(rows), 4), numbers({20, 10, 25, 0})));
    std::vector<cell> largest(size, uint64_max);
    largest[29] = null;
    largest[0] = 0;
    EXPECT_TRUE(same(top_k_indices(on, column_of(type_id::uint64, largest), 2, {.nulls = null_order::first}),
                     numbers({29, 1})));
  }
}

TEST_P(TopK, AgreesWithTheReferenceForEveryOrderedType) {
  for (const data_type& type : ordered_types()) {
    for (const int64_t size : {random.between(0, 64), random.between(65, 700)})
      expect_agreement(make_any(type, size), random.pick({0, 1, 5, 32, 100}), any_order());
  }
  for (const data_type& type :
       {data_type(type_id::string), data_type::decimal(38, 2), data_type::dictionary(type_id::float32),
        data_type::dictionary(type_id::string, type_id::int8, true)})
    expect_agreement(random_of_any_type(random, type, 200, nulls::sparse), 30, any_order());
}

TEST_P(TopK, ComparesTextAndWideDecimalsWithASample) {
  for (const column& values :
       {random_text(random, random.pick(text_types), 8200, random.pick({words::few, words::short_ones}),
                    nulls::sparse),
        random_decimals(random, data_type::decimal(38, 0), 8200, nulls::sparse, random.pick({2, 38}))})
    expect_agreement(values, 300, any_order());
}

TEST_P(TopK, StreamsLongColumnsInAnyOrder) {
  for (int round = 0; round < (is_slow() ? 4 : 8); ++round) {
    const data_type type =
        std::array{type_id::float64, type_id::bfloat16, type_id::int32, type_id::uint8}[round % 4];
    const column values = make_any(type, random.between(4000, is_slow() ? 14'000 : 30'000));
    const column input =
        random.one_in(2) ? values : sort(context::open("cpu"), values, any_ordering(random)).to_host();
    expect_agreement(input, random.pick({1, 7, 100, is_slow() ? 300 : 1024}), any_order());
  }
}

// Whole tiles without a bitmap take a shorter path, which tells ties from the bound less finely.
TEST_P(TopK, StreamsWholeTilesOfEveryWidth) {
  for (const type_id type : {type_id::int8, type_id::bfloat16, type_id::float32, type_id::uint64}) {
    for (const spread values : {spread::ties, spread::special, spread::any_bits})
      expect_agreement(make({type, random.between(12'300, 16'000), values}), random.pick({1, 50, 400}),
                       any_order());
  }
}

// The bound comes to rest on each of these values, among others of both signs that share its key or lie
// beside.
TEST_P(TopK, ScreensRowsAtZerosInfinitiesAndNans) {
  constexpr std::array<std::uint16_t, 12> bits = {0,      0x8000, 1,      0x8001, 0x3f80, 0xbf80,
                                                  0x7f80, 0xff80, 0x7f81, 0xff81, 0x7fc0, 0xffff};
  for (const std::uint16_t usual : bits) {
    std::vector<std::uint16_t> values(is_slow() ? 2600 : 5000, usual);
    for (std::size_t row = 2100; row < values.size(); row += values.size() / 70)
      values[row] = random.pick(bits);
    const column input({.type = type_id::bfloat16, .size = std::ssize(values), .values = values.data()});
    for (const bool descending : {false, true}) expect_agreement(input, 90, {.descending = descending});
  }
}

// Each tile in turn holds the one best row, so the order of tiles may skip none and repeat none.
TEST_P(TopK, ReadsEveryTileOnce) {
  constexpr int tile = 4096;
  for (int tiles = 1; tiles <= (is_slow() ? 4 : 15); ++tiles) {
    std::vector<std::int64_t> values(tiles * tile + 5);
    std::vector<cell> expected;
    for (int i = 0; i < tiles; ++i) {
      values[i * tile + 77] = 1;
      expected.emplace_back(i * tile + 77);
    }
    expected.emplace_back(0);
    EXPECT_TRUE(same(top_k_indices(on, column::view(values), tiles + 1), numbers(expected))) << tiles;
  }
}

TEST_P(TopK, KeepsTiesInOrderFromRoundToRound) {
  expect_agreement(make({type_id::float32, 70'000, spread::ties, nulls::half}), 40, any_order());
  if (is_slow()) return;
  expect_agreement(make({type_id::int64, 70'001, spread::wide}), 1024, any_order());
  expect_agreement(matrix_of(make({type_id::bfloat16, 140'002, spread::special}), 2, 70'001), 50,
                   any_order());
}

// A later round takes its first bound from a few winners of each part, which may be nulls or the worst of
// all.
TEST_P(TopK, BoundsTheWinnersOfManyParts) {
  const int64_t size = is_slow() ? 25'000 : 600'000;
  for (const nulls missing : {nulls::no_bitmap, nulls::runs, nulls::all}) {
    const column values =
        make({random.pick({type_id::int16, type_id::float64}), size, spread::wide, missing});
    expect_agreement(values, random.pick({1, 3, 100}), any_order());
    if (is_slow()) continue;
    expect_agreement(sort(context::open("cpu"), values, any_ordering(random)).to_host(),
                     random.pick({100, 1024}), any_order());
  }
}

TEST_P(TopK, TakesALargeK) {
  expect_agreement(make_any(type_id::int16, 1500), 1025, any_order());
  expect_agreement(make_any(type_id::int8, 20'000), 1100, any_order());
  expect_agreement(make_any(type_id::float32, 300), int64_max, any_order());
}

// With the best rows at exactly the places that a sample draws, its likely bound lets too few through.
TEST_P(TopK, RecoversFromABoundThatIsTooTight) {
  constexpr int64_t size = 20'000;
  constexpr int64_t stride = 25;  // as likely_bound chooses it
  std::vector<int64_t> drawn(size / stride);
  for (int64_t i = 0; i < std::ssize(drawn); ++i) drawn[i] = detail::draw_sample_row::row_of(i, stride);
  std::vector<int> values(size);
  for (const int64_t row : drawn) values[row] = static_cast<int>(random.between(1, 1000));
  expect_agreement(column::view(values), 1100, {.descending = true});
}

TEST_P(TopK, OrdersATableBySeveralKeys) {
  for (const int64_t size : {0, 200, 9000}) {
    const table rows{make({type_id::int8, size, spread::ties, nulls::sparse}),
                     make_any(type_id::float16, size), make_any(type_id::boolean, size)};
    for (const top_keys& keys : {top_keys{}, top_keys{{2, any_order()}, {0, any_order()}}}) {
      const table found = top_k(on, placed(rows), 20, keys);
      const column expected = top_k_indices(oracle, rows, 20, keys);
      for (std::size_t i = 0; i < rows.size(); ++i)
        EXPECT_TRUE(same(found[i], gather(oracle, rows[i], expected)));
      if (is_slow()) continue;
      EXPECT_TRUE(same(top_k_indices(on, rows, 20, keys), expected));
    }
  }
}

TEST_P(TopK, BoundsRowsByAFirstKeyWithoutNulls) {
  for (const spread values : {spread::ties, spread::special, spread::any_bits}) {
    const data_type type = random.pick({type_id::uint8, type_id::bfloat16, type_id::int32, type_id::float64});
    const int64_t size = random.between(8192, 9000);
    const table rows{make({type, size, values}), make_any(type_id::int8, size)};
    const top_keys keys{{0, {.descending = random.one_in(2)}}, {1, any_order()}};
    EXPECT_TRUE(same(top_k_indices(on, placed(rows), 7, keys), top_k_indices(oracle, rows, 7, keys))) << type;
  }
}

TEST_P(TopK, KeepsKOfEachGroup) {
  for (const int64_t size : {0, 1, 300, 9000}) {
    const column labels =
        make({type_id::int8, size, random.pick({spread::ties, spread::wide}), nulls::sparse});
    expect_agreement(make_any(type_id::float16, size), random.between(1, 2), any_order(), {labels});
  }
  const table groups{random_text(random, type_id::string, 300, words::few), make_any(type_id::boolean, 300)};
  expect_agreement(make_any(type_id::int32, 300), 25, any_order(), groups);
  expect_agreement(make_any(type_id::int32, 300), int64_max, any_order(),
                   {column::zeros(type_id::int8, 300)});
}

TEST_P(TopK, WorksAlongTheRowsOfAMatrix) {
  for (const auto& [rows, columns, k] : std::vector<std::array<int64_t, 3>>{{0, 9, 2},
                                                                            {3, 0, 2},
                                                                            {3, 9, 0},
                                                                            {40, 8, 2},
                                                                            {5, 32, 70},
                                                                            {5, 33, 32},
                                                                            {3, 512, 8},
                                                                            {5, 65, 33},
                                                                            {2, 4099, 50},
                                                                            {2, 1100, 1030}}) {
    const data_type element =
        random.pick({type_id::float32, type_id::bfloat16, type_id::int8, type_id::uint64});
    const column elements = make({element, rows * columns, random.pick(all_spreads)});
    expect_agreement(matrix_of(elements, rows, columns), k, any_order());
  }
  expect_agreement(make({data_type::matrix_row(type_id::float32, 70), 9, spread::any_bits, nulls::half}), 3,
                   {});
  expect_agreement(matrix_of(random_decimals(random, data_type::decimal(38, 0), 12), 3, 4), 2, {});

  const column logits = matrix_of(column_of(type_id::float32, {1, nan, 3, 5, 4, 5}), 2, 3);
  EXPECT_TRUE(same(top_k_indices(on, logits, 2), matrix_of(numbers({1, 2, 0, 2}), 2, 2)));
  EXPECT_TRUE(
      same(top_k_indices(on, logits, 2, {.nan_as_null = true}), matrix_of(numbers({2, 0, 0, 2}), 2, 2)));
}

TEST_P(TopK, RefusesBadArguments) {
  const column values = numbers({1, 2});
  const column matrix = matrix_of(values, 1, 2);
  EXPECT_TRUE(fails(error_kind::value, "top_k", {"k", "-1"}, [&] { top_k(on, values, -1); }));
  EXPECT_TRUE(fails(error_kind::value, "top_k", {"k", "-1"}, [&] { top_k(on, matrix, -1); }));
  EXPECT_TRUE(fails(error_kind::value, "top_k_indices", {"groups"},
                    [&] { top_k_indices(on, values, 1, {}, {numbers({1})}); }));
  EXPECT_TRUE(
      fails(error_kind::value, "top_k", {"matrix", "groups"}, [&] { top_k(on, matrix, 1, {}, {values}); }));
  EXPECT_TRUE(fails(error_kind::type, "top_k", {"no order"},
                    [&] { top_k(on, make_any(data_type::opaque(3), 2), 1); }));
  EXPECT_TRUE(fails(error_kind::index, "top_k", {"column 1"}, [&] { top_k(on, table{values}, 1, {{1}}); }));
}

}  // namespace
}  // namespace colwarp::test
