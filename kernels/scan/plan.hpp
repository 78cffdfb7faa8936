#pragma once

#include "kernels/collective/look_back_plan.hpp"
#include "kernels/scan/kernels.hpp"

namespace colwarp::detail {

template <class T, executor E, class A>
void scan_column(E& device, const arranged_view& source, const A& fold, const scan_rules& rules,
                 result_of<A>* out, fault* overflow, u32* needs_repair = nullptr) {
  using kernel = scan_tiles<T, A>;
  const i64 tiles = divide_up(source.rows.size, tile_on<kernel>(device));
  if (tiles == 0) return;
  const chain_memory chain(device, tiles, size_on<typename kernel::state>(device));
  device.launch(kernel{.source = source,
                       .rules = rules,
                       .out = {out, nullptr, overflow, rules.input_rows, needs_repair},
                       .chain = {{fold}, chain.words()},
                       .tickets = chain.tickets()},
                tiles);
}

}  // namespace colwarp::detail
