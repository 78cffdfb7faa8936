// Variance, covariance and correlation of windows.
#pragma once

#include "kernels/segments/aggregators.hpp"

namespace colwarp::detail {

// Sums of the distances from one of the values, which combine without a division. The last subtraction loses
// at most a factor of the count, so this serves windows up to `longest_window`, and `moments` the others.
template <class U>
struct short_window_spread {
  static constexpr bool commutes = true;
  static constexpr i64 longest_window = 1 << 15;
  struct state {
    double count, pivot, sum, squares;
  };
  float_reader<U> read;
  double ddof;
  bool is_root;

  COLWARP_DEVICE state identity() const { return {}; }
  COLWARP_DEVICE state lift(U bits) const {
    const moments one = moments::of(read(bits));
    return {1, one.pivot, 0, one.squared_deviations};
  }
  COLWARP_DEVICE state combine(const state& a, const state& b) const {
    const double pivot = a.count == 0 ? b.pivot : a.pivot;
    const double shift = b.count == 0 ? 0 : b.pivot - pivot;
    const double moved = b.sum + b.count * shift;
    return {a.count + b.count, pivot, a.sum + moved, a.squares + b.squares + shift * (b.sum + moved)};
  }
  COLWARP_DEVICE double finish(const state& all) const {
    const double variance =
        max((all.count * all.squares - all.sum * all.sum) / (all.count * (all.count - ddof)), 0.0);
    return is_root ? __builtin_sqrt(variance) : variance;
  }
};

template <class U>
struct long_window_spread : spread<float_reader<U>> {
  double ddof;
  bool is_root;

  COLWARP_DEVICE double finish(const moments& all) const {
    const double variance = all.squared_deviations / (all.count - ddof);
    return is_root ? __builtin_sqrt(variance) : variance;
  }
};

struct joint_spread {
  struct state {
    moments x, y;
    double products;  // of the deviations
  };
  number_column x, y;
  i64 ddof;
  bool is_correlation;

  COLWARP_DEVICE state identity() const { return {}; }
  COLWARP_DEVICE state lift(no_value, i64 row) const {
    const moments a = x.moments_at(row);
    const moments b = y.moments_at(row);
    return {a, b, a.squared_deviations + b.squared_deviations};
  }
  COLWARP_DEVICE state combine(const state& a, const state& b) const {
    if (a.x.count == 0) return b;
    if (b.x.count == 0) return a;
    const double weight = a.x.count * (b.x.count / (a.x.count + b.x.count));
    return {a.x + b.x, a.y + b.y,
            a.products + b.products + a.x.distance_to(b.x) * a.y.distance_to(b.y) * weight};
  }
  COLWARP_DEVICE double finish(const state& all, i64 count) const {
    if (!is_correlation) return all.products / static_cast<double>(count - ddof);
    const double scale = __builtin_sqrt(all.x.squared_deviations) * __builtin_sqrt(all.y.squared_deviations);
    return clamp(all.products / scale, -1.0, 1.0);
  }
};

}  // namespace colwarp::detail
