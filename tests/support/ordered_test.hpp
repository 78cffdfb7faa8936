// The fixture for sorts, scans, filters and tables.
#pragma once

#include "tests/support/backend_test.hpp"
#include "tests/support/edges.hpp"
#include "tests/support/ordered_inputs.hpp"
#include "tests/support/orderings.hpp"

namespace colwarp::test {

AssertionResult same(const table& actual, const table& expected);
std::string shown(const table& rows, const sort_keys& keys);

class ordered_test : public backend_test {
 protected:
  using backend_test::place;
  table place(const table& rows);

  // Ordered columns have few values, so that later keys decide too.
  table make_table(const std::vector<data_type>& types, int64_t size);
  std::vector<data_type> any_key_types(int64_t count);
  // The first `count` columns, in any sequence and with any orderings.
  sort_keys any_keys(int count);
  // Unlike sort, keeps every bit, also of a NaN that counts as null.
  table in_order(const table& rows, const sort_keys& keys) const;

  // A size that takes many tiles, yet little time on this backend.
  int64_t many_rows() const { return is_slow() ? 70'001 : 400'009; }

  // Whether `actual` gives a result that `matches` that of `expected`, or overflows in the same place.
  static AssertionResult agrees_or_overflows(
      const std::function<column()>& actual, const std::function<column()>& expected,
      const std::function<AssertionResult(const column&, const column&)>& matches);
};

}  // namespace colwarp::test
