#pragma once

#include "colwarp/typed/ranges.hpp"
#include "kernels/device/each_index.hpp"
#include "kernels/reduce/plan.hpp"

namespace colwarp {

// Folds the non-null values, in order, into the one element of `out`. With none, that is finish(identity()).
template <executor E, device_range R, aggregator<element_of<R>> A, device_range Out>
void reduce(E& device, const R& values, const A& fold, Out&& out) {
  auto* result = detail::output_pointer<detail::result_of<A>>("reduce", "out", out, 1);
  const buffer<detail::counted<detail::state_of<A>>> total(device, 1);
  detail::reduce_column(device, detail::fold_pieces<element_of<R>, detail::counting<A>>{{fold}},
                        detail::view_of(values), total.data());
  launch_each(device, 1, detail::finish_total<A>{fold, total.data(), result});
}

template <executor E, device_range R, aggregator<element_of<R>> A>
buffer<detail::result_of<A>> reduce(E& device, const R& values, const A& fold) {
  buffer<detail::result_of<A>> out(device, 1);
  reduce(device, values, fold, out);
  return out;
}

}  // namespace colwarp
