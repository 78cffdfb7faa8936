#include "tests/support/catalogue.hpp"

#include <cmath>

#include "tests/support/catalogue_lister.hpp"

namespace colwarp::test {

outcome::outcome(const table& columns) : read([columns] { return columns; }) {}

outcome::outcome(const grouped_table& groups)
    : read([groups] {
        table all = groups.keys;
        all.insert(all.end(), groups.aggregates.begin(), groups.aggregates.end());
        return all;
      }) {}

outcome::outcome(const pending_scalar& value)
    : read([value] { return table{column::of_scalar(value.get())}; }) {}

table operation::expected() const { return call({oracle_context(), inputs}).read(); }

AssertionResult operation::gives(const table& expected, const std::function<table()>& results) const {
  try {
    const table actual = results();
    if (actual.size() != expected.size())
      return testing::AssertionFailure() << name << " has " << actual.size() << " results";
    for (std::size_t i = 0; i < actual.size(); ++i) {
      const auto tolerance = [&](int64_t row) { return 1e-9 * std::abs(*cell_at(expected[i], row)) + 1e-6; };
      AssertionResult check = rounds && expected[i].type() == type_id::float64
                                  ? close(actual[i], expected[i], tolerance)
                                  : same(actual[i], expected[i]);
      if (!check) return check << " in result " << i << " of " << name;
    }
  } catch (const error& failure) {
    return testing::AssertionFailure() << name << " threw: " << failure.what();
  }
  return testing::AssertionSuccess();
}

std::vector<operation> catalogue(random_source& random, family wanted) {
  switch (wanted) {
    case family::reduce: return reduce_catalogue(random);
    case family::scans: return scan_catalogue(random);
    case family::running: return running_catalogue(random);
    case family::fixed_windows: return fixed_window_catalogue(random);
    case family::other_windows: return other_window_catalogue(random);
    case family::merges: return merge_catalogue(random);
    case family::sorts: return sort_catalogue(random);
    case family::ranking: return ranking_catalogue(random);
    case family::rows: return row_catalogue(random);
    case family::groups: return group_catalogue(random);
    case family::joins: return join_catalogue(random);
    case family::expressions: return expression_catalogue(random);
    case family::user_functions: return user_function_catalogue(random);
  }
  return {};
}

std::vector<operation> catalogue(random_source& random) {
  std::vector<operation> all;
  for (const family each : all_families) std::ranges::move(catalogue(random, each), std::back_inserter(all));
  return all;
}

}  // namespace colwarp::test
