#pragma once

#include <string>

#include "colwarp/context.hpp"

namespace colwarp::test {

// For a fixture's SetUp. Skips the test with the reason why the backend is not usable, or fails it if the
// backend is in COLWARP_REQUIRE_BACKEND, a list with commas.
void skip_unless_usable(const std::string& backend);

// Set where the tests are built with Kokkos.
inline context (*kokkos_opener)(const context_options&) = nullptr;

// context::open, for `kokkos` as well.
context open_context(const std::string& backend, const context_options& options = {});

}  // namespace colwarp::test
