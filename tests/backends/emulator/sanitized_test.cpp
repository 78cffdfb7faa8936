// Compiled once with ThreadSanitizer and once with AddressSanitizer.
#include <gtest/gtest.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <numeric>

#include "colwarp/context.hpp"
#include "kernels/user_function/narrowing.hpp"
#include "tests/backends/emulator/planted.hpp"
#include "tests/support/random_source.hpp"

// The suite asks for more memory than there is, and expects an error.
extern "C" const char* __asan_default_options() { return "allocator_may_return_null=1"; }
extern "C" const char* __tsan_default_options() { return "allocator_may_return_null=1"; }

namespace colwarp::test {
namespace {

constexpr int width = COLWARP_WARP_WIDTH;

// ThreadSanitizer goes on after a report, and fails the process as it exits.
void run_and_exit(planted fault) {
  const u64 tries = __GNUC__ < 13 ? 1 : 30;  // newer versions of it miss some races among so many threads
  for (u64 seed = 0; seed < tries; ++seed) run_planted<width>(fault, detail::default_emulator_seed() + seed);
  std::exit(0);
}

TEST(Planted, NothingIsNoFault) { EXPECT_TRUE(run_planted<width>(planted::nothing)); }

#ifdef __SANITIZE_THREAD__
TEST(Planted, RacesAreFound) {
  const std::string racer = "'block 2, thread [0-9]+ of colwarp::test::planted_kernel'";
  for (const planted fault : {planted::missing_barrier, planted::missing_warp_barrier})
    EXPECT_DEATH(run_and_exit(fault), "data race.*planted.hpp.*" + racer + ".*" + racer);
  EXPECT_DEATH(run_and_exit(planted::race_between_blocks), "data race.*'block [0-4], thread 77 of");
}
#else
TEST(Planted, AccessesOutOfBoundsAreFound) {
  for (const planted fault : {planted::past_shared, planted::past_global}) {
    EXPECT_DEATH(
        run_and_exit(fault),
        "heap-buffer-overflow.*planted.hpp.*kernel colwarp::test::planted_kernel, block 2, thread 77");
  }
}
#endif

TEST(Planted, AStuckKernelLeavesNoFalseReport) {
  EXPECT_THROW(run_planted<width>(planted::early_return), error);
  EXPECT_THROW(run_planted<width>(planted::two_barriers), error);
  EXPECT_TRUE(run_planted<width>(planted::nothing));
}

TEST(Planted, TheSuiteLoadsTheSanitizedKernels) {
  context::open("emulator" + std::to_string(width));
  std::ifstream maps("/proc/self/maps");
  const std::string loaded(std::istreambuf_iterator<char>(maps), {});
  const std::filesystem::path folder = std::filesystem::canonical("/proc/self/exe").parent_path();
  EXPECT_NE(loaded.find(folder / "libcolwarp_emulator"), std::string::npos);
}

// The rest are the kernels that only the typed API has.
class TypedOnly : public testing::Test {
 protected:
  std::vector<int> random_values(int size) {
    std::vector<int> values(size);
    for (int& value : values) value = static_cast<int>(random.between(0, 999));
    return values;
  }

  emulator::executor<width> device;
  random_source random;
};

struct wide_record {
  int key;
  char rest[996];
};

TEST_F(TypedOnly, MergeSort) {
  std::vector<int> values = random_values(9000);
  const buffer<int> ordered = sort(device, values, [](int a, int b) { return a < b; });
  std::ranges::sort(values);
  EXPECT_EQ(to_host(device, ordered), values);

  const std::vector<wide_record> records{{3}, {1}, {2}};
  const auto by_key = [](const wide_record& a, const wide_record& b) { return a.key < b.key; };
  EXPECT_EQ(to_host(device, argsort(device, records, by_key)), (std::vector<i64>{1, 2, 0}));
}

// The API takes this route only with millions of rows.
TEST_F(TypedOnly, SortByPrefix) {
  std::vector<u64> keys(1000);
  for (u64& key : keys) key = random.bits();
  const buffer<u64> ordered(device, std::ssize(keys));
  detail::radix_sort<u64, false>(device,
                                 {.keys = {.values = keys.data(), .size = ordered.size()},
                                  .out_keys = ordered.data(),
                                  .least_prefix_rows = 0},
                                 detail::integer_sort_order<u64>({sizeof(u64)}, false));
  std::ranges::sort(keys);
  EXPECT_EQ(to_host(device, ordered), keys);
}

// The API takes this route only with more keys than a cache holds.
TEST_F(TypedOnly, SearchByRegion) {
  std::vector<u64> keys(3000), queries(3000);
  for (u64& key : keys) key = random.bits();
  for (u64& query : queries) query = random.bits();
  std::ranges::sort(keys);
  std::ranges::sort(queries, std::greater{});  // so that they count as scattered
  const buffer<i64> places(device, std::ssize(queries));
  using test = detail::bound_test<detail::integer_sort_order<u64>, false>;
  detail::search_many(device, detail::search_job<u64, test>{.sorted = {keys.data(), std::ssize(keys)},
                                                            .queries = {queries.data(), places.size()},
                                                            .is_before = {{{sizeof(u64)}, false}},
                                                            .out = places.data(),
                                                            .most_cached_keys = 0});
  std::vector<i64> expected;
  for (const u64 query : queries) expected.push_back(std::ranges::lower_bound(keys, query) - keys.begin());
  EXPECT_EQ(to_host(device, places), expected);
}

TEST_F(TypedOnly, WholeWindowsAndPredicates) {
  const std::vector<int> values = random_values(3000);
  const auto oldest = [](window_view<int> window) { return window[0]; };
  const std::vector<int> lagged = to_host(device, rolling(device, values, oldest, {.preceding = 10}).values);
  EXPECT_TRUE(std::equal(lagged.begin() + 9, lagged.end(), values.begin()));
  const auto is_odd = [](int value) { return value % 2 == 1; };
  EXPECT_EQ(filter(device, values, is_odd).size(), std::ranges::count_if(values, is_odd));
}

struct largest {
  int identity() const { return 0; }
  int lift(int value) const { return value; }
  int combine(int a, int b) const { return std::max(a, b); }
  int finish(int most) const { return most; }
};

TEST_F(TypedOnly, Reduce) {
  const std::vector<int> values = random_values(3000);
  EXPECT_EQ(to_host(device, reduce(device, values, largest{}))[0], std::ranges::max(values));
}

// The column API launches this only beside a user's function, which is compiled at run time.
TEST_F(TypedOnly, Narrowing) {
  using namespace detail;
  const std::vector<int> values{1, 127, 128, 300};
  fault found{};
  const column_view rows{.values = values.data(), .size = std::ssize(values)};
  launch_each(device, rows.size,
              find_narrowed{numbers_in(rows, {.bytes = 4, .is_signed = true}), range_of<i8>(), &found});
  EXPECT_EQ(found.row(), 2);
}

struct count_keys {
  static constexpr launch_shape shape{.threads = 128, .items = 1};
  template <block B>
  using shared = no_storage;

  const int* keys;
  group_buffer_view hashed, keyless;

  template <block B>
  void operator()(B block, shared<B>&) const {
    const i64 row = block.index() * B::threads + block.thread();
    const i64 key = keys[row] % 10;
    hashed.update(block, hashed.find_or_claim(block, &key), 0, slot_update::add, 1);
    keyless.update(block, keyless.row_of(key, row), 0, slot_update::max, row + 1);
  }
};

TEST_F(TypedOnly, GroupBuffers) {
  const std::vector<int> keys = random_values(640);
  const group_layout hashed_layout = group_layout::row_wise(32, 1, 8, {0});
  const group_layout keyless_layout = group_layout::keyless(10, 4, {0});
  const auto hashed = init_group_buffer(device, hashed_layout);
  const auto keyless = init_group_buffer(device, keyless_layout);
  const count_keys kernel{keys.data(), view_group_buffer(hashed_layout, hashed),
                          view_group_buffer(keyless_layout, keyless)};
  device.launch(kernel, 5);
  fold_lanes(device, kernel.keyless, {slot_update::max});
  const std::vector<i64> counts = to_host(device, compact_group_buffer(device, kernel.hashed).slots[0]);
  EXPECT_EQ(std::reduce(counts.begin(), counts.end()), 640);
  EXPECT_EQ(std::ranges::max(to_host(device, compact_group_buffer(device, kernel.keyless).slots[0])), 640);
}

}  // namespace
}  // namespace colwarp::test
