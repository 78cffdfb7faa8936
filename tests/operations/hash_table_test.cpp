// The hash table on its own. Group-by's tests run it on every backend.
#include <gtest/gtest.h>

#include <set>
#include <vector>

#include "backends/cpu/executor.hpp"
#include "kernels/device/each_index.hpp"
#include "kernels/hash/plan.hpp"

namespace colwarp::detail {
namespace {

// A slot's second word counts its key's inserts, and its third those that were new.
struct insert_and_count {
  hash_table_ref<3> table;
  const u64* keys;

  template <block B>
  void operator()(B block, i64 index) const {
    const insertion made = table.insert(block, keys[index]);
    if (made.slot < 0) return;
    block.atomic_add(table.payload(made.slot), u64{1}, scope::device);
    block.atomic_add(table.payload(made.slot) + 1, u64{made.is_new}, scope::device);
  }
};

struct find_each_key {
  hash_table_ref<3> table;
  const u64* keys;
  i64* slots;

  template <block B>
  void operator()(B block, i64 index) const {
    slots[index] = table.find(block, keys[index]);
  }
};

std::vector<i64> slots_of_keys(cpu::executor& device, hash_table_ref<3> table, const std::vector<u64>& keys) {
  std::vector<i64> slots(keys.size());
  launch_each(device, std::ssize(keys), find_each_key{table, keys.data(), slots.data()});
  return slots;
}

TEST(HashTable, GivesEveryKeyASlotOfItsOwn) {
  cpu::executor device;
  std::vector<u64> keys{0, ~u64{0}, key_set_apart, ~key_set_apart};
  for (u64 high = 1; high < 5000; ++high) keys.push_back(high << 48);
  const hash_table<3> owner(device, {.capacity = 2 * std::ssize(keys)});
  const auto table = owner.ref();
  EXPECT_EQ(slots_of_keys(device, table, keys), std::vector<i64>(keys.size(), -1));

  for (int round = 0; round < 2; ++round)
    launch_each(device, std::ssize(keys), insert_and_count{table, keys.data()});
  const std::vector<i64> slots = slots_of_keys(device, table, keys);
  for (std::size_t i = 0; i < keys.size(); ++i) {
    ASSERT_GE(slots[i], 0);
    EXPECT_EQ(table.key_at(slots[i]), keys[i]);
    EXPECT_EQ(table.payload(slots[i])[0], 2U);
    EXPECT_EQ(table.payload(slots[i])[1], 1U);
  }
  EXPECT_EQ(slots_of_keys(device, table, {7}), std::vector<i64>{-1});
  EXPECT_EQ(*table.is_full, 0U);
}

TEST(HashTable, SaysWhenItIsFull) {
  cpu::executor device;
  const std::vector<u64> keys{10, 11, 12, 13, 14};
  for (const hash_layout& layout :
       {hash_layout{.capacity = 4}, {.capacity = 4, .is_direct = true, .base = 10}}) {
    const hash_table<3> owner(device, layout);
    launch_each(device, std::ssize(keys), insert_and_count{owner.ref(), keys.data()});
    EXPECT_EQ(*owner.ref().is_full, 1U);
    const std::vector<i64> slots = slots_of_keys(device, owner.ref(), keys);
    EXPECT_EQ(std::set(slots.begin(), slots.end()), (std::set<i64>{-1, 0, 1, 2, 3}));
  }
}

}  // namespace
}  // namespace colwarp::detail
