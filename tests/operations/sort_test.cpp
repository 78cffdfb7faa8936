#include <algorithm>
#include <numeric>

#include "tests/support/ordered_test.hpp"

namespace colwarp::test {
namespace {

const int64_t radix_edge = radix_tile(4, 4);

class Sort : public ordered_test {
 protected:
  AssertionResult pairs_agree(const column& keys, const column& values, ordering order) {
    const keyed_columns actual = sort_pairs(on, place(keys), place(values), order);
    return same({actual.keys, actual.values},
                table{sort(oracle, keys, order), gather(oracle, values, argsort(oracle, keys, order))})
           << " of pairs with values of " << values.type().name();
  }

  // Keys, indices and pairs.
  AssertionResult agrees(const column& keys, ordering order = {}) {
    const column indices = argsort(oracle, keys, order);
    const column expected = sort(oracle, keys, order);
    const column values = make({random.pick({type_id::int32, type_id::uint64}), keys.size()});
    const keyed_columns pairs = sort_pairs(on, place(keys), place(values), order);
    return same({sort(on, place(keys), order), argsort(on, place(keys), order), pairs.keys, pairs.values},
                {expected, indices, expected, gather(oracle, values, indices)})
           << " of sort, argsort and the two of sort_pairs, for " << keys.size() << " x "
           << keys.type().name() << ", " << shown(order);
  }

  AssertionResult agrees(const recipe& made, key_shape shape, ordering order) {
    return agrees(random_keys(random, made, shape), order) << ", " << text(made, ", ", shape);
  }
};
COLWARP_TEST_ON_EVERY_BACKEND(Sort);

TEST_P(Sort, EveryTypeInEveryOrdering) {
  for (const data_type& type : ordered_types()) {
    for (const ordering order : all_orderings()) {
      ASSERT_TRUE(agrees(any_recipe(random, type, random.between(2, 1500)), key_shape::any, order));
    }
  }
}

TEST_P(Sort, EveryTypeInEveryShape) {
  for (const data_type& type : ordered_types()) {
    for (const key_shape shape : all_key_shapes) {
      ASSERT_TRUE(agrees(any_recipe(random, type, random.between(2, 1500)), shape, any_ordering(random)));
    }
  }
}

TEST_P(Sort, EveryShapeOverSeveralTiles) {
  for (const key_shape shape : all_key_shapes) {
    for (const bool descending : {false, true}) {
      const recipe made{random.pick({type_id::int16, type_id::int32, type_id::int64, type_id::float32}),
                        random.between(2 * radix_edge, 3 * radix_edge)};
      ASSERT_TRUE(agrees(made, shape, {.descending = descending}));
    }
  }
}

TEST_P(Sort, EdgeSizes) {
  for (const data_type type : {type_id::int8, type_id::uint32, type_id::float64}) {
    const int64_t width = type.row_bytes();
    for (const int64_t size :
         edge_sizes({radix_tile(width, 0), radix_tile(width, 4), radix_tile(width, 8)})) {
      ASSERT_TRUE(agrees({type, size, spread::any_bits, random.pick({nulls::no_bitmap, nulls::sparse})},
                         key_shape::any, any_ordering(random)));
    }
  }
}

// The number of passes decides which buffer the result ends in.
TEST_P(Sort, EveryNumberOfSignificantBits) {
  for (int bits = 1; bits <= 64; bits += bits % 8 == 1 ? 7 : 1) {
    std::vector<std::uint64_t> keys(700);
    std::ranges::generate(keys, [&] { return random.bits() >> (64 - bits); });
    ASSERT_TRUE(agrees(column::view(keys), any_ordering(random))) << bits << " bits";
  }
}

TEST_P(Sort, SpecialFloatsKeepTheirBits) {
  for (const data_type& type : float_types()) {
    for (const ordering order : all_orderings()) {
      const column zeros_and_nans = column_of(type, {0.0, -nan, -0.0, nan, -0.0, 0.0, -nan});
      ASSERT_TRUE(agrees(zeros_and_nans, order));
      ASSERT_TRUE(agrees(concatenated({make({type, 200, spread::special, nulls::sparse}), zeros_and_nans,
                                       make({type, 50, spread::ties}), column_of(type, {inf, -inf})}),
                         order));
    }
  }
}

TEST_P(Sort, NullsAreNotTheLimitsOfTheType) {
  for (const ordering order : all_orderings()) {
    ASSERT_TRUE(
        agrees(column_of(type_id::int64, {null, int64_max, int64_min, null, int64_min, int64_max}), order));
    ASSERT_TRUE(agrees(column_of(type_id::uint8, {255, null, 0, 255, null, 0}), order));
  }
}

TEST_P(Sort, EveryNullPattern) {
  for (const nulls missing : all_null_patterns) {
    for (const null_order where : {null_order::first, null_order::last}) {
      ASSERT_TRUE(
          agrees({random.pick({type_id::int16, type_id::float32}), radix_edge + 77, spread::special, missing},
                 key_shape::any, {random.one_in(2), where}));
    }
  }
}

TEST_P(Sort, EqualKeysKeepTheirOrderInBothDirections) {
  const column keys = make({type_id::float32, 3 * radix_edge + 5, spread::ties});
  const std::vector<float> values = keys.to_vector<float>();
  for (const bool descending : {false, true}) {
    std::vector<int64_t> expected(values.size());
    std::iota(expected.begin(), expected.end(), 0);
    std::ranges::stable_sort(expected, {}, [&](int64_t row) {
      return values[static_cast<std::size_t>(row)] * (descending ? -1.0F : 1.0F);
    });
    EXPECT_TRUE(same(argsort(on, keys, {.descending = descending}), column::view(expected)));
  }
}

// Such a key rides in the row numbers while they are sorted by the last key.
TEST_P(Sort, ANarrowKeyWithoutNullsBeforeTheLast) {
  for (const type_id narrow : {type_id::boolean, type_id::int8, type_id::uint16, type_id::float32}) {
    const int64_t size = narrow == type_id::float32 ? radix_edge + 5 : random.between(0, 1500);
    const table rows{
        make({type_id::int8, size, spread::ties, nulls::sparse}),
        make({narrow, size, spread::ties, nulls::no_bitmap}),
        make({type_id::int16, size, spread::any_bits, random.pick({nulls::no_bitmap, nulls::sparse})})};
    const table placed{place(rows[0]), place(rows[1]), place(rows[2])};
    const ordering order{.descending = random.one_in(2)};
    for (const sort_keys& keys : {sort_keys{{1, order}, {2}}, sort_keys{{0}, {1, order}, {2}}})
      EXPECT_TRUE(same(argsort(on, placed, keys), argsort(oracle, rows, keys))) << rows[1].type().name();
  }
}

TEST_P(Sort, ManyTiles) {
  EXPECT_TRUE(agrees({type_id::uint32, many_rows(), spread::any_bits}, key_shape::any, {}));
  EXPECT_TRUE(agrees({type_id::int16, many_rows() / 2, spread::uniform, nulls::sparse}, key_shape::lopsided,
                     {.descending = true}));
}

TEST_P(Sort, ValuesOfAnyType) {
  for (const data_type& value_type : payload_types()) {
    for (const nulls missing : {nulls::no_bitmap, nulls::half}) {
      const int64_t size = random.one_in(4) ? radix_edge + 9 : random.between(1, 1500);
      const recipe keys = any_recipe(random, random.pick(ordered_types()), size);
      const ordering order = any_ordering(random);
      ASSERT_TRUE(pairs_agree(make(keys), make({value_type, size, spread::any_bits, missing}), order))
          << keys << ", " << shown(order);
    }
  }
}

TEST_P(Sort, LeavesItsInputAlone) {
  const column keys = make({type_id::int32, radix_edge + 3, spread::any_bits});
  const column placed = place(keys, placement::packed);
  sort(on, placed).wait();
  argsort(on, placed).wait();
  sort_pairs(on, placed, placed).values.wait();
  EXPECT_TRUE(same(placed, keys));
}

TEST_P(Sort, WritesToOut) {
  for (const data_type type : {type_id::boolean, type_id::int8, type_id::float32}) {
    for (const nulls missing : {nulls::no_bitmap, nulls::sparse}) {
      const recipe made{type, random.between(2, 600), spread::uniform, missing};
      SCOPED_TRACE(made);
      const column keys = make(made);
      const column values = make(made);
      const keyed_columns pairs = sort_pairs(oracle, keys, values);
      ASSERT_TRUE(
          writes_to_any_output(pairs.keys, [&](const column& out) { return sort(on, keys, {}, out); }));
      ASSERT_TRUE(writes_to_any_output(argsort(oracle, keys),
                                       [&](const column& out) { return argsort(on, keys, {}, out); }));
      ASSERT_TRUE(writes_to_any_output(
          pairs.keys, [&](const column& out) { return sort_pairs(on, keys, values, {}, out).keys; }));
      ASSERT_TRUE(writes_to_any_output(
          pairs.values, [&](const column& out) { return sort_pairs(on, keys, values, {}, {}, out).values; }));
    }
  }
}

TEST_P(Sort, CheckSortedPassesSortedRows) {
  for (const data_type& type : ordered_types()) {
    for (const ordering order : all_orderings()) {
      const recipe made = any_recipe(random, type, random.pick({0, 1, 2, 700}));
      ASSERT_NO_THROW(check_sorted(on, place(sorted(make(made), order)), order))
          << made << ", " << shown(order);
    }
  }
}

TEST_P(Sort, CheckSortedNamesTheFirstRowOutOfOrder) {
  for (const int64_t row : around({2, 32, 64, 256, 1024, 2048, 4096})) {
    for (const int64_t rows_after : {0, 3000}) {
      std::vector<std::int32_t> values(static_cast<std::size_t>(row), 5);
      while (std::ssize(values) <= row + rows_after) values.push_back(values.back() - 1);
      ASSERT_TRUE(fails(error_kind::value, "check_sorted", {text("row ", row, " ")},
                        [&] { check_sorted(on, place(column::view(values))); }));
    }
  }
}

TEST_P(Sort, CheckSortedFollowsTheOrdering) {
  const column values = column_of(type_id::float32, {0.0, -0.0, 0.0, inf, null, nan});
  const auto fails_at = [&](int64_t row, ordering order) {
    return fails(error_kind::value, "check_sorted", {text("row ", row, " ")},
                 [&] { check_sorted(on, place(values), order); });
  };
  EXPECT_TRUE(fails_at(5, {}));
  EXPECT_TRUE(fails_at(4, {.nulls = null_order::first}));
  EXPECT_TRUE(fails_at(3, {.descending = true}));
  EXPECT_NO_THROW(check_sorted(on, place(values), {.nan_as_null = true}));
}

}  // namespace
}  // namespace colwarp::test
