#pragma once

#include "kernels/segments/aggregators.hpp"

namespace colwarp::detail {

// From order statistics to a quantile. Every backend rounds these steps alike.
struct quantile_rule {
  enum class between : u8 { linear, lower, higher, nearest, midpoint };

  number_column values;
  double q;
  between method;

  // row_at(k) is the row of the value that has k others below it.
  template <class RowAt>
  COLWARP_DEVICE double operator()(i64 count, RowAt row_at) const {
    const double position = q * static_cast<double>(count - 1);
    auto rank = static_cast<i64>(position);
    double fraction = position - static_cast<double>(rank);
    if (fraction != 0 && method != between::linear) {
      const bool is_nearer_above = fraction > 0.5 || (fraction == 0.5 && rank % 2 != 0);
      if (method == between::higher || (method == between::nearest && is_nearer_above)) ++rank;
      fraction = method == between::midpoint ? 0.5 : 0;
    }
    const double low = values.nearest_double(row_at(rank));
    const double result = fraction == 0 ? low : blend(low, values.nearest_double(row_at(rank + 1)), fraction);
    return __builtin_isnan(result) ? bit_cast<double>(u64{0x7ff8} << 48) : result;
  }

 private:
  COLWARP_DEVICE static double blend(double low, double high, double fraction) {
    if (low == high) return low;
    const double distance = high - low;
    return distance * 0 == 0 ? low + distance * fraction : low * (1 - fraction) + high * fraction;
  }
};

}  // namespace colwarp::detail
