// A block's cache of groups in shared storage, which the first keys to come take. With few groups it holds
// them all, and with skew the hot ones. An entry is a key's word, with one cell or several for the update's
// state.
//
// It is no hash_table_ref, since it probes by double hashing in 32 bits and a miss is no failure.
#pragma once

#include "kernels/group_by/pass.hpp"
#include "kernels/group_by/pending_items.hpp"
#include "kernels/hash/probing.hpp"

namespace colwarp::detail {

// The word's entry among `words`, which it may claim, or -1.
template <block B>
COLWARP_DEVICE int find_entry(B block, u64* words, const cache_plan& plan, u64 word) {
  const u64 stored = word ^ key_set_apart;
  const double_hashing sequence{mix_to_32_bits(word), plan.entry_bits};
  u32 entry = sequence.home();
  if (stored == 0) return -1;
  COLWARP_LOOP
  for (int left = plan.probes;; entry = sequence.after(entry)) {
    const u64 held = block.load_cached(words + entry);
    if (held == stored) break;
    if (held == 0) {
      const u64 winner = block.atomic_compare_exchange(words + entry, u64{0}, stored, scope::block);
      if (winner == 0 || winner == stored) break;
    }
    if (--left == 0) return -1;
  }
  return static_cast<int>(entry);
}

// All lanes in a new run would claim its entry at once, and take turns at that. So a few go ahead.
template <block B>
COLWARP_DEVICE void claim_new_runs(B block, u64* words, const cache_plan& plan,
                                   const u64 (&wanted)[B::items]) {
  if constexpr (B::warp_width > 1) {
    if (!plan.meets_new_runs) return;
    constexpr int spacing = 8;
    if (block.lane() % spacing == spacing - 1)
      find_entry(block, words, plan, item_at(block, wanted, block.lane() / spacing % B::items));
    block.sync_warp();
  }
}

// As find_entry for a thread's rows. Nearly all are found by two probes, which take no loop and so keep a
// warp together.
template <block B>
COLWARP_DEVICE void find_entries(B block, u64* words, const cache_plan& plan, const u64 (&wanted)[B::items],
                                 int (&entries)[B::items]) {
  constexpr int unsettled = -2;
  COLWARP_UNROLL
  for (int item = 0; item < B::items; ++item) {
    const u64 stored = wanted[item] ^ key_set_apart;
    const double_hashing sequence{mix_to_32_bits(wanted[item]), plan.entry_bits};
    u32 entry = sequence.home();
    u64 held = block.load_cached(words + entry);
    if (held != stored && held != 0) held = block.load_cached(words + (entry = sequence.after(entry)));
    entries[item] = held == stored && held != 0 ? static_cast<int>(entry) : unsettled;
  }
  const auto is_unsettled = [&](int item) { return entries[item] == unsettled; };
  for_each_pending(block, is_unsettled, [&](int item) {
    if (item != no_item)
      set_item(block, entries, item, find_entry(block, words, plan, item_at(block, wanted, item)));
    block.sync_warp();
  });
}

// A word's entry in a direct cache, whose first entry is for the word `base`.
template <block B>
COLWARP_DEVICE int find_direct_entry(B block, u64* words, const cache_plan& plan, u64 base, u64 word) {
  const u64 entry = word - base;
  if (entry >= static_cast<u64>(plan.entries) || word == key_set_apart) return -1;
  if (block.load_cached(words + entry) == 0)
    block.atomic_compare_exchange(words + entry, u64{0}, word ^ key_set_apart, scope::block);
  return static_cast<int>(entry);
}

template <block B>
COLWARP_DEVICE void flush_count(B block, u64* total, const u32* counts, int copies) {
  u64 count = 0;
  for (int i = 0; i < copies; ++i) count += counts[i];
  if (count != 0) block.atomic_add(total, count, scope::device);
}

// Looks up a thread's rows, and adds their operands to cells. Looking them all up at first is faster, but
// takes the registers of a roomy block (aggregate.hpp).
template <class B, class Update, bool IsRoomy>
struct cache_steps {
  int entries[B::items];

  COLWARP_DEVICE cache_steps(B block, u64* words, const cache_plan& plan, const Update&,
                             const thread_rows<B>& mine) {
    if constexpr (IsRoomy) {
      find_entries(block, words, plan, mine.words, entries);
    } else {
      claim_new_runs(block, words, plan, mine.words);
    }
  }

  COLWARP_DEVICE int entry(B block, u64* words, const cache_plan& plan, u64 word, int item) const {
    if constexpr (IsRoomy) return entries[item];
    const int found = find_entry(block, words, plan, word);
    block.sync_warp();
    return found;
  }
  COLWARP_DEVICE bool add(B block, const Update& update, typename Update::cell_word* cell, u64 operand,
                          int) const {
    return update.add_to_cell(block, cell, operand);
  }
};

// A thread that holds the whole tile does what it can for all its rows first. Those loops have no branch to
// guess wrong, and some become vector instructions.
template <class B, class Update, bool IsRoomy>
  requires(B::threads == 1)
struct cache_steps<B, Update, IsRoomy> {
  static constexpr bool splits = is_same<Update, add_exactly>;

  int entries[B::items];
  u64 lowest[splits ? B::items : 1];
  u64 upper[splits ? B::items : 1];

  COLWARP_DEVICE cache_steps(B block, u64* words, const cache_plan& plan, const Update& update,
                             const thread_rows<B>& mine) {
    for (int item = 0; item < B::items; ++item)
      entries[item] =
          static_cast<int>(double_hashing{mix_to_32_bits(mine.words[item]), plan.entry_bits}.home());
    u16 away[B::items];  // the items that are not at home
    int count = 0;
    for (int item = 0; item < B::items; ++item) {
      const u64 held = words[entries[item]];
      away[count] = static_cast<u16>(item);
      count += static_cast<int>(held == 0) | static_cast<int>(held != (mine.words[item] ^ key_set_apart));
    }
    for (int i = 0; i < count; ++i) entries[away[i]] = find_entry(block, words, plan, mine.words[away[i]]);
    if constexpr (splits) update.split_all(mine.operands, lowest, upper);
  }

  COLWARP_DEVICE int entry(B, u64*, const cache_plan&, u64, int item) const { return entries[item]; }
  COLWARP_DEVICE bool add(B block, const Update& update, typename Update::cell_word* cell, u64 operand,
                          int item) const {
    if constexpr (splits) {
      if (lowest[item] >> 32 != 0) return false;
      Update::add_amount(block, cell, static_cast<u32>(lowest[item]), upper[item]);
      return true;
    } else {
      return update.add_to_cell(block, cell, operand);
    }
  }
};

// The cache of a pass with one update.
template <class Update>
struct group_cache {
  using cell_word = typename Update::cell_word;
  static constexpr int state_bytes = Update::cell_words * sizeof(cell_word);

  const group_pass& pass;
  const Update& update;
  const cache_plan& plan;
  cell_word* cells;
  u64* words;
  u32* counts;

  // Those of a cell that has an entry to itself.
  static int cell_bytes(bool is_counted) {
    return sizeof(u64) + state_bytes + (is_counted ? sizeof(u32) : 0);
  }

  COLWARP_DEVICE group_cache(const group_pass& of_pass, const Update& of_update, const cache_plan& planned,
                             sized_storage& storage)
      : pass(of_pass),
        update(of_update),
        plan(planned),
        cells(storage.at<cell_word>(0)),
        words(storage.at<u64>(plan.cells() * state_bytes)),
        counts(storage.at<u32>(plan.cells() * (state_bytes + sizeof(u64)))) {}

  template <block B>
  COLWARP_DEVICE void clear(B block) const {
    for (int i = block.thread(); i < plan.entries; i += B::threads) words[i] = 0;
    for (int i = block.thread(); i < plan.cells() * Update::cell_words; i += B::threads) cells[i] = 0;
    for (int i = block.thread(); i < plan.cells() && pass.counts != nullptr; i += B::threads) counts[i] = 0;
    block.sync();
  }

  // What the cache cannot take stays pending.
  template <bool IsRoomy, block B>
  COLWARP_DEVICE void add(B block, thread_rows<B>& mine) const {
    const int copy = block.thread() & plan.copy_mask;
    const cache_steps<B, Update, IsRoomy> steps(block, words, plan, update, mine);
    COLWARP_UNROLL
    for (int item = 0; item < B::items; ++item) {
      const int entry = steps.entry(block, words, plan, mine.words[item], item);
      if (entry < 0) continue;
      const int cell = entry << plan.copy_bits | copy;
      const bool has_value = mine.pending[item] > row_work::insert;
      if (has_value && pass.counts != nullptr) block.atomic_add(counts + cell, u32{1}, scope::block);
      mine.pending[item] =
          !has_value || steps.add(block, update, cells + cell * Update::cell_words, mine.operands[item], item)
              ? row_work::nothing
              : row_work::add;
    }
  }

  // Adds each entry to its group in the table.
  template <block B>
  COLWARP_DEVICE void flush(B block) const {
    block.sync();
    const int copies = 1 << plan.copy_bits;
    COLWARP_LOOP
    for (int entry = block.thread(); entry < plan.entries; entry += B::threads) {
      const i64 slot = words[entry] == 0 ? -1 : pass.table.insert(block, words[entry] ^ key_set_apart);
      if (slot < 0) continue;
      update.flush(block, slot, cells + entry * copies * Update::cell_words, copies);
      if (pass.counts != nullptr) flush_count(block, pass.counts + slot, counts + entry * copies, copies);
    }
  }
};

}  // namespace colwarp::detail
