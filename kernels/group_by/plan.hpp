// The launches of the sample, and of a pass over the rows.
#pragma once

#include "kernels/group_by/aggregate.hpp"
#include "kernels/group_by/aggregate_columns.hpp"
#include "kernels/group_by/cache_plan.hpp"
#include "kernels/group_by/partition_plan.hpp"
#include "kernels/group_by/sample.hpp"
#include "kernels/hash/sample_plan.hpp"

namespace colwarp::detail {

// A cache pays over many tiles. Without one, blocks of one tile keep in step, and so to one part of the
// table.
template <executor E, class Kernel>
void launch_pass(E& device, const Kernel& kernel, i64 rows) {
  const i64 blocks = kernel.plan.is_on()
                         ? round_up(divide_up(rows, kernel.plan.block_rows), device.resident_blocks(kernel))
                         : rows;
  device.launch(kernel, min(blocks, divide_up(rows, kernel.shape.tile())));
}

template <executor E, class Update>
void aggregate_groups(E& device, group_pass pass, const Update& update, const group_estimate& estimate,
                      bool partitions) {
  const partitioned_rows rows =
      partitions ? partitioned_rows(device, pass.table, pass.keys, pass.values) : partitioned_rows();
  aggregate_rows<Update> kernel{pass, update, {}};
  const int most_cells = device.most_shared_bytes() / kernel.cell_bytes();
  const i64 size = pass.keys.stored.rows.size;
  if constexpr (has_roomy_kernel<Update>) {
    if (const cache_plan roomy = roomy_cache(estimate, most_cells); roomy.is_on())
      return launch_pass(device, aggregate_rows<Update, true>{pass, update, roomy}, size);
  }
  kernel.plan = plan_cache(estimate, most_cells);
  launch_pass(device, kernel, size);
}

// Updates that are to be partitioned all read one column.
template <executor E>
void aggregate_groups(E& device, aggregate_columns kernel, bool partitions) {
  integer_column values = kernel.updates[0].values;
  const partitioned_rows rows =
      partitions ? partitioned_rows(device, kernel.table, kernel.keys, values) : partitioned_rows();
  if (partitions) kernel.updates[0].values = values;
  launch_pass(device, kernel, kernel.keys.stored.rows.size);
  if (kernel.entering.is_packed())
    launch_each(device, kernel.table.hashed.slots(), unpack_count{kernel.entering});
}

}  // namespace colwarp::detail
