#include "operations/rolling/routes.hpp"

#include "kernels/rolling/tile_folds.hpp"

namespace colwarp::detail {
namespace {

struct tile_route {
  tile_fold fold;
  tile_tuning tuning;
  bool has_extremes = false;  // values that it leaves to the tree
};

// Fixed windows without groups are faster by two scans, for the aggregates that have those.
std::optional<tile_route> tile_route_of(const rolling_request& job, const window_plan& windows) {
  const aggregate_traits& traits = traits_of(job.reducer.aggregate);
  const number_format format = job.reducer.format;
  if (format.bytes == 0 || job.decimals.is_present() || job.other_decimals.is_present()) return {};
  const bool is_wide = format.bytes == 8;
  if (job.other != nullptr) {
    const int other_bytes = job.other->format.bytes;
    if (other_bytes == 0) return {};
    return tile_route{tile_fold::covariance, tile_moments<2>::tuning, is_wide || other_bytes == 8};
  }
  if (traits.gives_row_number) return tile_route{tile_fold::arg_extreme, tile_arg_extreme::tuning};
  if (traits.is(aggregate_family::variance)) {
    if (windows.is_fixed() && format.is_float() && format.bytes >= 4) return {};
    return tile_route{tile_fold::variance, tile_moments<1>::tuning, is_wide};
  }
  if (windows.is_fixed() || (windows.is_over_time() && format.bytes < narrowest_leftover)) return {};
  if (traits.compares_values) return tile_route{tile_fold::extreme, tile_extreme::tuning};
  return format.is_float() ? tile_route{tile_fold::float_sum, tile_float_sum::tuning, is_wide}
                           : tile_route{tile_fold::integer_sum, tile_integer_sum::tuning};
}

void settle_columns(call& step, const rolling_columns& columns, condition when) {
  step.device()->run(settle_request{columns.values, when});
  if (columns.other.is_split != nullptr) step.device()->run(settle_request{columns.other, when});
}

tile_leftovers* run_tiles(call& step, const rolling_request& job, const rolling_columns& columns,
                          tile_fold fold, const tile_frame& frame) {
  auto* leftovers = data_of<tile_leftovers>(step.temporary(data_type::opaque(sizeof(tile_leftovers)), 1));
  step.device()->fill(leftovers, 0, sizeof(tile_leftovers));
  arranged_view values = columns.values;
  values.rows.validity = job.rows.validity;
  step.device()->run(
      rolling_tile_request{.fold = fold,
                           .reducer = job.reducer,
                           .other_format = job.other != nullptr ? job.other->format : number_format{},
                           .ddof = job.ddof,
                           .job = {.columns = {values, columns.other},
                                   .frame = frame,
                                   .min_periods = job.frame.min_periods,
                                   .out = job.out.as<u64>(),
                                   .result_bytes = columns.result_bytes,
                                   .leftovers = leftovers}});
  return leftovers;
}

}  // namespace

void run_over_windows(call& step, window_plan& windows, rolling_request job, const rolling_columns& columns) {
  if (job.rows.size == 0) return;
  const i64 min_periods = job.frame.min_periods;
  const bool reads_values =
      job.reducer.aggregate != agg::count && !traits_of(job.reducer.aggregate).selects_by_position();
  const auto route = reads_values ? tile_route_of(job, windows) : std::nullopt;
  const auto frame = route ? windows.sliding(route->tuning.longest_window()) : std::nullopt;
  condition when;
  if (route && frame) {
    job.leftovers = run_tiles(step, job, columns, route->fold, *frame);
    if (!windows.is_over_time() && !route->has_extremes) return;
    when = {&job.leftovers->has_any};
    job.frame = windows.frame_if(step, when, *frame, min_periods);
  } else {
    job.frame = windows.frame(min_periods);
  }
  if (reads_values) settle_columns(step, columns, when);
  step.device()->run(job);
}

}  // namespace colwarp::detail
