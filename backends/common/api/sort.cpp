#include "colwarp/sort.hpp"

#include <utility>

#include "backends/common/api/keys.hpp"
#include "backends/common/verify/verify.hpp"

namespace colwarp {

using namespace detail;

namespace {

sort_request load_keys(call& work, const column& keys, ordering order) {
  return {number_format_of(keys.type()),
          order.descending,
          {work.plain_numbers(keys, order.nan_as_null), order.nulls == null_order::first}};
}

column argsort_keys(call& work, const key_columns& keys, const output& out) {
  work.check_output("out", out, type_id::int64, keys.columns[0].size());
  if (work.is_reference()) return work.finish(reference::argsort(keys), out);
  const column numbers = work.start_result(type_id::int64, keys.columns[0].size(), false, out);
  sort_row_numbers(work, keys, {first_row(numbers)});
  return work.finish(numbers, out);
}

// For rows that follow their numbers afterwards.
column narrow_argsort(call& work, const key_columns& keys) {
  if (work.is_reference()) return reference::argsort(keys);
  const column numbers = allocate_row_numbers(work, keys.columns[0].size());
  sort_row_numbers(work, keys, numbers_of(numbers));
  return numbers;
}

// With values, `job` has them already.
column sort_numbers(call& work, sort_request job, const data_type& type, const output& out) {
  const column sorted = work.start_result(type, job.job.keys.size, job.job.keys.validity.is_present(), out);
  job.job.out_keys = first_row(sorted);
  job.job.out_validity = validity_words(sorted);
  work.device()->run(job);
  return work.finish(sorted, out);
}

column sort_column(call& work, const column& values, ordering order, const output& out) {
  if (work.is_reference()) return work.finish(reference::sort(values, order), out);
  if (is_boolean(values.type())) return work.reorder(values, narrow_argsort(work, {{values}, {order}}), out);
  return sort_numbers(work, load_keys(work, values, order), values.type(), out);
}

// Whether the passes of a radix sort can move these values themselves.
bool can_carry(const column& values) {
  const i64 bytes = values.type().row_bytes();
  return values.parts().validity == nullptr && (bytes == 1 || bytes == 2 || bytes == 4 || bytes == 8) &&
         (values.type().is_ordered() || address_of(first_row(values)) % bytes == 0);
}

void verify_sorted(const context& on, const table& rows, const sort_keys& keys) {
  compared(
      "check_sorted", on, [] { return table{}; },
      [&] {
        check_sorted(oracle(), settled(rows), keys);
        return table{};
      });
}

void check_keys_sorted(call& work, const key_columns& keys) {
  if (work.is_reference()) {
    work.throw_any_error();
    if (const auto row = reference::first_unsorted_row(keys)) refuse_unsorted(*row);
    return;
  }
  const find_disorder<table_rows_less> step{{load_key_table(work, keys)}, work.add_check(throw_unsorted)};
  work.device()->run(each<find_disorder<table_rows_less>>{max<i64>(keys.columns[0].size() - 1, 0), step});
  work.throw_any_error();
}

}  // namespace

// One stable sort for each key, from the least significant up.
void detail::sort_row_numbers(call& work, const key_columns& keys, row_numbers out, const u32* is_needed) {
  const i64 size = keys.columns[0].size();
  const column spare =
      allocate_column(work.device(), data_type::opaque(out.bytes), keys.columns.size() > 1 ? size : 0, false);
  const void* so_far = nullptr;
  for (std::size_t key = keys.columns.size(); key-- > 0;) {
    call step = work.part();  // frees this key's temporaries before the next
    const column values =
        so_far == nullptr ? keys.columns[key]
                          : step.take_rows(keys.columns[key], {{{so_far, 0, {}, size}, out.bytes}}, false);
    sort_request sorting = load_keys(step, values, keys.orders[key]);
    void* numbers = key % 2 == 0 ? out.data : first_row(spare);
    sorting.job.is_needed = is_needed;
    sorting.job.value_bytes = out.bytes;
    sorting.job.values = std::exchange(so_far, numbers);
    sorting.job.out_values = numbers;
    work.device()->run(sorting);
  }
}

column sort(const context& on, const column& values, ordering order, const output& out) {
  COLWARP_VERIFY(sort, on, values, order, out);
  call work(on, "sort", {{"values", values}});
  check_key(work, "values", values, order);
  work.check_output("out", out, values.type(), values.size());
  return sort_column(work, values, order, out);
}

table sort(const context& on, const table& rows, const sort_keys& keys) {
  COLWARP_VERIFY(sort, on, rows, keys);
  call work(on, "sort");
  work.add_table("rows", rows);
  return work.reorder(rows, narrow_argsort(work, select_keys(work, "rows", rows, keys)));
}

column argsort(const context& on, const column& values, ordering order, const output& out) {
  COLWARP_VERIFY(argsort, on, values, order, out);
  call work(on, "argsort", {{"values", values}});
  check_key(work, "values", values, order);
  return argsort_keys(work, {{values}, {order}}, out);
}

column argsort(const context& on, const table& rows, const sort_keys& keys, const output& out) {
  COLWARP_VERIFY(argsort, on, rows, keys, out);
  call work(on, "argsort");
  work.add_table("rows", rows);
  return argsort_keys(work, select_keys(work, "rows", rows, keys), out);
}

keyed_columns sort_pairs(const context& on, const column& keys, const column& values, ordering order,
                         const output& out_keys, const output& out_values) {
  COLWARP_VERIFY(sort_pairs, on, keys, values, order, out_keys, out_values);
  call work(on, "sort_pairs", {{"keys", keys}, {"values", values}});
  check_key(work, "keys", keys, order);
  require_rows("sort_pairs", "values", values.size(), keys.size());
  work.check_output("out_keys", out_keys, keys.type(), keys.size());
  work.check_output("out_values", out_values, values.type(), keys.size());
  work.require_apart(out_keys, out_values);
  if (work.is_reference() || is_boolean(keys.type())) {
    return {sort_column(work, keys, order, out_keys),
            work.reorder(values, narrow_argsort(work, {{keys}, {order}}), out_values)};
  }

  // Values that the passes cannot move follow their row numbers afterwards.
  const bool is_carried =
      can_carry(values) &&
      (!out_values || address_of(first_row(*out_values)) % values.type().row_bytes() == 0);
  const column moved = is_carried ? work.start_result(values.type(), keys.size(), false, out_values)
                                  : allocate_row_numbers(work, keys.size());
  sort_request sorting = load_keys(work, keys, order);
  sorting.job.value_bytes = static_cast<int>(moved.type().row_bytes());
  sorting.job.values = is_carried ? work.plain(values).values : nullptr;
  sorting.job.out_values = first_row(moved);
  return {sort_numbers(work, sorting, keys.type(), out_keys),
          is_carried ? work.finish(moved, out_values) : work.reorder(values, moved, out_values)};
}

void check_sorted(const context& on, const column& values, ordering order) {
  call work(on, "check_sorted", {{"values", values}});
  check_key(work, "values", values, order);
  check_keys_sorted(work, {{values}, {order}});
  if (on.verifies()) verify_sorted(on, {values}, {{0, order}});
}

void check_sorted(const context& on, const table& rows, const sort_keys& keys) {
  call work(on, "check_sorted");
  work.add_table("rows", rows);
  check_keys_sorted(work, select_keys(work, "rows", rows, keys));
  if (on.verifies()) verify_sorted(on, rows, keys);
}

}  // namespace colwarp
