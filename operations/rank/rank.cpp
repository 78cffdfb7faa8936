#include "colwarp/rank.hpp"

#include "colwarp/detail/option_check.hpp"
#include "core/invoke.hpp"
#include "host_reference/rank.hpp"
#include "kernels/groups/runs.hpp"
#include "kernels/rank/by_region.hpp"
#include "operations/keys/primitive_keys.hpp"
#include "operations/keys/radix_order.hpp"

namespace colwarp {

using namespace detail;

namespace {

tie_rule tie_rule_of(rank_method method) {
  switch (method) {
    case rank_method::min: return tie_rule::lowest;
    case rank_method::max: return tie_rule::highest;
    case rank_method::dense: return tie_rule::dense;
    case rank_method::ordinal: return tie_rule::ordinal;
    case rank_method::average: break;
  }
  return tie_rule::average;
}

key_columns without_first_key(key_columns keys) {
  keys.columns.erase(keys.columns.begin());
  keys.orders.erase(keys.orders.begin());
  return keys;
}

// Writes the stable order of primitive keys, and returns the first key in that order. The last sort has it
// anyway, which saves a gather.
key_view sort_keeping_first_key(call& work, const key_columns& keys, const column& order) {
  const ordering first_order = keys.orders[0];
  call step = work.part();
  std::optional<column> so_far;
  if (keys.columns.size() > 1) so_far = radix_order(step, without_first_key(keys));
  const column first = so_far ? step.hold(step.reorder(keys.columns[0], *so_far)) : keys.columns[0];

  sort_request sorting = sort_request_for(step, first, first_order);
  const column sorted = work.hold(allocate_column(work.device(), data_type::opaque(sorting.format.bytes),
                                                  order.size(), sorting.job.keys.validity.is_present()));
  sorting.job.out_keys = first_row(sorted);
  sorting.job.out_validity = validity_words(sorted);
  sorting.job.value_bytes = numbers_of(order).bytes;
  sorting.job.values = so_far ? first_row(*so_far) : nullptr;
  sorting.job.out_values = first_row(order);
  work.device()->run(sorting);
  return key_view_of(view_of(sorted), sorting.format, first_order);
}

marked_runs runs_from(call& work, const column& starts) {
  const i64 count = bit_count_words(starts.size());
  auto* words = data_of<counted_word>(work.temporary(data_type::opaque(sizeof(counted_word)), count));
  auto* edges = data_of<run_edges>(work.temporary(data_type::opaque(sizeof(run_edges)), count));
  work.device()->run(bit_counts_request{starts.size(), view_of(starts).bits(), {}, words});
  work.device()->run(each<find_run_edges>{count, {{words, count}, starts.size(), edges}});
  return {{words}, edges};
}

struct rank_operation {
  static constexpr std::string_view name = "rank";
  column values;
  rank_options options;
  output out;

  type_id result_type() const {
    return options.method == rank_method::average ? type_id::float64 : type_id::int64;
  }

  void check(call& work) const {
    work.add_input({"values", values});
    work.require_ordered("values", values);
    require_option(name, "method", options.method, rank_method::average);
    require_option(name, "nulls", options.nulls, rank_nulls::last);
    if (!options.by.empty()) {
      work.add_table("by", options.by);
      require_rows(name, "by", options.by.rows(), values.size());
      check_keys(work, "by", options.by);
    }
    work.add_output("out", out, result_type(), values.size());
  }

  column reference() const { return reference::rank(values, options); }

  column run(call& work) const {
    const i64 size = values.size();
    const key_columns keys = sorted_keys(work);
    write_rank step = sort_and_mark(work, keys);
    if (options.nulls == rank_nulls::keep)
      step.is_ranked = work.plain(keys.columns.back(), options.nan_as_null).validity;
    const column result = work.start_result(result_type(), size, step.is_ranked.is_present(), out);
    step.out = data_of<u64>(result);
    work.device()->run(write_ranks_request{size, step});
    if (step.is_ranked.is_present()) {
      auto* validity = reinterpret_cast<u8*>(validity_words(result));
      work.device()->fill(validity, 0, bitmap_words(size) * i64{sizeof(u32)});
      work.device()->run(copy_bitmap_request{step.is_ranked, validity, 0, size});
    }
    return work.finish(result, out);
  }

  // Those of the groups and then the values, all primitive and on the device. Nulls that get no rank go last,
  // where they change no other.
  key_columns sorted_keys(call& work) const {
    key_columns keys;
    if (!options.by.empty()) keys = primitive_keys(work, select_keys(options.by), key_use::equality);
    keys.columns.push_back(primitive_key(work, values, options.nan_as_null));
    keys.orders.push_back({.descending = options.descending,
                           .nulls = options.nulls == rank_nulls::first ? null_order::first : null_order::last,
                           .nan_as_null = options.nan_as_null});
    for (column& each : keys.columns) each = work.on_device(each);
    return keys;
  }

  // The sorted keys are freed before the result is allocated.
  write_rank sort_and_mark(call& work, const key_columns& keys) const {
    const i64 size = values.size();
    const column order = allocate_row_numbers(work, size);
    write_rank ranks{.rule = tie_rule_of(options.method), .order = numbers_of(order)};
    if (size == 0) return ranks;
    const bool is_grouped = !options.by.empty();
    const bool needs_runs = options.method != rank_method::ordinal;
    call step = work.part();
    const key_view first_key = sort_keeping_first_key(step, keys, order);
    if (!is_grouped && !needs_runs) return ranks;

    const column run_starts = step.temporary(type_id::boolean, size);
    if (!is_grouped) {
      step.device()->run(mark_runs{.first_key = first_key, .starts = data_of<u32>(run_starts)});
      ranks.runs = runs_from(work, run_starts);
      return ranks;
    }
    const row_keys later = load_row_keys(step, without_first_key(keys));
    const column group_starts = step.temporary(type_id::boolean, size);
    step.device()->run(
        each_bit<mark_rank_runs>{size,
                                 {.first_key = first_key,
                                  .later_keys = needs_runs ? later : later.slice(0, later.size - 1),
                                  .later_group_keys = later.size - 1,
                                  .order = ranks.order,
                                  .group_starts = data_of<u32>(group_starts),
                                  .run_starts = data_of<u32>(run_starts)}});
    ranks.groups = runs_from(work, group_starts);
    if (needs_runs) ranks.runs = runs_from(work, run_starts);
    return ranks;
  }
};

}  // namespace

column rank(const context& on, const column& values, const rank_options& options, const output& out) {
  return invoke(on, rank_operation{values, options, out});
}

}  // namespace colwarp
