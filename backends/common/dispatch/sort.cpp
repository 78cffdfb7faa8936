#include "backends/common/dispatch/dispatch.hpp"

namespace colwarp::detail {

void dispatch(COLWARP_EXECUTOR& device, const sort_request& work) {
  with_order(work.format, work.descending, [&]<class U>(U, const auto& order) {
    work.job.value_bytes == 0 ? radix_sort<U, false>(device, work.job, order)
                              : radix_sort<U, true>(device, work.job, order);
  });
}

}  // namespace colwarp::detail
