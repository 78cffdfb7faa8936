// The caching allocator of HIP, over a heap that only keeps accounts, and the spare blocks of CUDA.
#include "backends/gpu/block_cache.hpp"

#include <gtest/gtest.h>

#include <functional>
#include <future>
#include <memory>
#include <utility>
#include <vector>

#include "backends/gpu/spare_blocks.hpp"

namespace colwarp::test {
namespace {

constexpr i64 mib = i64{1} << 20;

struct fake_heap {
  static inline std::mutex mutex;
  static inline std::map<void*, i64> blocks;
  static inline i64 room = 0, taken = 0, calls = 0;
  static inline std::function<void()> before_free;

  static void* allocate(i64 bytes) {
    const std::lock_guard lock(mutex);
    ++calls;
    if (bytes > room - taken) return nullptr;
    taken += bytes;
    return blocks.emplace(new int(0), bytes).first->first;
  }
  static void free(void* memory) {
    if (before_free) before_free();
    const std::lock_guard lock(mutex);
    taken -= blocks.at(memory);
    blocks.erase(memory);
    delete static_cast<int*>(memory);
  }
};

class BlockCache : public testing::Test {
 protected:
  void SetUp() override {
    fake_heap::room = 80'000 * mib;
    fake_heap::calls = 0;
  }
  void TearDown() override {
    fake_heap::before_free = {};
    cache.reset();
    EXPECT_EQ(fake_heap::taken, 0);
  }
  void use(i64 bytes) { cache->deallocate(cache->allocate(bytes), bytes); }

  std::unique_ptr<detail::block_cache<fake_heap>> cache = std::make_unique<detail::block_cache<fake_heap>>();
};

TEST_F(BlockCache, RepeatedCallsReuseTheirBlocks) {
  const std::vector<i64> sizes{0, 1, 513, 5'000'001, 8192 * mib, 8192 * mib, 16'000 * mib};
  for (int call = 0; call < 3; ++call) {
    std::map<void*, i64> live;
    for (const i64 bytes : sizes) live.emplace(cache->allocate(bytes), bytes);
    EXPECT_EQ(live.size(), sizes.size());
    for (const auto& [memory, bytes] : live) {
      EXPECT_GE(fake_heap::blocks.at(memory), bytes);
      EXPECT_LE(fake_heap::blocks.at(memory), bytes + bytes / 16 + 512);
      cache->deallocate(memory, bytes);
    }
  }
  EXPECT_EQ(fake_heap::calls, std::ssize(sizes));
}

TEST_F(BlockCache, ReleaseKeepsItsBoundAndWhatIsInUse) {
  void* live = cache->allocate(1024 * mib);
  for (const i64 bytes : {mib, 128 * mib, 256 * mib, 8192 * mib}) use(bytes);
  cache->release(256 * mib);
  EXPECT_EQ(fake_heap::taken, (1024 + 129) * mib);
  cache->release(0);
  EXPECT_EQ(fake_heap::taken, 1024 * mib);
  cache->deallocate(live, 1024 * mib);
}

TEST_F(BlockCache, EmptiesItselfBeforeItRunsOut) {
  fake_heap::room = 100 * mib;
  use(64 * mib);
  void* larger = cache->allocate(96 * mib);
  ASSERT_NE(larger, nullptr);
  EXPECT_EQ(cache->allocate(8 * mib), nullptr);
  EXPECT_EQ(cache->allocate(INT64_MAX), nullptr);
  cache->deallocate(larger, 96 * mib);
}

TEST_F(BlockCache, GrowingSizesDoNotFillTheCard) {
  for (i64 bytes = 16 * mib; bytes <= 1024 * mib; bytes += 16 * mib) use(bytes);
  EXPECT_LE(fake_heap::taken, 5 * (1024 * mib));
}

TEST_F(BlockCache, CallsGoOnWhileAReleaseWaitsForTheDevice) {
  use(512 * mib);
  std::future<void> call;
  fake_heap::before_free = [&] {
    call = std::async(std::launch::async, [&] { use(mib); });
    EXPECT_EQ(call.wait_for(std::chrono::seconds(10)), std::future_status::ready);
  };
  cache->release(0);
  call.get();
  EXPECT_EQ(fake_heap::taken, mib);
}

TEST(SpareBlocks, ServeOnlyTheirOwnSizeAndOnlyOnce) {
  detail::spare_blocks spares;
  int block = 0;
  EXPECT_TRUE(spares.keep(&block, 1024).empty());
  EXPECT_EQ(spares.take(512), nullptr);
  EXPECT_EQ(spares.take(1024), &block);
  EXPECT_EQ(spares.take(1024), nullptr);
}

TEST(SpareBlocks, AllGoOnceTheyAreTooMany) {
  detail::spare_blocks spares;
  std::vector<int> blocks(detail::spare_blocks::most_bytes / mib + 1);
  for (std::size_t i = 1; i < blocks.size(); ++i) EXPECT_TRUE(spares.keep(&blocks[i], mib).empty());
  EXPECT_EQ(spares.keep(blocks.data(), mib).size(), blocks.size());
  EXPECT_TRUE(spares.keep(blocks.data(), mib).empty());
  EXPECT_EQ(spares.take_all().size(), 1U);
}

}  // namespace
}  // namespace colwarp::test
