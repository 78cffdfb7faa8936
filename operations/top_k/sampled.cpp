// The route of top_k for several keys, for groups and for a large k.
//   1. Sort a sample. A group's k-th row there is its bound.
//   2. Mark the rows that come no later than their group's bound.
//   3. Sort those, and keep the first k of each group.
// At least k rows are within a bound, so a poor sample costs only time. Ties go by row number, so they do not
// let more rows through. With one row in s sampled, about s * k of each group pass.
//
// For one group and a large k, that makes both sorts long. So it first tries a much smaller sample, and takes
// as the bound a row that is very likely, but not sure, to have k rows within it.
#include "operations/top_k/sampled.hpp"

#include <cmath>

#include "operations/filter/set_bits.hpp"
#include "operations/keys/value_column.hpp"
#include "operations/sort/row_order.hpp"

namespace colwarp::detail {
namespace {

// Below either of these, one sort of all rows costs less than two of fewer.
constexpr i64 least_sampled_rows = i64{1} << 13;
constexpr i64 least_sample_stride = 4;
// Below this, the sorts are short even with a bound that is sure.
constexpr i64 least_k_for_likely_bound = 64;

span<const directed_key> load_directed_keys(call& work, const key_columns& keys) {
  std::vector<directed_key> loaded;
  for (std::size_t i = 0; i < keys.columns.size(); ++i)
    loaded.push_back(directed_key_of(work, keys.columns[i], keys.orders[i]));
  const column uploaded = work.temporary(data_type::opaque(sizeof(directed_key)), std::ssize(loaded));
  work.device()->upload(first_row(uploaded), loaded.data(), packed_bytes(uploaded));
  return {data_of<directed_key>(uploaded), uploaded.size()};
}

class sampled_selection {
 public:
  sampled_selection(call& work, const key_columns& keys, const top_k_groups& groups, i64 k)
      : work_(work), keys_(keys), groups_(groups), k_(k), size_(keys.columns.rows()) {}

  column best_rows() const {
    // This stride makes the two sorts equally long.
    const double wanted = static_cast<double>(k_) * static_cast<double>(groups_.count);
    const auto stride = static_cast<i64>(std::sqrt(static_cast<double>(size_) / wanted));
    if (size_ < least_sampled_rows || stride < least_sample_stride) return first_of_groups(sorted({}));
    if (groups_.count == 1 && k_ >= least_k_for_likely_bound) {
      if (const column rows = rows_within(likely_bound()); rows.size() >= k_)
        return first_of_groups(sorted(rows));
    }
    return first_of_groups(sorted(rows_within(bounds_from_sample(stride, k_))));
  }

 private:
  // The sample should hold k / stride of the best rows. The bound lies five standard deviations further on,
  // so about 5 * sqrt(k * stride) more rows pass. This stride balances those against the sample's size.
  column likely_bound() const {
    const auto size = static_cast<double>(size_), k = static_cast<double>(k_);
    const double stride = std::floor(std::min(std::cbrt(size * size / (8 * k)), std::sqrt(size / 32)));
    const double expected = k / stride;
    return bounds_from_sample(static_cast<i64>(stride),
                              std::min(k_, static_cast<i64>(expected + 5 * std::sqrt(expected)) + 10));
  }

  // The given ascending rows, or else all, by their groups and then their keys.
  column sorted(const std::optional<column>& rows) const {
    call step = work_.part();
    const i64 size = rows ? rows->size() : size_;
    key_columns keys = keys_;
    if (rows) keys.columns = step.reorder(keys.columns, *rows);
    if (groups_.count > 1) {
      const column ids = step.temporary(type_for_numbers(groups_.count), size);
      step.device()->run(each<write_group_of_row>{
          size, {groups_, rows ? numbers_of(*rows) : row_numbers{}, numbers_of(ids)}});
      keys.columns.insert(keys.columns.begin(), ids);
      keys.orders.insert(keys.orders.begin(), ordering{});
    }
    if (rows) return step.reorder(*rows, sorted_row_numbers(step, keys));
    const column numbers = allocate_column(step.device(), type_id::int64, size, false);
    sort_row_numbers(step, keys, numbers_of(numbers));
    return numbers;
  }

  // Each group's row of this rank in the sample.
  column bounds_from_sample(i64 stride, i64 rank) const {
    const column sample = allocate_column(work_.device(), type_id::int64, size_ / stride, false);
    work_.device()->run(each<draw_sample_row>{sample.size(), {stride, data_of<i64>(sample)}});
    const column in_order = sorted(sample);
    const column bounds = allocate_column(work_.device(), type_id::int64, groups_.count, false);
    work_.device()->fill(first_row(bounds), 0xff, bounds.size() * i64{sizeof(i64)});
    work_.device()->run(each<note_group_bound>{
        in_order.size(), {{groups_, numbers_of(in_order)}, rank, data_of<i64>(bounds)}});
    return bounds;
  }

  column rows_within(const column& bounds) const {
    call step = work_.part();
    const column marks = step.temporary(type_id::boolean, size_);
    const mark_within_bound marking{.keys = load_directed_keys(step, keys_),
                                    .groups = groups_,
                                    .bounds = data_of<i64>(bounds),
                                    .size = size_,
                                    .marks = data_of<u32>(marks)};
    const column& first = keys_.columns[0];
    const ordering order = keys_.orders[0];
    const bool may_have_nulls = validity_of(first).is_present() || order.nan_as_null;
    if (groups_.count == 1 && first.type().is_primitive() && !is_boolean(first.type()) && !may_have_nulls) {
      step.device()->run(
          mark_by_first_key{key_view_of(step.plain(first), format_of(first.type()), order), marking});
    } else {
      step.device()->run(each_bit<mark_within_bound>{size_, marking});
    }
    return set_bit_numbers(step, {first_row(marks)}, size_);
  }

  column first_of_groups(const column& in_order) const {
    call step = work_.part();
    if (groups_.count == 1) return packed_copy(step.device(), in_order.slice(0, k_));
    const column marks = step.temporary(type_id::boolean, in_order.size());
    step.device()->run(each_bit<mark_first_of_groups>{
        marks.size(), {{groups_, numbers_of(in_order)}, k_, marks.size(), data_of<u32>(marks)}});
    return step.reorder(in_order, set_bit_numbers(step, {first_row(marks)}, marks.size()));
  }

  call& work_;
  const key_columns& keys_;
  top_k_groups groups_;
  i64 k_;
  i64 size_;
};

}  // namespace

column best_rows_by_sample(call& work, const key_columns& keys, const top_k_groups& groups, i64 k) {
  return sampled_selection(work, keys, groups, k).best_rows();
}

}  // namespace colwarp::detail
