#include "tests/support/ordered_test.hpp"
#include "tests/support/typed_columns.hpp"

namespace colwarp::test {
namespace {

constexpr std::array mask_types = {type_id::boolean, type_id::int8, type_id::uint8};
const int64_t filter_edge = filter_tile(8);

class Filter : public ordered_test {
 protected:
  // A byte mask holds any byte where it keeps a row.
  column mask_of(type_id type, int64_t size, double kept, nulls missing = nulls::no_bitmap) {
    column mask = make({type, size, spread::ties, missing});
    for (int64_t row = 0; row < size; ++row) {
      const auto truth = static_cast<std::uint64_t>(random.pick({1, 2, 128, 255}));
      if (is_valid(mask, row)) detail::reference::write_bits(mask, row, random.fraction() < kept ? truth : 0);
    }
    return mask;
  }

  column any_mask(int64_t size) {
    return mask_of(random.pick(mask_types), size, random.pick({0.02, 0.5, 0.98}),
                   random.pick({nulls::no_bitmap, nulls::no_bitmap, nulls::sparse, nulls::runs}));
  }

  AssertionResult agrees(const column& values, const column& mask) {
    return same(filter(on, place(values), place(mask)), filter(oracle, values, mask))
           << " for " << shown({values, mask}, {});
  }
};
COLWARP_TEST_ON_EVERY_BACKEND(Filter);

TEST_P(Filter, EveryRowWidth) {
  std::vector<data_type> types = payload_types();
  for (int64_t width = 1; width <= 33; ++width) types.push_back(bytes_type(width));
  for (const data_type& type : types) {
    for (const nulls missing : {nulls::no_bitmap, nulls::half}) {
      const int64_t size = random.between(1, 2 * filter_edge);
      ASSERT_TRUE(agrees(make({type, size, spread::any_bits, missing}), any_mask(size)));
    }
  }
  EXPECT_TRUE(agrees(make_any(data_type::matrix_row(type_id::float32, 3001), 70), any_mask(70)));
}

TEST_P(Filter, EdgeSizes) {
  for (const data_type type : {type_id::boolean, type_id::int8, type_id::float32, type_id::uint64}) {
    const int64_t own_tile = filter_tile(type.row_bytes());
    for (const int64_t size : edge_sizes({own_tile, 2 * own_tile})) {
      ASSERT_TRUE(agrees(make_any(type, size), any_mask(size)));
    }
  }
}

TEST_P(Filter, FromNoneKeptToAll) {
  for (const type_id mask_type : mask_types) {
    for (const double kept : {0.0, 0.0003, 0.5, 0.9997, 1.0}) {
      for (const type_id type : {type_id::boolean, type_id::int16, type_id::uint64}) {
        ASSERT_TRUE(
            agrees(make_any(type, 2 * filter_edge + 9), mask_of(mask_type, 2 * filter_edge + 9, kept)))
            << kept;
      }
    }
  }
}

TEST_P(Filter, MasksInEveryPlacementWithEveryNullPattern) {
  const column values = make({type_id::int32, filter_edge + 70, spread::any_bits, nulls::sparse});
  for (const type_id mask_type : {type_id::boolean, type_id::uint8}) {
    for (const nulls missing : all_null_patterns) {
      const column mask = mask_of(mask_type, values.size(), 0.7, missing);
      const column expected = filter(oracle, values, mask);
      for (const placement how : all_placements) {
        ASSERT_TRUE(same(filter(on, values, place(mask, how)), expected)) << how << ", " << shown({mask}, {});
      }
    }
  }
}

TEST_P(Filter, ManyTiles) {
  const int64_t size = std::max(many_rows(), 70 * filter_edge);
  EXPECT_TRUE(agrees(make({type_id::uint64, size}), mask_of(type_id::uint8, size, 0.5)));
  EXPECT_TRUE(agrees(make({type_id::int8, size, spread::uniform, nulls::half}),
                     mask_of(type_id::boolean, size, 0.9, nulls::runs)));
}

TEST_P(Filter, ANullMaskDropsItsRowAndANullValueStays) {
  const column values = column_of(type_id::int32, {1, null, 3, 4, null, 6});
  for (const type_id mask_type : mask_types) {
    EXPECT_TRUE(same(filter(on, values, place(column_of(mask_type, {1, 1, null, 0, 0, 1}))),
                     column_of(type_id::int32, {1, null, 6})));
  }
}

TEST_P(Filter, Tables) {
  for (const int64_t size : {int64_t{0}, int64_t{1}, int64_t{300}, filter_edge + 1}) {
    const table rows = make_table(payload_types(), size);
    for (const column& mask : {any_mask(size), mask_of(type_id::boolean, size, 0)}) {
      table expected;
      for (const column& each : rows) expected.push_back(filter(oracle, each, mask));
      ASSERT_TRUE(same(filter(on, place(rows), place(mask)), expected)) << size;
    }
  }
}

// These move in one launch, or in several once they are too many for it.
TEST_P(Filter, ManyColumnsWithoutNulls) {
  for (const int64_t size : {1025, is_slow() ? 3000 : 300'001}) {
    table rows{random_text(random, type_id::string_view, size, words::few)};
    for (const int bytes : {1, 2, 3, 4, 8, 16}) {
      for (int copy = 0; copy < (size == 1025 ? 4 : 1); ++copy)
        rows.push_back(make({bytes_type(bytes), size}));
    }
    for (const double kept : {0.02, 0.9}) {
      const column mask = mask_of(type_id::boolean, size, kept);
      EXPECT_TRUE(same(filter(on, place(rows), place(mask)), filter(oracle, rows, mask))) << size;
    }
  }
}

TEST_P(Filter, TablesWithTextInEveryLayout) {
  for (const int64_t size : {0, 4100}) {
    table rows{make({.type = type_id::int16, .size = size})};
    for (const data_type& type : std::span(text_types).first(3))
      rows.push_back(random_text(random, type, size, words::short_ones, nulls::sparse));
    // Few views have their bytes copied, and many share them.
    for (const double kept : {0.0, 0.1, 0.6}) {
      const column mask = mask_of(random.pick(mask_types), size, kept, nulls::sparse);
      const table placed = detail::map_columns(rows, [&](const column& each) { return place(each); });
      EXPECT_TRUE(same(filter(on, placed, place(mask)), filter(oracle, rows, mask)));
    }
  }
}

TEST_P(Filter, FewViewsShareOnlySmallBuffers) {
  for (const std::size_t length : {20, 20'000}) {
    const std::string text(length, 'x');
    const column source =
        on.upload(column::of_text({text, text, text, text, "a", "b", "c", "d"}, type_id::string_view));
    const column kept = filter(on, table{source}, column::of<int8_t>({1, 0, 0, 0, 0, 0, 0, 0}))[0];
    EXPECT_TRUE(same(kept, source.slice(0, 1)));
    if (GetParam() == "reference") continue;
    EXPECT_EQ(kept.children()[0].row_address(0) == source.children()[0].row_address(0), length == 20);
  }
}

TEST_P(Filter, WritesToTheStartOfOut) {
  for (const data_type& type : {data_type(type_id::boolean), data_type(type_id::int64), bytes_type(5)}) {
    for (const nulls missing : {nulls::no_bitmap, nulls::half}) {
      const recipe made{type, 700, spread::any_bits, missing};
      SCOPED_TRACE(made);
      const column values = make(made);
      const column mask = mask_of(random.pick(mask_types), made.size, 0.4);
      const column expected = filter(oracle, values, mask);
      ASSERT_TRUE(
          writes_to_any_output(expected, [&](const column& out) { return filter(on, values, mask, out); }));

      for (const placement how : all_placements) {
        const embedded longer(on, random, make(made), how, 70);
        ASSERT_TRUE(same(filter(on, values, mask, longer.view()), expected)) << how;
        ASSERT_TRUE(same(longer.view().slice(0, expected.size()), expected)) << how;
        ASSERT_TRUE(longer.is_untouched_outside()) << how;
      }
    }
  }
}

TEST_P(Filter, AShortOutIsRefusedAndNotOverrun) {
  const column values = make({type_id::int64, 2 * filter_edge});
  const column mask = mask_of(type_id::boolean, values.size(), 1);
  const embedded out(on, random, values.slice(0, 100), placement::packed, values.size());
  EXPECT_TRUE(fails(error_kind::value, "filter", {"out", "100", text(values.size())},
                    [&] { filter(on, values, mask, out.view()).wait(); }));
  EXPECT_TRUE(out.is_untouched_outside());
}

}  // namespace
}  // namespace colwarp::test
