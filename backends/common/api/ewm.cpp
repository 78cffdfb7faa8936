#include "colwarp/ewm.hpp"

#include <cmath>

#include "backends/common/api/window_plan.hpp"
#include "backends/common/verify/judges.hpp"

namespace colwarp {

using namespace detail;

namespace {

double alpha_of(const ewm_options& options) {
  const auto refuse = [](const auto&... words) { fail(error_kind::value, "ewm_mean", words...); };
  const int given = (options.alpha ? 1 : 0) + (options.span ? 1 : 0) + (options.halflife ? 1 : 0);
  if (given != 1) refuse(given, " of alpha, span and halflife are given, not one");
  if (options.span) {
    if (!(*options.span >= 1 && std::isfinite(*options.span)))
      refuse("span is ", *options.span, ", not finite and at least 1");
    return 2 / (*options.span + 1);
  }
  if (options.halflife) {
    if (!(*options.halflife > 0 && std::isfinite(*options.halflife)))
      refuse("halflife is ", *options.halflife, ", not finite and above 0");
    return -std::expm1(-std::log(2.0) / *options.halflife);
  }
  if (!(*options.alpha > 0 && *options.alpha <= 1))
    refuse("alpha is ", *options.alpha, ", not above 0 and at most 1");
  return *options.alpha;
}

}  // namespace

column ewm_mean(const context& on, const column& values, const ewm_options& options, const output& out) {
  COLWARP_VERIFY_WITH(judge_ewm, ewm_mean, on, values, options, out);
  call work(on, "ewm_mean", {{"values", values}});
  const i64 size = values.size();
  const data_type type = result_type(agg::mean, values.type());
  const double alpha = alpha_of(options);
  const window so_far{.preceding = unbounded, .min_periods = options.min_periods, .by = options.by};
  window_plan windows(work, so_far, size);
  work.check_output("out", out, type, size);
  if (work.is_reference()) return work.finish(reference::ewm_mean(values, alpha, options), out);

  windows.resolve();
  row_groups& groups = windows.groups();
  const column_view rows = work.plain(groups.arranged(work, values), options.nan_as_null);
  const window_frame frame = windows.frame(max<i64>(options.min_periods, 1));
  const column result = groups.start_result(
      work, type, windows.can_be_null(rows.validity.is_present(), frame.min_periods), out);
  work.device()->run(ewm_request{{numbers_in(rows, format_of(values.type())), alpha, options.adjust,
                                  options.ignore_na, frame.min_periods},
                                 frame,
                                 groups.starts(),
                                 data_of<double>(result),
                                 validity_words(result)});
  return groups.finish(work, result, out);
}

}  // namespace colwarp
