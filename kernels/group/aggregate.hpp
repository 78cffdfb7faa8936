// One pass over the rows, which adds a column to its groups.
//
// Each block has a cache of groups in shared storage, which the first keys to come take. With few groups it
// holds them all, and with skew the hot ones. Other rows go straight to the table.
#pragma once

#include "kernels/group/table.hpp"
#include "kernels/group/updates.hpp"

namespace colwarp::detail {

struct cache_plan {
  int copy_bits = 0;  // lanes spread over two to this many copies of a group's cell
  int probes = 0;     // none turns the cache off
};

struct group_pass {
  word_keys keys;
  integer_column values;
  i64 first_row;  // of the whole input, where these are a part of it
  group_table table;
  cache_plan cache;
  u64* counts;  // of each slot's non-null values, if they are wanted
};

template <class Update>
struct aggregate_rows {
  static constexpr launch_shape shape{.threads = 512, .items = 4, .min_resident = 2};

  struct cache {
    u64 words[cache_cells];
    typename Update::cell_word cells[Update::cell_words * cache_cells];
    u32 counts[cache_cells];
  };
  template <block B>
  using shared = cache;

  group_pass pass;
  Update update;

  template <block B>
  COLWARP_DEVICE void operator()(B block, cache& held) const {
    if (pass.cache.probes != 0) clear(block, held);
    const i64 rows = pass.keys.stored.rows.size;
    // Blocks take tiles in turn, so rows that were partitioned keep to one part of the table at a time.
    for (i64 first = block.index() * B::tile; first < rows; first += block.count() * B::tile) {
      const auto size = static_cast<int>(min<i64>(B::tile, rows - first));
      u64 keys[B::items];
      u64 values[B::items];
      load(block, pass.keys.stored, first, size, keys);
      if constexpr (!is_same<Update, add_nothing>) load(block, pass.values, first, size, values);
      bool has_room = true;
      COLWARP_UNROLL
      for (int item = 0; item < B::items; ++item) {
        const int i = block.thread() + item * B::threads;
        const u64 word = pass.keys.word_of(keys[item]);
        const int entry = i < size ? find_in_cache(block, held.words, word) : -1;
        block.sync_warp();
        if (i < size)
          has_room =
              add(block, held, entry, word, is_same<Update, add_nothing> ? 0 : values[item], first + i) &&
              has_room;
        block.sync_warp();
      }
      if (block.ballot(!has_room) != 0) break;
    }
    if (pass.cache.probes != 0) flush(block, held);
  }

 private:
  template <block B>
  COLWARP_DEVICE static void load(B block, const integer_column& from, i64 first, int size,
                                  u64 (&bits)[B::items]) {
    const auto load_each = [&](auto read) {
      COLWARP_UNROLL
      for (int item = 0; item < B::items; ++item)
        bits[item] = read(min(block.thread() + item * B::threads, size - 1));
    };
    if (from.rows.values == nullptr) return load_each([&](int i) { return from.first + first + i; });
    if (from.bytes == 0) return load_each([&](int i) { return from.rows.bits()[first + i] ? 1 : 0; });
    with_unsigned(from.bytes, [&]<class U>(U) {
      load_each([&](int i) { return block.load_once(from.rows.data<U>() + first + i); });
    });
  }

  COLWARP_DEVICE int entries() const { return cache_cells >> pass.cache.copy_bits; }

  template <block B>
  COLWARP_DEVICE int find_in_cache(B block, u64* words, u64 word) const {
    const u64 stored = word ^ group_table::set_apart;
    if (pass.cache.probes == 0 || stored == 0) return -1;
    const bool fits_in_order = pass.table.is_direct && pass.table.capacity <= entries();
    auto entry = static_cast<u32>(fits_in_order ? word : mix_bits(word) >> 53);
    COLWARP_LOOP
    for (int left = pass.cache.probes; left > 0; --left, ++entry) {
      entry &= entries() - 1;
      u64 held = block.load_cached(words + entry);
      if (held == 0) held = block.atomic_compare_exchange(words + entry, u64{0}, stored, scope::block);
      if (held == 0 || held == stored) return static_cast<int>(entry);
    }
    return -1;
  }

  // Returns whether the table had room.
  template <block B>
  COLWARP_DEVICE bool add(B block, cache& held, int entry, u64 word, u64 bits, i64 row) const {
    const bool is_valid = pass.values.rows.validity[row];
    const i64 read_slot = update.reads_group() ? pass.table.claim(block, word) : 0;
    const auto operand = update.lift(bits, pass.first_row + row, read_slot);
    if (entry >= 0) {
      if (!is_valid) return true;
      const int cell = entry << pass.cache.copy_bits | (block.lane() & ((1 << pass.cache.copy_bits) - 1));
      if (pass.counts != nullptr) block.atomic_add(held.counts + cell, u32{1}, scope::block);
      if (update.add_to_cell(block, held.cells + cell, operand)) return true;
    }
    const i64 slot = update.reads_group() ? read_slot : pass.table.claim(block, word);
    if (slot < 0 || !is_valid) return slot >= 0;
    if (pass.counts != nullptr && entry < 0) block.atomic_add(pass.counts + slot, u64{1}, scope::device);
    update.add_to_group(block, slot, operand);
    return true;
  }

  template <block B>
  COLWARP_DEVICE static void clear(B block, cache& held) {
    for (int i = block.thread(); i < cache_cells; i += B::threads) {
      held.words[i] = 0;
      held.counts[i] = 0;
      for (int word = 0; word < Update::cell_words; ++word) held.cells[word * cache_cells + i] = 0;
    }
    block.sync();
  }

  template <block B>
  COLWARP_DEVICE void flush(B block, const cache& held) const {
    block.sync();
    const int copies = 1 << pass.cache.copy_bits;
    COLWARP_LOOP
    for (int entry = block.thread(); entry < entries(); entry += B::threads) {
      const i64 slot =
          held.words[entry] == 0 ? -1 : pass.table.claim(block, held.words[entry] ^ group_table::set_apart);
      if (slot < 0) continue;
      update.flush(block, slot, held.cells + entry * copies, copies);
      u64 count = 0;
      for (int i = 0; i < copies; ++i) count += held.counts[entry * copies + i];
      if (count != 0) block.atomic_add(pass.counts + slot, count, scope::device);
    }
  }
};

}  // namespace colwarp::detail
