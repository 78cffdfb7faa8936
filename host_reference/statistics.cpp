#include "host_reference/statistics.hpp"

#include <algorithm>
#include <cmath>

namespace colwarp::detail::reference {
namespace {

// Differences from a member keep their digits at any distance from zero.
number mean_from_first(const std::vector<number>& values) {
  number total = 0;
  for (const number value : values) total += value - values.front();
  return total / std::ssize(values);
}

// Each product is a statement of its own, so that it is rounded and never fused with the sum.
double between(double a, double b, double fraction) {
  if (a == b) return a;
  if (std::isfinite(b - a)) {
    const double step = (b - a) * fraction;
    return a + step;
  }
  const double share_of_a = a * (1 - fraction);
  const double share_of_b = b * fraction;
  return share_of_a + share_of_b;
}

double at_rank(const std::vector<number>& sorted, double rank, interpolation method) {
  const auto below = static_cast<std::size_t>(rank);
  const double fraction = rank - static_cast<double>(below);
  const auto a = static_cast<double>(sorted[below]);
  if (fraction == 0) return a;

  const auto b = static_cast<double>(sorted[below + 1]);
  switch (method) {
    case interpolation::lower: return a;
    case interpolation::higher: return b;
    case interpolation::nearest: return fraction < 0.5 || (fraction == 0.5 && below % 2 == 0) ? a : b;
    case interpolation::midpoint: return between(a, b, 0.5);
    default: return between(a, b, fraction);
  }
}

}  // namespace

number co_moment(const std::vector<number>& x, const std::vector<number>& y) {
  const number x_mean = mean_from_first(x);
  const number y_mean = mean_from_first(y);
  number total = 0;
  for (std::size_t row = 0; row < x.size(); ++row) {
    total += ((x[row] - x.front()) - x_mean) * ((y[row] - y.front()) - y_mean);
  }
  return total;
}

double quantile_of(std::vector<number> values, double q, interpolation method) {
  std::ranges::stable_sort(values, is_less);
  const double answer = at_rank(values, q * static_cast<double>(values.size() - 1), method);
  return std::isnan(answer) ? std::numeric_limits<double>::quiet_NaN() : answer;
}

}  // namespace colwarp::detail::reference
