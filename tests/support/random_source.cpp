#include "tests/support/random_source.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <iostream>
#include <string>

namespace colwarp::test {
namespace {

const std::string& seed_of_run() {
  static const std::string seed = [] {
    const char* given = std::getenv("COLWARP_TEST_SEED");
    return given != nullptr ? given : std::to_string(std::random_device{}());
  }();
  return seed;
}

// Prints the seed last, where the list of failures is.
class seed_printer : public testing::Environment {
  void SetUp() override {
    setenv("COLWARP_EMULATOR_SEED", std::to_string(std::hash<std::string>{}(seed_of_run())).c_str(), 0);
    print();
  }
  void TearDown() override { print(); }
  static void print() {
    std::cout << "Replay with COLWARP_TEST_SEED=" << seed_of_run() << '\n' << std::flush;
  }
};

[[maybe_unused]] const auto* const printer = testing::AddGlobalTestEnvironment(new seed_printer);

}  // namespace

random_source::random_source() {
  const std::string name = testing::UnitTest::GetInstance()->current_test_info()->name();
  const std::string text = seed_of_run() + name.substr(0, name.find('/'));
  std::seed_seq seed(text.begin(), text.end());
  engine_.seed(seed);
}

std::vector<std::uint8_t> random_source::bytes(std::int64_t count) {
  std::vector<std::uint8_t> result(static_cast<std::size_t>(count));
  for (std::size_t first = 0; first < result.size(); first += 8) {
    const std::uint64_t word = bits();
    std::memcpy(&result[first], &word, std::min<std::size_t>(8, result.size() - first));
  }
  return result;
}

}  // namespace colwarp::test
