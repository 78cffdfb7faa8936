#include "operations/sort/few_rows_launches.hpp"

#include "core/launcher.hpp"

namespace colwarp::detail {

void launch(launcher& device, const few_rows_limit_request& work) {
  *work.most_rows = most_rows_for_counting(device);
}

void launch(launcher& device, const few_rows_request& work) {
  sort_few_rows(device, work.keys, work.size, work.out);
}

const launches<few_rows_limit_request, few_rows_request> entered;

}  // namespace colwarp::detail
