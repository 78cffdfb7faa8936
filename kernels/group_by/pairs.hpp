// Covariance and correlation from exact sums of integers, which have the same bits in any order of the adds.
//
// Three passes go over the rows where both columns have a value:
//
//   1. Count each group's rows and find the first, which is its origin.
//   2. Find, for each column, the exponent of the group's largest distance from the origin (measure_pair).
//   3. Cut each distance to whole units, of which the largest has 53 bits. Add those integers and their
//      products (split_pair).
//
// Taking out the means then cancels nothing but integers (finish_covariance). A group of n rows whose largest
// distance is D has squared deviations of at least D^2 / 2, so the cuts cost under 2^-49 sqrt(n) of the
// product of the deviations. The steps here only write terms for some rows, and the usual updates add those
// up.
#pragma once

#include "kernels/aggregators/decimal.hpp"
#include "kernels/collective/bitmap.hpp"
#include "kernels/group_by/fixed_point.hpp"

namespace colwarp::detail {

// units * 2^(level - bias), where the units have exactly 53 bits unless the level is one of the two named.
struct pair_distance {
  static constexpr int bits = 53;
  static constexpr int bias = 1200;
  static constexpr int of_zero = 0;
  static constexpr int not_finite = 0xffff;

  u64 units = 0;
  int level = of_zero;
  bool is_negative = false;

  COLWARP_DEVICE i64 units_at(int higher_level) const {
    const auto cut = static_cast<i64>(units >> min(higher_level - level, 63));
    return is_negative ? -cut : cut;
  }
};

struct paired_column {
  number_column numbers;  // unless they are decimals
  decimal_column decimals;

  template <block B>
  COLWARP_DEVICE pair_distance distance(B block, i64 origin, i64 row) const {
    double length = 0;
    int halvings = 0;
    if (numbers.format.mantissa_bits == 0) {
      length = distance_between(integer(origin), integer(row));
    } else {
      const double from = numbers.real(origin);
      const double to = numbers.real(row);
      halvings = is_finite(to - from) ? 0 : 1;
      length = halvings == 0 ? to - from : to / 2 - from / 2;
    }
    if (!is_finite(length)) return {.level = pair_distance::not_finite};
    if (length == 0) return {};
    const scaled_number split = scaled_number::of(length);
    const int spare_bits = block.leading_zeros(split.magnitude) - (64 - pair_distance::bits);
    return {split.magnitude << spare_bits, pair_distance::bias + split.exponent + halvings - spare_bits,
            split.is_negative};
  }

 private:
  COLWARP_DEVICE wide_integer integer(i64 row) const {
    return decimals.is_present() ? decimals[row] : numbers.integer(row);
  }
};

// What is added up for each group. A product is two terms: its bits above the lowest 53, and those.
struct pair_term {
  enum index { x, y, xy, xx = xy + 2, yy = xx + 2, of_covariance = xx, of_correlation = yy + 2 };
};

// Planes of one word for each group, which start as zeros.
struct pair_planes {
  static constexpr int before_sums = 4;

  u64* words;
  i64 groups;

  COLWARP_DEVICE u64* counts() const { return words; }
  COLWARP_DEVICE u64* origins() const { return words + groups; }  // their complements
  COLWARP_DEVICE u64* levels(int side) const { return words + (2 + side) * groups; }
  COLWARP_DEVICE u64* digits(int term) const { return words + (before_sums + 2 * term) * groups; }
};

// Some neighbouring rows.
struct pair_part {
  paired_column x, y;
  bitmap is_paired;  // of all rows
  pair_planes planes;
  row_range rows;
  const i64* group_of_row;  // of these rows

  COLWARP_DEVICE i64 origin_of(i64 group) const { return static_cast<i64>(~planes.origins()[group]); }
};

// Step i writes the levels of row i of the part.
struct measure_pair {
  pair_part part;
  u16* levels;  // all those of x, and then those of y

  template <block B>
  COLWARP_DEVICE void operator()(B block, i64 index) const {
    const i64 row = part.rows.begin + index;
    const bool is_paired = part.is_paired[row];
    const i64 origin = is_paired ? part.origin_of(part.group_of_row[index]) : row;
    levels[index] = static_cast<u16>(part.x.distance(block, origin, row).level);
    levels[part.rows.size() + index] = static_cast<u16>(part.y.distance(block, origin, row).level);
  }
};

// Step i writes the terms of row i of the part.
struct split_pair {
  pair_part part;
  bool is_correlation;
  i64* terms;  // one column after another

  template <block B>
  COLWARP_DEVICE void operator()(B block, i64 index) const {
    const i64 row = part.rows.begin + index;
    i64 x = 0;
    i64 y = 0;
    if (part.is_paired[row]) {
      const i64 group = part.group_of_row[index];
      const i64 origin = part.origin_of(group);
      x = part.x.distance(block, origin, row).units_at(static_cast<int>(part.planes.levels(0)[group]));
      y = part.y.distance(block, origin, row).units_at(static_cast<int>(part.planes.levels(1)[group]));
    }
    const auto put = [&](int term, i64 value) { terms[term * part.rows.size() + index] = value; };
    const auto put_product = [&](int term, i128 product) {
      put(term, static_cast<i64>(product >> pair_distance::bits));
      put(term + 1, static_cast<i64>(product) & ((i64{1} << pair_distance::bits) - 1));
    };
    put(pair_term::x, x);
    put(pair_term::y, y);
    put_product(pair_term::xy, i128{x} * y);
    if (!is_correlation) return;
    put_product(pair_term::xx, i128{x} * x);
    put_product(pair_term::yy, i128{y} * y);
  }
};

// Step i writes the result of group i. It needs whole warps.
struct finish_covariance {
  pair_planes planes;
  bool is_correlation;
  u64 too_few;  // pairs for a result, which for a covariance is its ddof
  int decimal_scale;
  double* out;
  u32* out_validity;

  template <block B>
  COLWARP_DEVICE void operator()(B block, i64 group) const {
    const bool is_valid = group < planes.groups && planes.counts()[group] > too_few;
    if (group < planes.groups) out[group] = is_valid ? result(group) : 0;
    write_bit(block, out_validity, group, planes.groups, is_valid);
  }

 private:
  // A total is count * mean + rest.
  struct whole_mean {
    i64 mean, rest;
  };

  COLWARP_DEVICE static double nearly(i128 value) {
    return distance_between({0, 0}, {static_cast<u64>(value), static_cast<i64>(value >> 64)});
  }

  COLWARP_DEVICE i128 total(int term, i64 group) const {
    return as_i128(integer_of_digits({planes.digits(term) + group, planes.groups}));
  }

  COLWARP_DEVICE whole_mean mean_of(int term, i64 group, i64 count) const {
    const i128 sum = total(term, group);
    const auto mean = static_cast<i64>(nearly(sum) / static_cast<double>(count));
    return {mean, static_cast<i64>(sum - i128{count} * mean)};
  }

  // The sum of the products of the deviations.
  COLWARP_DEVICE double centred(int term, i64 group, i64 count, whole_mean a, whole_mean b) const {
    constexpr int bits = pair_distance::bits;
    constexpr i64 low_bits = (i64{1} << bits) - 1;
    const i128 means = i128{a.mean} * b.mean;
    const i128 low =
        total(term + 1, group) - count * (means & low_bits) - i128{a.mean} * b.rest - i128{b.mean} * a.rest;
    const i128 high = total(term, group) - count * (means >> bits) + (low >> bits);
    return nearly(high) * two_to(bits) + static_cast<double>(static_cast<i64>(low & low_bits)) -
           static_cast<double>(a.rest) * static_cast<double>(b.rest) / static_cast<double>(count);
  }

  COLWARP_DEVICE double result(i64 group) const {
    const auto x_level = static_cast<int>(planes.levels(0)[group]);
    const auto y_level = static_cast<int>(planes.levels(1)[group]);
    if (max(x_level, y_level) == pair_distance::not_finite) return nan_unless(false, 0);
    const auto count = static_cast<i64>(planes.counts()[group]);
    const whole_mean x = mean_of(pair_term::x, group, count);
    const whole_mean y = mean_of(pair_term::y, group, count);
    const double products = centred(pair_term::xy, group, count, x, y);
    if (!is_correlation) {
      const double in_units =
          products / static_cast<double>(count - too_few) * unit_of_decimal(decimal_scale);
      return static_cast<double>(wide_float(in_units, x_level + y_level - 2 * pair_distance::bias));
    }
    const double squares =
        centred(pair_term::xx, group, count, x, x) * centred(pair_term::yy, group, count, y, y);
    return nan_unless(squares > 0, clamp(products / __builtin_sqrt(squares), -1.0, 1.0));
  }
};

}  // namespace colwarp::detail
