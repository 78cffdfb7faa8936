// The aggregates of tile_windows.hpp. Each serves every type of number, and all of them commute.
//
//   number_column numbers[columns];                   optional: values become doubles first
//   u64 item(u64 bits, bool& is_extreme) const;       what the tile holds for a value
//   static constexpr u64 null_item;                   and for a null
//   state add(state, const u64 (&items)[columns], int place) const;
//   u64 finish(state, int count) const;               the bits of the result; a block may come first
//
// Where plain doubles get an extreme value wrong, the result is not finite. The tree then redoes it.
#pragma once

#include "kernels/aggregators/magnitudes.hpp"
#include "kernels/aggregators/number_column.hpp"
#include "kernels/aggregators/sum.hpp"
#include "kernels/keys/sortable_key.hpp"

namespace colwarp::detail {

// Items and leaves are odd, which spares bank conflicts.
struct tile_tuning {
  launch_shape shape;
  int leaves;  // a power of two
  int leaf_rows;
  int columns = 1;

  COLWARP_DEVICE constexpr launch_shape shape_in_bulk() const {
    return {shape.threads, shape.items, shape.min_resident, true};
  }
  COLWARP_DEVICE constexpr int capacity() const { return leaves * leaf_rows; }
  COLWARP_DEVICE constexpr int longest_window() const { return capacity() - shape.tile(); }
};

inline constexpr u64 quiet_nan_bits = u64{0x7ff8} << 48;

// An integer that a double may round becomes an extreme value.
COLWARP_DEVICE double exact_double(const number_column& numbers, u64 stored) {
  if (numbers.format.mantissa_bits != 0) return numbers.real_of(stored);
  constexpr u64 largest_exact = u64{1} << 53;
  const u64 value = numbers.read_integer(stored).low;
  const bool is_exact =
      numbers.format.is_signed ? value + largest_exact <= 2 * largest_exact : value <= largest_exact;
  return is_exact ? static_cast<double>(static_cast<i64>(value)) : 0x1p1023;
}

struct tile_float_sum {
  static constexpr tile_tuning tuning{{.threads = 256, .items = 7, .min_resident = 5}, 512, 7};
  static constexpr u64 null_item = 0;
  number_column numbers[1];
  bool is_mean;

  COLWARP_DEVICE u64 item(u64 bits, bool& is_extreme) const {
    // The exponent and the bits after it, with no sign.
    constexpr u32 lowest = u32{1023 + highest_summed_exponent} << 21, infinite = u32{0x7ff} << 21;
    is_extreme = 2 * static_cast<u32>(bits >> 32) - lowest < infinite - lowest;
    return bits;
  }
  COLWARP_DEVICE double identity() const { return 0; }
  COLWARP_DEVICE double add(double sum, const u64 (&items)[1], int) const {
    return sum + bit_cast<double>(items[0]);
  }
  COLWARP_DEVICE double combine(double a, double b) const { return a + b; }
  template <block B>
  COLWARP_DEVICE u64 finish(B block, double sum, int count) const {
    return bit_cast<u64>(is_mean ? block.divide_by_weight(sum, count) : sum);
  }
};

struct tile_integer_sum : window_integer_sum<u64> {
  static constexpr tile_tuning tuning{{.threads = 256, .items = 7, .min_resident = 4}, 512, 7};
  static constexpr u64 null_item = 0;

  COLWARP_DEVICE u64 item(u64 stored, bool&) const { return read(stored).low; }
  COLWARP_DEVICE wide_integer add(wide_integer sum, const u64 (&items)[1], int) const {
    return sum + wide_integer{items[0], read.sign != 0 ? static_cast<i64>(items[0]) >> 63 : 0};
  }
};

// Min, or with a descending order max.
struct tile_extreme {
  static constexpr tile_tuning tuning = tile_float_sum::tuning;
  static constexpr u64 null_item = ~u64{0};
  sort_order<u64> order;

  COLWARP_DEVICE u64 item(u64 stored, bool&) const { return order.sortable_key(stored); }
  COLWARP_DEVICE u64 identity() const { return null_item; }
  COLWARP_DEVICE u64 add(u64 key, const u64 (&items)[1], int) const { return min(key, items[0]); }
  COLWARP_DEVICE u64 combine(u64 a, u64 b) const { return min(a, b); }
  COLWARP_DEVICE u64 finish(u64 key, int) const { return order.value_of(key); }
};

// The earliest place of the lowest key. That is a null only if all keys are the highest.
struct tile_arg_extreme {
  static constexpr tile_tuning tuning = tile_integer_sum::tuning;
  static constexpr u64 null_item = ~u64{0};
  static constexpr bool gives_place = true;
  struct state {
    u64 key;
    u32 place;
  };
  sort_order<u64> order;

  COLWARP_DEVICE u64 item(u64 stored, bool&) const { return order.sortable_key(stored); }
  COLWARP_DEVICE state identity() const { return {null_item, ~u32{0}}; }
  COLWARP_DEVICE state add(state best, const u64 (&items)[1], int place) const {
    return combine(best, {items[0], static_cast<u32>(place)});
  }
  COLWARP_DEVICE state combine(state a, state b) const {
    const bool wins = b.key < a.key || (b.key == a.key && b.place < a.place);
    return {wins ? b.key : a.key, wins ? b.place : a.place};
  }
  COLWARP_DEVICE u64 finish(state best, int) const { return best.place; }
};

// The variance of one column, or the covariance of two, from sums of the distances from one of the rows. See
// short_window_variance.
template <int Columns>
struct tile_moments {
  static constexpr tile_tuning tuning =
      Columns == 1 ? tile_tuning{{.threads = 128, .items = 7, .min_resident = 6}, 256, 9}
                   : tile_tuning{{.threads = 128, .items = 5, .min_resident = 3}, 128, 11, 2};
  static constexpr u64 null_item = ~u64{0};  // a NaN that no value becomes
  struct state {
    double pivots[Columns], sums[Columns];
    double products[2 * Columns - 1];  // [i + j] is of columns i and j
    int count;
  };
  number_column numbers[Columns];
  double ddof;
  bool takes_root;  // for std and corr

  COLWARP_DEVICE u64 item(u64 bits, bool& is_extreme) const {
    const auto value = bit_cast<double>(bits);
    const bool is_plain = is_within(value, lowest_plain_exponent, highest_plain_exponent);
    is_extreme = !is_plain && is_finite(value);
    return is_plain ? bits : quiet_nan_bits;
  }

  COLWARP_DEVICE state identity() const { return {}; }

  COLWARP_DEVICE state add(state all, const u64 (&items)[Columns], int) const {
    if (items[0] >> 32 == null_item >> 32) return all;
    double distances[Columns];
    for (int i = 0; i < Columns; ++i) {
      if (all.count == 0) all.pivots[i] = bit_cast<double>(items[i]);
      distances[i] = bit_cast<double>(items[i]) - all.pivots[i];
      all.sums[i] += distances[i];
      for (int j = 0; j <= i; ++j) all.products[i + j] += distances[i] * distances[j];
    }
    ++all.count;
    return all;
  }

  COLWARP_DEVICE state combine(state all, const state& other) const {
    const double count = other.count;
    double shifts[Columns], moved[Columns];
    for (int i = 0; i < Columns; ++i) {
      if (all.count == 0) all.pivots[i] = other.pivots[i];
      shifts[i] = other.count == 0 ? 0 : other.pivots[i] - all.pivots[i];
      moved[i] = other.sums[i] + count * shifts[i];
      all.sums[i] += moved[i];
      for (int j = 0; j < i; ++j)
        all.products[i + j] += other.products[i + j] + (shifts[i] * other.sums[j] + shifts[j] * moved[i]);
      all.products[2 * i] += other.products[2 * i] + shifts[i] * (other.sums[i] + moved[i]);
    }
    all.count += other.count;
    return all;
  }

  COLWARP_DEVICE u64 finish(const state& all, int rows) const {
    const double count = rows;
    const auto centred = [&](int i, int j) {
      return count * all.products[i + j] - all.sums[i] * all.sums[j];
    };
    if constexpr (Columns == 1) {
      const double variance = max(centred(0, 0) / (count * (count - ddof)), 0.0);
      return bit_cast<u64>(takes_root ? __builtin_sqrt(variance) : variance);
    } else {
      const double divisor =
          takes_root ? __builtin_sqrt(centred(0, 0)) * __builtin_sqrt(centred(1, 1)) : count * (count - ddof);
      const double quotient = centred(0, 1) / divisor;
      return bit_cast<u64>(takes_root ? clamp(quotient, -1.0, 1.0) : quotient);
    }
  }
};

}  // namespace colwarp::detail
