#include "colwarp/table.hpp"

#include <algorithm>

namespace colwarp {

using detail::fail;

table::table(std::initializer_list<std::pair<std::string, column>> named) {
  for (const auto& [name, added] : named) push_back(name, added);
}

void table::push_back(std::string name, column added) {
  const data_type type = added.type();
  push_back({std::move(name), type}, std::move(added));
}

void table::push_back(const colwarp::field& described, column added) {
  if (contains(described.name))
    fail(error_kind::value, "table", "two columns are named \"", described.name, "\"");
  label own{described.name, described.nullable, described.metadata};
  push_back(std::move(added));
  labels_.back() = std::move(own);
}

void table::append_columns(const table& more) {
  table joined = *this;  // a name that both have leaves this one as it was
  for (std::size_t place = 0; place < more.size(); ++place) joined.push_back(more.field(place), more[place]);
  *this = std::move(joined);
}

table::iterator table::insert(const_iterator before, column added) {
  const auto place = before - columns_.cbegin();
  // With room for the label first, the two cannot get out of step.
  if (labels_.size() == labels_.capacity()) labels_.reserve(2 * labels_.size() + 1);
  const auto inserted = columns_.insert(before, std::move(added));
  labels_.emplace(labels_.begin() + place);
  return inserted;
}

table::iterator table::erase(const_iterator dropped) {
  labels_.erase(labels_.begin() + (dropped - columns_.cbegin()));
  return columns_.erase(dropped);
}

std::vector<std::string> table::names() const {
  std::vector<std::string> all;
  all.reserve(size());
  for (const label& each : labels_) all.push_back(each.name);
  return all;
}

field table::field(std::size_t place) const {
  const label& own = labels_.at(place);
  return {own.name, columns_[place].type(), own.nullable, own.metadata};
}

bool table::contains(std::string_view name) const {
  return !name.empty() && std::ranges::count(labels_, name, &label::name) != 0;
}

int table::place_of(std::string_view name) const {
  const auto found = std::ranges::find(labels_, name, &label::name);
  if (found != labels_.end()) return static_cast<int>(found - labels_.begin());
  std::string known;
  for (const label& each : labels_) known += (known.empty() ? "\"" : ", \"") + each.name + '"';
  fail(error_kind::value, "table", "there is no column \"", name, "\"", known.empty() ? "" : ", only ",
       known);
}

table table::select(const std::vector<std::string>& names) const {
  table chosen;
  chosen.metadata_ = metadata_;
  for (const std::string& name : names) chosen.push_back(field(place_of(name)), (*this)[name]);
  return chosen;
}

table table::drop(const std::vector<std::string>& names) const {
  table rest = *this;
  for (const std::string& name : names) rest.erase(rest.begin() + rest.place_of(name));
  return rest;
}

table table::rename(const std::vector<std::pair<std::string, std::string>>& changes) const {
  std::vector<std::string> changed = names();
  for (const auto& [from, to] : changes) changed[place_of(from)] = to;
  table renamed;
  renamed.metadata_ = metadata_;
  for (std::size_t place = 0; place < size(); ++place) {
    colwarp::field described = field(place);
    described.name = changed[place];
    renamed.push_back(described, columns_[place]);
  }
  return renamed;
}

table table::slice(std::int64_t first, std::int64_t count) const {
  return detail::map_columns(*this, [&](const column& each) { return each.slice(first, count); });
}

table table::head(std::int64_t count) const { return slice(0, std::min(count, rows())); }

}  // namespace colwarp
