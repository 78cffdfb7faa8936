// A pass over the rows with several updates, which finds each row's group once. For each tile, a block
//
//   1. gives every row its place: a cell of the cache in shared storage, or else a slot of the table,
//   2. makes each update in turn at those places, while the column of the next one is on its way.
//
// After its last tile it flushes the cache. Shared storage has the entries' words, and then for each update
// its cells and perhaps their counts. The updates are a list in the kernel's arguments, so one kernel serves
// all lists, and what depends on an update's type is decided once for a thread's rows.
#pragma once

#include "kernels/group_by/any_update.hpp"
#include "kernels/group_by/cache.hpp"
#include "kernels/group_by/entering_add.hpp"
#include "kernels/group_by/tagged_entries.hpp"

namespace colwarp::detail {

struct column_update {
  integer_column values;
  u64* counts;  // of each slot's non-null values, if they are wanted
  any_update update;
  bool has_new_values = true;  // or else those of the update before it
  int cells_at = 0;            // these two are bytes of shared storage
  int counts_at = 0;
};

struct aggregate_columns {
  static constexpr launch_shape shape{.threads = 1024, .items = 4};
  static constexpr int most_updates = 8;
  static constexpr i64 most_slots = 0x7fffffff;
  template <block B>
  using shared = sized_storage;

  word_keys keys;
  group_table table;
  cache_plan plan;
  entering_add entering = {};
  int count = 0;
  int storage_bytes = 0;
  uninitialized<column_update, most_updates> updates = {};

  int shared_bytes() const { return storage_bytes; }

  template <block B>
  COLWARP_DEVICE void operator()(B block, sized_storage& storage) const {
    if (plan.is_on()) clear(block, storage);
    const i64 rows = keys.stored.rows.size;
    const i64 share = plan.takes_neighbours ? round_up(divide_up(rows, block.count()), B::tile) : B::tile;
    const i64 end = plan.takes_neighbours ? min((block.index() + 1) * share, rows) : rows;
    const i64 step = plan.takes_neighbours ? B::tile : block.count() * B::tile;
    for (i64 first = block.index() * share; first < end; first += step) {
      if (!add_tile(block, storage, first, static_cast<int>(min<i64>(B::tile, rows - first)))) break;
    }
    if (plan.is_on()) flush(block, storage);
  }

 private:
  // A place is a cell's number, the complement of a slot, or this.
  static constexpr int nowhere = ~0x7fffffff;

  COLWARP_DEVICE static u64* words_in(sized_storage& storage) { return storage.at<u64>(0); }

  template <class Update>
  COLWARP_DEVICE static auto* cell_of(sized_storage& storage, const column_update& each, const Update& update,
                                      int cell) {
    return storage.at<typename Update::cell_word>(each.cells_at) + cell * update.cell_words;
  }

  // Returns whether the table had room.
  template <block B>
  COLWARP_DEVICE bool add_tile(B block, sized_storage& storage, i64 first, int size) const {
    const auto row_of = [&](int item) { return first + min(block.thread() + item * B::threads, size - 1); };
    u64 words[B::items];
    u64 stored[B::items];
    int places[B::items];
    load_stored_bits(block, keys.stored, first, size, words);
    load_stored_bits(block, updates[0].values, first, size, stored);
    make_key_words(block, keys, table, row_of, words);
    if (!(entering.is_on() ? enter_by_adding(block, words, stored, size, places)
                           : find_places(block, storage, words, places)))
      return false;
    if (size != B::tile)
      for_items(places, [&](int place, int item) {
        return block.thread() + item * B::threads < size ? place : nowhere;
      });

    COLWARP_LOOP
    for (int i = 0; i < count; ++i) {
      const column_update& each = updates[i];
      u64 operands[B::items];
      int pending[B::items];
      COLWARP_UNROLL
      for (int item = 0; item < B::items; ++item) {
        operands[item] = stored[item];
        pending[item] = places[item];
      }
      if (i + 1 < count && updates[i + 1].has_new_values)
        load_stored_bits(block, updates[i + 1].values, first, size, stored);
      if (const bitmap validity = each.values.rows.validity; validity.is_present())
        for_items(pending, [&](int place, int item) { return validity[row_of(item)] ? place : nowhere; });
      if (each.counts != nullptr) count_rows(block, storage, each, pending);
      add_to_cells(block, storage, each, operands, pending);
      add_to_table(block, storage, each, operands, pending);
    }
    return true;
  }

  template <block B>
  COLWARP_DEVICE int entry_of(B block, u64* held, u64 word) const {
    if (plan.is_direct) return find_direct_entry(block, held, plan, table.hashed.base, word);
    if (!plan.is_tagged) return find_entry(block, held, plan, word);
    const u32 buckets = plan.entries / tagged_entries::bucket_size;
    return tagged_entries{held, held + plan.entries, buckets}.find(block, word);
  }

  // Returns whether the whole warp found its places.
  template <block B>
  COLWARP_DEVICE bool find_places(B block, sized_storage& storage, const u64 (&words)[B::items],
                                  int (&places)[B::items]) const {
    const int copy = block.thread() & plan.copy_mask;
    bool has_missed = false;
    COLWARP_UNROLL
    for (int item = 0; item < B::items; ++item) {
      const int entry = plan.is_on() ? entry_of(block, words_in(storage), words[item]) : -1;
      block.sync_warp();
      places[item] = entry < 0 ? nowhere : entry << plan.copy_bits | copy;
      has_missed = has_missed || entry < 0;
    }
    return block.ballot(has_missed) == 0 || find_slots(block, words, places);
  }

  // Each lane takes its next item that has no place, so the few that miss the cache go together.
  template <block B>
  COLWARP_DEVICE bool find_slots(B block, const u64 (&words)[B::items], int (&places)[B::items]) const {
    COLWARP_LOOP
    for (int least = 0; least < B::items; ++least) {
      u64 word = 0;
      int taken = -1;
      const int begin = B::warp_width == 1 ? least : 0, end = B::warp_width == 1 ? least + 1 : B::items;
      COLWARP_UNROLL
      for (int item = begin; item < end; ++item) {
        if (taken >= 0 || places[item] != nowhere) continue;
        word = words[item];
        taken = item;
      }
      if (B::warp_width > 1 && block.ballot(taken >= 0) == 0) break;
      const i64 slot = taken < 0 ? 0 : table.insert(block, word);
      if (block.ballot(slot < 0) != 0) return false;
      COLWARP_UNROLL
      for (int item = begin; item < end; ++item)
        places[item] = item == taken ? ~static_cast<int>(slot) : places[item];
    }
    return true;
  }

  // The same with an entering_add, which it makes.
  template <block B>
  COLWARP_DEVICE bool enter_by_adding(B block, const u64 (&words)[B::items], const u64 (&stored)[B::items],
                                      int size, int (&places)[B::items]) const {
    const hash_table_ref<>& direct = table.hashed;
    u64 before[B::items];
    bool is_full = false;
    COLWARP_UNROLL
    for (int item = 0; item < B::items; ++item) {
      const u64 slot = words[item] == key_set_apart ? direct.capacity : words[item] - direct.base;
      const bool has_slot = words[item] == key_set_apart || slot < static_cast<u64>(direct.capacity);
      is_full = is_full || !has_slot;
      const bool is_added = has_slot && block.thread() + item * B::threads < size;
      places[item] = is_added ? ~static_cast<int>(slot) : nowhere;
      before[item] = is_added ? entering.add(block, slot, stored[item]) : 0;
    }
    COLWARP_UNROLL
    for (int item = 0; item < B::items; ++item) {
      if (before[item] == 0) table.insert(block, words[item]);  // which also reports a key with no slot
      if (entering.is_packed() && places[item] != nowhere)
        entering.carry(block, ~places[item], stored[item], before[item]);
      block.sync_warp();
    }
    return block.ballot(is_full) == 0;
  }

  template <block B>
  COLWARP_DEVICE static void count_rows(B block, sized_storage& storage, const column_update& each,
                                        const int (&places)[B::items]) {
    u32* cells = storage.at<u32>(each.counts_at);
    u64* totals = each.counts;
    COLWARP_UNROLL
    for (int item = 0; item < B::items; ++item) {
      const int place = places[item];
      if (place >= 0) block.atomic_add(cells + place, u32{1}, scope::block);
      if (place < 0 && place != nowhere) block.atomic_add(totals + ~place, u64{1}, scope::device);
    }
  }

  // Turns stored bits into operands. What the cache cannot take stays pending.
  template <block B>
  COLWARP_DEVICE static void add_to_cells(B block, sized_storage& storage, const column_update& each,
                                          u64 (&operands)[B::items], int (&pending)[B::items]) {
    // A copy, so that its constants are read once and not for each item.
    each.update.visit([&](const auto update) {
      auto* cells = cell_of(storage, each, update, 0);
      update.lift(operands);
      for_items(pending, [&](int place, int item) {
        const bool is_added =
            place >= 0 && update.add_to_cell(block, cells + place * update.cell_words, operands[item]);
        return is_added ? nowhere : place;
      });
    });
  }

  // Each lane takes its next item that is pending, so the few that miss the cache go together.
  template <block B>
  COLWARP_DEVICE void add_to_table(B block, sized_storage& storage, const column_update& each,
                                   const u64 (&operands)[B::items], int (&pending)[B::items]) const {
    COLWARP_LOOP
    for (int least = 0; least < B::items; ++least) {
      u64 operand = 0;
      int place = nowhere;
      COLWARP_UNROLL
      for (int item = B::warp_width == 1 ? least : 0; item < (B::warp_width == 1 ? least + 1 : B::items);
           ++item) {
        if (place != nowhere) continue;
        operand = operands[item];
        place = pending[item];
        pending[item] = nowhere;
      }
      if (B::warp_width > 1 && block.ballot(place != nowhere) == 0) break;
      if (place == nowhere) continue;
      const i64 slot = place < 0 ? ~place : slot_of_entry(block, storage, place >> plan.copy_bits);
      if (slot >= 0)
        each.update.visit([&](const auto& update) { update.add_to_group(block, slot, operand); });
    }
  }

  // It is -1 if the entry is empty or the table full.
  template <block B>
  COLWARP_DEVICE i64 slot_of_entry(B block, sized_storage& storage, int entry) const {
    const u64 held = block.load_cached(words_in(storage) + entry);
    return held == 0 ? -1 : table.insert(block, held ^ key_set_apart);
  }

  template <block B>
  COLWARP_DEVICE void clear(B block, sized_storage& storage) const {
    const auto clear_words = [&](auto* words, int size) {
      COLWARP_LOOP
      for (int i = block.thread(); i < size; i += B::threads) words[i] = 0;
    };
    clear_words(words_in(storage), plan.key_words());
    COLWARP_LOOP
    for (int i = 0; i < count; ++i) {
      const column_update& each = updates[i];
      each.update.visit([&](const auto& update) {
        clear_words(cell_of(storage, each, update, 0), plan.cells() * update.cell_words);
      });
      if (each.counts != nullptr) clear_words(storage.at<u32>(each.counts_at), plan.cells());
    }
    block.sync();
  }

  template <block B>
  COLWARP_DEVICE void flush(B block, sized_storage& storage) const {
    block.sync();
    const int copies = 1 << plan.copy_bits;
    COLWARP_LOOP
    for (int entry = block.thread(); entry < plan.entries; entry += B::threads) {
      const i64 slot = slot_of_entry(block, storage, entry);
      COLWARP_LOOP
      for (int i = 0; i < count && slot >= 0; ++i) {
        const column_update& each = updates[i];
        each.update.visit([&](const auto& update) {
          update.flush(block, slot, cell_of(storage, each, update, entry * copies), copies);
        });
        if (each.counts != nullptr)
          flush_count(block, each.counts + slot, storage.at<u32>(each.counts_at) + entry * copies, copies);
      }
    }
  }
};

}  // namespace colwarp::detail
