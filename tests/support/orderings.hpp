#pragma once

#include <string>

#include "tests/support/matchers.hpp"

namespace colwarp::test {

inline ordering any_ordering(random_source& random) {
  return {random.one_in(2), random.pick({null_order::first, null_order::last}), random.one_in(4)};
}

inline std::vector<ordering> all_orderings() {
  std::vector<ordering> all;
  for (const bool descending : {false, true}) {
    for (const null_order place : {null_order::last, null_order::first}) {
      for (const bool nan_as_null : {false, true}) all.push_back({descending, place, nan_as_null});
    }
  }
  return all;
}

inline std::string shown(ordering order) {
  return text(order.descending ? "descending" : "ascending", ", nulls ",
              order.nulls == null_order::first ? "first" : "last", order.nan_as_null ? ", nan_as_null" : "");
}

}  // namespace colwarp::test
