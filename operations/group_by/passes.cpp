#include "operations/group_by/passes.hpp"

#include <algorithm>

namespace colwarp::detail {
namespace {

// What a pass may touch at random and still find in a large card's L2 cache.
constexpr i64 most_cached_bytes = i64{44} << 20;
// A pass with one plane gains less from a partition, so it waits for a larger table.
constexpr i64 most_unpartitioned_slots = i64{1} << 22;
// Updates do not crowd a cache for hot keys or runs down to fewer cells.
constexpr int fewest_cells = 2048;
constexpr i64 fewest_rows_for_tags = 32;  // to a group

using job_list = std::span<const column_job>;

bool reads_group(const column_job& job) {
  const auto ask = [](const auto& update) {
    if constexpr (requires { update.reads_group(); }) {
      return update.reads_group();
    } else {
      return false;
    }
  };
  return std::visit(ask, job.update);
}

// As a member of a list, if it can be one.
std::optional<any_update> listed(const column_job& job) {
  const auto convert = []<class Update>(const Update& update) -> std::optional<any_update> {
    if constexpr (std::is_constructible_v<any_update, Update>) {
      return any_update(update);
    } else {
      return std::nullopt;
    }
  };
  return reads_group(job) ? std::nullopt : std::visit(convert, job.update);
}

// As a kernel's only update, if it has such a kernel.
std::optional<lone_update> alone(const column_job& job) {
  const auto convert = []<class Update>(const Update& update) -> std::optional<lone_update> {
    if constexpr (is_same<Update, add_widely> || is_same<Update, add_squares>) {
      return std::nullopt;
    } else {
      return update;
    }
  };
  return std::visit(convert, job.update);
}

int state_bytes(const column_job& job) {
  const auto size = []<class Update>(const Update& update) {
    return update.cell_words * int{sizeof(typename Update::cell_word)};
  };
  return std::visit(size, job.update);
}

bool has_every_row(const column_job& job) { return !job.values.rows.validity.is_present(); }

bool sums_small_integers(const column_job& job) {
  return has_every_row(job) && std::holds_alternative<add_small_integers>(job.update);
}

// Takes a count of all rows from the kernel's updates, or the first one's small sum, or both.
void choose_entering_add(job_list jobs, aggregate_columns& kernel) {
  entering_add& entering = kernel.entering;
  for (int index = 0; index < kernel.count && entering.counts == nullptr; ++index) {
    if (has_every_row(jobs[index])) entering.counts = std::exchange(kernel.updates[index].counts, nullptr);
  }
  if (!sums_small_integers(jobs[0])) return;
  const auto& sum = std::get<add_small_integers>(jobs[0].update);
  entering.sums = sum.totals();
  entering.sign_bit = sum.values.format.sign_bit();
  std::construct_at(&kernel.updates[0].update, add_nothing{});
}

class pass_planner {
 public:
  pass_planner(backend& device, const keyed_rows& input) : device_(device), input_(input) {}

  // Whether the last job should join the pass of the others.
  bool can_share(job_list jobs) const {
    const job_list others = jobs.first(jobs.size() - 1);
    const job_list last = jobs.last(1);
    if (std::ssize(jobs) > aggregate_columns::most_updates || !can_list(jobs[0]) || !can_list(last[0]))
      return false;
    if (cache_for(others).holds_all || cache_for(last).holds_all) return cache_for(jobs).holds_all;
    if (parts_cache_for(jobs).is_on()) return true;
    if (parts_cache_for(others).is_on()) return false;
    if (cache_for(jobs).is_on()) return most_cells(jobs) >= fewest_cells;
    if (touched_bytes(jobs) <= most_cached_bytes) return true;
    if (can_partition(others) || can_partition(last)) return can_partition(jobs);
    // Smaller passes help only if they then fit.
    return touched_bytes(last) > most_cached_bytes;
  }

  void run(job_list jobs) const {
    if (const cache_plan of_parts = parts_cache_for(jobs); of_parts.is_on())
      return device_.run(columns_pass_request{list_kernel(jobs, of_parts), true});
    const cache_plan cache = cache_for(jobs);
    const bool is_partitioned = partitions(jobs);
    std::optional<lone_update> update = jobs.size() == 1 ? alone(jobs[0]) : std::nullopt;
    // A wide sum differs only in its cells, and without a cache the kernel of the narrow one is faster.
    if (const auto* wide = std::get_if<add_widely>(&jobs[0].update);
        wide && jobs.size() == 1 && is_partitioned)
      update = static_cast<const add_exactly&>(*wide);
    if (!update || cache.is_tagged || (cache.is_direct && needs_direct_cache(jobs)))
      return device_.run(columns_pass_request{list_kernel(jobs, cache), is_partitioned});
    device_.run(group_pass_request{.pass = {.keys = input_.keys,
                                            .values = jobs[0].values,
                                            .first_row = input_.rows.begin,
                                            .table = input_.table,
                                            .counts = jobs[0].counts},
                                   .update = *update,
                                   .estimate = input_.estimate,
                                   .partitions = is_partitioned});
  }

 private:
  bool can_list(const column_job& job) const {
    return input_.slots <= aggregate_columns::most_slots && listed(job);
  }

  int most_cells(job_list jobs, int tag_bytes = 0) const {
    int bytes = int{sizeof(u64)} + tag_bytes;
    for (const column_job& job : jobs)
      bytes += state_bytes(job) + (job.counts == nullptr ? 0 : int{sizeof(u32)});
    return device_.most_shared_bytes() / bytes;
  }

  cache_plan cache_for(job_list jobs) const {
    const hash_table_ref<>& table = input_.table.hashed;
    const cache_plan plan = plan_cache(input_.estimate, most_cells(jobs),
                                       table.words == nullptr || table.is_direct ? input_.slots : 0);
    if (plan.holds_all || input_.estimate.has_runs() || !can_list(jobs[0])) return plan;
    // A block must meet each group often enough to pay for its entry.
    if (input_.rows.size() < fewest_rows_for_tags * input_.estimate.groups) return plan;
    const cache_plan tagged = cache_with_tags(input_.estimate.groups, most_cells(jobs, 1));
    return tagged.is_on() ? tagged : plan;
  }

  // A partition costs about as much as two atomics for each row, which a cache of its parts then spares.
  cache_plan parts_cache_for(job_list jobs) const {
    constexpr int fewest_atomics = 3;
    const auto is_wide = [](const column_job& job) { return std::holds_alternative<add_widely>(job.update); };
    const bool gains = planes(jobs) >= fewest_atomics || std::ranges::any_of(jobs, is_wide);
    if (!gains || !can_list(jobs[0]) || cache_for(jobs).holds_all || !can_rearrange(jobs)) return {};
    return cache_for_parts(input_.estimate.groups, input_.rows.size(), most_cells(jobs));
  }

  bool needs_direct_cache(job_list jobs) const {
    return can_list(jobs[0]) && !input_.estimate.has_runs() &&
           !plan_cache(input_.estimate, min(most_cells(jobs), 1 << paired_cache_bits)).holds_all;
  }

  // Those that most rows touch.
  static int planes(job_list jobs) {
    int count = 0;
    for (const column_job& job : jobs)
      count += (job.counts == nullptr ? 0 : 1) + (std::holds_alternative<add_nothing>(job.update) ? 0 : 1) +
               (reads_group(job) ? 1 : 0);
    return count;
  }
  i64 touched_bytes(job_list jobs) const { return input_.slots * (1 + planes(jobs)) * i64{sizeof(u64)}; }

  // A partition would bring a hot key to the blocks only when their caches are full.
  bool can_partition(job_list jobs) const { return !input_.estimate.has_hot_keys && can_rearrange(jobs); }

  // That loses the numbers of the rows, unless those are the values.
  bool can_rearrange(job_list jobs) const {
    const integer_column& keys = input_.keys.stored;
    const integer_column& values = jobs[0].values;
    const auto suits = [&](const column_job& job) {
      return is_same_column(job.values, values) &&
             !(std::holds_alternative<keep_largest>(job.update) && reads_group(job));
    };
    return input_.table.hashed.words != nullptr && !input_.estimate.has_runs() && keys.bytes >= 4 &&
           !keys.rows.validity.is_present() && values.bytes != 0 && values.bytes <= 8 && values.first == 0 &&
           !values.rows.validity.is_present() && std::ranges::all_of(jobs, suits);
  }

  bool partitions(job_list jobs) const {
    return can_partition(jobs) && (planes(jobs) <= 1 ? input_.slots > most_unpartitioned_slots
                                                     : touched_bytes(jobs) > most_cached_bytes);
  }

  aggregate_columns list_kernel(job_list jobs, const cache_plan& plan) const {
    aggregate_columns kernel{.keys = input_.keys, .table = input_.table, .plan = plan};
    const int cells = kernel.plan.is_on() ? kernel.plan.cells() : 0;
    const auto reserve = [&](int bytes) {
      return std::exchange(kernel.storage_bytes, kernel.storage_bytes + bytes);
    };
    reserve(cells == 0 ? 0 : kernel.plan.key_words() * int{sizeof(u64)});
    for (const column_job& job : jobs) {
      const bool has_new_values =
          kernel.count == 0 || !is_same_column(job.values, jobs[kernel.count - 1].values);
      std::construct_at(
          &kernel.updates[kernel.count++],
          column_update{.values = job.values,
                        .counts = job.counts,
                        .update = *listed(job),
                        .has_new_values = has_new_values,
                        .cells_at = reserve(cells * state_bytes(job)),
                        .counts_at = reserve(job.counts == nullptr ? 0 : cells * int{sizeof(u32)})});
    }
    if (input_.table.hashed.is_direct && !kernel.plan.is_on()) choose_entering_add(jobs, kernel);
    return kernel;
  }

  backend& device_;
  const keyed_rows& input_;
};

// Makes neighbours of the jobs that read one column.
void order_by_column(std::vector<column_job>& jobs) {
  for (auto next = jobs.begin(); next != jobs.end();) {
    next = std::stable_partition(next, jobs.end(), [values = next->values](const column_job& job) {
      return is_same_column(job.values, values);
    });
  }
}

}  // namespace

bool is_same_bitmap(bitmap a, bitmap b) {
  return a.bytes == b.bytes && (!a.is_present() || a.offset == b.offset);
}

bool is_same_column(const integer_column& a, const integer_column& b) {
  return a.rows.values == b.rows.values && a.rows.offset == b.rows.offset && a.bytes == b.bytes &&
         a.step == b.step && is_same_bitmap(a.rows.validity, b.rows.validity);
}

integer_column slice_of(integer_column values, row_range rows) {
  values.rows = values.rows.slice(rows);
  values.first += rows.begin * values.step;
  return values;
}

integer_column numbered_rows(i64 size, bitmap validity) {
  return {.rows = {.validity = validity, .size = size}, .step = 1};
}

void run_jobs(backend& device, const keyed_rows& input, std::vector<column_job> jobs) {
  for (column_job& job : jobs) job.values = slice_of(job.values, input.rows);
  std::ranges::stable_partition(jobs, sums_small_integers);  // only a pass's first can be its entering_add
  order_by_column(jobs);
  const pass_planner planner(device, input);
  for (job_list left = jobs; !left.empty();) {
    std::size_t count = 1;
    while (count < left.size() && planner.can_share(left.first(count + 1))) ++count;
    planner.run(left.first(count));
    left = left.subspan(count);
  }
}

}  // namespace colwarp::detail
