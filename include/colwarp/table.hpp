#pragma once

#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "colwarp/column.hpp"
#include "colwarp/ordering.hpp"

namespace colwarp {

// Columns of one length, which may have names and metadata. It is used like a std::vector of them, and
// operations that move its rows keep the rest. A name belongs to its place, and not to the column there: to
// reorder columns use `select`, and to add those of another table `append_columns`.
class COLWARP_API table {
 public:
  using value_type = column;
  using iterator = std::vector<column>::iterator;
  using const_iterator = std::vector<column>::const_iterator;

  table() = default;
  table(std::initializer_list<column> columns) : table(std::vector(columns)) {}
  table(std::vector<column> columns) : columns_(std::move(columns)), labels_(columns_.size()) {}
  table(std::size_t count, const column& repeated) : table(std::vector(count, repeated)) {}
  template <std::input_iterator Columns>
  table(Columns first, Columns last) : table(std::vector<column>(first, last)) {}
  // Such as {{"city", cities}, {"rain", rain}}.
  table(std::initializer_list<std::pair<std::string, column>> named);

  // The number of columns.
  std::size_t size() const { return columns_.size(); }
  bool empty() const { return columns_.empty(); }
  std::int64_t rows() const { return empty() ? 0 : front().size(); }

  column& operator[](std::size_t place) { return columns_[place]; }
  const column& operator[](std::size_t place) const { return columns_[place]; }
  const column& operator[](std::string_view name) const { return columns_[place_of(name)]; }
  column& at(std::size_t place) { return columns_.at(place); }
  const column& at(std::size_t place) const { return columns_.at(place); }
  column& front() { return columns_.front(); }
  const column& front() const { return columns_.front(); }
  column& back() { return columns_.back(); }
  const column& back() const { return columns_.back(); }
  iterator begin() { return columns_.begin(); }
  iterator end() { return columns_.end(); }
  const_iterator begin() const { return columns_.begin(); }
  const_iterator end() const { return columns_.end(); }
  column* data() { return columns_.data(); }
  const column* data() const { return columns_.data(); }
  operator const std::vector<column>&() const { return columns_; }

  void push_back(column added) { emplace_back(std::move(added)); }
  template <class... Arguments>
  column& emplace_back(Arguments&&... arguments) {
    return *insert(end(), column(std::forward<Arguments>(arguments)...));
  }
  // With a name, which no other column may have.
  void push_back(std::string name, column added);
  // With all that `described` says but its type.
  void push_back(const colwarp::field& described, column added);
  // The columns of another table, with their names.
  void append_columns(const table& more);
  iterator insert(const_iterator before, column added);
  template <std::input_iterator Columns>
  iterator insert(const_iterator before, Columns first, Columns last) {
    const auto place = before - begin();
    for (auto at = place; column & added : std::vector<column>(first, last))
      insert(begin() + at++, std::move(added));
    return begin() + place;
  }
  iterator erase(const_iterator dropped);
  void clear() { *this = table(); }
  void reserve(std::size_t count) { columns_.reserve(count); }

  // Empty for a column that has none.
  const std::string& name(std::size_t place) const { return labels_.at(place).name; }
  std::vector<std::string> names() const;
  colwarp::field field(std::size_t place) const;
  bool contains(std::string_view name) const;
  // Such as for a sort_key. A name that no column has is an error that lists those there are.
  int place_of(std::string_view name) const;
  // The schema's, such as the dtypes and the index of a pandas frame.
  key_value_metadata& metadata() { return metadata_; }
  const key_value_metadata& metadata() const { return metadata_; }

  // These share the columns' memory.
  table select(const std::vector<std::string>& names) const;
  table drop(const std::vector<std::string>& names) const;
  // Pairs of an old name and its new one.
  table rename(const std::vector<std::pair<std::string, std::string>>& changes) const;
  table slice(std::int64_t first, std::int64_t count) const;
  table head(std::int64_t count = 5) const;

 private:
  struct label {
    std::string name;
    bool nullable = true;
    key_value_metadata metadata = {};
  };

  std::vector<column> columns_;
  std::vector<label> labels_;
  key_value_metadata metadata_;
};

struct sort_key {
  int column;  // its place in the table
  ordering order = {};
};

// Up to 64 keys, the most significant first. None means every column, ascending.
using sort_keys = std::vector<sort_key>;

struct keyed_columns {
  column keys;
  column values;
};

namespace detail {

// A table like `rows`, with change(column) in place of each column.
template <class Change>
table map_columns(table rows, Change change) {
  for (column& each : rows) each = change(each);
  return rows;
}

}  // namespace detail

}  // namespace colwarp
