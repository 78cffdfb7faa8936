// A stable merge by Merge Path. The first d rows of the result are the first a rows of the left input and the
// first d - a of the right, and a binary search finds a for any "diagonal" d.
//   1. partition_merge does that search for the start of each tile of the result.
//   2. merge_tiles merges each tile on its own, so all blocks have the same work whatever the keys.
//
// See Green, McColl and Bader, "GPU Merge Path: A GPU Merging Algorithm" (2012).
#pragma once

#include "kernels/device/each_index.hpp"
#include "kernels/merge/carry.hpp"
#include "kernels/merge/kernels.hpp"
#include "kernels/merge/nulls.hpp"
#include "kernels/merge/partition.hpp"
#include "kernels/merge/record_addresses.hpp"
#include "kernels/merge/runs.hpp"
#include "kernels/merge/tile.hpp"

namespace colwarp::detail {

template <class Key, executor E, class Keys, class Runs, class Less, class Carry, class Check = trust_order>
void merge_runs(E& device, const Keys& left, const Keys& right, const Runs& runs, const Less& less, Key* out,
                const Carry& carry, const Check& check = {}) {
  using kernel = merge_tiles<Key, Keys, Runs, Less, Carry, Check>;
  constexpr i64 tile = kernel::shape.tile();
  if (runs.size() == 0) return;
  const buffer<i64> splits(device, divide_up(runs.size(), tile));
  launch_each(device, splits.size(),
              partition_merge<Keys, Runs, Less, Check>{.left = left,
                                                       .right = right,
                                                       .runs = runs,
                                                       .less = less,
                                                       .tile = tile,
                                                       .splits = splits.data(),
                                                       .check = check});
  device.launch(kernel{.left = left,
                       .right = right,
                       .runs = runs,
                       .less = less,
                       .splits = splits.data(),
                       .out = out,
                       .carry = carry,
                       .check = check},
                splits.size());
}

template <class Key, executor E, class Keys, class Less, class Carry, class Check = trust_order>
void merge_keys(E& device, const Keys& left, const Keys& right, const Less& less, Key* out,
                const Carry& carry, const Check& check = {}) {
  merge_runs<Key>(device, left, right, whole_inputs{left.size, right.size}, less, out, carry, check);
}

// Writes all but the non-null rows of a merge, and tells the device where those are.
template <executor E>
buffer<split_inputs> merge_nulls(E& device, const column_view& left, const column_view& right,
                                 bool nulls_first, int key_bytes, void* out, u32* out_validity,
                                 const carry_columns& carry) {
  buffer<split_inputs> split(device, 1);
  launch_each(device, 1, split_at_nulls{left, right, nulls_first, split.data()});
  const i64 size = left.size + right.size;
  launch_over(device,
              concatenate_nulls{.inputs = split.data(),
                                .size = size,
                                .key_bytes = key_bytes,
                                .keys = out,
                                .validity = out_validity,
                                .carry = carry},
              size);
  return split;
}

template <class T>
carried_column carry_array(span<const T> left, span<const T> right, T* out) {
  return {.left = {.values = left.data, .size = left.size},
          .right = {.values = right.data, .size = right.size},
          .row_bytes = sizeof(T),
          .out = out};
}

// Merges records of any size. `out` may be null, and `carry` may use its first column only.
template <executor E, class T, class Less, class Carry>
void merge_records(E& device, span<const T> left, span<const T> right, const Less& less, T* out,
                   const Carry& carry) {
  if constexpr (sizeof(T) <= largest_staged_key) {
    merge_keys<T>(device, left, right, less, out, carry);
  } else {
    carry_columns with_keys;
    if constexpr (is_same<Carry, carry_columns>) with_keys = carry;
    with_keys.columns[1] = carry_array(left, right, out);
    merge_keys<const T*>(device, record_addresses<T>{left.data, left.size},
                         record_addresses<T>{right.data, right.size}, less_by_address<Less>{less}, nullptr,
                         with_keys);
  }
}

}  // namespace colwarp::detail
