#include "tests/support/skip.hpp"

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
  for (const backend_status& status : backend_statuses()) {
    if (status.name != backend || status.usable) continue;
    if (is_required(backend)) FAIL() << backend << " is required, but: " << status.reason;
    GTEST_SKIP() << "Skipping the backend " << backend << ": " << status.reason;
  }
}

}  // namespace colwarp::test
