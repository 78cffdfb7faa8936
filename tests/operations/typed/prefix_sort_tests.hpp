// The sort by leading digits, which the API leaves to millions of rows, at a size that an emulator can
// afford.
#pragma once

#include <algorithm>
#include <numeric>

#include "tests/operations/typed/fixture.hpp"

namespace colwarp::test {

class PrefixSort : public typed_test {
 protected:
  // Random keys, of which `run` share their upper half. With nulls, every seventh row is one.
  AssertionResult sorts_with_a_run_of(int run, u64 lower_mask, bool has_nulls) {
    std::vector<u64> keys(6000);
    for (u64& key : keys) key = random.bits();
    for (int i = 1; i < run; ++i) keys[7 * i + 1] = keys[1] >> 32 << 32 | (random.bits() & lower_mask);
    return sorts(keys, has_nulls) << " with a run of " << run;
  }

  AssertionResult sorts(const std::vector<u64>& keys, bool has_nulls) {
    std::vector<u8> validity(keys.size() / 8);
    std::vector<i64> rows(keys.size());
    std::iota(rows.begin(), rows.end(), 0);
    for (const i64 row : rows) validity[row / 8] |= static_cast<u8>((row % 7 != 0 ? 1 : 0) << (row % 8));
    const auto rank = [&](i64 row) {
      return has_nulls && row % 7 == 0 ? std::nullopt : std::optional(keys[row]);
    };
    std::stable_sort(rows.begin(), rows.end(), [&](i64 a, i64 b) { return rank(a) < rank(b); });

    const buffer<u64> placed = uploaded(keys);
    const buffer<u8> bits = uploaded(validity);
    const buffer<i64> order(device(), placed.size());
    detail::radix_sort<u64, true>(
        device(),
        {.keys = {placed.data(), 0, {has_nulls ? bits.data() : nullptr}, placed.size()},
         .nulls_first = true,
         .value_bytes = sizeof(i64),
         .out_values = order.data(),
         .least_prefix_rows = 0},
        detail::integer_sort_order<u64>({sizeof(u64)}, false));
    return holds(order, rows) << (has_nulls ? " with nulls" : "");
  }
};

TEST_F(PrefixSort, ShortRunsAreOrderedStably) {
  for (const int run : {5, 64}) EXPECT_TRUE(sorts_with_a_run_of(run, 7, run == 64));
}

// Half of the keys come in pairs, so runs lie at both ends, and often across the edges of tiles.
TEST_F(PrefixSort, RunsMayLieAnywhere) {
  std::vector<u64> keys(4000);
  for (u64& key : keys) key = random.bits();
  keys[0] = 1;
  keys[1] = ~u64{0};
  for (std::size_t i = 1000; i < 2000; ++i) keys[i] = keys[i % 1000] ^ (random.bits() & 3);
  EXPECT_TRUE(sorts(keys, false));
}

TEST_F(PrefixSort, HighDigitsMayRepeatEachOther) {
  std::vector<u64> keys(6000);
  for (u64& key : keys) key = (random.bits() >> 56) * 0x0101'0101'0100'0000 | (random.bits() & 0xff'ffff);
  EXPECT_TRUE(sorts(keys, false));
}

TEST_F(PrefixSort, ALongRunInDisorderIsSortedByAllDigits) {
  for (const int run : {65, 90}) EXPECT_TRUE(sorts_with_a_run_of(run, 0xffff'ffff, run == 65));
}

}  // namespace colwarp::test
