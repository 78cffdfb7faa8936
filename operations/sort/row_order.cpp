#include "operations/sort/row_order.hpp"

#include <algorithm>

#include "operations/keys/primitive_keys.hpp"
#include "operations/keys/value_column.hpp"
#include "operations/sort/few_rows_launches.hpp"

namespace colwarp::detail {
namespace {

// One thread compares two strings to their end, so they must be short, at least on average.
bool is_compared_quickly(const column& key) {
  constexpr i64 usual_bytes = 128;
  constexpr i64 spare_bytes = 4096;
  i64 bytes = 0;
  for (const column& buffer : key.children()) bytes += buffer.size();
  return key.type().id() != type_id::dictionary && bytes <= usual_bytes * key.size() + spare_bytes;
}

bool are_few_rows(call& work, const table& keys) {
  if (keys.size() > listed_keys::most || !std::ranges::all_of(keys, is_compared_quickly)) return false;
  i64 most_rows = 0;
  work.device()->run(few_rows_limit_request{&most_rows});
  // One radix sort has fewer launches to save.
  if (keys.size() == 1 && keys[0].type().is_primitive()) most_rows /= 8;
  return keys.rows() <= min(most_rows, work.piece_bytes() / i64{2 * sizeof(i32)});
}

void sort_by_counting(call& work, const key_columns& keys, row_numbers out) {
  few_rows_request request{.size = static_cast<int>(keys.columns.rows()), .out = out};
  for (int& count = request.keys.count; count < std::ssize(keys.columns); ++count)
    std::construct_at(&request.keys.keys[count],
                      directed_key_of(work, keys.columns[count], keys.orders[count]));
  work.device()->run(request);
}

}  // namespace

void sort_row_numbers(call& work, const key_columns& keys, row_numbers out, const u32* is_needed) {
  call step = work.part();
  if (is_needed == nullptr && are_few_rows(step, keys.columns)) return sort_by_counting(step, keys, out);
  write_radix_order(step, primitive_keys(step, keys), out, is_needed);
}

// The numbers are allocated after the scratch for ranking is freed.
column sorted_row_numbers(call& work, const key_columns& keys) {
  call step = work.part();
  if (!are_few_rows(step, keys.columns)) return work.hold(radix_order(step, primitive_keys(step, keys)));
  const column numbers = work.hold(allocate_row_numbers(step, keys.columns.rows()));
  sort_by_counting(step, keys, numbers_of(numbers));
  return numbers;
}

}  // namespace colwarp::detail
