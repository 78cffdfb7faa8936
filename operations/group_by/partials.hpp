#pragma once

#include "colwarp/grouped_accumulator.hpp"
#include "core/call.hpp"
#include "operations/group_by/launches.hpp"
#include "operations/group_by/step_queue.hpp"

namespace colwarp::detail {

partial_kind partial_kind_of(const aggregate_spec& spec, bool is_exact);
// In which a group's wanted value has the highest sortable key.
sort_order<u64> winning_order(const aggregate_spec& spec);
// Whether its partials hold the place of the chosen value in a column, since no word holds the value.
bool holds_places(const aggregate_spec& spec);
// Whether it adds decimal128 digit by digit.
bool adds_wide_digits(const aggregate_spec& spec);
// The digits for a sum that is not of floats.
fixed_window integer_window(const aggregate_spec& spec);
// Rows of 16 bytes on the device, packed and aligned. They last as long as the call.
column_view wide_rows_of(call& work, const column& values);

// The values that exact sums have set aside.
struct stray_list {
  column values;                // each a stray_value
  std::optional<column> slots;  // of the groups, unless the values have the numbers of those
  fixed_window window;          // which holds the sums as well

  stray_values view() const {
    return {{data_of<stray_value>(values), values.size()}, slots ? data_of<i64>(*slots) : nullptr};
  }
};

// One aggregate's state for each group, on the device.
class group_partials {
 public:
  // Its words are not set.
  group_partials(const std::shared_ptr<backend>& device, aggregate_spec spec, partial_kind kind,
                 fixed_window window, i64 groups);
  // It stays in the planes, whose memory is in `held`, and is only for finish().
  group_partials(aggregate_spec spec, partial_kind kind, fixed_window window, const slot_planes& planes,
                 std::vector<column> held);

  const aggregate_spec& spec() const { return spec_; }
  const partial_rows& rows() const { return rows_; }
  const column& words() const { return words_; }
  i64 capacity() const { return words_.size() / rows_.width(); }

  // The same memory, for another aggregate with the same partials.
  group_partials as(aggregate_spec spec) const;
  // The first `groups`, which share its memory.
  group_partials first(i64 groups) const;
  // The first `groups`, on this device, with room for `capacity` and the digits of `window`, but no strays.
  group_partials rebuilt(const std::shared_ptr<backend>& device, i64 groups, i64 capacity,
                         fixed_window window) const;
  // The first `groups`, with digits that take in any strays. Then they are a copy, with as much room.
  group_partials without_strays(const std::shared_ptr<backend>& device, i64 groups) const;
  // With a queue, the column may be written only when that is flushed.
  column finish(call& work, i64 groups, bool nullable, step_queue<finish_partial>* queue = nullptr) const;

  const std::optional<stray_list>& strays() const { return strays_; }
  void set_strays(stray_list strays) { strays_ = std::move(strays); }
  // Writes the mean of each group that has strays at its slot.
  void centre_strays(const std::shared_ptr<backend>& device, double* centres) const;

  // Where it holds_places(): the column on the device that they are in,
  void set_values(column values) { values_ = std::move(values); }
  // and new memory with each group's value, as `type` or its large form.
  column chosen_values(const std::shared_ptr<backend>& device, i64 groups, const data_type& type) const;

 private:
  void round_with_strays(const std::shared_ptr<backend>& device, i64 groups, bool is_mean, bool is_by_slot,
                         double* out) const;

  aggregate_spec spec_;
  partial_rows rows_;
  column words_;
  slot_planes planes_{};
  std::vector<column> held_;
  std::optional<column> values_;
  std::optional<stray_list> strays_;
};

// For sums of any number of rows whose values lie in either window.
fixed_window lasting_window(const fixed_window& a, const fixed_window& b);

inline stored_output output_to(const column& result) {
  return {.values = first_row(result),
          .bytes = format_of(result.type()).bytes,
          .validity = validity_words(result),
          .size = result.size()};
}

}  // namespace colwarp::detail
