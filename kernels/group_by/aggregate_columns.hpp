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
#include "kernels/group_by/pending_items.hpp"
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

  // Returns whether the whole warp found its places.
  template <block B>
  COLWARP_DEVICE bool find_places(B block, sized_storage& storage, const u64 (&words)[B::items],
                                  int (&places)[B::items]) const {
    const int copy = block.thread() & plan.copy_mask;
    const auto find_cells = [&](auto entry_of) {
      for_items(places, [&](int, int item) {
        const int entry = entry_of(words[item]);
        block.sync_warp();
        return entry < 0 ? nowhere : entry << plan.copy_bits | copy;
      });
    };
    u64* held = words_in(storage);
    if (!plan.is_on()) {
      for_items(places, [](int, int) { return nowhere; });
    } else if (plan.is_direct) {
      find_cells([&](u64 word) { return find_direct_entry(block, held, plan, table.hashed.base, word); });
    } else if (plan.is_tagged) {
      const tagged_entries entries{held, held + plan.entries,
                                   static_cast<u32>(plan.entries) / tagged_entries::bucket_size};
      find_cells([&](u64 word) { return entries.find(block, word); });
    } else {
      claim_new_runs(block, held, plan, words);
      find_cells([&](u64 word) { return find_entry(block, held, plan, word); });
    }
    return find_slots(block, words, places);
  }

  // The same for the items that missed the cache.
  template <block B>
  COLWARP_DEVICE bool find_slots(B block, const u64 (&words)[B::items], int (&places)[B::items]) const {
    bool is_full = false;
    const auto has_missed = [&](int item) { return places[item] == nowhere; };
    for_each_pending(block, has_missed, [&](int item) {
      if (item == no_item) return;
      const i64 slot = table.insert(block, item_at(block, words, item));
      is_full = is_full || slot < 0;
      set_item(block, places, item, ~static_cast<int>(slot));
    });
    return block.ballot(is_full) == 0;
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

  template <block B>
  COLWARP_DEVICE void add_to_table(B block, sized_storage& storage, const column_update& each,
                                   const u64 (&operands)[B::items], const int (&pending)[B::items]) const {
    const auto is_pending = [&](int item) { return pending[item] != nowhere; };
    for_each_pending(block, is_pending, [&](int item) {
      if (item == no_item) return;
      const int place = item_at(block, pending, item);
      const u64 operand = item_at(block, operands, item);
      const i64 slot = place < 0 ? ~place : slot_of_entry(block, storage, place >> plan.copy_bits);
      if (slot >= 0)
        each.update.visit([&](const auto& update) { update.add_to_group(block, slot, operand); });
    });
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
