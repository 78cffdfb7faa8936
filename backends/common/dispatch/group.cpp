#include "backends/common/dispatch/dispatch.hpp"
#include "kernels/group/plan.hpp"

namespace colwarp::detail {

void dispatch(COLWARP_EXECUTOR& device, const key_sample_request& work) {
  take_key_sample(device, work.keys, work.rows, work.out);
}

void dispatch(COLWARP_EXECUTOR& device, const sample_exponents& work) {
  launch_over(device, work, min(work.values.stored.rows.size, most_sampled_rows));
}

void dispatch(COLWARP_EXECUTOR& device, const group_pass_request& work) {
  std::visit([&](const auto& update) { aggregate_groups(device, work.pass, update, work.partitions); },
             work.update);
}

}  // namespace colwarp::detail
