// Steps between rows, slots and the numbers of groups.
#pragma once

#include "kernels/bitmap/bit_counts.hpp"
#include "kernels/collective/bitmap.hpp"
#include "kernels/collective/fault.hpp"
#include "kernels/collective/flag.hpp"
#include "kernels/collective/row_numbers.hpp"
#include "kernels/group_by/pass.hpp"

namespace colwarp::detail {

// Step i writes the slot of row `first_row + i`. A table that is full gets no use, so any slot does then.
struct insert_row_keys {
  slot_table table;
  row_keys keys;
  i64 first_row;
  row_numbers slots;

  template <block B>
  COLWARP_DEVICE void operator()(B block, i64 index) const {
    const i64 slot = table.insert_row(block, keys, first_row + index);
    if (slots.data != nullptr) slots.set(index, max(slot, i64{0}));
  }
};

// Step i turns the place in the hash table that a text key gave row `first_row + i` into a slot by row.
struct follow_claim {
  slot_table table;
  i64 first_row;
  row_numbers slots;

  template <block B>
  COLWARP_DEVICE void operator()(B, i64 index) const {
    // The place is empty only in a table with a flaw.
    const i64 claimer = max(row_key::row_in(table.hashed.words[slots[index]]), i64{0});
    if (claimer == first_row + index) table.claims[claimer] = 1;
    slots.set(index, claimer);
  }
};

// As insert_row_keys, for sorted keys, whose runs start at the rows that are set.
struct number_run {
  bit_counts starts;
  i64 first_row;
  row_numbers slots;

  template <block B>
  COLWARP_DEVICE void operator()(B block, i64 index) const {
    slots.set(index, starts.before(block, first_row + index + 1) - 1);
  }
};

// Which slots hold a group.
struct group_slots {
  slot_table table;
  const u64* first_rows;  // if they are wanted
  u32* lacks_first_row;
  bool is_filtered;  // and a slot without a first row is no group

  template <block B>
  COLWARP_DEVICE bool has_group(B block, i64 slot) const {
    if (slot >= table.slots() || !table.is_filled(slot)) return false;
    if (is_filtered) return first_rows[slot] != 0;
    if (first_rows != nullptr && first_rows[slot] == 0) raise_flag(block, lacks_first_row);
    return true;
  }
};

struct mark_group_slot {
  group_slots slots;
  u32* marks;

  template <block B>
  COLWARP_DEVICE void operator()(B block, i64 slot) const {
    write_bit(block, marks, slot, slots.table.slots(), slots.has_group(block, slot));
  }
};

// One step puts the number of marked slots where the host reads the rest of its feedback.
struct note_group_count {
  bit_counts marks;
  i64 slots;
  i64* count;

  template <block B>
  COLWARP_DEVICE void operator()(B block, i64) const {
    *count = marks.before(block, slots);
  }
};

// Step i appends slot i to a list if it holds a group. It needs whole warps, which all meet at the count.
struct list_group_slot {
  group_slots slots;
  i64* list;
  u32* count;

  template <block B>
  COLWARP_DEVICE void operator()(B block, i64 slot) const {
    const bool has_group = slots.has_group(block, slot);
    const u64 votes = block.ballot(has_group);
    u32 first = 0;
    if (block.lane() == 0 && votes != 0)
      first = block.atomic_add(count, static_cast<u32>(block.count_ones(votes)), scope::device);
    first = block.shuffle(first, 0);
    if (has_group) list[first + block.count_ones(votes & ((u64{1} << block.lane()) - 1))] = slot;
  }
};

// Step i puts group i in its place, by counting the groups that appear before it.
struct place_by_first_row {
  span<const i64> slots;
  const u64* first_rows;  // their complements
  i64* ordered;

  template <block B>
  COLWARP_DEVICE void operator()(B, i64 group) const {
    const u64 own = first_rows[slots[group]];
    int place = 0;
    for (int other = 0; other < slots.size; ++other) place += first_rows[slots[other]] > own ? 1 : 0;
    ordered[place] = slots[group];
  }
};

// Writes the number of each row's group, once every group has its slot.
struct write_group_ids {
  static constexpr launch_shape shape{.threads = 256, .items = 4, .min_resident = 6};
  template <block B>
  using shared = no_storage;

  group_table table;
  word_keys keys;
  row_numbers group_at_slot;
  void* ids;
  int id_bytes;

  template <block B>
  COLWARP_DEVICE void operator()(B block, no_storage&) const {
    const i64 first = block.index() * B::tile;
    const auto size = static_cast<int>(min<i64>(B::tile, keys.stored.rows.size - first));
    const auto row_of = [&](int item) { return first + min(block.thread() + item * B::threads, size - 1); };
    u64 words[B::items];
    load_stored_bits(block, keys.stored, first, size, words);
    make_key_words(block, keys, table, row_of, words);
    for_items(words, [&](u64 word, int) { return table.insert(block, word); });
    for_items(words, [&](u64 slot, int) { return group_at_slot[static_cast<i64>(slot)]; });
    with_unsigned(id_bytes, [&]<class U>(U) {
      COLWARP_UNROLL
      for (int item = 0; item < B::items; ++item) {
        if (block.thread() + item * B::threads < size)
          static_cast<U*>(ids)[row_of(item)] = static_cast<U>(words[item]);
      }
    });
  }
};

// Step i writes a row of group i: the first if that is known, and else the one that the table holds.
struct write_group_row {
  slot_table table;
  const i64* slots;
  const u64* first_rows;  // their complements
  row_numbers rows;

  template <block B>
  COLWARP_DEVICE void operator()(B, i64 group) const {
    const i64 slot = slots[group];
    rows.set(group, first_rows == nullptr ? table.row_at(slot) : static_cast<i64>(~first_rows[slot]));
  }
};

// Step i checks the number that an engine gave row i's group.
struct check_group_id {
  integer_column ids;
  i64 groups;
  fault* bad_id;

  template <block B>
  COLWARP_DEVICE void operator()(B block, i64 row) const {
    const bool is_null = !ids.rows.validity[row];
    if (is_null || ids[row] < 0 || ids[row] >= groups)
      bad_id->record(block, row, ids.extend(ids.stored(row)), is_null);
  }
};

}  // namespace colwarp::detail
