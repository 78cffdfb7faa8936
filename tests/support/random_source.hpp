#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <iterator>
#include <random>
#include <vector>

namespace colwarp::test {

// The same numbers with every standard library, which its distributions do not promise.
class random_source {
 public:
  // Seeded by the running test's name and by COLWARP_TEST_SEED, which is drawn afresh and printed when unset.
  // So a test sees the same data on every backend, whichever tests ran before it.
  random_source();

  std::uint64_t bits() { return engine_(); }
  // Both ends are included.
  std::int64_t between(std::int64_t lowest, std::int64_t highest) {
    return lowest + static_cast<std::int64_t>(bits() % static_cast<std::uint64_t>(highest - lowest + 1));
  }
  bool one_in(std::int64_t times) { return between(1, times) == 1; }
  double fraction() { return static_cast<double>(bits() >> 11) * 0x1p-53; }
  std::vector<std::uint8_t> bytes(std::int64_t count);

  template <class Choices>
  auto pick(const Choices& choices) {
    return *std::next(std::begin(choices), between(0, std::ssize(choices) - 1));
  }
  template <class T>
  T pick(std::initializer_list<T> choices) {
    return pick<std::initializer_list<T>>(choices);
  }

 private:
  std::mt19937_64 engine_;
};

}  // namespace colwarp::test
