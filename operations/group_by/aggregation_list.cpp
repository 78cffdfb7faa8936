#include "operations/group_by/aggregation_list.hpp"

#include <algorithm>

#include "operations/aggregate/values.hpp"

namespace colwarp::detail {

bool has_same_rows(const column& a, const column& b) {
  const column_parts& ours = a.parts();
  const column_parts& theirs = b.parts();
  return ours.values == theirs.values && ours.validity == theirs.validity && ours.offset == theirs.offset &&
         ours.size == theirs.size && a.stride() == b.stride() && a.type() == b.type() &&
         a.where() == b.where() && std::ranges::equal(a.children(), b.children(), has_same_rows);
}

bitmap true_rows(call& work, const column& mask) {
  const column_view rows = work.plain(mask);
  return work.intersect(rows.bits(), rows.validity, rows.size);
}

column_view aggregation_list::load(call& work, const column& values, bool is_wide) {
  for (const loaded_column& each : loaded_) {
    if (each.is_wide != is_wide || !has_same_rows(each.given, values)) continue;
    // This handle may carry other work and errors than that one.
    if (values.where() == work.device()->where()) work.on_device(values);
    return each.rows;
  }
  column_view rows = is_wide ? wide_rows_of(work, values) : work.plain(values, nan_as_null_);
  rows.validity = work.intersect(rows.validity, kept_, rows.size);
  loaded_.push_back({values, is_wide, rows});
  return rows;
}

std::size_t aggregation_list::find_or_add(group_aggregation made) {
  for (std::size_t i = 0; i < computed_.size(); ++i) {
    if (computed_[i].take_on(made)) return i;
  }
  computed_.push_back(std::move(made));
  return computed_.size() - 1;
}

void aggregation_list::add(call& work, const aggregation& wanted) {
  aggregate_spec spec{wanted.aggregate, wanted.values.type(), wanted.ddof};
  column_view rows{.validity = kept_, .size = wanted.values.size()};
  std::optional<column> selected;
  if (spec.aggregate != agg::row_count) {
    column values = aggregate_input(work, spec.aggregate, wanted.values, nan_as_null_);
    if (selects_by_key(spec.aggregate, values.type())) {
      selected = work.on_device(values);
      values = selection_key(work, spec.aggregate, *selected, nan_as_null_);
      spec.aggregate = by_row(spec.aggregate);
    }
    spec.input = values.type();
    rows = load(work, values, adds_wide_digits(spec));
  }
  const std::size_t source = find_or_add({spec, rows, is_exact_, will_merge_, selected});
  wanted_.push_back({selected ? aggregate_spec{wanted.aggregate, selected->type()} : spec, source});
}

bool aggregation_list::needs_sample() const {
  return std::ranges::any_of(computed_, &group_aggregation::needs_sample);
}

int aggregation_list::usual_planes() const {
  int planes = 0;
  for (const group_aggregation& each : computed_) planes += each.usual_planes();
  return planes;
}

void aggregation_list::report_to(bit_extent* extents) {
  for (group_aggregation& each : computed_) each.report_to(extents++);
}

void aggregation_list::expect_usual_floats() {
  for (group_aggregation& each : computed_) each.expect_usual_floats();
}

void aggregation_list::sample(backend& device) const {
  for (const group_aggregation& each : computed_) each.sample(device);
}

std::vector<column_job> aggregation_list::start(backend& device, word_pool& pool, const group_sizes& sizes,
                                                std::span<const bit_extent> extents) {
  std::vector<column_job> jobs;
  counted_.clear();
  for (std::size_t i = 0; i < computed_.size(); ++i)
    std::ranges::copy(computed_[i].start(device, pool, sizes, extents[i]), std::back_inserter(jobs));

  for (group_aggregation& each : computed_) {
    if (!each.is_counted()) continue;
    const bitmap validity = each.validity();
    auto counted = std::ranges::find_if(
        counted_, [&](const counted_rows& other) { return is_same_bitmap(other.validity, validity); });
    if (counted == counted_.end()) {
      counted = counted_.insert(counted, {validity, pool.take(sizes.slots)});
      // Any job over the same rows counts them on its way.
      auto job = std::ranges::find_if(jobs, [&](const column_job& other) {
        return is_same_bitmap(other.values.rows.validity, validity);
      });
      if (job == jobs.end()) job = jobs.insert(job, {numbered_rows(sizes.rows, validity), add_nothing{}});
      job->counts = data_of<u64>(counted->counts);
    }
    each.set_counts(counted->counts);
  }
  return jobs;
}

bool aggregation_list::accept(std::span<const bit_extent> extents) {
  for (std::size_t i = 0; i < computed_.size(); ++i) {
    if (!computed_[i].accept(extents[i])) return false;
  }
  return true;
}

std::vector<column_job> aggregation_list::scaling_jobs(const std::shared_ptr<backend>& device,
                                                       word_pool& pool, const column& slots) {
  std::vector<column_job> jobs;
  for (group_aggregation& each : computed_)
    std::ranges::copy(each.scaling_jobs(device, pool, slots), std::back_inserter(jobs));
  return jobs;
}

std::vector<column_job> aggregation_list::later_jobs() const {
  std::vector<column_job> jobs;
  for (const group_aggregation& each : computed_)
    std::ranges::copy(each.later_jobs(), std::back_inserter(jobs));
  return jobs;
}

std::vector<group_partials> aggregation_list::collect(const std::shared_ptr<backend>& device,
                                                      const column& slots) {
  std::vector<group_partials> partials;
  step_queue<collect_word> queue(*device);
  for (const auto& [spec, source] : wanted_)
    partials.push_back(computed_[source].collect(device, slots, spec, queue));
  queue.flush();
  return partials;
}

}  // namespace colwarp::detail
