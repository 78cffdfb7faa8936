// The launches of a reduction. kernels.hpp describes its two passes.
#pragma once

#include "kernels/device/executor.hpp"
#include "kernels/reduce/kernels.hpp"

namespace colwarp::detail {

template <executor E, class T, class A>
void combine_partials(E& device, const fold_pieces<T, A>& kernel, const buffer<state_of<A>>& partials,
                      state_of<A>* out) {
  const batch all{{.values = partials.data(), .size = partials.size()}, out};
  device.launch(
      fold_pieces<state_of<A>, over_states<A>>{{kernel.fold}, {.whole = all, .share = partials.size()}}, 1);
}

template <executor E, class U>
void combine_partials(E& device, const sum_pieces_exactly<U>&, const buffer<exact_total>& partials,
                      exact_total* out) {
  device.launch(add_exact_totals{{partials.data(), partials.size()}, out}, exact_total::size);
}

// Reduces a column to one partial result. The split depends only on the length and the device.
template <executor E, class Kernel>
void reduce_column(E& device, Kernel kernel, const column_view& rows, typename Kernel::partial* out) {
  // Below this, a second launch costs more than it saves.
  const i64 least_rows = 2 * tile_on<Kernel>(device);
  if (rows.size <= least_rows) {
    kernel.work = pieces{nullptr, {rows, out}, least_rows};
    return device.launch(kernel, 1);
  }
  pieces work{.whole = {rows}, .share = resident_share(device, kernel, rows.size)};
  i64 blocks = divide_up(rows.size, work.share);
  if (work.share >= 16 * share_step) {
    work.wave = blocks;
    work.share = pieces::halved(work.share);
    i64 left = rows.size, share = work.share;
    for (; share >= 2 * share_step && left > work.wave * share; share = pieces::halved(share)) {
      left -= work.wave * share;
      ++work.halvings;
    }
    blocks = work.halvings * work.wave + divide_up(left, share);
  }
  const buffer<typename Kernel::partial> partials(device, blocks);
  work.whole.partial = partials.data();
  kernel.work = work;
  device.launch(kernel, partials.size());
  combine_partials(device, kernel, partials, out);
}

// Reduces many small batches in one launch, each to its own partial result.
template <executor E, class Kernel>
void reduce_batches(E& device, Kernel kernel, span<const batch> batches) {
  kernel.work = pieces{batches.data};
  device.launch(kernel, batches.size);
}

}  // namespace colwarp::detail
