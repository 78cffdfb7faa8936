#pragma once

#include <functional>

#include "operations/group_by/aggregation_list.hpp"
#include "operations/group_by/group_key.hpp"
#include "operations/group_by/strategy.hpp"
#include "operations/keys/key_packing.hpp"
#include "operations/sort/row_order.hpp"
#include "operations/text/text_table.hpp"

namespace colwarp::detail {

// Finds the groups of checked keys, and the partials of some aggregations over them. It waits.
class grouping {
 public:
  // A group needs a row that is `kept`. With `may_defer_order`, results are in order only after
  // put_in_order().
  grouping(call& work, const table& keys, aggregation_list aggregations, group_order order, bitmap kept = {},
           bool may_defer_order = false);

  i64 groups() const { return slots_->size(); }
  const std::vector<group_partials>& partials() const { return partials_; }
  // With the types and names of those given.
  table keys() const;
  // For keys(), and columns with a row for each group.
  void put_in_order(grouped_table& results) const;
  // For each row, as integers of a type that holds them. One that is not kept gets that of any group.
  column ids(const data_type& type = type_id::int64) const;
  // The same in two steps, for some rows at a time.
  column group_at_slot() const;
  void number_rows(const column& numbering, row_range rows, void* out, int bytes) const;
  // For passes over some rows' ids, whose planes have a word for each group.
  keyed_rows keyed_by(span<const i64> ids) const;

 private:
  class feedback;

  // In the order of the phases, which group_by.cpp lists.
  void load_keys();
  void upload_keys();
  void choose_packing();
  bool needs_first_rows() const;
  bool has_few_rows(const aggregation_list& aggregations) const;
  void size_by_rows(aggregation_list& aggregations);
  void take_samples(aggregation_list& aggregations, feedback& found);
  void follow_sorted_runs();
  void start_table(const feedback& found);
  void run_first_passes(aggregation_list& aggregations, const feedback& found);
  void run_passes(const std::vector<column_job>& jobs, row_range rows) const;
  void for_each_part(row_range rows, const std::function<void(const keyed_rows&)>& use) const;
  column_job first_rows_job() const;
  void list_groups(feedback& found);
  void order_groups(group_order order, bool may_defer);
  void sort_first_rows();
  column groups_in(group_order order) const;
  void run_later_passes(aggregation_list& aggregations);

  bool holds_words() const { return has_word_keys_ || packing_; }
  packed_place packed_place_of(std::size_t key) const;
  column stored_keys(std::size_t place, const data_type& type) const;
  column row_of_each_group(call& step) const;

  call& work_;
  table key_columns_;
  i64 rows_;
  bitmap kept_;
  word_pool pool_;
  std::vector<group_key> keys_;
  table plain_keys_;                 // all but text
  std::vector<key_view> key_views_;  // of those
  row_keys row_keys_{};              // the same on the device, once a kernel needs them
  std::optional<text_table> texts_;  // if any key is text, it inserts the rows
  bool has_word_keys_ = false;       // there is one, which passes read as it is
  std::optional<key_packing> packing_;
  std::optional<packed_keys> packed_keys_;
  bool finds_first_rows_ = false;
  std::optional<group_strategy> strategy_;
  slot_table table_;
  std::optional<column> table_words_, claims_;
  bit_counts runs_;                   // their starts, if the table goes by them
  std::optional<column> slots_;       // of each group
  std::optional<column> first_rows_;  // for each slot, the complement of its first row, where that is needed
  std::optional<column> deferred_order_, sorted_first_rows_;
  std::vector<group_partials> partials_;
};

}  // namespace colwarp::detail
