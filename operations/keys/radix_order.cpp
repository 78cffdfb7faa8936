#include "operations/keys/radix_order.hpp"

#include <utility>

#include "kernels/sort/radix_riders.hpp"

namespace colwarp::detail {
namespace {

// Whether the last key but one can ride in the row numbers; see radix_riders.hpp.
bool has_rider(const key_columns& keys, row_numbers out) {
  if (keys.columns.size() < 2 || out.bytes != sizeof(u64)) return false;
  const std::size_t key = keys.columns.size() - 2;
  const column& rider = keys.columns[key];
  const number_format format = number_format_of(rider.type());
  const bool may_be_null =
      validity_of(rider).is_present() || (format.is_float() && keys.orders[key].nan_as_null);
  return format.bytes <= 4 && !may_be_null && rider.size() <= i64{1} << 32;
}

// Writes the order by the last two keys to `out`. It and `spare` have 8 bytes a row.
void order_with_rider(call& work, const key_columns& keys, void* out, void* spare, const u32* is_needed) {
  const std::size_t last = keys.columns.size() - 1;
  call step = work.part();
  sort_request by_rider = sort_request_for(step, keys.columns[last - 1], keys.orders[last - 1]);
  sort_request by_last = sort_request_for(step, keys.columns[last], keys.orders[last]);
  const i64 size = by_last.job.keys.size;
  const int rider_bytes = by_rider.format.bytes;
  const auto run = [&](sort_request& sorting) {
    sorting.job.is_needed = is_needed;
    sorting.job.value_bytes = sizeof(u64);
    sorting.job.values = spare;
    sorting.job.out_values = out;
    work.device()->run(sorting);
  };

  work.device()->run(pack_riders{by_rider.job.keys, rider_bytes, static_cast<u64*>(spare)});
  run(by_last);
  auto* numbers = static_cast<u32*>(spare);
  u32* riders = numbers + size;
  work.device()->run(unpack_riders{{static_cast<const u64*>(out), size}, rider_bytes, riders, numbers});
  by_rider.job.keys = {.values = riders, .size = size};
  by_rider.job.has_narrow_values = true;
  run(by_rider);
}

}  // namespace

sort_request sort_request_for(call& work, const column& keys, ordering order) {
  return {.format = number_format_of(keys.type()),
          .descending = order.descending,
          .job = {.keys = work.plain_numbers(keys, order.nan_as_null),
                  .nulls_first = order.nulls == null_order::first}};
}

// One stable sort for each key, from the least significant up.
void write_radix_order(call& work, const key_columns& keys, row_numbers out, const u32* is_needed) {
  const i64 size = keys.columns[0].size();
  const column spare =
      allocate_column(work.device(), data_type::opaque(out.bytes), keys.columns.size() > 1 ? size : 0, false);
  const auto numbers_after = [&](std::size_t key) { return key % 2 == 0 ? out.data : first_row(spare); };
  const void* so_far = nullptr;
  std::size_t key = keys.columns.size();
  if (has_rider(keys, out)) {
    key -= 2;
    order_with_rider(work, keys, numbers_after(key), numbers_after(key + 1), is_needed);
    so_far = numbers_after(key);
  }
  while (key-- > 0) {
    call step = work.part();  // frees this key's temporaries before the next
    const column values =
        so_far == nullptr ? keys.columns[key]
                          : step.take_rows(keys.columns[key], {{{so_far, 0, {}, size}, out.bytes}}, false);
    sort_request sorting = sort_request_for(step, values, keys.orders[key]);
    void* numbers = numbers_after(key);
    sorting.job.is_needed = is_needed;
    sorting.job.value_bytes = out.bytes;
    sorting.job.values = std::exchange(so_far, numbers);
    sorting.job.out_values = numbers;
    work.device()->run(sorting);
  }
}

column radix_order(call& work, const key_columns& keys) {
  const column numbers = allocate_row_numbers(work, keys.columns[0].size());
  write_radix_order(work, keys, numbers_of(numbers));
  return numbers;
}

}  // namespace colwarp::detail
