#include "operations/ewm/decay.hpp"

#include <cmath>
#include <numbers>

#include "operations/expression/literals.hpp"

namespace colwarp::detail {
namespace {

void check_rate_of_decay(std::string_view operation, const ewm_options& options) {
  const auto refuse = [&](const auto&... words) { fail(error_kind::value, operation, words...); };
  const int given = (options.alpha ? 1 : 0) + (options.span ? 1 : 0) + (options.halflife ? 1 : 0) +
                    (options.halflife_time ? 1 : 0);
  if (given != 1) refuse(given, " of alpha, span and halflife are given; pass exactly one");
  if (options.alpha && !(*options.alpha > 0 && *options.alpha <= 1))
    refuse("alpha is ", *options.alpha, ", but must be above 0 and at most 1");
  if (options.span && !(*options.span >= 1 && std::isfinite(*options.span)))
    refuse("span is ", *options.span, ", but must be finite and at least 1");
  if (options.halflife && !(*options.halflife > 0 && std::isfinite(*options.halflife)))
    refuse("halflife is ", *options.halflife, ", but must be finite and above 0");
  if (options.halflife_time && options.halflife_time->count() <= 0)
    refuse("halflife is ", options.halflife_time->count(), " ns, but must be above 0");
}

}  // namespace

void check_decay(call& work, const ewm_options& options, i64 size) {
  const std::string_view operation = work.operation();
  check_rate_of_decay(operation, options);
  if (!options.on) {
    if (options.halflife_time)
      fail(error_kind::type, operation, "halflife is a duration, which needs a time column: pass on");
    return;
  }
  work.add_input({"on", *options.on});
  require_rows(operation, "on", options.on->size(), size);
  const data_type& type = options.on->type();
  if (!type.value_type().is_integer() && !type.value_type().is_temporal())
    fail(error_kind::type, operation, "on is ", type, ", not an integer or a time");
  if (options.halflife_time && !type.value_type().is_temporal())
    fail(error_kind::type, operation, "halflife is a duration, but on is ", type);
  if (options.alpha || options.span)
    fail(error_kind::value, operation, options.alpha ? "alpha" : "span",
         " counts rows; with on, pass halflife");
  if (!options.adjust)
    fail(error_kind::value, operation, "adjust is false, which works only without on; leave one of them out");
}

double alpha_of(const ewm_options& options) {
  if (options.on) return 0;
  if (options.span) return 2 / (*options.span + 1);
  return options.halflife ? -std::expm1(-std::numbers::ln2 / *options.halflife) : options.alpha.value_or(0);
}

ewm_decay decay_of(const ewm_options& options) {
  const double alpha = alpha_of(options);
  double halvings = -std::log1p(-alpha) / std::numbers::ln2;
  if (options.on) {
    halvings = options.halflife_time
                   ? static_cast<double>(nanoseconds_per_step(options.on->type().value_type())) /
                         static_cast<double>(options.halflife_time->count())
                   : 1 / options.halflife.value_or(1);
  }
  // An alpha of 1 leaves nothing after one row, so longer gaps are no different.
  return {.alpha = alpha,
          .halvings = min(halvings, ewm_decay::most_halvings),
          .adjusts = options.adjust,
          .ignores_nulls = options.ignore_na || alpha == 1};
}

}  // namespace colwarp::detail
