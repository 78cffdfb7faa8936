// The sum, mean, variance or deviation of each group's decimals, from its partial.
#pragma once

#include "kernels/aggregators/decimal.hpp"
#include "kernels/group_by/decimal_updates.hpp"
#include "kernels/group_by/results.hpp"

namespace colwarp::detail {

struct finish_decimal_partial {
  using result = finish_partial::result;

  partial_source partials;
  result wanted;
  int scale;
  u64 too_few;  // values for a result
  stored_output out;
  fault* overflow;

  template <block B>
  COLWARP_DEVICE void operator()(B block, i64 group) const {
    const partial_words partial = partials[min(group, out.size - 1)];
    const bool is_valid = group < out.size && partial.count > too_few;
    if (out.validity != nullptr) write_bit(block, out.validity, group, out.size, is_valid);
    if (group >= out.size) return;
    if (wanted != result::integer_total) {
      static_cast<double*>(out.values)[group] = !is_valid ? 0
                                                : wanted == result::mean
                                                    ? total_of(partial).mean(partial.count, scale)
                                                    : spread_of(partial);
      return;
    }
    const decimal_total total = is_valid ? total_of(partial) : decimal_total{};
    if (!total.fits_38_digits()) overflow->record(block, group);
    static_cast<wide_integer*>(out.values)[group] = total.narrowed();
  }

 private:
  COLWARP_DEVICE static long_integer number_of(spaced_words digits, int count) {
    long_integer number{};
    COLWARP_LOOP
    for (int i = count - 1; i >= 0; --i)
      number = (number << 64) + long_integer::of({digits[i], static_cast<i64>(digits[i]) >> 63});
    return number;
  }

  COLWARP_DEVICE decimal_total total_of(const partial_words& partial) const {
    const long_integer total =
        number_of(partial.rest.from(1), min(partials.rows.window.digits, int{total_digits}));
    return {total.words[0], total.words[1], static_cast<i64>(total.words[2])};
  }

  COLWARP_DEVICE double spread_of(const partial_words& partial) const {
    const bool is_root = wanted == result::deviation;
    const u64 divisor = partial.count - too_few;
    const double variance = partials.rows.kind == partial_kind::variance
                                ? partial.as_moments().variance(static_cast<double>(divisor), false)
                                : exact_variance(partial, divisor);
    return at_decimal_scale(is_root ? __builtin_sqrt(variance) : variance, is_root, scale);
  }

  // The count times the total of the squares, less the square of the total, is exact however much cancels.
  COLWARP_DEVICE static double exact_variance(const partial_words& partial, u64 divisor) {
    const long_integer total = number_of(partial.rest.from(1), total_digits).magnitude();
    const long_integer square =
        (((total * total.words[2] << 64) + total * total.words[1]) << 64) + total * total.words[0];
    const long_integer spread =
        number_of(partial.rest.from(1 + total_digits), square_digits) * partial.count - square;
    if (spread.is_negative() || spread.bit_width() == 0) return 0;
    return nearest_quotient(spread, long_integer::of(partial.count, 0, 0) * divisor, 0);
  }
};

}  // namespace colwarp::detail
