// Every operation of the column API, on each of its routes, with the smallest inputs that take that route.
#pragma once

#include <array>
#include <functional>
#include <string>
#include <vector>

#include "tests/support/matchers.hpp"

namespace colwarp::test {

struct arguments {
  context on;
  table in;         // the operation's inputs, wherever the test has put them
  table outs = {};  // none, or one for each result, which a call uses if it takes an `out`

  const column& operator[](std::size_t index) const { return in.at(index); }
  // None for a result that has children, which cannot be written in place.
  output out(std::size_t index = 0) const {
    return outs.empty() || outs.at(index).type().has_children() ? output{} : outs.at(index);
  }
};

// What a call returned. Only read() may wait for it.
struct outcome {
  outcome(std::function<table()> reader) : read(std::move(reader)) {}
  outcome(const table& columns);
  outcome(const column& values) : outcome(table{values}) {}
  outcome(const keyed_columns& pairs) : outcome(table{pairs.keys, pairs.values}) {}
  outcome(const grouped_table& groups);
  outcome(const pending_scalar& value);

  std::function<table()> read;
};

struct operation {
  std::string name;
  table inputs;  // on the host, and never written
  std::function<outcome(const arguments&)> call;
  bool may_wait = false;
  bool rounds = false;  // so that its float64 results differ a little between backends

  table expected() const;
  // Whether `results` gives `expected` and throws nothing.
  AssertionResult gives(const table& expected, const std::function<table()>& results) const;
};

enum class family {
  reduce,
  scans,
  running,
  fixed_windows,
  other_windows,
  merges,
  sorts,
  ranking,
  rows,
  groups,
  joins,
  expressions,
  user_functions
};

inline constexpr std::array all_families = {
    family::reduce, family::scans,       family::running,       family::fixed_windows, family::other_windows,
    family::merges, family::sorts,       family::ranking,       family::rows,          family::groups,
    family::joins,  family::expressions, family::user_functions};

std::vector<operation> catalogue(random_source& random, family wanted);
std::vector<operation> catalogue(random_source& random);

// Each family, from the files catalogue_*.cpp.
std::vector<operation> reduce_catalogue(random_source& random);
std::vector<operation> scan_catalogue(random_source& random);
std::vector<operation> running_catalogue(random_source& random);
std::vector<operation> fixed_window_catalogue(random_source& random);
std::vector<operation> other_window_catalogue(random_source& random);
std::vector<operation> merge_catalogue(random_source& random);
std::vector<operation> sort_catalogue(random_source& random);
std::vector<operation> ranking_catalogue(random_source& random);
std::vector<operation> row_catalogue(random_source& random);
std::vector<operation> group_catalogue(random_source& random);
std::vector<operation> join_catalogue(random_source& random);
std::vector<operation> expression_catalogue(random_source& random);
std::vector<operation> user_function_catalogue(random_source& random);

}  // namespace colwarp::test
