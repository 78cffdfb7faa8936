// Scans and reductions, which both go by segment.
#include "backends/common/dispatch/dispatch.hpp"
#include "kernels/scan/plan.hpp"
#include "kernels/segments/plan.hpp"

namespace colwarp::detail {

void dispatch(COLWARP_EXECUTOR& device, const scan_request& work) {
  const auto run = [&]<class T, class A>(T, const A& fold) {
    scan_column<T>(device, work.rows, fold, work.rules, static_cast<result_of<A>*>(work.out), work.overflow);
  };
  if (work.aggregate == agg::count) return run(no_value{}, count_only{});
  with_running_aggregator(work.aggregate, work.format, run);
}

void dispatch(COLWARP_EXECUTOR& device, const ewm_request& work) {
  const column_view& rows = work.fold.values.stored.rows;
  scan_column<no_value>(device, {.size = rows.size}, work.fold, {.segment_starts = work.group_starts},
                        work.out, nullptr);
  if (work.out_validity == nullptr) return;
  const auto valid = build_bit_counts(device, rows.size, rows.validity);
  launch_each_bit(device, rows.size, mark_enough{work.so_far, {valid.data()}, work.out_validity});
}

void dispatch(COLWARP_EXECUTOR& device, const segments_request& work) {
  const agg aggregate = work.how.aggregate;
  const number_column values = numbers_in(work.rows, work.how.format);
  segment_frame segments{work.offsets, work.rows.size, work.offsets.rows.size - 1,
                         aggregate == agg::count ? 0 : 1};
  const auto fold = [&]<class A>(const A& aggregator) {
    fold_ranges<no_value>(device, work.rows, aggregator, segments, work.out.as<result_of<A>>());
  };

  launch_each(device, work.offsets.rows.size, check_offset{work.offsets, work.rows.size, work.bad_offset});
  if (aggregate == agg::count)
    return roll_each(device, work.rows, segments, work.out.as<i64>(), count_of_window{});
  switch (work.how.kind()) {
    case reduction::method::integer_sum: return fold(segment_integer_sum{values, aggregate == agg::mean});
    case reduction::method::exact_sum:
      return sum_segments_exactly(device, values, segments, aggregate == agg::mean, work.out.as<double>());
    case reduction::method::pick: return fold(segment_pick{work.how.picker(), values.stored});
    case reduction::method::spread:
      segments.min_periods += min(work.ddof, work.rows.size);
      return fold(segment_spread{values, work.ddof, aggregate == agg::std});
  }
}

}  // namespace colwarp::detail
