// The index for keys that no cache could hold, at a size that an emulator can afford.
#pragma once

#include <algorithm>

#include "tests/operations/typed/fixture.hpp"

namespace colwarp::test {

class LargeSearch : public typed_test {
 protected:
  static constexpr i64 null_answer = -7;

  // Stretches of even keys, of ties, and of keys of every magnitude.
  template <class U>
  std::vector<U> uneven_keys(std::size_t count) {
    std::vector<U> keys(count);
    for (std::size_t i = 0; i < count; ++i) {
      const auto bits = static_cast<U>(random.bits());
      keys[i] = i % 3 == 0 ? bits : i % 3 == 1 ? bits % 999 : bits >> random.between(0, 8 * sizeof(U) - 1);
    }
    return keys;
  }

  // The keys are searched from a row that need not start a node. With `valid_queries`, the rows before that
  // are nulls, and the places count them.
  template <class U>
  std::vector<i64> lower_bounds(const std::vector<U>& keys, i64 skipped, const std::vector<U>& queries,
                                const std::vector<u8>& valid_queries = {}) {
    using test = detail::bound_test<detail::integer_sort_order<U>, false>;
    const buffer<U> sorted = uploaded(keys);
    const buffer<U> wanted = uploaded(queries);
    const buffer<u8> validity = uploaded(valid_queries);
    const auto run = uploaded(std::vector<detail::valid_run>{{{skipped, sorted.size()}, null_answer}});
    const buffer<i64> places(device(), wanted.size());
    detail::search_job<U, test> job{.sorted = {sorted.data() + skipped, sorted.size() - skipped},
                                    .queries = {wanted.data(), wanted.size()},
                                    .is_before = {{{sizeof(U)}, false}},
                                    .out = places.data(),
                                    .most_cached_keys = 0,
                                    .most_placed_queries = 5000};
    if (!valid_queries.empty()) {
      job.sorted = {sorted.data(), sorted.size()};
      job.query_validity = {validity.data()};
      job.run = run.data();
    }
    detail::search_many(device(), job);
    return to_host(device(), places);
  }

  template <class U>
  void check(std::size_t key_count, std::size_t query_count) {
    std::vector<U> keys = uneven_keys<U>(key_count);
    std::vector<U> queries = uneven_keys<U>(query_count);
    for (std::size_t i = 0; i < query_count; i += 2) queries[i] = keys[random.bits() % key_count];
    queries[0] = ~U{0};  // so that the queries count as scattered
    queries.back() = 0;
    for (std::size_t i = 2048; i < query_count; i += 4096) queries[i] = 0;
    const i64 skipped = random.between(0, 15);
    for (const i64 place : lower_bounds(keys, skipped, queries))
      ASSERT_TRUE(0 <= place && place <= std::ssize(keys) - skipped) << "among unsorted keys";

    std::sort(keys.begin(), keys.end());
    const auto first = keys.begin() + skipped;
    std::vector<i64> expected;
    for (const U query : queries) expected.push_back(std::lower_bound(first, keys.end(), query) - first);
    EXPECT_EQ(lower_bounds(keys, skipped, queries), expected) << key_count << " keys from row " << skipped;

    std::vector<u8> valid(query_count / 8 + 1);
    for (u8& byte : valid) byte = static_cast<u8>(random.bits());
    for (std::size_t i = 0; i < query_count; ++i)
      expected[i] = (valid[i / 8] >> i % 8 & 1) != 0 ? skipped + expected[i] : null_answer;
    EXPECT_EQ(lower_bounds(keys, skipped, queries, valid), expected) << "after " << skipped << " nulls";
  }
};

TEST_F(LargeSearch, FewLeaves) {
  check<u32>(20, 300);
  check<u32>(1000, 2000);
}

// There are queries enough to order them by region, in two rounds.
TEST_F(LargeSearch, Regions) {
  check<u64>(9000, 9999);
  check<u32>(19'000, 9999);
}

TEST_F(LargeSearch, SeveralLevels) { check<u64>(140'000, 2500); }

}  // namespace colwarp::test
