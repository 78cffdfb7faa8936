// Runs of equal keys, and the numbers of their groups: phases 1 to 3 of plan.hpp.
#pragma once

#include "kernels/bitmap/bit_counts.hpp"
#include "kernels/collective/load.hpp"
#include "kernels/collective/row_numbers.hpp"
#include "kernels/groups/conditional.hpp"
#include "kernels/hash/group_keys.hpp"

namespace colwarp::detail {

// What the device has learned about the keys. It starts as zeros.
struct group_findings {
  static constexpr u32 rising = 1, falling = 2;

  u32 directions;  // from one run to the next
  u32 is_split;    // some group has several runs
  u32 is_small_table_full, is_large_table_full;
  u32 passes;   // of the partition
  u32 tickets;  // of the moves
  i64 groups;   // counted only if one is split
};

struct group_places {
  i64 size;
  group_findings* found;
  u64* starts;         // marks the first place of each group
  row_numbers places;  // written only if a group is split

  condition if_split() const { return {&found->is_split}; }
};

inline constexpr int group_digit_bits = 10;

struct mark_runs {
  static constexpr launch_shape shape{.threads = 256, .items = 8, .min_resident = 4};
  template <block B>
  using shared = no_storage;

  key_view first_key;  // keys have a byte for each boolean
  row_keys later_keys = {};
  u32* starts;
  group_findings* found = nullptr;  // if the directions are wanted

  template <block B>
  COLWARP_DEVICE void operator()(B block, no_storage&) const {
    const row_range own{block.index() * B::tile, (block.index() + 1) * B::tile};
    const auto size = static_cast<int>(min<i64>(B::tile, first_key.size - own.begin));
    read_later_tile(block, first_key.stored.rows, first_key.stored.bytes, own);
    u32 directions = 0;
    for (int done = 0; done < B::items; done += batch) {
      const int place = done * B::threads + block.thread();
      const i64 first = own.begin + place;
      changes mine;
      compare<B::threads>(first_key, first, mine);
      COLWARP_LOOP
      for (i64 key = 0; key < later_keys.size; ++key) compare<B::threads>(later_keys[key], first, mine);
      directions |=
          (mine.rises != 0 ? group_findings::rising : 0) | (mine.falls != 0 ? group_findings::falling : 0);
      const u32 differs = mine.rises | mine.falls | (first == 0 ? 1 : 0);
      COLWARP_UNROLL
      for (int i = 0; i < batch; ++i) {
        const int row = place + i * B::threads;
        write_bit(block, starts + own.begin / 32, row, (size + 63) & -64,
                  row < size && ((differs >> i) & 1) != 0);
      }
    }
    if (found == nullptr) return;
    const u32 seen = (block.ballot((directions & group_findings::rising) != 0) != 0 ? 1 : 0) |
                     (block.ballot((directions & group_findings::falling) != 0) != 0 ? 2 : 0);
    if (block.lane() == 0 && seen != 0 && (seen & ~block.load_cached(&found->directions)) != 0)
      block.atomic_or(&found->directions, seen, scope::device);
  }

 private:
  static constexpr int batch = shape.items;

  // A bit for each row of a batch, which the first key that differs sets.
  struct changes {
    u32 rises = 0, falls = 0;

    COLWARP_DEVICE void note(int i, bool is_rise, bool is_fall) {
      const u32 open = (u32{1} << i) & ~(rises | falls);
      rises |= is_rise ? open : 0;
      falls |= is_fall ? open : 0;
    }
  };

  template <int Step>
  COLWARP_DEVICE void compare(const key_view& key, i64 first, changes& mine) const {
    const column_view rows = key.stored.rows;
    const i64 size = key.size;
    if (rows.validity.is_present() || first == 0 || first + (batch - 1) * Step >= size) {
      COLWARP_LOOP
      for (int i = 0; i < batch; ++i) {
        const i64 row = min(first + i * Step, size - 1);
        const nullable_key own = key[row], before = key[max(row - 1, i64{0})];
        mine.note(i, before < own, own < before);
      }
      return;
    }
    u64 own[batch], before[batch];
    with_unsigned(key.stored.bytes, [&]<class U>(U) {
      const U* stored = rows.data<U>() + first;
      COLWARP_UNROLL
      for (int i = 0; i < batch; ++i) {
        own[i] = stored[i * Step];
        before[i] = stored[i * Step - 1];
      }
    });
    COLWARP_UNROLL
    for (int i = 0; i < batch; ++i) {
      if (own[i] != before[i]) mine.note(i, key.order(before[i], own[i]), key.order(own[i], before[i]));
    }
  }
};

// Enters the run that starts at a row. A slot's second word is the complement of its group's first row.
struct enter_run {
  static constexpr int min_resident = 5;

  group_keys keys;
  group_number_table table;
  group_findings* found;

  template <block B>
  COLWARP_DEVICE void operator()(B block, i64 row) const {
    // Only the cost depends on how soon this is seen.
    if (block.load_cached(table.is_full) != 0) return;
    const insertion entry = keys.with_key(row, [&](const auto& key) { return table.insert(block, key); });
    if (entry.slot < 0) return block.store_relaxed(table.is_full, u32{1});
    if (!entry.is_new) raise_flag(block, &found->is_split);
    u64* earliest = table.payload(entry.slot);
    const u64 own = ~static_cast<u64>(row);
    if (block.load_cached(earliest) < own) block.atomic_max(earliest, own, scope::device);
  }
};

struct group_tables {
  group_number_table small, large;

  COLWARP_DEVICE group_number_table filled() const { return *small.is_full == 0 ? small : large; }

  // Visits the second words of filled slots. There is an index for each slot of the small table.
  template <class Visit>
  COLWARP_DEVICE void visit_share(i64 index, Visit visit) const {
    const group_number_table table = filled();
    for (i64 slot = index; slot < table.slots(); slot += small.slots()) {
      if (table.is_filled(slot)) visit(*table.payload(slot));
    }
  }
};

struct mark_first_rows {
  group_tables tables;
  u32* firsts;

  template <block B>
  COLWARP_DEVICE void operator()(B block, i64 index) const {
    tables.visit_share(index,
                       [&](u64 earliest) { flip_bit(block, firsts, static_cast<i64>(~earliest), true); });
  }
};

// Groups are numbered as they first appear. Any order that followed timing would change how floats round.
struct number_groups {
  group_tables tables;
  bit_counts firsts;
  i64 size;
  group_findings* found;

  template <block B>
  COLWARP_DEVICE void operator()(B block, i64 index) const {
    tables.visit_share(index, [&](u64& held) { held = firsts.before(block, ~held); });
    if (index != 0) return;
    found->groups = firsts.before(block, size);
    found->passes =
        divide_up(64 - block.leading_zeros(static_cast<u64>(found->groups - 1)), group_digit_bits);
  }
};

struct look_up_group {
  static constexpr int min_resident = 6;

  group_keys keys;
  group_tables tables;
  row_numbers groups;

  template <block B>
  COLWARP_DEVICE void operator()(B block, i64 row) const {
    const group_number_table table = tables.filled();
    const i64 slot = keys.with_key(row, [&](const auto& key) { return table.find(block, key); });
    groups.set(row, static_cast<i64>(*table.payload(slot)));
  }
};

}  // namespace colwarp::detail
