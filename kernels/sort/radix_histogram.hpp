// The first phase of the radix sort: the histograms of all digits, in one read of the keys. Each block counts
// its share in shared storage, and then adds that to the global histograms.
#pragma once

#include "kernels/collective/column_view.hpp"
#include "kernels/collective/load.hpp"
#include "kernels/collective/reduce.hpp"

namespace colwarp::detail {

inline constexpr int digit_bits = 8;
inline constexpr int digit_values = 1 << digit_bits;
inline constexpr int most_digits = 8;

// An order may say that its sortable keys have fewer digits than the stored ones.
template <class U, class Order>
inline constexpr int radix_digits = sizeof(U);
template <class U, class Order>
  requires(Order::digits > 0)
inline constexpr int radix_digits<U, Order> = Order::digits;

// A histogram for each digit of the sortable keys, and their range. It starts as zeros: the lowest key is
// complemented so that an atomic maximum finds it too.
struct digit_histograms {
  u64 counts[most_digits][digit_values];
  u64 highest_key;
  u64 lowest_key_complement;
  u32 pairs_parting_at[most_digits];  // see radix_sample.hpp
};

template <class U, class Order>
struct count_digits {
  static constexpr launch_shape shape{.threads = 512, .items = 16, .min_resident = 3};
  static constexpr int digits = radix_digits<U, Order>;

  template <block B>
  struct shared {
    // Lanes spread over copies, which spares bank conflicts.
    static constexpr int copies = min(B::warp_width, 32 / digits);
    u32 counts[digits * digit_values][copies];
  };

  column_view keys;
  Order order;
  const u32* is_needed;
  i64 share;
  digit_histograms* histograms;

  template <block B>
  COLWARP_DEVICE void operator()(B block, shared<B>& storage) const {
    constexpr int copies = shared<B>::copies;
    for (int i = block.thread(); i < digits * digit_values * copies; i += B::threads)
      storage.counts[i / copies][i % copies] = 0;
    block.sync();

    U lowest = static_cast<U>(~U{0});
    U highest = 0;
    const auto key_mask = static_cast<U>(is_needed == nullptr || *is_needed != 0 ? ~U{0} : 0);
    const row_range mine{block.index() * share, min((block.index() + 1) * share, keys.size)};
    for_each_valid<U>(block, keys.slice(mine), [&](U key, i64) {
      const U sortable = order.sortable_key(key) & key_mask;
      lowest = min(lowest, sortable);
      highest = max(highest, sortable);
      COLWARP_UNROLL
      for (int d = 0; d < digits; ++d) {
        const int counter = d * digit_values + static_cast<u8>(sortable >> (d * digit_bits));
        block.atomic_add(&storage.counts[counter][block.lane() % copies], u32{1}, scope::block);
      }
    });
    raise(block, &histograms->highest_key, highest);
    raise(block, &histograms->lowest_key_complement, ~u64{lowest});
    block.sync();

    for (int i = block.thread(); i < digits * digit_values; i += B::threads) {
      u64 count = 0;
      for (int copy = 0; copy < copies; ++copy) count += storage.counts[i][(copy + i) % copies];
      if (count != 0)
        block.atomic_add(&histograms->counts[i / digit_values][i % digit_values], count, scope::device);
    }
  }

 private:
  struct maximum {
    COLWARP_DEVICE u64 identity() const { return 0; }
    COLWARP_DEVICE u64 combine(u64 a, u64 b) const { return max(a, b); }
  };

  template <block B>
  COLWARP_DEVICE static void raise(B block, u64* limit, u64 mine) {
    mine = reduce_warp(block, mine, maximum{});
    if (block.lane() == 0 && block.load_relaxed(limit) < mine) block.atomic_max(limit, mine, scope::device);
  }
};

}  // namespace colwarp::detail
