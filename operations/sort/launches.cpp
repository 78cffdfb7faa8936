#include "operations/keys/sort_request.hpp"

#include "core/launcher.hpp"
#include "core/type_dispatch.hpp"
#include "kernels/collective/row_numbers.hpp"
#include "kernels/sort/check_sorted.hpp"
#include "kernels/sort/radix_plan.hpp"
#include "kernels/sort/radix_riders.hpp"

namespace colwarp::detail {

void launch(launcher& device, const sort_request& work) {
  with_order(work.format, work.descending, [&]<class U>(U, const auto& order) {
    work.job.value_bytes == 0 ? radix_sort<U, false>(device, work.job, order)
                              : radix_sort<U, true>(device, work.job, order);
  });
}

void launch(launcher& device, const pack_riders& kernel) { launch_over(device, kernel, kernel.keys.size); }

void launch(launcher& device, const unpack_riders& kernel) { launch_over(device, kernel, kernel.words.size); }

const launches<sort_request, pack_riders, unpack_riders, each<invert_order>,
               each<find_unsorted<row_keys_less>>>
    entered;

}  // namespace colwarp::detail
