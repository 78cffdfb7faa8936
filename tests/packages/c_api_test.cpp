#include "tests/packages/c_api_test.hpp"

#include "tests/support/typed_columns.hpp"

namespace colwarp::test {
namespace {

class CApi : public c_api_test {};
COLWARP_TEST_ON(CApi, "cuda", "hip", "cpu");

TEST_P(CApi, MergesAndSearchesCheckTheOrder) {
  const column falling = column_of(type_id::int32, {3, 2, 1});
  for (const auto operation :
       {colwarp_merge, colwarp_merge_indices, colwarp_lower_bound, colwarp_upper_bound}) {
    const auto status_with = [&](unsigned options) {
      colwarp_column* result = nullptr;
      ArrowSchema schema{};
      ArrowArray array{};
      colwarp_status status = operation(c, in(falling), in(falling), options, &result);
      if (status == COLWARP_OK) status = colwarp_column_export_to_host(c, result, &schema, &array);
      if (status == COLWARP_OK) {
        array.release(&array);
        schema.release(&schema);
      }
      colwarp_column_release(result);
      return status;
    };
    EXPECT_EQ(status_with(0), COLWARP_ERROR_VALUE);
    EXPECT_NE(std::string(colwarp_last_error()).find("is not sorted: row 1"), std::string::npos);
    EXPECT_EQ(status_with(COLWARP_DESCENDING), COLWARP_OK);
    EXPECT_EQ(status_with(COLWARP_ASSUME_SORTED), COLWARP_OK);
  }
}

TEST_P(CApi, TheErrorOfAReleasedResultComesFromTheNextWait) {
  colwarp_column* result = nullptr;
  check(colwarp_gather(c, in(values), in(column_of(type_id::int32, {500})), 0, &result));
  colwarp_column_release(result);
  EXPECT_TRUE(refuses(colwarp_context_wait(c), COLWARP_ERROR_INDEX, "indices[0] is 500"));
  EXPECT_EQ(colwarp_context_wait(c), COLWARP_OK);
  EXPECT_EQ(colwarp_context_release_memory(c), COLWARP_OK);
  EXPECT_TRUE(same(made(colwarp_sort, in(values), 0), sort(oracle, values)));
}

TEST_P(CApi, OrderedDataAndRows) {
  const unsigned options = COLWARP_DESCENDING | COLWARP_NULLS_FIRST | COLWARP_NAN_AS_NULL;
  const ordering order{true, null_order::first, true};
  const column run = sort(oracle, values, order);
  EXPECT_TRUE(same(made(colwarp_sort, in(values), options), run));
  EXPECT_TRUE(same(made(colwarp_argsort, in(values), 0), argsort(oracle, values)));
  EXPECT_TRUE(same(made(colwarp_merge, in(run), in(run), options), merge(oracle, run, run, order)));
  EXPECT_TRUE(
      same(made(colwarp_merge_indices, in(run), in(run), options), merge_indices(oracle, run, run, order)));
  EXPECT_TRUE(
      same(made(colwarp_lower_bound, in(run), in(values), options), lower_bound(oracle, run, values, order)));
  EXPECT_TRUE(
      same(made(colwarp_upper_bound, in(run), in(values), options), upper_bound(oracle, run, values, order)));
  EXPECT_TRUE(same(made(colwarp_filter, in(values), in(keys), 0), filter(oracle, values, keys)));
  EXPECT_TRUE(same(made(colwarp_gather, in(values), in(keys), COLWARP_OUT_OF_RANGE_NULL),
                   gather(oracle, values, keys, out_of_range::null)));
  EXPECT_TRUE(
      same(made(colwarp_gather, in(values), in(column_of(type_id::int32, {-1})), COLWARP_OUT_OF_RANGE_WRAP),
           gather(oracle, values, column_of(type_id::int32, {499}))));
}

TEST_P(CApi, WindowsScansAndGroups) {
  const colwarp_column* by = in(keys);
  const colwarp_column* inputs = in(values);
  const colwarp_aggregate high{"quantile", 0, 0.9};
  const aggregation wanted{.values = values, .aggregate = agg::quantile, .q = 0.9};
  const colwarp_window frame{9, 2, 3, nullptr, &by, 1};
  EXPECT_TRUE(same(made(colwarp_rolling, inputs, high, &frame, COLWARP_NAN_AS_NULL),
                   rolling(oracle, wanted, {9, 2, 3, true, {}, closed_ends::right, {keys}})));
  EXPECT_TRUE(same(made(colwarp_scan, by, colwarp_aggregate{"sum"}, COLWARP_EXCLUSIVE),
                   scan(oracle, keys, agg::sum, {.exclusive = true})));

  std::array<colwarp_column*, 2> groups{};
  check(colwarp_group_by(c, &by, 1, &inputs, &high, 1, COLWARP_ORDER_SORTED, groups.data()));
  const grouped_table expected = group_by(oracle, {keys}, {wanted}, {group_order::sorted});
  EXPECT_TRUE(same(out(groups[0]), expected.keys[0]));
  EXPECT_TRUE(same(out(groups[1]), expected.aggregates[0]));

  check(colwarp_group_by(c, &by, 1, nullptr, nullptr, 0, COLWARP_ORDER_ANY, groups.data()));
  EXPECT_TRUE(same(sort(oracle, out(groups[0]).to_host()), expected.keys[0]));

  const column mask = make({type_id::boolean, keys.size()});
  check(colwarp_group_by_where(c, &by, 1, &inputs, &high, 1, in(mask), 0, groups.data()));
  const grouped_table kept = group_by(oracle, {keys}, {wanted}, {.where = mask});
  EXPECT_TRUE(same(out(groups[0]), kept.keys[0]));
  EXPECT_TRUE(same(out(groups[1]), kept.aggregates[0]));
}

TEST_P(CApi, DefaultsAreThoseOfCpp) {
  const colwarp_window frame = colwarp_default_window(3);
  EXPECT_TRUE(same(made(colwarp_rolling, in(keys), colwarp_default_aggregate("quantile"), &frame, 0),
                   rolling(oracle, keys, agg::quantile, {3})));
  const colwarp_window one_row = colwarp_default_window(1);
  EXPECT_TRUE(same(made(colwarp_rolling, in(keys), colwarp_default_aggregate("sum"), &one_row, 0),
                   rolling(oracle, keys, agg::sum, {1})));
  EXPECT_EQ(colwarp_default_aggregate("var").ddof, aggregate_options{}.ddof);
}

TEST_P(CApi, RefusesWhatItWouldMisread) {
  colwarp_column* result = nullptr;
  colwarp_aggregate sum = colwarp_default_aggregate("sum");
  colwarp_window frame = colwarp_default_window(3);
  frame.reserved[5] = 7;
  EXPECT_TRUE(refuses(colwarp_rolling(c, in(keys), sum, &frame, 0, &result), COLWARP_ERROR_VALUE,
                      "window.reserved[5] is 7"));
  sum.reserved[0] = 1;
  EXPECT_TRUE(
      refuses(colwarp_scan(c, in(keys), sum, 0, &result), COLWARP_ERROR_VALUE, "aggregate.reserved[0] is 1"));
  EXPECT_TRUE(refuses(colwarp_filter(c, in(keys), in(keys), 1, &result), COLWARP_ERROR_VALUE, "options"));
  EXPECT_TRUE(refuses(
      colwarp_gather(c, in(keys), in(keys), COLWARP_OUT_OF_RANGE_NULL | COLWARP_OUT_OF_RANGE_WRAP, &result),
      COLWARP_ERROR_VALUE, "both"));
  const colwarp_column* by = in(keys);
  EXPECT_TRUE(refuses(
      colwarp_group_by(c, &by, 1, nullptr, nullptr, 0, COLWARP_ORDER_SORTED | COLWARP_ORDER_ANY, &result),
      COLWARP_ERROR_VALUE, "both"));
  EXPECT_EQ(result, nullptr);
}

TEST_P(CApi, AccumulatorsAndScalars) {
  ArrowSchema type;
  export_arrow(type_id::int8, &type);
  colwarp_accumulator* total = nullptr;
  colwarp_accumulator* loaded = nullptr;
  check(colwarp_accumulator_create(c, {"sum"}, &type, 0, &total));
  type.release(&type);
  colwarp_scalar result{};
  check(colwarp_accumulator_result(total, &result));
  EXPECT_EQ(result.kind, COLWARP_SCALAR_NULL);

  const void* state = nullptr;
  std::size_t size = 0;
  check(colwarp_accumulator_update(total, in(column_of(type_id::int8, {-100, -100}))));
  check(colwarp_accumulator_state(total, &state, &size));
  EXPECT_TRUE(
      refuses(colwarp_accumulator_from_state(c, state, size - 1, &loaded), COLWARP_ERROR_VALUE, "state"));
  check(colwarp_accumulator_from_state(c, state, size, &loaded));
  check(colwarp_accumulator_merge(total, loaded));
  check(colwarp_accumulator_retract(total, in(column_of(type_id::int8, {-100}))));
  check(colwarp_accumulator_result(total, &result));
  EXPECT_EQ(result.kind, COLWARP_SCALAR_SIGNED);
  EXPECT_EQ(result.value.as_signed, -300);
  colwarp_accumulator_release(total);
  colwarp_accumulator_release(loaded);

  check(colwarp_reduce(c, in(column_of(type_id::uint64, {uint64_max})), {"max"}, 0, &result));
  EXPECT_EQ(result.kind, COLWARP_SCALAR_UNSIGNED);
  EXPECT_EQ(result.value.as_unsigned, uint64_max);
  check(colwarp_reduce(c, in(column_of(type_id::float32, {1, 3})), {"var", 1}, 0, &result));
  EXPECT_EQ(result.value.as_float, 2);

  const colwarp_column* odd = in(column_of(type_id::int32, {1, 3, 5}));
  check(colwarp_reduce(c, odd, {.name = "quantile", .q = 0.75}, 0, &result));
  EXPECT_EQ(result.value.as_float, 4);
  check(colwarp_reduce(c, odd, {.name = "cov", .ddof = 1, .other = odd}, 0, &result));
  EXPECT_NEAR(result.value.as_float, 4, 1e-9);
  EXPECT_TRUE(refuses(colwarp_reduce(c, odd, {.name = "sum", .other = odd}, 0, &result), COLWARP_ERROR_VALUE,
                      "other is given"));
}

TEST_P(CApi, TextAndDecimalsGoThroughTheSameFunctions) {
  const column names = random_text(random, type_id::string_view, 500, words::short_ones, nulls::sparse);
  const column prices = random_decimals(random, data_type::decimal(15, 2), 500, nulls::sparse);
  for (const column& each : {names, prices}) {
    EXPECT_TRUE(same(made(colwarp_sort, in(each), 0), sort(oracle, each)));
    EXPECT_TRUE(same(made(colwarp_filter, in(each), in(keys), 0), filter(oracle, each, keys)));
    const std::array<const colwarp_column*, 2> parts{in(each.slice(0, 77)), in(each.slice(77, 423))};
    EXPECT_TRUE(same(made(colwarp_concat, parts.data(), parts.size(), 0), each));
    colwarp_scalar small{};
    EXPECT_TRUE(refuses(colwarp_reduce(c, in(each), {"max"}, 0, &small), COLWARP_ERROR_TYPE,
                        "use colwarp_reduce_to_column"));
    EXPECT_EQ(made(colwarp_reduce_to_column, in(each), colwarp_default_aggregate("max"), 0).at(0).value,
              reduce(oracle, each, agg::max).get().value);
  }

  ArrowSchema type;
  export_arrow(prices.type(), &type);
  colwarp_accumulator* total = nullptr;
  check(colwarp_accumulator_create(c, {"sum"}, &type, 0, &total));
  type.release(&type);
  check(colwarp_accumulator_update(total, in(prices)));
  colwarp_column* sum = nullptr;
  check(colwarp_accumulator_result_to_column(total, &sum));
  colwarp_accumulator_release(total);
  EXPECT_EQ(out(sum).at(0).as<decimal>(), reduce(oracle, prices, agg::sum).get().as<decimal>());
}

TEST_P(CApi, TablesKeepTheirNames) {
  using owned = std::unique_ptr<colwarp_table, decltype(&colwarp_table_release)>;
  const auto table_of = [](auto function, auto... arguments) {
    colwarp_table* result = nullptr;
    check(function(arguments..., &result));
    return owned(result, colwarp_table_release);
  };
  const table rows{{"key", keys},
                   {"name", random_text(random, type_id::string, 500, words::few, nulls::sparse)}};
  const auto expect_rows = [&](const owned& actual, const table& expected) {
    ArrowSchema schema;
    ArrowDeviceArray array;
    check(colwarp_table_export(c, actual.get(), &schema, &array));
    const owned again = table_of(colwarp_table_import, c, &schema, &array);
    schema.release(&schema);
    EXPECT_EQ(colwarp_table_rows(again.get()), expected.rows());
    ASSERT_EQ(colwarp_table_column_count(again.get()), 2U);
    EXPECT_STREQ(colwarp_table_column_name(again.get(), 1), "name");
    colwarp_column* found = nullptr;
    check(colwarp_table_column_at(again.get(), 0, &found));
    EXPECT_TRUE(same(out(found), expected[0]));
    check(colwarp_table_column(again.get(), "name", &found));
    EXPECT_TRUE(same(out(found), expected[1]));
  };
  const std::array names{"key", "name"};
  std::array<const colwarp_column*, 2> columns{in(rows[0]), in(rows[1])};
  const owned whole = table_of(colwarp_table_create, names.data(), columns.data(), 2);
  const column picks = column_of(type_id::int32, {7, 500, 3});
  expect_rows(table_of(colwarp_table_filter, c, whole.get(), in(keys), 0), filter(oracle, rows, keys));
  expect_rows(table_of(colwarp_table_gather, c, whole.get(), in(picks), COLWARP_OUT_OF_RANGE_NULL),
              gather(oracle, rows, picks, out_of_range::null));

  const colwarp_sort_key by_key{"key", COLWARP_DESCENDING, {}};
  const sort_keys same_key{{0, {.descending = true}}};
  const owned sorted = table_of(colwarp_table_sort, c, whole.get(), &by_key, 1, 0);
  const table run = sort(oracle, rows, same_key);
  expect_rows(sorted, run);
  const std::array<const colwarp_table*, 2> twice{sorted.get(), sorted.get()};
  expect_rows(table_of(colwarp_table_merge, c, twice.data(), 2, &by_key, 1, 0),
              merge(oracle, {run, run}, same_key));
  expect_rows(table_of(colwarp_table_concat, c, twice.data(), 2, 0),
              concat(oracle, std::vector<table>{run, run}));

  colwarp_column* no_column = nullptr;
  colwarp_table* no_table = nullptr;
  EXPECT_EQ(colwarp_table_column_name(whole.get(), 2), nullptr);
  EXPECT_TRUE(refuses(colwarp_table_column(whole.get(), "city", &no_column), COLWARP_ERROR_VALUE,
                      "no column \"city\""));
  EXPECT_TRUE(
      refuses(colwarp_table_column_at(whole.get(), 2, &no_column), COLWARP_ERROR_INDEX, "place is 2"));
  columns[1] = in(picks);
  EXPECT_TRUE(refuses(colwarp_table_create(names.data(), columns.data(), 2, &no_table), COLWARP_ERROR_VALUE,
                      "name has 3 rows, not 500"));
  EXPECT_TRUE(
      refuses(colwarp_table_import_stream(c, nullptr, &no_table), COLWARP_ERROR_VALUE, "stream is NULL"));
}

TEST_P(CApi, FailuresAreStatusesWithMessages) {
  colwarp_column* result = nullptr;
  colwarp_scalar total;
  EXPECT_TRUE(
      refuses(colwarp_sort(c, nullptr, 0, &result), COLWARP_ERROR_VALUE, "colwarp_sort: values is NULL"));
  EXPECT_TRUE(refuses(colwarp_sort(c, in(keys), 0, nullptr), COLWARP_ERROR_VALUE, "result is NULL"));
  EXPECT_TRUE(refuses(colwarp_sort(c, in(keys), COLWARP_INEXACT, &result), COLWARP_ERROR_VALUE, "options"));
  EXPECT_TRUE(refuses(colwarp_merge(c, in(keys), in(values), 0, &result), COLWARP_ERROR_TYPE, "float64"));
  EXPECT_TRUE(refuses(colwarp_reduce(c, in(keys), {"mode"}, 0, &total), COLWARP_ERROR_VALUE, "mode"));
  EXPECT_TRUE(refuses(colwarp_reduce(c, in(column_of(type_id::int64, {int64_max, 1})), {"sum"}, 0, &total),
                      COLWARP_ERROR_OVERFLOW, "overflows int64"));
  EXPECT_EQ(result, nullptr);

  check(colwarp_gather(c, in(values), in(column_of(type_id::int32, {500})), 0, &result));
  ArrowSchema schema;
  ArrowDeviceArray array;
  EXPECT_TRUE(refuses(colwarp_column_export(c, result, &schema, &array), COLWARP_ERROR_INDEX, "500"));
  colwarp_column_release(result);

  export_arrow(on, keys, &schema, &array);
  EXPECT_TRUE(
      refuses(colwarp_column_import(nullptr, &schema, &array, &result), COLWARP_ERROR_VALUE, "context"));
  EXPECT_EQ(array.array.release, nullptr);
  schema.release(&schema);
}

TEST_P(CApi, MalformedArraysAndCountsAreRefused) {
  colwarp_column* result = nullptr;
  ArrowSchema schema;
  ArrowDeviceArray array;
  export_arrow(on, keys, &schema, &array);
  array.array.length = -1;
  EXPECT_TRUE(
      refuses(colwarp_column_import(c, &schema, &array, &result), COLWARP_ERROR_VALUE, "length is -1"));
  EXPECT_TRUE(refuses(colwarp_column_import(c, &schema, &array, &result), COLWARP_ERROR_VALUE, "released"));
  EXPECT_TRUE(
      refuses(colwarp_column_import(c, &schema, nullptr, &result), COLWARP_ERROR_VALUE, "array is NULL"));
  schema.release(&schema);

  const colwarp_column* by = in(keys);
  const colwarp_window frame{2, 0, 1, nullptr, &by, SIZE_MAX};
  EXPECT_TRUE(refuses(colwarp_rolling(c, by, {"sum"}, &frame, 0, &result), COLWARP_ERROR_VALUE,
                      text("by has ", SIZE_MAX, " columns")));
  EXPECT_EQ(result, nullptr);
}

}  // namespace
}  // namespace colwarp::test
