#include "backends/common/dispatch/dispatch.hpp"
#include "kernels/rolling/plan.hpp"

namespace colwarp::detail {
namespace {

// Every aggregate of booleans follows from the numbers of set bits.
void roll_booleans(COLWARP_EXECUTOR& device, const rolling_request& work) {
  const column_view& rows = work.rows;
  const auto valid = build_bit_counts(device, rows.size, rows.validity);
  const auto trues = build_bit_counts(device, rows.size, rows.validity, rows.bits());
  const bit_counts ones{trues.data()};
  if (work.aggregate == agg::min || work.aggregate == agg::max) {
    launch_each_bit(device, rows.size,
                    test_window{work.frame,
                                {valid.data()},
                                ones,
                                work.aggregate == agg::min,
                                static_cast<u32*>(work.out),
                                work.out_validity});
  } else {
    const window_output<u64> out{static_cast<u64*>(work.out), work.out_validity, nullptr};
    launch_each_bit(device, rows.size,
                    each_window<window_frame, u64, count_in_window>{
                        work.frame, {valid.data()}, out, {ones, work.aggregate == agg::mean}});
  }
}

}  // namespace

void dispatch(COLWARP_EXECUTOR& device, const rolling_request& work) {
  if (work.aggregate == agg::count) {
    const window_output<i64> out{static_cast<i64*>(work.out), work.out_validity, nullptr};
    return roll_each(device, work.rows, work.frame, out, count_of_window{});
  }
  if (work.format.bytes == 0) return roll_booleans(device, work);
  with_running_aggregator(work.aggregate, work.format, [&]<class U, class A>(U, const A& fold) {
    roll<U>(device, work.rows, fold, work.frame,
            {static_cast<result_of<A>*>(work.out), work.out_validity, work.overflow});
  });
}

}  // namespace colwarp::detail
