#include "backends/common/dispatch/dispatch.hpp"
#include "kernels/rolling/aggregators.hpp"
#include "kernels/rolling/plan.hpp"

namespace colwarp::detail {
namespace {

// Counts, and every aggregate of booleans, need only the numbers of set bits.
void roll_bits(COLWARP_EXECUTOR& device, const rolling_request& work) {
  const column_view& rows = work.rows;
  const auto valid = build_bit_counts(device, rows.size, rows.validity);
  const bool is_count = work.aggregate == agg::count;
  const auto trues =
      is_count ? buffer<counted_word>() : build_bit_counts(device, rows.size, rows.validity, rows.bits());
  const bit_counts ones{is_count ? valid.data() : trues.data()};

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
                    each_window<u64, count_in_window>{
                        work.frame, {valid.data()}, out, {ones, work.aggregate == agg::mean}});
  }
}

}  // namespace

void dispatch(COLWARP_EXECUTOR& device, const rolling_request& work) {
  const number_format format = work.format;
  const auto run = [&]<class U, class A>(U, const A& fold) {
    roll<U>(device, work.rows, fold, work.frame,
            {static_cast<result_of<A>*>(work.out), work.out_validity, work.overflow});
  };
  const bool is_mean = work.aggregate == agg::mean;

  if (work.aggregate == agg::count || format.bytes == 0) {
    roll_bits(device, work);
  } else if (work.aggregate == agg::min || work.aggregate == agg::max) {
    with_number_storage(format, [&]<class U>(U zero) {
      run(zero, window_extreme<U>{ranking<U>(format, work.aggregate == agg::max, false)});
    });
  } else if (format.is_float()) {
    with_float_storage(
        format, [&]<class U>(U zero) { run(zero, window_float_sum<U>{float_reader<U>(format), is_mean}); });
  } else {
    with_number_storage(format, [&]<class U>(U zero) {
      run(zero, window_integer_sum<U>{{integer_reader<U>(format)}, is_mean});
    });
  }
}

}  // namespace colwarp::detail
