// Each of these C functions gives what its C++ call does.
#include <array>

#include "colwarp/colwarp.hpp"
#include "tests/packages/c_api_test.hpp"
#include "tests/support/typed_columns.hpp"
#include "tests/support/user_sources.hpp"

namespace colwarp::test {
namespace {

class CApiOperations : public c_api_test {
 protected:
  colwarp_column* result = nullptr;
  std::array<colwarp_column*, 2> pair{};
  const column counts = make({type_id::int32, 500, spread::ties, nulls::sparse});
  const table rows{{"key", keys}, {"count", counts}};
  const column times = column::of<std::int64_t>({0, 1, 2, 4, 8}).as(data_type::timestamp(time_unit::second));
  const column five = column::of<std::int32_t>({1, 20, 300, 4000, 50000});
  const column offsets = column::of<std::int32_t>({0, 7, 7, 500});
};
COLWARP_TEST_ON(CApiOperations, "cuda", "cpu");

TEST_P(CApiOperations, Segments) {
  EXPECT_TRUE(same(
      made(colwarp_reduce_segments, in(values), in(offsets), colwarp_aggregate{"max"}, COLWARP_NAN_AS_NULL),
      reduce_segments(oracle, values, offsets, agg::max, {.nan_as_null = true})));
  EXPECT_TRUE(
      same(made(colwarp_scan_segments, in(keys), in(offsets), colwarp_aggregate{"sum"}, COLWARP_EXCLUSIVE),
           scan(oracle, keys, agg::sum, {.exclusive = true, .offsets = offsets})));
}

TEST_P(CApiOperations, Windows) {
  std::int64_t length = 0;
  check(colwarp_parse_duration("2s", &length));
  const column widths = column::of<std::int32_t>({1, 2, 1, 3, 2});
  const std::vector<std::pair<colwarp_window, window>> frames{
      {{.preceding_kind = COLWARP_BOUND_UNBOUNDED}, {unbounded, 0, 0}},
      {{.preceding = 1, .following_kind = COLWARP_BOUND_UNBOUNDED}, {1, unbounded, 0}},
      {{.preceding = 3, .center = 1}, {.preceding = 3, .min_periods = 0, .center = true}},
      {{.preceding_by_row = in(widths)}, {widths, 0, 0}},
      {{.preceding = 1, .following_by_row = in(widths)}, {1, widths, 0}},
      {{.preceding = length,
        .on = in(times),
        .preceding_kind = COLWARP_BOUND_NANOSECONDS,
        .closed = COLWARP_CLOSED_LEFT},
       {.preceding = std::chrono::seconds(2), .min_periods = 0, .on = times, .closed = closed_ends::left}}};
  for (const auto& [in_c, in_cpp] : frames)
    EXPECT_TRUE(same(made(colwarp_rolling, in(five), colwarp_aggregate{"sum"}, &in_c, 0),
                     rolling(oracle, five, agg::sum, in_cpp)));

  const std::array<const colwarp_column*, 2> inputs{in(keys), in(counts)};
  std::array wanted{
      colwarp_aggregate{"sum"},
      colwarp_aggregate{.name = "quantile", .q = 0.3, .interpolation = COLWARP_INTERPOLATION_HIGHER}};
  colwarp_window frame = colwarp_default_window(4);
  check(colwarp_rolling_many(c, inputs.data(), wanted.data(), 2, &frame, 0, pair.data()));
  EXPECT_TRUE(same(out(pair[0]), rolling(oracle, keys, agg::sum, {4})));
  EXPECT_TRUE(same(
      out(pair[1]),
      rolling(
          oracle,
          {.values = counts, .aggregate = agg::quantile, .q = 0.3, .interpolation = interpolation::higher},
          {4})));
  EXPECT_TRUE(same(made(colwarp_lag, inputs[1], 2, inputs.data(), 1, 0), lag(oracle, counts, 2, {keys})));
  EXPECT_TRUE(same(made(colwarp_lead, inputs[1], 3, nullptr, 0, 0), lead(oracle, counts, 3)));

  const auto roll = [&] { return colwarp_rolling(c, inputs[0], wanted[1], &frame, 0, &result); };
  frame.closed = 4;
  EXPECT_TRUE(refuses(roll(), COLWARP_ERROR_VALUE, "window.closed is 4"));
  frame = {.preceding_kind = -1};
  EXPECT_TRUE(refuses(roll(), COLWARP_ERROR_VALUE, "window.preceding_kind is -1"));
  frame = {.preceding = 2, .preceding_by_row = inputs[1]};
  EXPECT_TRUE(refuses(roll(), COLWARP_ERROR_VALUE, "preceding_by_row is given"));
  frame = colwarp_default_window(4);
  wanted[1].interpolation = 5;
  EXPECT_TRUE(refuses(roll(), COLWARP_ERROR_VALUE, "interpolation is 5"));
}

TEST_P(CApiOperations, SortsMergesAndSearches) {
  const ordering down{.descending = true};
  const keyed_columns run = sort_pairs(oracle, keys, values, down);
  check(colwarp_sort_pairs(c, in(keys), in(values), COLWARP_DESCENDING, &pair[0], &pair[1]));
  EXPECT_TRUE(same(out(pair[0]), run.keys));
  EXPECT_TRUE(same(out(pair[1]), run.values));
  const keyed_columns merged = merge_pairs(oracle, run.keys, counts, run.keys.slice(0, 5), five, down);
  check(colwarp_merge_pairs(c, in(run.keys), in(counts), in(run.keys.slice(0, 5)), in(five),
                            COLWARP_DESCENDING, &pair[0], &pair[1]));
  EXPECT_TRUE(same(out(pair[0]), merged.keys));
  EXPECT_TRUE(same(out(pair[1]), merged.values));
  check(colwarp_check_sorted(c, in(five), 0));
  EXPECT_TRUE(refuses(colwarp_check_sorted(c, in(five), COLWARP_DESCENDING), COLWARP_ERROR_VALUE, "row 1"));

  const colwarp_sort_key key{"count", COLWARP_DESCENDING};
  const sort_keys by{{1, down}};
  const table sorted = sort(oracle, rows, by);
  const std::array<const colwarp_table*, 2> twice{table_in(sorted), table_in(sorted)};
  EXPECT_TRUE(same(made(colwarp_table_argsort, table_in(rows), &key, 1, 0), argsort(oracle, rows, by)));
  EXPECT_TRUE(same(made(colwarp_table_merge_indices, twice.data(), 2, &key, 1, 0),
                   merge_indices(oracle, {sorted, sorted}, by)));
  EXPECT_TRUE(same(made(colwarp_table_lower_bound, twice[0], table_in(rows), &key, 1, 0),
                   lower_bound(oracle, sorted, rows, by)));
  EXPECT_TRUE(same(made(colwarp_table_upper_bound, twice[0], table_in(rows), &key, 1, COLWARP_ASSUME_SORTED),
                   upper_bound(oracle, sorted, rows, by)));
  check(colwarp_table_check_sorted(c, twice[0], &key, 1, 0));
  EXPECT_TRUE(refuses(colwarp_table_check_sorted(c, table_in({{"count", five}}), &key, 1, 0),
                      COLWARP_ERROR_VALUE, "row 1"));
}

TEST_P(CApiOperations, MovesRows) {
  EXPECT_TRUE(same(made(colwarp_copy, in(values), 0), values));
  EXPECT_TRUE(same(made(colwarp_select_row, in(values), 7, 0), select_row(oracle, values, 7)));
  const ArrowSchema type = colwarp_schema(COLWARP_INT32);
  const column places = column::of<std::int32_t>({-1, 0, 2, 2, 5});
  colwarp_column* room = given_by<colwarp_column>(colwarp_column_zeros, &type, 6, COLWARP_NULLABLE);
  EXPECT_TRUE(
      same(made(colwarp_scatter, in(five), in(places), room, COLWARP_OUT_OF_RANGE_WRAP),
           scatter(oracle, five, places, column::zeros(type_id::int32, 6, true), out_of_range::wrap)));
  colwarp_column_release(room);

  const column mask = make({type_id::boolean, 500});
  colwarp_expression* predicate = given_by<colwarp_expression>(colwarp_expression_from_column, in(mask));
  EXPECT_TRUE(same(made(colwarp_filter_expression, in(values), predicate, 0), filter(oracle, values, mask)));
  const char* name = "count";
  EXPECT_TRUE(same_table(
      given_by<colwarp_table>(colwarp_table_filter_expression, c, table_in(rows), predicate, &name, 1, 0),
      filter(oracle, rows.select({name}), mask)));
  colwarp_expression_release(predicate);

  const colwarp_join_options with_one_column{.how = COLWARP_JOIN_SEMI, .columns = &name, .column_count = 1};
  EXPECT_TRUE(same_table(
      given_by<colwarp_table>(colwarp_table_join, c, table_in(rows), table_in(rows), &with_one_column, 0),
      join(oracle, rows, rows, {.how = join_kind::semi}).select({name})));
}

TEST_P(CApiOperations, JoinsAsOf) {
  const column later = column::of<std::int64_t>({1, 3, 6, 7, 20}).as(times.type());
  const column sides = column::of<std::int32_t>({0, 1, 0, 1, 0});
  const colwarp_column* by = in(sides);
  const std::vector<std::pair<colwarp_asof_options, asof_options>> joins{
      {{}, {}},
      {{.direction = COLWARP_ASOF_FORWARD, .skip_exact_matches = 1},
       {.direction = asof_direction::forward, .allow_exact_matches = false}},
      {{.direction = COLWARP_ASOF_NEAREST, .tolerance_duration = "1s"},
       {asof_direction::nearest, time_tolerance(std::chrono::seconds(1))}},
      {{.tolerance = {COLWARP_SCALAR_SIGNED, {2}}}, {.tolerance = std::int64_t{2}}},
      {{.left_by = &by, .right_by = &by, .by_count = 1}, {.left_by = {sides}, .right_by = {sides}}}};
  for (const auto& [in_c, in_cpp] : joins)
    EXPECT_TRUE(same(made(colwarp_asof_join, in(later), in(times), &in_c, 0),
                     asof_join(oracle, later, times, in_cpp)));
  colwarp_asof_options near{.tolerance_decimal = "0.5"};
  const column close_by = column::of<std::int32_t>({1, 21});
  EXPECT_TRUE(same(made(colwarp_asof_join, in(close_by), in(five), &near, COLWARP_ASSUME_SORTED),
                   column::of<std::int64_t>({0, {}})));

  near.tolerance_duration = "1s";
  EXPECT_TRUE(refuses(colwarp_asof_join(c, by, by, &near, 0, &result), COLWARP_ERROR_VALUE, "more than one"));
  near = {.tolerance = {.value = {2}}};
  EXPECT_TRUE(refuses(colwarp_asof_join(c, by, by, &near, 0, &result), COLWARP_ERROR_VALUE, "no kind"));
  near = {.direction = 3};
  EXPECT_TRUE(
      refuses(colwarp_asof_join(c, by, by, &near, 0, &result), COLWARP_ERROR_VALUE, "direction is 3"));
}

TEST_P(CApiOperations, GroupsTables) {
  const colwarp_table* whole = table_in(rows);
  colwarp_expression* count = given_by<colwarp_expression>(colwarp_expression_column, "count");
  colwarp_expression* missing = given_by<colwarp_expression>(colwarp_expression_call, "is_null", &count, 1);
  colwarp_expression* present = given_by<colwarp_expression>(colwarp_expression_call, "~", &missing, 1);
  const std::array<colwarp_query_key, 2> by{{{"key"}, {"missing", missing}}};
  std::array<colwarp_query_aggregate, 4> wanted{
      {{"rows", {"row_count"}},
       {"low", {.name = "quantile", .q = 0.2, .interpolation = COLWARP_INTERPOLATION_LOWER}, "count"},
       {.name = "total", .aggregate = {"sum"}, .values = count},
       {.name = "spread", .aggregate = {"cov"}, .column = "key", .other = count}}};
  colwarp_table* groups = nullptr;
  const auto group = [&] {
    return colwarp_table_group_by(c, whole, by.data(), 2, wanted.data(), 4, present, COLWARP_ORDER_SORTED,
                                  &groups);
  };
  check(group());
  // On the same backend, since a covariance is not exact.
  const table expected = group_by(on, rows, {"key", {"missing", col("count").is_null()}},
                                  {{"rows", {}, agg::row_count},
                                   {"low", "count", agg::quantile, {}, 1, 0.2, interpolation::lower},
                                   {"total", "count", agg::sum},
                                   {"spread", "key", agg::cov, "count", 0}},
                                  {.order = group_order::sorted, .where = ~col("count").is_null()});
  EXPECT_TRUE(same_table(groups, expected));
  wanted[2].column = "count";
  EXPECT_TRUE(refuses(group(), COLWARP_ERROR_VALUE, "\"total\" has both"));
  for (colwarp_expression* each : {count, missing, present}) colwarp_expression_release(each);

  EXPECT_TRUE(same_table(given_by<colwarp_table>(colwarp_table_distinct, c, whole, COLWARP_ORDER_SORTED),
                         distinct(oracle, rows, group_order::sorted)));
  const numbered_groups numbered = group_ids(oracle, rows);
  check(colwarp_table_group_ids(c, whole, 0, &result, &groups));
  EXPECT_TRUE(same(out(result), numbered.ids));
  EXPECT_TRUE(same_table(groups, numbered.keys));
}

TEST_P(CApiOperations, AccumulatesGroups) {
  using handle = colwarp_grouped_accumulator;
  const ArrowSchema key_type = colwarp_schema(COLWARP_INT8);
  const ArrowSchema input = colwarp_schema(COLWARP_INT32);
  const ArrowSchema* key_types = &key_type;
  const char* key_name = "key";
  const colwarp_aggregate_spec total{"count", {"sum", 1}, &input};
  handle* first =
      given_by<handle>(colwarp_grouped_accumulator_create, c, &key_name, &key_types, 1, &total, 1, 0);
  check(colwarp_grouped_accumulator_update(first, table_in(rows), table_in(rows)));
  const void* state = nullptr;
  std::size_t size = 0;
  check(colwarp_grouped_accumulator_state(first, &state, &size));
  handle* second = given_by<handle>(colwarp_grouped_accumulator_from_state, c, state, size);
  check(colwarp_grouped_accumulator_merge(first, second, nullptr));
  const table expected =
      group_by(oracle, concat(oracle, {rows, rows}), {"key"}, {{"count", "count", agg::sum}});
  EXPECT_TRUE(same_table(given_by<colwarp_table>(colwarp_grouped_accumulator_result, first), expected));
  EXPECT_TRUE(
      same_table(given_by<colwarp_table>(colwarp_grouped_accumulator_keys, first), expected.select({"key"})));
  std::int64_t number = 0;
  check(colwarp_grouped_accumulator_groups(first, &number));
  EXPECT_EQ(number, expected.rows());
  check(colwarp_grouped_accumulator_size_bytes(first, &number));
  EXPECT_GT(number, expected.rows());

  std::array<handle*, 2> by_id{};
  for (handle*& each : by_id) {
    check(colwarp_grouped_accumulator_create(c, nullptr, nullptr, 0, &total, 1, 0, &each));
    check(colwarp_grouped_accumulator_update_by_id(each, in(column::of<int>({0, 1, 0, 1, 0})), 2,
                                                   table_in({{"count", five}}),
                                                   in(column::of<bool>({true, true, true, false, false}))));
  }
  check(colwarp_grouped_accumulator_merge(by_id[0], by_id[1], table_in({column::of<std::int64_t>({1, 0})})));
  EXPECT_TRUE(same_table(given_by<colwarp_table>(colwarp_grouped_accumulator_result, by_id[0]),
                         {{"count", column::of<std::int64_t>({321, 321})}}));
  for (handle* each : {first, second, by_id[0], by_id[1]}) colwarp_grouped_accumulator_release(each);

  colwarp_accumulator* whole =
      given_by<colwarp_accumulator>(colwarp_accumulator_create, c, total.aggregate, &input, 0);
  check(colwarp_accumulator_size_bytes(whole, &number));
  EXPECT_EQ(number, accumulator(on, agg::sum, type_id::int32).size_bytes());
  colwarp_accumulator_release(whole);
}

TEST_P(CApiOperations, FillsGroupBuffers) {
  using handle = colwarp_group_layout;
  const std::vector<std::int64_t> first{5, -6};
  const std::vector<int> widths{4, 0, 8};
  const std::vector<std::pair<handle*, group_layout>> layouts{
      {given_by<handle>(colwarp_group_layout_row_wise, 9, 2, 4, first.data(), 2),
       group_layout::row_wise(9, 2, 4, first)},
      {given_by<handle>(colwarp_group_layout_keyless, 9, 3, first.data(), 2),
       group_layout::keyless(9, 3, first)},
      {given_by<handle>(colwarp_group_layout_columnar, 9, widths.data(), 1, widths.data(), 3, first.data(), 2,
                        1),
       group_layout::columnar(9, {4}, widths, first)}};
  std::int64_t offset = 0;
  check(colwarp_group_layout_key_offset(layouts[0].first, 1, 2, &offset));
  EXPECT_EQ(offset, layouts[0].second.key_offset(1, 2));
  for (const auto& [in_c, in_cpp] : layouts) {
    EXPECT_TRUE(same(made(colwarp_init_group_buffer, in_c, nullptr, 0), init_group_buffer(oracle, in_cpp)));
    EXPECT_EQ(colwarp_group_layout_size_bytes(in_c), in_cpp.size_bytes());
    EXPECT_EQ(colwarp_group_layout_row_bytes(in_c), in_cpp.row_bytes());
    check(colwarp_group_layout_slot_offset(in_c, 1, 2, in_cpp.lanes() - 1, &offset));
    EXPECT_EQ(offset, in_cpp.slot_offset(1, 2, in_cpp.lanes() - 1).value_or(-1));
    colwarp_group_layout_release(in_c);
  }
}

// Other tests compile the same sources, so these mostly come from the cache.
TEST_P(CApiOperations, RunsUserCode) {
  const std::uint64_t base = 31;
  const colwarp_parameter parameter{COLWARP_UINT64, &base};
  const user_aggregator hash = ordered_hash(base);
  const colwarp_user_code code{hash.source.c_str(), "hash", COLWARP_UINT64, &parameter, 1};
  const colwarp_window frame = colwarp_default_window(2);
  colwarp_scalar total{};
  check(colwarp_reduce_aggregator(c, in(counts), &code, 0, &total));
  EXPECT_EQ(total.value.as_unsigned, reduce(on, counts, hash).get().as<std::uint64_t>());
  EXPECT_TRUE(
      same(made(colwarp_rolling_aggregator, in(counts), &code, &frame, 0), rolling(on, counts, hash, {2})));
  EXPECT_TRUE(
      same(made(colwarp_scan_aggregator, in(counts), &code, in(offsets), nullptr, 0, COLWARP_EXCLUSIVE),
           scan(on, counts, hash, {.exclusive = true, .offsets = offsets})));

  const window_function maximum = cudf_style_maximum();
  const colwarp_user_code function{maximum.source.c_str(), maximum.name.c_str(), COLWARP_INT64};
  const colwarp_column* input = in(five);
  EXPECT_TRUE(same(made(colwarp_rolling_function, &input, 1, &function, &frame, COLWARP_CUDF_SIGNATURE),
                   rolling(on, five, maximum, {2})));

  const char* type = COLWARP_INT32;
  check(colwarp_precompile_function("cpu", nullptr, &function, &type, 1, COLWARP_CUDF_SIGNATURE));
  check(colwarp_precompile_aggregator("cpu", nullptr, &code, type, 0));
  compile_counts found;
  check(colwarp_count_compiles(&found.compiled, &found.from_disk, &found.from_memory));
  const compile_counts expected = count_compiles();
  EXPECT_EQ(std::tie(found.compiled, found.from_disk, found.from_memory),
            std::tie(expected.compiled, expected.from_disk, expected.from_memory));
}

}  // namespace
}  // namespace colwarp::test
