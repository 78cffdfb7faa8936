// A short run through every kernel of the column API, which the sanitizers can afford. Verify mode checks
// each result, so this also shows that it raises no false alarm.
#include "tests/support/edges.hpp"
#include "tests/support/group_test.hpp"

namespace colwarp::test {
namespace {

constexpr int64_t few = 300;

class EveryKernel : public group_test {
 protected:
  void SetUp() override {
    group_test::SetUp();
    if (!IsSkipped() && !HasFatalFailure()) on = open_context(GetParam(), {.verify = true});
  }

  // Buffers of the exact size, so that AddressSanitizer sees a step past either end.
  column values(const data_type& type, int64_t size = few, nulls missing = nulls::sparse) {
    return make({type, size, spread::uniform, missing});
  }
  column dense(const data_type& type, int64_t size = few) { return values(type, size, nulls::no_bitmap); }
  column labels(int64_t count, int64_t size = few) {
    return tabulated(type_id::int32, size, [&] { return random.between(0, count - 1); });
  }
};
COLWARP_TEST_ON_KERNELS(EveryKernel);

TEST_P(EveryKernel, Reduce) {
  for (const agg aggregate : {agg::count, agg::sum, agg::min, agg::var}) {
    for (const data_type type : {type_id::int16, type_id::float64})
      EXPECT_NO_THROW(reduce(on, values(type, reduce_tile() + 5), aggregate, {.nan_as_null = true}));
  }
  EXPECT_NO_THROW(reduce(on, make({type_id::float32, 70'000, spread::wide}), agg::mean));
  accumulator total(on, agg::sum, type_id::float32);
  total.update(values(type_id::float32));
  total.retract(values(type_id::float32));
  EXPECT_NO_THROW(total.result());
}

TEST_P(EveryKernel, SegmentsAndScans) {
  const int64_t size = 2 * scan_tile(8) + 3;
  const column offsets = column_of(type_id::int32, {0, 0, 7, 100, size - 9, size});
  for (const agg aggregate : {agg::count, agg::sum, agg::max, agg::std})
    EXPECT_NO_THROW(reduce_segments(on, values(type_id::float64, size), offsets, aggregate));
  EXPECT_NO_THROW(reduce_segments(on, values(type_id::int32, size), offsets, agg::mean));
  EXPECT_NO_THROW(scan(on, dense(type_id::float64, size), agg::sum, {.nan_as_null = true}));
  EXPECT_NO_THROW(scan(on, values(type_id::int32, size), agg::min, {.exclusive = true, .offsets = offsets}));
  EXPECT_NO_THROW(scan(on, values(type_id::boolean), agg::max));
  EXPECT_NO_THROW(ewm_mean(on, values(type_id::float32), {.alpha = 0.1, .by = {labels(3)}}));
}

TEST_P(EveryKernel, FixedWindows) {
  const int64_t size = 2 * rolling_edge + 5;
  for (const int64_t length : {int64_t{3}, int64_t{250}, rolling_edge + 99}) {
    EXPECT_NO_THROW(rolling(on, dense(type_id::float64, size), agg::sum, {length}));
    EXPECT_NO_THROW(rolling(on, values(type_id::int16, size), agg::max, {length, 2}));
    EXPECT_NO_THROW(rolling(on, values(type_id::float64, size), agg::var, {length}));
  }
  for (const agg aggregate : {agg::count, agg::first, agg::argmin, agg::median})
    EXPECT_NO_THROW(rolling(on, values(type_id::float32), aggregate, {9}));
  EXPECT_NO_THROW(rolling(on, values(type_id::boolean), agg::max, {9}));
  EXPECT_NO_THROW(rolling(on, values(type_id::int8, 1200), agg::median, {900}));
}

TEST_P(EveryKernel, OtherWindows) {
  const column times = sorted(dense(type_id::int16));
  const column prices = values(type_id::float64);
  const std::vector<aggregation> wanted{{prices, agg::count},
                                        {prices, agg::mean},
                                        {prices, agg::last},
                                        {prices, agg::corr, values(type_id::int32)},
                                        {values(type_id::int8), agg::min}};
  EXPECT_NO_THROW(rolling(on, wanted, {.preceding = 5000, .on = times}));
  EXPECT_NO_THROW(rolling(on, wanted, {.preceding = labels(200), .min_periods = 2, .by = {labels(3)}}));
  const int64_t size = longest_tiled_quantile();
  EXPECT_NO_THROW(rolling(on, values(type_id::int8, size), agg::median, {labels(40, size)}));
  EXPECT_NO_THROW(lag(on, prices, 2, {sorted(labels(5))}));
}

TEST_P(EveryKernel, MergeAndSearch) {
  const int64_t size = merge_tile(4, false) + 9;
  const column left = sorted(dense(type_id::int32, size));
  const column right = sorted(values(type_id::int32));
  EXPECT_NO_THROW(merge(on, left, left));
  EXPECT_NO_THROW(merge_pairs(on, left, values(type_id::int64, size), right, dense(type_id::int64)));
  EXPECT_NO_THROW(merge(on, std::vector<table>{{right, right}, {right, right}, {right, right}}));
  EXPECT_NO_THROW(upper_bound(on, right, values(type_id::int32)));
  EXPECT_NO_THROW(lower_bound(on, table{right, right}, table{values(type_id::int32), right}));
  EXPECT_NO_THROW(
      asof_join(on, right, sorted(dense(type_id::int32)), {.left_by = {labels(3)}, .right_by = {labels(3)}}));
  const column queries = dense(type_id::int32, many_queries());
  EXPECT_NO_THROW(lower_bound(on, left, queries));
  EXPECT_NO_THROW(lower_bound(on, left, sorted(queries)));
}

TEST_P(EveryKernel, Sort) {
  EXPECT_NO_THROW(sort(on, dense(type_id::int16, 2 * radix_tile(2, 0) + 1)));
  EXPECT_NO_THROW(sort_pairs(on, values(type_id::uint8), dense(type_id::float64), {.descending = true}));
  EXPECT_NO_THROW(argsort(on, {values(type_id::boolean), labels(9)}));
  EXPECT_NO_THROW(check_sorted(on, sorted(values(type_id::float32))));
}

TEST_P(EveryKernel, Rows) {
  const column mask = values(type_id::boolean);
  for (const data_type& type :
       {data_type(type_id::boolean), bytes_type(3), bytes_type(8), bytes_type(2002)}) {
    const column rows = values(type);
    EXPECT_NO_THROW(gather(on, rows, labels(few, 40)));
    EXPECT_NO_THROW(filter(on, rows.slice(3, 40), mask.slice(1, 40)));
    EXPECT_NO_THROW(scatter(on, values(type, 9), labels(few, 9), on.upload(rows)));
    EXPECT_NO_THROW(copy_rows(on, rows, on.upload(rows), 3, 21, 30));
  }
  EXPECT_NO_THROW(
      filter(on, dense(type_id::int32, 2 * filter_tile(4)), dense(type_id::int8, 2 * filter_tile(4))));
  EXPECT_NO_THROW(copy(on, values(type_id::int8, few, nulls::none), on.allocate(type_id::int8, few)));
  EXPECT_NO_THROW(select_row(on, values(data_type::matrix_row(type_id::bfloat16, 33)), 7));
  EXPECT_NO_THROW(init_group_buffer(on, group_layout::keyless(100, 32, {1, 2, 3})));
}

TEST_P(EveryKernel, Groups) {
  const int64_t size = 5000;
  const column prices = values(type_id::float64, size);
  EXPECT_NO_THROW(group_by(on, {sparse_keys(30, size)}, {{prices, agg::sum}, {prices, agg::argmax}}));
  EXPECT_NO_THROW(group_by(on, {labels(30)}, {{values(type_id::float32), agg::mean}},
                           {.order = group_order::any, .exact = false}));
  const column small = values(type_id::int16);
  EXPECT_NO_THROW(group_by(on, {values(type_id::float64), dense(type_id::int64)},
                           {{small, agg::var}, {small, agg::median}}, {.order = group_order::sorted}));
  EXPECT_NO_THROW(group_ids(on, {sparse_keys(2000, size)}, group_order::any));

  grouped_accumulator by_key(on, {type_id::int32}, {{agg::std, type_id::int16}});
  grouped_accumulator by_id(on, {}, {{agg::sum, type_id::int16}});
  for (int batch = 0; batch < 2; ++batch) {
    by_key.update({labels(40)}, {small});
    by_id.update_by_id(labels(40), 40, {small}, values(type_id::boolean));
  }
  by_key.merge(grouped_accumulator::from_state(on, by_key.state()));
  EXPECT_NO_THROW(by_key.result());
  EXPECT_NO_THROW(by_id.result());
}

}  // namespace
}  // namespace colwarp::test
