// The best rows that a block has met, in shared storage. Rows that beat a bound are appended in any order.
// When the list grows long, a radix select finds the best k, drops the others and tightens the bound.
#pragma once

#include "kernels/collective/scan.hpp"

namespace colwarp::detail {

// A row as one number, of which the least is the best. The tag holds the row's number, so no two are equal.
template <class Key>
struct tagged_key {
  static constexpr int tag_digits = 4;

  Key key;
  u32 tag;

  COLWARP_DEVICE friend bool operator<=(tagged_key a, tagged_key b) {
    return a.key <= b.key && (a.key != b.key || a.tag <= b.tag);
  }

  // Digits are bytes, from the lowest of the tag up.
  COLWARP_DEVICE u32 digit(int index) const {
    return (index < tag_digits ? tag >> (8 * index) : static_cast<u32>(key >> (8 * (index - tag_digits)))) %
           256;
  }
  COLWARP_DEVICE void flip_digit(int index, u32 bits) {
    if (index < tag_digits) {
      tag ^= bits << (8 * index);
    } else {
      key ^= Key{bits} << (8 * (index - tag_digits));
    }
  }
};

inline constexpr int shortlist_capacity = 2048;

// Keys have KeyBytes that count. All threads make each call together, but for append and [].
template <block B, class Key, int KeyBytes>
class shortlist {
 public:
  using entry = tagged_key<Key>;

  COLWARP_DEVICE static entry worst() { return {~Key{0} >> (8 * (sizeof(Key) - KeyBytes)), ~u32{0}}; }

  COLWARP_DEVICE void start(B block) {
    for (int bin = block.thread(); bin < bins; bin += B::threads) counts_[bin] = 0;
    truncate(block, 0);
  }

  COLWARP_DEVICE entry operator[](int index) const { return {keys_[index], tags_[index]}; }

  // Entries past the capacity are counted, and lost.
  COLWARP_DEVICE void append(B block, entry added) {
    const u32 index = block.atomic_add(&size_, u32{1}, scope::block);
    if (index < shortlist_capacity) set(index, added);
  }

  COLWARP_DEVICE int synced_size(B block) const {
    block.sync();
    const u32 size = size_;
    block.sync();
    return static_cast<int>(size);
  }

  COLWARP_DEVICE void truncate(B block, int size) {
    if (block.thread() == 0) size_ = size;
    block.sync();
  }

  // A bound for the best `wanted` of `size` entries and at most `spare` more. It settles the digits from the
  // highest down, until nearly a whole bin is wanted. The rest stay ones.
  COLWARP_DEVICE entry find_bound(B block, int size, u32 wanted, u32 spare) {
    entry bound = worst();
    entry unsettled = worst();
    COLWARP_LOOP
    for (int digit = entry::tag_digits + KeyBytes - 1;; --digit) {
      for (int index = block.thread(); index < size; index += B::threads) {
        const entry each = (*this)[index];
        if ((each.key | unsettled.key) == bound.key && (each.tag | unsettled.tag) == bound.tag)
          block.atomic_add(&counts_[each.digit(digit)], u32{1}, scope::block);
      }
      const chosen_bin bin = choose_bin(block, wanted);
      bound.flip_digit(digit, bin.digit ^ (bins - 1));
      if (bin.count <= bin.wanted + spare) return bound;
      unsettled.flip_digit(digit, bins - 1);
      wanted = bin.wanted;
    }
  }

  // Keeps only the entries within that bound, and returns it. The list is ready after synced_size().
  COLWARP_DEVICE entry keep_best(B block, int size, int k, int spare) {
    const entry bound = find_bound(block, size, k, spare);
    entry mine[my_entries];
    COLWARP_UNROLL
    for (int i = 0; i < my_entries; ++i) {
      const int index = i * B::threads + block.thread();
      mine[i] = index < size ? (*this)[index] : entry{};
    }
    truncate(block, 0);
    COLWARP_UNROLL
    for (int i = 0; i < my_entries; ++i) {
      if (i * B::threads + block.thread() < size && mine[i] <= bound) append(block, mine[i]);
    }
    return bound;
  }

  COLWARP_DEVICE void sort(B block, int size) {
    size <= B::threads ? sort_by_counting(block, size) : sort_by_network(block, size);
  }

 private:
  // Each thread counts the entries before its own, which takes two syncs in place of dozens.
  COLWARP_DEVICE void sort_by_counting(B block, int size) {
    const bool has_entry = block.thread() < size;
    const entry mine = has_entry ? (*this)[block.thread()] : entry{};
    u32 place = 0;
    for (int index = 0; has_entry && index < size; ++index) place += mine <= (*this)[index] ? 0 : 1;
    block.sync();
    if (has_entry) set(place, mine);
    block.sync();
  }

  // A bitonic network whose every step puts the lesser entry first, so that it needs no padding.
  COLWARP_DEVICE void sort_by_network(B block, int size) {
    for (int run = 1; run < size; run *= 2) {
      for (int distance = run; distance != 0; distance /= 2) {
        for (int pair = block.thread();; pair += B::threads) {
          const int low = pair + (pair & -distance);
          if (low >= size) break;
          const int high = low ^ (distance == run ? 2 * run - 1 : distance);
          if (high < size) order_pair(low, high);
        }
        block.sync();
      }
    }
  }

  static constexpr int bins = 256;
  static constexpr int my_entries = shortlist_capacity / B::threads;
  static_assert(bins % B::threads == 0);

  struct chosen_bin {
    u32 digit;
    u32 wanted;  // of its entries
    u32 count;
  };

  COLWARP_DEVICE void set(u32 index, entry value) {
    keys_[index] = value.key;
    tags_[index] = value.tag;
  }

  COLWARP_DEVICE void order_pair(int low, int high) {
    const entry first = (*this)[low];
    const entry second = (*this)[high];
    if (first <= second) return;
    set(low, second);
    set(high, first);
  }

  // The bin in which the counts reach `wanted`. It leaves them zero.
  COLWARP_DEVICE chosen_bin choose_bin(B block, u32 wanted) {
    constexpr int my_bins = bins / B::threads;
    const u32 first = block.thread() * my_bins;
    block.sync();
    u32 total = 0;
    for (int i = 0; i < my_bins; ++i) total += counts_[first + i];
    u32 before = exclusive_scan_block(block, total, plus<u32>{}, totals_).before;
    for (u32 bin = first; bin < first + my_bins; ++bin) {
      const u32 count = counts_[bin];
      if (before < wanted && wanted <= before + count)
        chosen_ = {.digit = bin, .wanted = wanted - before, .count = count};
      before += count;
      counts_[bin] = 0;
    }
    block.sync();
    return chosen_;
  }

  Key keys_[shortlist_capacity];
  u32 tags_[shortlist_capacity];
  u32 size_;
  u32 counts_[bins];
  // These are read as vectors, which must not take in a neighbour that another thread is writing.
  alignas(bytes16) per_warp<B, u32> totals_;
  alignas(bytes16) chosen_bin chosen_;
};

}  // namespace colwarp::detail
