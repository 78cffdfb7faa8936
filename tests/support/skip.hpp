#pragma once

#include <string>

namespace colwarp::test {

// For a fixture's SetUp. Skips the test with the reason why the backend is not usable, or fails it if the
// backend is in COLWARP_REQUIRE_BACKEND, a list with commas.
void skip_unless_usable(const std::string& backend);

}  // namespace colwarp::test
