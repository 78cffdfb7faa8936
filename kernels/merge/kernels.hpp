// The second phase of a merge. Each block
//   1. stages its parts of both inputs in shared storage,
//   2. splits them among its threads by Merge Path again, and each thread merges its few keys serially,
//   3. stores the keys, and moves whatever is carried with them.
#pragma once

#include "kernels/collective/load.hpp"
#include "kernels/collective/partition_point.hpp"
#include "kernels/device/block.hpp"
#include "kernels/keys/order_report.hpp"
#include "kernels/merge/runs.hpp"
#include "kernels/merge/tile.hpp"

namespace colwarp::detail {

// One block writes one tile of the result. Equal keys keep left before right.
//
// With an order_report it also checks its inputs, from keys that it holds anyway. They are sorted exactly if
//   1. each tile and each thread starts where the one before it ends, so that no row is skipped or repeated,
//   2. neither input descends across such a start (partition_merge checks those of tiles), and
//   3. each thread's merged keys ascend.
template <class Key, class Keys, class Runs, class Less, class Carry, class Check>
struct merge_tiles {
  static constexpr bool checks = is_same<Check, order_report>;
  static constexpr bool carries = !is_same<Carry, carry_nothing>;
  static constexpr bool writes_keys = is_same<Keys, span<const Key>>;
  // A sort's merges have the tile of its first step.
  static constexpr launch_shape shape = merge_shape(sizeof(Key), carries || is_same<Runs, run_pairs>);
  static constexpr int vector_keys =
      writes_keys && packs_into_vectors<Key> ? sizeof(bytes16) / sizeof(Key) : 1;

  template <block B>
  struct shared {
    // Each side may start within a vector, and a merge reads one key ahead.
    alignas(bytes16) alignas(Key) uninitialized<Key, B::tile + 2 * vector_keys - 1> keys;
    u16 places[carries ? B::tile : 1];
    u16 left_starts[checks ? B::threads : 1];  // the tile's left rows before each thread
  };

  Keys left, right;
  Runs runs;
  Less less;
  const i64* splits;  // left rows before each tile
  Key* out;           // may be null
  Carry carry;        // moves whatever goes with the keys
  Check check;

  template <block B>
  COLWARP_DEVICE void operator()(B block, shared<B>& storage) const {
    const merged_tile tile = locate(block, storage.places);
    if (tile.size == 0) return;
    const int left_begin = stage(block, storage, 0, left, tile.left_first, tile.left_size);
    const int left_end = left_begin + tile.left_size;
    const int right_begin =
        stage(block, storage, left_end, right, tile.right_first, tile.size - tile.left_size);
    block.sync_staged();

    int left_taken = 0;
    const auto mine = serial_merge(block, tile, left_begin, right_begin - left_end, storage, left_taken);
    block.sync();
    if constexpr (checks) {
      if (check.is_wanted()) check_merged(block, mine, tile, left_taken, storage);
    }
    if constexpr (writes_keys) {
      if (out != nullptr) store(block, mine, tile, storage.keys.values);
    }
    if constexpr (carries) carry(block, tile);
  }

 private:
  template <block B>
  COLWARP_DEVICE merged_tile locate(B block, const u16* places) const {
    const i64 first = runs.first_row() + block.index() * B::tile;
    const run_pair pair = runs.around(first);
    const i64 size = clamp<i64>(pair.end() - first, 0, B::tile);
    const i64 split = splits[block.index()];
    const bool ends_pair = first + size >= pair.end();
    // Unsorted input can put the splits in any order.
    const i64 between_splits = (ends_pair ? pair.left.size() : splits[block.index() + 1]) - split;
    const i64 left_size = clamp(between_splits, i64{0}, size);
    if constexpr (checks) {
      if (check.is_wanted() && left_size != between_splits) check.suspect(block);
    }
    return {.first = first,
            .size = static_cast<int>(size),
            .left_first = pair.left.begin + split,
            .left_size = static_cast<int>(left_size),
            .right_first = pair.right.begin + (first - pair.first - split),
            .places = places};
  }

  // Keys keep their place within a vector, for the fastest copy. Returns where they start, from `begin` on.
  template <block B>
  COLWARP_DEVICE static int stage(B block, shared<B>& storage, int begin, const Keys& from, i64 first,
                                  int count) {
    if constexpr (writes_keys) {
      begin += static_cast<int>((address_of(from.data + first) / sizeof(Key) - begin) % vector_keys);
      block.stage(storage.keys.values + begin, from.data + first, count);
      read_later_tile(block, {from.data, 0, {}, from.size}, sizeof(Key), {first, first + count},
                      usual_lead_bytes / 4);
    } else {
      for (int i = block.thread(); i < count; i += B::threads) storage.keys[begin + i] = from[first + i];
    }
    return begin;
  }

  // The left keys start at `lead`, and the right ones `gap` after those end. `left_taken` becomes the
  // number of left keys that this thread and those before it take.
  template <block B>
  COLWARP_DEVICE uninitialized<Key, B::items> serial_merge(B block, const merged_tile& tile, int lead,
                                                           int gap, shared<B>& storage,
                                                           int& left_taken) const {
    const Key* keys = storage.keys.values + lead;
    const int right_begin = tile.left_size + gap;
    const int first = min(block.thread() * B::items, tile.size);
    int a = merge_path(tile.left_size, tile.size - tile.left_size, first,
                       [&](int i, int j) { return less(keys[right_begin + j], keys[i]); });
    int b = right_begin + first - a;
    Key left_key = keys[a];
    Key right_key = keys[b];
    if constexpr (checks) {
      storage.left_starts[block.thread()] = static_cast<u16>(a);
      if (check.is_wanted() && ((0 < a && a < tile.left_size && less(left_key, keys[a - 1])) ||
                                (right_begin < b && b < tile.size + gap && less(right_key, keys[b - 1]))))
        check.suspect(block);
    }

    uninitialized<Key, B::items> mine;
    COLWARP_UNROLL
    for (int i = 0; i < B::items; ++i) {
      const bool takes_right = b < tile.size + gap && (a >= tile.left_size || less(right_key, left_key));
      const int place = takes_right ? b : a;

      if constexpr (carries)
        storage.places[block.thread() * B::items + i] = static_cast<u16>(takes_right ? b - gap : a);
      const Key next = keys[place + 1];
      if (takes_right) {
        mine[i] = right_key;
        right_key = next;
        ++b;
      } else {
        mine[i] = left_key;
        left_key = next;
        ++a;
      }
    }
    left_taken = a;
    return mine;
  }

  template <block B>
  COLWARP_DEVICE void check_merged(B block, const uninitialized<Key, B::items>& mine, const merged_tile& tile,
                                   int left_taken, const shared<B>& storage) const {
    const int remaining = tile.size - block.thread() * B::items;
    bool is_unsorted = false;
    if constexpr (B::threads > 1)
      is_unsorted = remaining > B::items && left_taken != storage.left_starts[block.thread() + 1];
    COLWARP_UNROLL
    for (int i = 1; i < B::items; ++i) is_unsorted |= i < remaining && less(mine[i], mine[i - 1]);
    if (is_unsorted) check.suspect(block);
  }

  // Through shared storage, so that neighbouring threads write neighbouring keys.
  template <block B>
  COLWARP_DEVICE void store(B block, const uninitialized<Key, B::items>& mine, const merged_tile& tile,
                            Key* exchange) const {
    COLWARP_UNROLL
    for (int i = 0; i < B::items; ++i) exchange[block.thread() * B::items + i] = mine[i];
    block.write_back(out + tile.first, exchange, tile.size);
  }
};

}  // namespace colwarp::detail
