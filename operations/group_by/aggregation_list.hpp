#pragma once

#include "operations/group_by/aggregation.hpp"

namespace colwarp::detail {

// Whether they are the same memory, read in the same way.
bool has_same_rows(const column& a, const column& b);
// Where some booleans are true and not null. It lasts as long as the call.
bitmap true_rows(call& work, const column& mask);

// The aggregates of one grouping, which share what they have in common: a column is loaded once, its sum
// serves its mean and variance, and columns with the same nulls have one count. The grouping calls the steps
// from report_to() on in their order.
class aggregation_list {
 public:
  aggregation_list() = default;
  // Only the `kept` rows count. Partials that will be merged need their counts, even where the results do
  // not.
  aggregation_list(const group_options& options, bool will_merge, bitmap kept = {})
      : is_exact_(options.exact), nan_as_null_(options.nan_as_null), will_merge_(will_merge), kept_(kept) {}

  // Over a column of any type that the aggregate takes.
  void add(call& work, const aggregation& wanted);
  bool has_nulls(std::size_t added) const { return computed_[wanted_[added].source].validity().is_present(); }

  std::size_t extent_count() const { return computed_.size(); }
  // Whether a guess at the floats' exponents will not do, and about how many planes a guess takes.
  bool needs_sample() const;
  int usual_planes() const;
  // That guess takes the place of sample().
  void expect_usual_floats();

  void report_to(bit_extent* extents);
  void sample(backend& device) const;
  // `extents` are what the device has found so far.
  std::vector<column_job> start(backend& device, word_pool& pool, const group_sizes& sizes,
                                std::span<const bit_extent> extents);
  // Whether every sum has all its values, or else must start again.
  bool accept(std::span<const bit_extent> extents);
  // These follow once the groups have their slots, each when the jobs of the one before have ended.
  std::vector<column_job> scaling_jobs(const std::shared_ptr<backend>& device, word_pool& pool,
                                       const column& slots);
  std::vector<column_job> later_jobs() const;
  // One for each that was added.
  std::vector<group_partials> collect(const std::shared_ptr<backend>& device, const column& slots);

 private:
  struct loaded_column {
    column given;
    bool is_wide;
    column_view rows;
  };
  struct wanted_partials {
    aggregate_spec spec;
    std::size_t source;
  };
  struct counted_rows {
    bitmap validity;
    column counts;
  };

  column_view load(call& work, const column& values, bool is_wide);
  std::size_t find_or_add(group_aggregation made);

  bool is_exact_ = true;
  bool nan_as_null_ = false;
  bool will_merge_ = false;
  bitmap kept_;
  std::vector<loaded_column> loaded_;
  std::vector<group_aggregation> computed_;
  std::vector<wanted_partials> wanted_;
  std::vector<counted_rows> counted_;
};

}  // namespace colwarp::detail
