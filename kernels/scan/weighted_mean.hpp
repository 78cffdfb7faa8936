// The exponentially weighted mean as an aggregator, which a scan calls for null rows too.
#pragma once

#include "kernels/rolling/frame.hpp"
#include "kernels/segments/aggregators.hpp"

namespace colwarp::detail {

// Each value turns the running (sum, weight) into keep * (sum, weight) + take * (value, 1). Keep and take
// depend on the distance from the value before, so a state holds its first value apart until that is known.
struct weighted_mean {
  struct state {
    i64 count;
    double first;
    double lead, trail;  // the decay up to the first value, and after the last
    double kept;         // the share of everything up to the first value that is left at the last
    double sum, weight;  // of the later values
  };
  number_column values;
  double alpha;
  bool adjusts;
  bool ignores_nulls;
  i64 min_periods;

  COLWARP_DEVICE state identity() const { return {0, 0, 1, 1, 1, 0, 0}; }
  COLWARP_DEVICE state lift(no_value, i64 row) const {
    if (!values.stored.rows.validity[row]) return {0, 0, 1, ignores_nulls ? 1 : 1 - alpha, 1, 0, 0};
    return {1, values.nearest_double(row), 1 - alpha, 1, 1, 0, 0};
  }

  COLWARP_DEVICE state combine(state a, state b) const {
    if (b.count == 0) {
      a.trail *= b.trail;
      return a;
    }
    b.lead *= a.trail;
    if (a.count == 0) return b;
    const double scale = adjusts ? 1 : 1 / (b.lead + alpha);
    const double keep = b.lead * scale * b.kept;
    const double take = (adjusts ? 1 : alpha * scale) * b.kept;
    return {a.count + b.count,
            a.first,
            a.lead,
            b.trail,
            a.kept * keep,
            fade(a.sum, keep) + fade(b.first, take) + b.sum,
            a.weight * keep + take + b.weight};
  }

  COLWARP_DEVICE double finish(const state& all) const {
    return all.count < min_periods ? 0 : (fade(all.first, all.kept) + all.sum) / (all.kept + all.weight);
  }

 private:
  // A share that has only underflowed to zero neither forgets an infinity nor turns it into NaN.
  COLWARP_DEVICE double fade(double value, double share) const {
    if (share != 0) return value * share;
    return alpha == 1 || value * 0 == 0 ? 0 : value;
  }
};

// Step i writes whether row i has enough values before it in its group.
struct mark_enough {
  window_frame frame;
  bit_counts valid;
  u32* validity;

  template <block B>
  COLWARP_DEVICE void operator()(B block, i64 row) const {
    write_bit(block, validity, row, frame.size,
              row < frame.size && valid.within(block, frame.rows_of(row)) >= frame.min_periods);
  }
};

}  // namespace colwarp::detail
