#include "backends/common/api/summary.hpp"

#include <cstring>
#include <limits>

#include "backends/common/api/big_total.hpp"

namespace colwarp::detail {
namespace {

using method = reduction::method;

static_assert(exact_total::digits == summary::total_words);

template <class Partial>
Partial read_as(const partial_slot& slot) {
  static_assert(sizeof(Partial) <= sizeof slot);
  Partial partial;
  std::memcpy(static_cast<void*>(&partial), &slot, sizeof partial);
  return partial;
}

big_total widen(wide_integer value) {
  const std::array<i64, 4> digits{static_cast<u32>(value.low), static_cast<i64>(value.low >> 32),
                                  static_cast<u32>(value.high), value.high >> 32};
  return carry_digits([&](int i) { return i < 4 ? digits[i] : 0; });
}

moments moments_of(const summary& of) {
  return {static_cast<double>(of.count), of.pivot, of.mean_from_pivot, of.squared_deviations};
}

void set_moments(summary& of, const moments& spread) {
  of.pivot = spread.pivot;
  of.mean_from_pivot = spread.mean_from_pivot;
  of.squared_deviations = spread.squared_deviations;
}

scalar finish_float_sum(const summary& total, u64 divisor) {
  using limits = std::numeric_limits<double>;
  const bool has_positive = total.positive_infinities > 0;
  const bool has_negative = total.negative_infinities > 0;
  if (total.nans > 0 || (has_positive && has_negative)) return {type_id::float64, limits::quiet_NaN()};
  if (has_positive || has_negative)
    return {type_id::float64, has_positive ? limits::infinity() : -limits::infinity()};
  return {type_id::float64, round_quotient(total.total, -1074, divisor)};
}

scalar finish_integer_sum(const summary& total, const data_type& type) {
  const u64 bits = u64{total.total[1]} << 32 | total.total[0];
  if (widen(integer_reader<u64>(format_of(type))(bits)) != total.total) {
    fail(error_kind::overflow, "sum", "the total is about ", round_quotient(total.total, 0, 1),
         ", which overflows ", type);
  }
  return scalar_of(type, bits);
}

}  // namespace

summary summary_of(reduction how, const partial_slot& partial, i64 rows) {
  summary result{.rows = rows};
  switch (how.kind()) {
    case method::integer_sum: {
      const auto [sum, count] = read_as<counted<wide_integer>>(partial);
      result.count = count;
      if (how.aggregate != agg::count) result.total = widen(sum);
      break;
    }
    case method::exact_sum:
      result.count = partial.words[exact_total::count];
      result.total = carry_digits([&](int i) { return partial.words[i]; });
      result.nans = partial.words[exact_total::nans];
      result.positive_infinities = partial.words[exact_total::positive_infinities];
      result.negative_infinities = partial.words[exact_total::negative_infinities];
      break;
    case method::pick: {
      const auto [chosen, count] = read_as<counted<candidate>>(partial);
      result.count = count;
      result.picked_bits = chosen.bits;
      result.picked_row = how.picker().row_of(chosen);
      break;
    }
    case method::spread: {
      const auto spread = read_as<moments>(partial);
      result.count = static_cast<i64>(spread.count);
      set_moments(result, spread);
    }
  }
  return result;
}

void absorb(reduction how, summary& total, const summary& later, bool retracting) {
  const i64 sign = retracting ? -1 : 1;
  if (how.kind() == method::spread) {
    set_moments(total, moments_of(total) + moments_of(later));
  } else if (how.kind() != method::pick) {
    total.total = carry_digits([&](int i) { return total.total[i] + sign * later.total[i]; });
    total.nans += sign * later.nans;
    total.positive_infinities += sign * later.positive_infinities;
    total.negative_infinities += sign * later.negative_infinities;
  } else if (later.count != 0) {
    const pick chooser = how.picker();
    const candidate held =
        total.count == 0 ? chooser.identity() : chooser.lift(total.picked_bits, total.picked_row);
    const candidate chosen =
        chooser.combine(held, chooser.lift(later.picked_bits, total.rows + later.picked_row));
    total.picked_bits = chosen.bits;
    total.picked_row = chooser.row_of(chosen);
  }
  total.rows += sign * later.rows;
  total.count += sign * later.count;
}

scalar result_of_tally(const tally& counted) {
  const summary& total = counted.total;
  const agg aggregate = counted.aggregate;
  const data_type type = result_type(aggregate, counted.input);
  if (aggregate == agg::count) return {type, total.count};
  if (total.count <= 0) return {type};

  const reduction how = counted.how();
  const u64 divisor = aggregate == agg::mean ? total.count : 1;
  if (how.kind() == method::exact_sum) return finish_float_sum(total, divisor);
  if (aggregate == agg::mean) return {type, round_quotient(total.total, 0, divisor)};
  if (aggregate == agg::sum) return finish_integer_sum(total, type);
  if (aggregate == agg::argmin || aggregate == agg::argmax) return {type, total.picked_row};
  if (how.kind() == method::pick) {
    const pick chooser = how.picker();
    const bool is_any_nan = chooser.compares_values && chooser.order.is_nan(total.picked_bits);
    return scalar_of(type, is_any_nan ? chooser.order.quiet_nan : total.picked_bits);
  }
  if (total.count <= counted.options.ddof) return {type};
  const double variance = total.squared_deviations / static_cast<double>(total.count - counted.options.ddof);
  return {type, aggregate == agg::std ? std::sqrt(variance) : variance};
}

}  // namespace colwarp::detail
