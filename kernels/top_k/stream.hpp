// The best k rows of each stretch of a column, in one read. A block streams its stretch past a shortlist, as
// BlockSelect does in Johnson, Douze and Jégou, "Billion-scale similarity search with GPUs" (2017). The bound
// soon turns nearly every row away, at one comparison each.
//
// In sorted input every row would beat all before it. So a block reads both ends first, and then ever closer
// tiles between them. If a tile still overflows the list, it is read again in pieces that must fit.
#pragma once

#include "kernels/keys/sortable_key.hpp"
#include "kernels/top_k/shortlist.hpp"

namespace colwarp::detail {

inline constexpr int most_streamed_k = shortlist_capacity / 2;

// Rows in segments of one length: a whole column, or the elements of a matrix.
struct top_k_segments {
  column_view rows;
  i64 count;
  const i64* numbers = nullptr;  // of the winners of an earlier round, which lie in sorted runs of k

  COLWARP_DEVICE bool are_winners() const { return numbers != nullptr; }
  COLWARP_DEVICE i64 length() const { return rows.size / count; }
};

// Passes every value whose key is at most `worst`, and few others, for half the work of finding its key.
// Values of the other sign than the worst are all better or all worse, so all may be flipped as that one is.
template <class Key>
class key_screen {
 public:
  COLWARP_DEVICE key_screen(const sort_order<Key>& order, Key worst)
      : magnitude_mask_(order.magnitude_mask),
        most_magnitude_(order.sortable_key(order.quiet_nan) <= worst ? order.infinity : ~Key{0}),
        // -0 has the key of 0, but may be flipped to the next.
        worst_(magnitude_mask_ != 0 && worst == order.sortable_key(0) ? worst + 1 : worst),
        flip_(order.value_of(worst_) ^ worst_) {}

  COLWARP_DEVICE bool passes(Key bits) const {
    return (bits ^ flip_) <= worst_ || (bits & magnitude_mask_) > most_magnitude_;
  }

 private:
  Key magnitude_mask_, most_magnitude_;  // for NaN
  Key worst_, flip_;
};

// Block i writes the best k rows of part i, in order. Each segment has `parts`, of at least k rows.
template <class U>
struct select_best_rows {
  // Wide rows have many loads in flight in few blocks, which leaves the next round fewer winners.
  static constexpr bool is_wide = sizeof(U) == 8;
  static constexpr launch_shape shape{.threads = 256,
                                      .items = min<int>((is_wide ? 512 : 128) / sizeof(U), 64),
                                      .min_resident = is_wide ? 2 : 4};
  static constexpr i64 longest_part = i64{1} << 30;
  using key_type = choose<sizeof(U) == 8, u64, u32>;
  using entry = tagged_key<key_type>;
  template <block B>
  using shared = shortlist<B, key_type, sizeof(U)>;

  top_k_segments input;
  sort_order<key_type> order;
  bool nulls_first;
  int k;
  i64 parts = 1;
  i64* out_numbers = nullptr;
  U* out_values = nullptr;      // for a further round
  u32* out_validity = nullptr;  // starts as zeros

  template <block B>
  COLWARP_DEVICE void operator()(B block, shared<B>& list) const {
    const row_range part = part_of(block.index());
    list.start(block);
    const int held = stream(block, list, input.rows.slice(part));
    if (held > k + spare_sorted) list.keep_best(block, held, k, spare_sorted);
    list.sort(block, list.synced_size(block));
    for (int i = block.thread(); i < k; i += B::threads)
      write(block, block.index() * k + i, part.begin + list[i].tag % later_class);
  }

 private:
  // A null has the first or the last key. This bit of the tag parts it from a value with the same.
  static constexpr u32 later_class = u32{1} << 31;
  static constexpr int width = sizeof(bytes16) / sizeof(U);
  // Pieces are multiples of this, so that they stay aligned.
  static constexpr int piece_unit = 256;
  // A select that may keep a few rows too many ends some digits sooner, above all among ties.
  static constexpr int spare_held = 16;
  static constexpr int spare_sorted = 64;

  COLWARP_DEVICE row_range part_of(i64 index) const {
    const i64 length = input.length();
    const i64 first = index / parts * length;
    const auto edge = [&](i64 part) { return first + part * (length / parts) + min(part, length % parts); };
    return {edge(index % parts), edge(index % parts + 1)};
  }

  // After the first tile comes the last. Then, counted from there, come the odd multiples of each power of
  // two in turn, from the largest down. The end is `tiles`.
  template <block B>
  COLWARP_DEVICE static int next_tile(B block, int tile, int tiles) {
    const int last = tiles - 1;
    if (tile == 0) return last == 0 ? tiles : last;
    const int back = last - tile;
    const int power = back != 0 ? back & -back : 1 << (64 - block.leading_zeros(static_cast<u64>(last - 1)));
    if (back != 0 && back + 2 * power < last) return tile - 2 * power;
    return power == 1 ? tiles : last - power / 2;
  }

  // Any k rows give a bound, and the first rows of sorted runs give a tight one. It leaves the list empty.
  template <block B>
  COLWARP_DEVICE entry bound_from_runs(B block, shared<B>& list, const column_view& rows) const {
    const int runs = static_cast<int>(rows.size) / k;
    const int count = min(min(max(runs, 2 * k), runs * k), int{shortlist_capacity});
    COLWARP_LOOP
    for (int i = block.thread(); i < count; i += B::threads) {
      const int row = i % runs * k + i / runs;
      list.append(block, rows.validity[row] ? entry{order.sortable_key(rows.get<U>(row)), value_tag(row)}
                                            : null_entry(list, row));
    }
    const entry bound = list.find_bound(block, list.synced_size(block), k, spare_held);
    list.truncate(block, 0);
    return bound;
  }

  COLWARP_DEVICE u32 value_tag(i64 row) const {
    return static_cast<u32>(row) + (nulls_first ? later_class : 0);
  }
  template <class List>
  COLWARP_DEVICE entry null_entry(const List& list, i64 row) const {
    return {nulls_first ? 0 : list.worst().key, value_tag(row) ^ later_class};
  }

  // Returns the length of the list, which holds the best k rows among others.
  template <block B>
  COLWARP_DEVICE int stream(B block, shared<B>& list, const column_view& rows) const {
    const int size = static_cast<int>(rows.size);
    const int tiles = max(size / B::tile, 1);  // the last takes the rows left over
    const auto skew = static_cast<int>(address_of(rows.data<U>()) % sizeof(bytes16) / sizeof(U));
    const int most_held = min(4 * k + 256, shortlist_capacity - 2 * piece_unit);
    entry bound = input.are_winners() ? bound_from_runs(block, list, rows) : list.worst();
    int held = 0;
    for (int tile = 0; tile != tiles; tile = next_tile(block, tile, tiles)) {
      int begin = tile * B::tile - skew;
      const int end = tile == tiles - 1 ? size : begin + B::tile;
      for (bool has_overflowed = false; begin < end;) {
        const bool must_fit = has_overflowed || list.worst() <= bound;
        const int piece = must_fit ? (shortlist_capacity - held) / piece_unit * piece_unit : end - begin;
        offer(block, list, rows, {max(begin, 0), min(begin + piece, end)}, bound);
        const int offered = list.synced_size(block);
        if (offered > shortlist_capacity) {
          list.truncate(block, held);
          has_overflowed = true;
          continue;
        }
        begin += piece;
        held = offered;
        if (held <= most_held) continue;
        bound = list.keep_best(block, held, k, spare_held);
        held = list.synced_size(block);
      }
    }
    return held;
  }

  template <block B>
  COLWARP_DEVICE void offer(B block, shared<B>& list, const column_view& rows, row_range range,
                            entry bound) const {
    if (!rows.validity.is_present() && address_of(rows.data<U>() + range.begin) % sizeof(bytes16) == 0) {
      const int whole = static_cast<int>(range.size()) / width * width;
      offer_vectors(block, list, rows.data<U>() + range.begin, whole, value_tag(range.begin), bound);
      range.begin += whole;
      if (range.size() == 0) return;
    }
    const column_view piece = rows.slice(range);
    const u32 first_tag = value_tag(range.begin);
    for_each_valid<U>(block, piece, [&](U bits, i64 row) {
      const key_type key = order.sortable_key(bits);
      if (key > bound.key) return;
      const entry found{key, first_tag + static_cast<u32>(row)};
      if (found <= bound) list.append(block, found);
    });

    const entry first_null = null_entry(list, range.begin);
    if (!piece.validity.is_present() || !(first_null <= bound)) return;
    COLWARP_LOOP
    for (int row = block.thread(); row < piece.size; row += B::threads) {
      const entry found{first_null.key, first_null.tag + row};
      if (!piece.validity[row] && found <= bound) list.append(block, found);
    }
  }

  // The usual case. A thread marks the rows of a few vectors that pass a screen, with no branch. It then
  // reads those few again, so that a warp takes as many turns as its busiest lane has rows.
  template <block B>
  COLWARP_DEVICE void offer_vectors(B block, shared<B>& list, const U* values, int size, u32 first_tag,
                                    entry bound) const {
    constexpr int depth = min(32 / width, is_wide ? 16 : 4);
    constexpr int step = B::threads * width;
    const bool loses_ties = first_tag > bound.tag;
    if (loses_ties && bound.key == 0) return;
    const key_screen<key_type> screen(order, loses_ties ? bound.key - 1 : bound.key);
    COLWARP_LOOP
    for (int first = block.thread() * width; first < size; first += depth * step) {
      uninitialized<uninitialized<U, width>, depth> loaded;
      COLWARP_UNROLL
      for (int v = 0; v < depth; ++v) {
        loaded[v] = bit_cast<uninitialized<U, width>>(
            block.load_once(reinterpret_cast<const bytes16*>(values + min(first + v * step, size - width))));
      }
      u32 marks = 0;
      COLWARP_UNROLL
      for (int i = 0; i < depth * width; ++i) {
        if (screen.passes(loaded[i / width][i % width])) marks |= u32{1} << i;
      }
      COLWARP_LOOP
      for (; marks != 0; marks &= marks - 1) {
        const u32 i = block.count_ones(~marks & (marks - 1));
        const int row = first + static_cast<int>(i / width * step + i % width);
        if (row >= size) break;
        const entry found{order.sortable_key(values[row]), first_tag + row};
        if (found <= bound) list.append(block, found);
      }
    }
  }

  template <block B>
  COLWARP_DEVICE void write(B block, i64 place, i64 row) const {
    out_numbers[place] = input.are_winners() ? input.numbers[row] : row;
    if (out_values != nullptr) out_values[place] = input.rows.get<U>(row);
    if (out_validity != nullptr && input.rows.validity[row])
      block.atomic_or(out_validity + place / 32, u32{1} << (place % 32), scope::device);
  }
};

}  // namespace colwarp::detail
