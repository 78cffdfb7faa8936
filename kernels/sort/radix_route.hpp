// Before a radix sort: count every digit, and decide on the device which passes are needed and where each
// writes.
#pragma once

#include "kernels/bitmap/kernels.hpp"

namespace colwarp::detail {

inline constexpr int digit_bits = 8;
inline constexpr int digit_values = 1 << digit_bits;
inline constexpr int most_digits = 8;

// An order may say that its ranks have fewer digits than its keys.
template <class U, class Order>
inline constexpr int radix_digits = sizeof(U);
template <class U, class Order>
  requires(Order::digits > 0)
inline constexpr int radix_digits<U, Order> = Order::digits;

// It starts as zeros.
struct digit_census {
  u64 counts[most_digits][digit_values];
  u64 highest_rank;
  u64 lowest_rank_complement;
};

enum class sort_buffer : u8 { input, result, spare };

struct radix_route {
  struct pass {
    bool is_needed;
    bool is_last;
    sort_buffer from, to;
  };

  row_range rows;          // those that are not null, in every buffer but the input
  u32 digit_mask;          // 0 where all keys count as equal
  sort_buffer first_stop;  // of the non-null rows, when there are nulls to take out
  pass passes[most_digits];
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
  digit_census* census;

  template <block B>
  COLWARP_DEVICE void operator()(B block, shared<B>& storage) const {
    constexpr int copies = shared<B>::copies;
    for (int i = block.thread(); i < digits * digit_values * copies; i += B::threads)
      storage.counts[i / copies][i % copies] = 0;
    block.sync();

    U lowest = static_cast<U>(~U{0});
    U highest = 0;
    const auto rank_mask = static_cast<U>(is_needed == nullptr || *is_needed != 0 ? ~U{0} : 0);
    const row_range mine{block.index() * share, min((block.index() + 1) * share, keys.size)};
    for_each_valid<U>(block, keys.slice(mine), [&](U key, i64) {
      const U rank = order.rank(key) & rank_mask;
      lowest = min(lowest, rank);
      highest = max(highest, rank);
      COLWARP_UNROLL
      for (int d = 0; d < digits; ++d) {
        const int counter = d * digit_values + static_cast<u8>(rank >> (d * digit_bits));
        block.atomic_add(&storage.counts[counter][block.lane() % copies], u32{1}, scope::block);
      }
    });
    raise(block, &census->highest_rank, highest);
    raise(block, &census->lowest_rank_complement, ~u64{lowest});
    block.sync();

    for (int i = block.thread(); i < digits * digit_values; i += B::threads) {
      u64 count = 0;
      for (int copy = 0; copy < copies; ++copy) count += storage.counts[i][(copy + i) % copies];
      if (count != 0)
        block.atomic_add(&census->counts[i / digit_values][i % digit_values], count, scope::device);
    }
  }

 private:
  struct larger {
    COLWARP_DEVICE u64 identity() const { return 0; }
    COLWARP_DEVICE u64 combine(u64 a, u64 b) const { return max(a, b); }
  };

  template <block B>
  COLWARP_DEVICE static void raise(B block, u64* limit, u64 mine) {
    mine = reduce_warp(block, mine, larger{});
    if (block.lane() == 0 && block.load_relaxed(limit) < mine) block.atomic_max(limit, mine, scope::device);
  }
};

// One block turns the counts into the first place of each digit value, and lays the route.
struct lay_route {
  static constexpr launch_shape shape{.threads = digit_values, .items = 1};
  template <block B>
  using shared = per_warp<B, i64>;

  const digit_census* census;
  int digits;
  i64 size;
  bool has_nulls;
  bool nulls_first;
  i64* starts;  // [digit][value]
  radix_route* route;

  template <block B>
  COLWARP_DEVICE void operator()(B block, shared<B>& totals) const {
    i64 valid = 0;
    for (int d = 0; d < digits; ++d) {
      const u64* counts = census->counts[d] + block.thread() * B::items;
      i64 mine = 0;
      for (int i = 0; i < B::items; ++i) mine += static_cast<i64>(counts[i]);
      auto [start, total] = scan_block(block, mine, plus<i64>{}, totals);
      for (int i = 0; i < B::items; ++i) {
        starts[d * digit_values + block.thread() * B::items + i] = start;
        start += static_cast<i64>(counts[i]);
      }
      valid = total;
      block.sync();
    }
    if (block.thread() == 0) lay(block, valid);
  }

 private:
  // Keys less than 256^n apart have at most two different values above digit n, however many digits those
  // differ in, as -1 and 1 do. The highest digit that differs then orders them alone.
  template <block B>
  COLWARP_DEVICE u32 needed_digits(B block, i64 valid) const {
    const u64 lowest = ~census->lowest_rank_complement;
    const u64 highest = census->highest_rank;
    if (lowest >= highest) return 1;  // one pass is the copy
    const auto top_digit = [&](u64 bits) { return (63 - block.leading_zeros(bits)) / digit_bits; };
    u32 needed = u32{1} << top_digit(lowest ^ highest);
    for (int d = 0; d <= top_digit(highest - lowest); ++d) {
      const bool is_constant =
          static_cast<i64>(census->counts[d][static_cast<u8>(lowest >> (d * digit_bits))]) == valid;
      if (!is_constant) needed |= u32{1} << d;
    }
    return needed;
  }

  // Backwards from the result, since the last pass must end there.
  template <block B>
  COLWARP_DEVICE void lay(B block, i64 valid) const {
    const u32 needed = needed_digits(block, valid);
    route->digit_mask = ~census->lowest_rank_complement < census->highest_rank ? digit_values - 1 : 0;
    route->rows = nulls_first ? row_range{size - valid, size} : row_range{0, valid};
    sort_buffer to = sort_buffer::result;
    for (int d = digits - 1; d >= 0; --d) {
      const sort_buffer other = to == sort_buffer::result ? sort_buffer::spare : sort_buffer::result;
      const bool is_first = (needed & ((u32{1} << d) - 1)) == 0;
      route->passes[d] = {((needed >> d) & 1) != 0, needed >> d == 1,
                          is_first && !has_nulls ? sort_buffer::input : other, to};
      if (route->passes[d].is_needed) to = other;
    }
    route->first_stop = to;
  }
};

// The keys and values in each sort_buffer. Without input values, a row's value is its number.
struct sort_arrays {
  void* keys[3];
  void* values[3];
  int value_bytes;  // 0 for none
  bool wants_keys;

  template <class T>
  COLWARP_DEVICE T* keys_in(sort_buffer buffer) const {
    return static_cast<T*>(keys[static_cast<int>(buffer)]);
  }
  template <class T>
  COLWARP_DEVICE T* values_in(sort_buffer buffer) const {
    return static_cast<T*>(values[static_cast<int>(buffer)]);
  }
};

// Step i sends row i to its final place if it is null, and otherwise to where the first pass reads.
template <class U>
struct take_out_null {
  sort_arrays arrays;
  bitmap validity;
  bit_counts valid;
  const radix_route* route;
  i64 size;
  u32* out_validity;

  template <block B>
  COLWARP_DEVICE void operator()(B block, i64 row) const {
    const row_range kept = route->rows;
    if (out_validity != nullptr)
      write_bit(block, out_validity, row, size, kept.begin <= row && row < kept.end);
    if (row >= size) return;
    const bool is_valid = validity[row];
    const i64 valid_before = valid.within(block, {0, row});
    const i64 place =
        is_valid ? kept.begin + valid_before : (kept.end == size ? 0 : kept.end) + row - valid_before;
    const sort_buffer to = is_valid ? route->first_stop : sort_buffer::result;
    arrays.keys_in<U>(to)[place] = is_valid ? arrays.keys_in<U>(sort_buffer::input)[row] : U{0};
    if (arrays.value_bytes == 0) return;
    with_unsigned(arrays.value_bytes, [&]<class V>(V) {
      const V* values = arrays.values_in<V>(sort_buffer::input);
      arrays.values_in<V>(to)[place] = values == nullptr ? static_cast<V>(row) : values[row];
    });
  }
};

}  // namespace colwarp::detail
