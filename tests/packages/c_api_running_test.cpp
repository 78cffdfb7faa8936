#include "tests/packages/c_api_test.hpp"

namespace colwarp::test {
namespace {

class CApiRunning : public c_api_test {};
COLWARP_TEST_ON(CApiRunning, "cuda", "hip", "cpu");

TEST_P(CApiRunning, ScansAndFillsInGroups) {
  const colwarp_column* by = in(keys);
  EXPECT_TRUE(same(made(colwarp_scan_by, in(values), colwarp_default_aggregate("max"), &by, 1,
                        COLWARP_EXCLUSIVE | COLWARP_NAN_AS_NULL),
                   scan(oracle, values, agg::max, {.exclusive = true, .nan_as_null = true, .by = {keys}})));
  EXPECT_TRUE(same(made(colwarp_fill_forward, in(values), 1, &by, 1, COLWARP_NAN_AS_NULL),
                   fill_forward(oracle, values, {.limit = 1, .by = {keys}, .nan_as_null = true})));
  EXPECT_TRUE(
      same(made(colwarp_fill_backward, in(values), INT64_MAX, nullptr, 0, 0), fill_backward(oracle, values)));
}

TEST_P(CApiRunning, WeightsTakeEveryOption) {
  const colwarp_column* by = in(keys);
  const column numbers = make({type_id::float64, 500, spread::uniform, nulls::half});
  colwarp_ewm_options weights{
      .span = 9, .min_periods = 3, .recursive = 1, .ignore_na = 1, .by = &by, .by_count = 1};
  EXPECT_TRUE(same(
      made(colwarp_ewm_var, in(numbers), &weights, 0),
      ewm_var(on, numbers, {.span = 9, .adjust = false, .ignore_na = true, .min_periods = 3, .by = {keys}})
          .to_host()));

  const column days = sorted(make({type_id::int32, 500, spread::whole})).as(type_id::date32);
  weights = {.halflife_nanoseconds = 86'400'000'000'000, .on = in(days)};
  EXPECT_TRUE(same(made(colwarp_ewm_std, in(numbers), &weights, 0),
                   ewm_std(on, numbers, {.halflife = 1, .on = days}).to_host()));
  weights = {.alpha = 0.5};
  EXPECT_TRUE(same(made(colwarp_ewm_mean, in(values), &weights, COLWARP_NAN_AS_NULL),
                   ewm_mean(on, values, {.alpha = 0.5, .nan_as_null = true}).to_host()));

  colwarp_column* result = nullptr;
  weights.halflife = 2;
  EXPECT_TRUE(
      refuses(colwarp_ewm_mean(c, in(values), &weights, 0, &result), COLWARP_ERROR_VALUE, "2 of alpha"));
  EXPECT_TRUE(
      refuses(colwarp_ewm_mean(c, in(values), nullptr, 0, &result), COLWARP_ERROR_VALUE, "weights is NULL"));
}

}  // namespace
}  // namespace colwarp::test
