#pragma once

#include "operations/aggregate/traits.hpp"
#include "operations/group_by/partials.hpp"
#include "operations/group_by/passes.hpp"
#include "operations/group_by/word_pool.hpp"

namespace colwarp::detail {

struct group_sizes {
  i64 rows;
  i64 slots;
  i64 groups;  // an estimate
};

// What a grouping computes of one column: its planes, which are arrays of one word for each slot, and the
// jobs that fill them. The steps are those of aggregation_list.
class group_aggregation {
 public:
  // The rows may be a key that stands for the `selected` values.
  group_aggregation(aggregate_spec spec, const column_view& rows, bool is_exact, bool will_merge,
                    std::optional<column> selected);

  // Whether this one can give the other's partials too, which it then does.
  bool take_on(const group_aggregation& other);
  bitmap validity() const { return values_.stored.rows.validity; }
  bool is_counted() const { return is_counted_; }
  void set_counts(const column& counts) { counts_ = counts; }

  bool needs_sample() const;
  int usual_planes() const;
  void expect_usual_floats();
  void report_to(bit_extent* extent) { extent_ = extent; }
  void sample(backend& device) const;
  std::vector<column_job> start(backend& device, word_pool& pool, const group_sizes& sizes,
                                bit_extent extent);
  bool accept(const bit_extent& extent);
  std::vector<column_job> scaling_jobs(const std::shared_ptr<backend>& device, word_pool& pool,
                                       const column& slots);
  std::vector<column_job> later_jobs() const;
  // For this aggregate, or one that it took on. They may be complete only when the queue is flushed.
  group_partials collect(const std::shared_ptr<backend>& device, const column& slots,
                         const aggregate_spec& spec, step_queue<collect_word>& queue);

 private:
  column plane(int index) const { return planes_->slice(index * slots_, slots_); }
  void allocate_planes(word_pool& pool, int count);
  void choose_window(const bit_extent& extent);
  std::vector<column_job> start_exact_sum(word_pool& pool, const group_sizes& sizes,
                                          const bit_extent& extent);
  column_job start_wide_sum(word_pool& pool);
  std::vector<column_job> other_digit_jobs() const;
  add_digits add_at_digit(int first, int end, bool is_signed) const;
  bool try_squares(const std::shared_ptr<backend>& device, const column& slots);
  slot_planes planes_for(const column& slots) const;
  group_partials collect_as(partial_kind kind, const std::shared_ptr<backend>& device, const column& slots,
                            step_queue<collect_word>* queue = nullptr) const;
  bool is_as_in_planes(partial_kind kind) const;
  bool wants_row() const { return traits_of(spec_.aggregate).gives_row_number; }
  bool adds_floats_exactly() const;
  fixed_window window_with_strays() const;
  bool needs_scales() const;

  aggregate_spec spec_;
  partial_kind kind_;
  number_column values_;
  bool is_counted_;
  bool will_merge_;
  std::optional<column> selected_;
  // For a plain sum, a huge value is a miss there. For decimal128, its top marks the digits past the lowest
  // that some value has.
  bit_extent* extent_ = nullptr;
  bit_extent expected_{};  // in place of a sample's
  std::optional<fixed_window> window_;
  std::optional<int> square_unit_;  // where the first pass adds squares too
  i64 slots_ = 0;
  std::optional<column> counts_;
  std::optional<column> planes_;
  std::optional<column> strays_;
  bit_extent missed_{};
  std::optional<group_partials> partials_;
  std::optional<group_partials> sums_;  // behind a variance
  std::optional<column> squares_flag_;  // that they will not do
};

}  // namespace colwarp::detail
