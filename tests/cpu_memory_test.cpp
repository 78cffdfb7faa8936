// The cpu backend's large blocks: their pool, and their copies and fills.

#include "backends/cpu/memory_pool.hpp"

#include <gtest/gtest.h>

#include "backends/cpu/executor.hpp"

namespace colwarp::test {
namespace {

TEST(MemoryPool, AFreedBlockServesTheNextOfAboutItsSize) {
  constexpr i64 bytes = 5'000'000;
  detail::memory_pool pool;
  void* first = pool.allocate(bytes);
  pool.deallocate(first, bytes);
  void* larger = pool.allocate(2 * bytes);
  void* again = pool.allocate(bytes + 1);
  EXPECT_NE(larger, first);
  EXPECT_EQ(again, first);
  EXPECT_EQ(pool.kept_bytes(), 0);
  pool.deallocate(larger, 2 * bytes);
  pool.deallocate(again, bytes + 1);
}

TEST(MemoryPool, KeepsTheLastFreedWithinItsBound) {
  constexpr i64 bound = detail::memory_pool::most_kept_bytes;
  detail::memory_pool pool;
  for (const auto& [bytes, kept] : {std::pair{bound / 2, bound / 2},
                                    {bound / 4, bound / 4 * 3},
                                    {bound / 8 * 3, bound / 8 * 5},
                                    {bound + 1, bound / 8 * 5}}) {
    pool.deallocate(pool.allocate(bytes), bytes);
    EXPECT_EQ(pool.kept_bytes(), kept);
  }
}

TEST(CpuExecutor, CopiesAndFillsEveryPiece) {
  constexpr i64 bytes = 3'000'001;
  cpu::executor device;
  std::vector<u8> from(bytes);
  for (u64 i = 0; u8 & byte : from) byte = static_cast<u8>(i++ % 251);
  std::vector<u8> to(bytes + 1, 255);
  device.copy(to.data(), from.data(), bytes);
  EXPECT_TRUE(std::equal(from.begin(), from.end(), to.begin()));
  device.fill(to.data(), 7, bytes);
  EXPECT_EQ(std::ranges::count(to, 7), bytes);
  EXPECT_EQ(to.back(), 255);
}

}  // namespace
}  // namespace colwarp::test
