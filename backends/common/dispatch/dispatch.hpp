// Turns requests into plans. The sources in this folder are compiled once for each backend, and the build
// names its executor in COLWARP_EXECUTOR and COLWARP_EXECUTOR_HEADER.
#pragma once

#include COLWARP_EXECUTOR_HEADER
#include "backends/common/requests.hpp"
#include "kernels/rolling/aggregators.hpp"

namespace colwarp::detail {

void dispatch(COLWARP_EXECUTOR& device, const reduce_request& work);
void dispatch(COLWARP_EXECUTOR& device, const rolling_request& work);
void dispatch(COLWARP_EXECUTOR& device, const quantile_request& work);
void dispatch(COLWARP_EXECUTOR& device, const ewm_request& work);
void dispatch(COLWARP_EXECUTOR& device, const split_groups_request& work);
void dispatch(COLWARP_EXECUTOR& device, const window_bounds_request& work);
void dispatch(COLWARP_EXECUTOR& device, const key_sample_request& work);
void dispatch(COLWARP_EXECUTOR& device, const sample_exponents& work);
void dispatch(COLWARP_EXECUTOR& device, const group_pass_request& work);
void dispatch(COLWARP_EXECUTOR& device, const merge_request& work);
void dispatch(COLWARP_EXECUTOR& device, const search_request& work);
void dispatch(COLWARP_EXECUTOR& device, const group_buffer_request& work);
void dispatch(COLWARP_EXECUTOR& device, const gather_job& work);
void dispatch(COLWARP_EXECUTOR& device, const copy_bitmap_request& work);
void dispatch(COLWARP_EXECUTOR& device, const bit_counts_request& work);
void dispatch(COLWARP_EXECUTOR& device, const sort_request& work);
void dispatch(COLWARP_EXECUTOR& device, const scan_request& work);
void dispatch(COLWARP_EXECUTOR& device, const segments_request& work);
void dispatch(COLWARP_EXECUTOR& device, const count_kept_request& work);
void dispatch(COLWARP_EXECUTOR& device, const filter_request& work);
void dispatch(COLWARP_EXECUTOR& device, const scatter_request& work);
void dispatch(COLWARP_EXECUTOR& device, const merge_tables_request& work);

// The rolling aggregates from first on.
void roll_statistic(COLWARP_EXECUTOR& device, const rolling_request& work);

// Each of these calls `use` with a zero of the type that kernels read the format as.

template <class Use>
void with_float_storage(number_format format, Use use) {
  if (format.bytes == 8) return use(u64{});
  if (format.bytes == 4) return use(u32{});
  use(u16{});
}

template <class Use>
void with_number_storage(number_format format, Use use) {
  if (format.bytes == 1) return use(u8{});
  with_float_storage(format, use);
}

template <class Use>
void with_storage(number_format format, Use use) {
  if (format.bytes == 0) return use(bit{});
  with_number_storage(format, use);
}

// Calls use(zero, less) for a number format.
template <class Use>
void with_order(number_format format, bool descending, Use use) {
  if (format.is_float()) {
    with_float_storage(format, [&]<class U>(U zero) { use(zero, ranking<U>(format, descending)); });
  } else {
    with_number_storage(format, [&]<class U>(U zero) { use(zero, integer_ranking<U>(format, descending)); });
  }
}

// Calls use(zero, aggregator) for the sum, mean, min or max of numbers in a window or a scan.
template <class Use>
void with_running_aggregator(agg aggregate, number_format format, Use use) {
  const bool is_mean = aggregate == agg::mean;
  if (aggregate == agg::min || aggregate == agg::max) {
    with_number_storage(format, [&]<class U>(U zero) {
      use(zero, window_extreme<U>{ranking<U>(format, aggregate == agg::max, false)});
    });
  } else if (format.is_float()) {
    with_float_storage(
        format, [&]<class U>(U zero) { use(zero, window_float_sum<U>{float_reader<U>(format), is_mean}); });
  } else {
    with_number_storage(format, [&]<class U>(U zero) {
      use(zero, window_integer_sum<U>{{integer_reader<U>(format)}, is_mean});
    });
  }
}

}  // namespace colwarp::detail
