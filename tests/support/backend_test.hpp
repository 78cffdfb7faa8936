// The fixture of the differential suite.
#pragma once

#include <gtest/gtest.h>

#include <string>

#include "tests/support/backends.hpp"
#include "tests/support/columns.hpp"
#include "tests/support/matchers.hpp"
#include "tests/support/placement.hpp"

namespace colwarp::test {

// Each test gets a new context of the backend in its parameter.
class backend_test : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override;

  // These get smaller inputs. Kokkos has the kernels of `cpu`, and the reference has no tiles to fill.
  bool is_slow() const { return GetParam() != "cuda" && GetParam() != "hip" && GetParam() != "cpu"; }
  column make(const recipe& made) { return random_column(random, made); }
  column make_any(const data_type& type, int64_t size) { return make(any_recipe(random, type, size)); }
  column place(const column& rows, placement how) { return test::place(on, random, rows, how); }
  // In any placement, most often one that takes a kernel's fast path.
  column place(const column& rows);

  // Whether `call`, given an `out` in each placement, writes `expected` there and nothing around it.
  AssertionResult writes_to_any_output(const column& expected,
                                       const std::function<column(const column& out)>& call);

  const context oracle = context::open("reference");
  context on = oracle;
  random_source random;
};

inline std::string backend_name(const testing::TestParamInfo<std::string>& info) { return info.param; }

}  // namespace colwarp::test

#define COLWARP_TEST_ON(suite, ...) \
  INSTANTIATE_TEST_SUITE_P(, suite, testing::Values(__VA_ARGS__), ::colwarp::test::backend_name)

#define COLWARP_TEST_ON_KERNELS(suite) \
  COLWARP_TEST_ON(suite, "cuda", "hip", "cpu", "kokkos", "emulator32", "emulator64")

// On `reference` itself the suite checks that placement and `out` make no difference.
#define COLWARP_TEST_ON_EVERY_BACKEND(suite) \
  COLWARP_TEST_ON(suite, "cuda", "hip", "cpu", "kokkos", "emulator32", "emulator64", "reference")
