#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "colwarp/group_by.hpp"

namespace colwarp {

namespace detail {
struct grouped_state;
}

// Count to std, any, all, or row_count, which takes a column of any type.
struct aggregate_spec {
  agg aggregate;
  data_type input;
  std::int64_t ddof = 1;
  std::string name = {};  // of its result

  friend bool operator==(const aggregate_spec&, const aggregate_spec&) = default;
};

struct grouped_accumulator_options {
  bool nan_as_null = false;
  std::vector<std::string> key_names = {};  // one for each key, or none
};

// A group-by over batches that arrive one at a time. It holds its groups on the device, and up to 16 MiB of
// small batches. Its sums are exact. Calls may wait, and one that fails leaves it as it was. Like
// a standard container, it may be read by many threads at once, or changed by one.
class COLWARP_API grouped_accumulator {
 public:
  // Without key types, the caller numbers the groups. A dictionary type stands for that of its values,
  // but min to argmax of an ordered one go by its categories, which every batch must share. No two
  // keys or aggregates may have the same name.
  grouped_accumulator(const context& on, std::vector<data_type> key_types,
                      std::vector<aggregate_spec> aggregates, grouped_accumulator_options options = {});
  // Reads every version of state().
  static grouped_accumulator from_state(const context& on, std::span<const std::byte> state);

  grouped_accumulator(grouped_accumulator&&) noexcept;
  grouped_accumulator& operator=(grouped_accumulator&&) noexcept;
  ~grouped_accumulator();

  // `keys` has a column for each key, and `values` one for each aggregate. Where a table and the accumulator
  // both have names, columns are found by them, others are ignored, and row_count needs none. Otherwise they
  // go by position. Any column may be a dictionary of its type, and text may have any layout.
  void update(const table& keys, const table& values);
  // Without key types. Each id is from 0 to below `groups`, which the accumulator grows to. A row counts only
  // where `filter`, a column of booleans, is true.
  void update_by_id(const column& ids, std::int64_t groups, const table& values,
                    const std::optional<column>& filter = {});

  // Takes the rows of `other` as coming after its own. `other` may be on any backend. It has the same
  // types, but for the layout of text, and where both have names the same names.
  void merge(const grouped_accumulator& other);
  // The same, with distinct `keys` standing for those of `other`, whatever their types were. Without
  // key types, they are one column of ids, below groups().
  void merge(const grouped_accumulator& other, const table& keys);

  // Groups are in the order of their first appearance, or of their ids. Argmin and argmax count through all
  // batches. Columns have the names of their keys and aggregates.
  grouped_table result() const;
  table keys() const;
  std::int64_t groups() const;
  // Versioned bytes that any backend on any machine can load.
  std::vector<std::byte> state() const;
  std::int64_t size_bytes() const;

  const std::vector<data_type>& key_types() const;
  const std::vector<aggregate_spec>& aggregates() const;
  // With a name for each key, which may be empty.
  const grouped_accumulator_options& options() const;

 private:
  context context_;
  std::unique_ptr<detail::grouped_state> state_;
  std::unique_ptr<grouped_accumulator> twin_;  // on `reference`, in verify mode
};

}  // namespace colwarp
