#include "tests/support/backends.hpp"

#include <gtest/gtest.h>

#include <cstdlib>

#include "colwarp/context.hpp"
#include "tests/support/matchers.hpp"

namespace colwarp::test {
namespace {

bool is_required(const std::string& backend) {
  const char* required = std::getenv("COLWARP_REQUIRE_BACKEND");
  return required != nullptr && text(",", required, ",").find(text(",", backend, ",")) != std::string::npos;
}

}  // namespace

void skip_unless_usable(const std::string& backend) {
  std::vector<backend_status> statuses = backend_statuses();
  statuses.push_back({"kokkos", kokkos_opener != nullptr, "the tests were built without Kokkos"});
  for (const backend_status& status : statuses) {
    if (status.name != backend || status.usable) continue;
    if (is_required(backend)) FAIL() << backend << " is required, but: " << status.reason;
    GTEST_SKIP() << "Skipping the backend " << backend << ": " << status.reason;
  }
}

context open_context(const std::string& backend, const context_options& options) {
  return backend == "kokkos" ? kokkos_opener(options) : context::open(backend, options);
}

}  // namespace colwarp::test
