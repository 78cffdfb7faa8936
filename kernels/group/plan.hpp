#pragma once

#include "kernels/group/aggregate.hpp"
#include "kernels/group/sample.hpp"
#include "kernels/sort/radix_plan.hpp"

namespace colwarp::detail {

template <executor E>
void take_key_sample(E& device, key_table keys, i64 rows, key_sample* out) {
  const i64 sampled = min(rows, most_sampled_rows);
  const i64 capacity = 2 * sampled;
  // The words, the repeats, and a flag that is never raised.
  const auto memory = zeroed_buffer<u64>(device, capacity + 1 + capacity / 2 + 1);
  auto* repeats = reinterpret_cast<u32*>(memory.data() + capacity + 1);
  launch_over(device,
              sample_keys{keys, {memory.data(), capacity, capacity, repeats + capacity + 1}, repeats, out},
              sampled);
}

// Orders keys by the part of the table that they go to.
template <class U>
struct table_part_order {
  static constexpr int digits = 1;
  word_keys keys;
  group_table table;
  int shift;

  COLWARP_DEVICE U rank(U bits) const {
    return static_cast<U>(min<u64>(table.home_of(keys.word_of(bits)) >> shift, digit_values - 1));
  }
};

// The rows of a pass, rearranged so that neighbours go to a part of the table that the caches can hold.
class partitioned_rows {
 public:
  static bool suits(const group_pass& pass) {
    return pass.keys.stored.bytes >= 4 && pass.values.bytes != 0 && !pass.values.rows.validity.is_present();
  }

  partitioned_rows() = default;

  template <executor E>
  partitioned_rows(E& device, group_pass& pass)
      : keys_(device, pass.keys.stored.rows.size * pass.keys.stored.bytes),
        values_(device, pass.keys.stored.rows.size * pass.values.bytes) {
    column_view& keys = pass.keys.stored.rows;
    const radix_job job{.keys = keys,
                        .out_keys = keys_.data(),
                        .value_bytes = pass.values.bytes,
                        .values = pass.values.rows.values,
                        .out_values = values_.data()};
    const int shift = max(64 - __builtin_clzl(pass.table.capacity) - digit_bits, 0);
    if (pass.keys.stored.bytes == 8) {
      radix_sort<u64, true>(device, job, table_part_order<u64>{pass.keys, pass.table, shift});
    } else {
      radix_sort<u32, true>(device, job, table_part_order<u32>{pass.keys, pass.table, shift});
    }
    keys = {keys_.data(), 0, {}, keys.size};
    pass.values.rows = {values_.data(), 0, {}, keys.size};
  }

 private:
  buffer<u8> keys_, values_;
};

template <executor E, class Update>
void aggregate_groups(E& device, group_pass pass, const Update& update, bool partitions) {
  using kernel = aggregate_rows<Update>;
  // An update that reads its group may also want the row, which a partition loses.
  if constexpr (requires { update.reads_group(); }) partitions = partitions && !update.reads_group();
  const partitioned_rows rows =
      partitions && partitioned_rows::suits(pass) ? partitioned_rows(device, pass) : partitioned_rows();
  const i64 size = pass.keys.stored.rows.size;
  // A cache pays over many tiles. Without one, blocks of one tile keep in step, and so to one part of the
  // table.
  const i64 blocks = pass.cache.probes == 0 ? size
                                            : max(device.template resident_blocks<kernel>(),
                                                  divide_up(size, i64{1} << (cache_row_bits - 1)));
  device.launch(kernel{pass, update}, min(blocks, divide_up(size, kernel::shape.tile())));
}

}  // namespace colwarp::detail
