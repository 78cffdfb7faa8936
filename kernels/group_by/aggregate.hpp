// A pass over the rows with one update: hash aggregation on two levels. A block
//
//   1. loads a tile of keys and values (pass.hpp),
//   2. adds the rows that it can to its cache in shared storage (cache.hpp),
//   3. adds the others to the table in global memory (table.hpp),
//
// and after its last tile flushes the cache to the table. updates.hpp says what it is to add a value.
// aggregate_columns.hpp does the same for several updates, with more registers and so fewer threads.
#pragma once

#include "kernels/group_by/cache.hpp"
#include "kernels/group_by/pending_items.hpp"

namespace colwarp::detail {

// Only the commonest update is worth a second kernel.
template <class Update>
inline constexpr bool has_roomy_kernel = is_same<Update, add_exactly>;

// Two blocks share a multiprocessor, and their many threads hide the waits for the table. A roomy block has
// one to itself, for a cache that holds all groups.
template <class Update, bool IsRoomy = false>
struct aggregate_rows {
  static constexpr launch_shape shape =
      IsRoomy ? launch_shape{.threads = 1024, .items = 6}
              : launch_shape{.threads = 768, .items = reads_wide_rows<Update> ? 2 : 4, .min_resident = 2};
  static constexpr int serial_tile = 128;  // so that the next one arrives while this one is added
  static constexpr bool is_compute_bound = is_same<Update, add_exactly> && !IsRoomy;
  template <block B>
  using shared = sized_storage;

  group_pass pass;
  Update update;
  cache_plan plan;

  int cell_bytes() const { return group_cache<Update>::cell_bytes(pass.counts != nullptr); }
  int shared_bytes() const { return plan.is_on() ? plan.cells() * cell_bytes() : 0; }

  template <block B>
  COLWARP_DEVICE void operator()(B block, sized_storage& storage) const {
    const group_cache<Update> cache(pass, update, plan, storage);
    if (plan.is_on()) cache.clear(block);
    const i64 rows = pass.keys.stored.rows.size;

    thread_rows<B> mine{};
    // A lone thread takes neighbouring tiles, which its processor fetches best.
    constexpr bool is_alone = B::threads == 1;
    const i64 share = is_alone ? round_up(divide_up(rows, block.count()), B::tile) : B::tile;
    const i64 end = is_alone ? min((block.index() + 1) * share, rows) : rows;
    const i64 step = is_alone ? B::tile : block.count() * B::tile;
    for (i64 first = block.index() * share; first < end; first += step) {
      load_thread_rows(block, pass, update, first, static_cast<int>(min<i64>(B::tile, rows - first)), mine);
      if (first + step + B::tile <= end) {
        pass.keys.stored.prefetch(block, first + step, B::tile);
        pass.values.prefetch(block, first + step, B::tile);
      }
      if (plan.is_on()) cache.template add<IsRoomy>(block, mine);
      if (block.ballot(!add_to_table(block, mine)) != 0) break;
    }
    if (plan.is_on()) cache.flush(block);
  }

 private:
  // Returns whether the table had room.
  template <block B>
  COLWARP_DEVICE bool add_to_table(B block, const thread_rows<B>& mine) const {
    bool has_room = true;
    const auto has_work = [&](int item) { return mine.pending[item] != row_work::nothing; };
    for_each_pending(block, has_work, [&](int item) {
      const i64 slot = item == no_item ? 0 : pass.table.insert(block, item_at(block, mine.words, item));
      block.sync_warp();
      has_room = has_room && slot >= 0;
      if (item == no_item || slot < 0) return;
      const u32 pending = item_at(block, mine.pending, item);
      if ((pending & row_work::count) != 0 && pass.counts != nullptr)
        block.atomic_add(pass.counts + slot, u64{1}, scope::device);
      if ((pending & row_work::add) != 0)
        update.add_to_group(block, slot, item_at(block, mine.operands, item));
    });
    return has_room;
  }
};

}  // namespace colwarp::detail
