// The histograms of a radix sort cannot show that digits depend on each other. So before it sorts by prefix,
// it compares pairs of sampled keys, and counts them by the highest digit in which they differ.
#pragma once

#include "kernels/keys/mix_bits.hpp"
#include "kernels/sort/radix_histogram.hpp"

namespace colwarp::detail {

inline constexpr int sample_rows = 256;                      // for each block
inline constexpr int sample_partners = sample_rows / 2 - 1;  // for each row, so that no pair counts twice

constexpr i64 sample_blocks(i64 rows) { return clamp<i64>(rows / (16 * sample_rows), 1, 128); }
constexpr i64 sampled_pairs(i64 rows) { return sample_blocks(rows) * sample_rows * sample_partners; }

template <class Order>
struct compare_sampled_keys {
  static constexpr launch_shape shape{.threads = sample_rows, .items = 1};
  template <block B>
  using shared = uninitialized<u64, sample_rows>;

  column_view keys;
  Order order;
  digit_histograms* histograms;

  template <block B>
  COLWARP_DEVICE void operator()(B block, shared<B>& sample) const {
    for (int i = block.thread(); i < sample_rows; i += B::threads) {
      const u64 noise = mix_bits(block.index() * sample_rows + i + 1);
      const auto row = static_cast<i64>(noise % keys.size);
      sample[i] = keys.validity[row] ? order.sortable_key(keys.get<u64>(row)) : noise;
    }
    block.sync();
    for (int i = block.thread(); i < sample_rows; i += B::threads) {
      u64 counts = 0;  // a byte for each digit
      for (int step = 1; step <= sample_partners; ++step) {
        const u64 difference = sample[i] ^ sample[(i + step) % sample_rows];
        if (difference != 0) counts += u64{1} << (63 - block.leading_zeros(difference)) / digit_bits * 8;
      }
      for (int d = 0; d < most_digits - 1; ++d) {
        const u32 pairs = block.sum_lanes(static_cast<u8>(counts >> (8 * d)));
        if (block.lane() == 0 && pairs != 0)
          block.atomic_add(&histograms->pairs_parting_at[d], pairs, scope::device);
      }
    }
  }
};

}  // namespace colwarp::detail
