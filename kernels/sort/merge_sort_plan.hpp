// A stable bottom-up merge sort, for any comparator.
//   1. sort_tiles sorts each tile in shared storage.
//   2. Each further pass merges neighbouring runs in pairs (see merge/plan.hpp), and so doubles their length.
// The passes alternate between two buffers, starting so that the last one writes the result.
#pragma once

#include "kernels/device/each_index.hpp"
#include "kernels/merge/plan.hpp"
#include "kernels/sort/by_address.hpp"
#include "kernels/sort/merge_sort.hpp"

namespace colwarp::detail {

// What a merge sort moves with its keys. Without `in`, a row's value is its int64 number.
struct sorted_values {
  const void* in = nullptr;
  void* out = nullptr;
  i64 row_bytes = 0;
};

// Not in the template that uses it, where it crashes g++ 12.
inline carry_columns carry_values(const void* from, void* to, i64 row_bytes) {
  const carried_column values{
      .left = {.values = from}, .right = {.values = from}, .row_bytes = row_bytes, .out = to};
  return {.columns = {values}};
}

template <bool Carries, executor E, class Key, class Less>
void merge_sort(E& device, span<const Key> keys, const Less& less, Key* out,
                const sorted_values& values = {}) {
  const auto carry = [&](const void* from, void* to) {
    if constexpr (!Carries) {
      return carry_nothing{};
    } else if (from == nullptr) {
      return carry_columns{.indices = static_cast<i64*>(to)};
    } else {
      return carry_values(from, to, values.row_bytes);
    }
  };
  using first_kernel = sort_tiles<Key, Less, decltype(carry(nullptr, nullptr))>;
  constexpr i64 tile = first_kernel::shape.tile();
  int merges = 0;
  while (tile << merges < keys.size) ++merges;

  const buffer<Key> spare_keys(device, merges == 0 ? 0 : keys.size);
  const buffer<u8> spare_values(device, spare_keys.size() * values.row_bytes);
  const auto keys_after = [&](int step) { return (merges - step) % 2 == 0 ? out : spare_keys.data(); };
  const auto values_after = [&](int step) {
    return (merges - step) % 2 == 0 ? values.out : spare_values.data();
  };

  launch_over(device, first_kernel{keys, less, keys_after(0), carry(values.in, values_after(0))}, keys.size);
  for (int step = 0; step < merges; ++step) {
    const span<const Key> runs{keys_after(step), keys.size};
    merge_runs(device, runs, runs, run_pairs{keys.size, tile << step}, less, keys_after(step + 1),
               carry(values_after(step), values_after(step + 1)));
  }
}

// The row that each sorted record comes from.
template <executor E, class T, class Less>
void argsort_records(E& device, span<const T> records, const Less& less, i64* out) {
  if constexpr (sizeof(T) <= largest_staged_key) {
    const buffer<T> sorted(device, records.size);
    merge_sort<true>(device, records, less, sorted.data(), {.out = out, .row_bytes = sizeof(i64)});
  } else {
    const buffer<const T*> addresses(device, records.size);
    const buffer<const T*> sorted(device, records.size);
    launch_each(device, records.size, take_address<T>{records.data, addresses.data()});
    merge_sort<false>(device, span<const T* const>{addresses.data(), records.size},
                      less_by_address<Less>{less}, sorted.data());
    launch_each(device, records.size, number_address<T>{records.data, sorted.data(), out});
  }
}

}  // namespace colwarp::detail
