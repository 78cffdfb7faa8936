#pragma once

#include "kernels/collective/look_back_plan.hpp"
#include "kernels/ewm/kernels.hpp"

namespace colwarp::detail {

template <executor E, class A>
void weigh_in(E& device, const ewm_job& job, const A& statistic, u32* needs_wide) {
  using kernel = weigh_tiles<A>;
  const i64 tiles = divide_up(job.rows().size, tile_on<kernel>(device));
  // The wide run loops until its ticket is past the end, so even one tile needs those.
  const chain_memory chain(device,
                           max<i64>(tile_tree<segmented<A>>::node_count(tiles), kernel::is_wide ? 2 : 1),
                           sizeof(typename kernel::state));
  const kernel weigh{.job = job,
                     .tree = {{{statistic}, chain.words()}, tiles},
                     .tickets = chain.tickets(),
                     .needs_wide = needs_wide};
  device.launch(weigh, kernel::is_wide ? min(tiles, device.resident_blocks(weigh)) : tiles);
}

// `parameters` are the members of the statistic.
template <template <class> class Statistic, executor E, class... Parameters>
void weigh_column(E& device, const ewm_job& job, Parameters... parameters) {
  if (job.rows().size == 0) return;
  const double alpha = job.decay.alpha;
  const bool is_extreme = !job.decay.has_times() && (alpha == 1 || alpha < least_plain_weight);
  const buffer<u32> needs_wide(device, 1);
  device.fill(needs_wide.data(), is_extreme ? 1 : 0, sizeof(u32));
  weigh_in(device, job, Statistic<double>{parameters...}, needs_wide.data());
  weigh_in(device, job, Statistic<wide_float>{parameters...}, needs_wide.data());
}

}  // namespace colwarp::detail
