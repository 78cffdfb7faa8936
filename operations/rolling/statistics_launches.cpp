// Rolling selections, variances and covariances.
#include "core/launcher.hpp"
#include "kernels/aggregators/covariance.hpp"
#include "kernels/aggregators/selection.hpp"
#include "kernels/aggregators/variance.hpp"
#include "kernels/aggregators/window_variance.hpp"
#include "kernels/rolling/leftovers_plan.hpp"
#include "kernels/rolling/slide_nullable_variance.hpp"
#include "kernels/scan/repair_plan.hpp"
#include "operations/rolling/launches.hpp"

namespace colwarp::detail {

namespace {

template <class U>
void roll_short_variance(launcher& device, const rolling_request& work, const short_window_variance<U>& fold,
                         const window_output<double>& out) {
  const row_range offsets = work.frame.offsets(0);
  const int tile = tile_on<slide_variance<U>>(device);
  if (offsets.size() <= 0 || offsets.size() > tile)
    return roll_fixed<U>(device, work.rows, fold, work.frame, out);
  const int segment = static_cast<int>(offsets.size());
  const int block_rows = tile / segment * segment / 64 * 64;
  const slide_variance<U> kernel{{.rows = work.rows,
                                  .fold = fold,
                                  .window_start = offsets.begin,
                                  .min_periods = work.frame.min_periods,
                                  .out = out,
                                  .segment = segment,
                                  .block_rows = block_rows,
                                  .gap = 0,
                                  .gap_totals = nullptr}};
  const i64 blocks = divide_up(work.rows.size, block_rows);
  if (work.rows.validity.is_present()) return device.launch(slide_nullable_variance<U>{kernel}, blocks);
  device.launch(kernel, blocks);
}

void roll_variance(launcher& device, const rolling_request& work) {
  const number_format format = work.reducer.format;
  const bool is_root = work.reducer.aggregate == agg::std;
  const auto slide = [&]<class U>(U) {
    const float_reader<U> read(format);
    const auto ddof = static_cast<double>(work.ddof);
    const long_window_variance<U> fallback{{read}, ddof, is_root};
    if (work.frame.offsets(0).size() > short_window_variance<U>::longest_window)
      return roll_fixed<U>(device, work.rows, fallback, work.frame, work.out.as<double>());
    const auto run = [&](u32* needs_repair) {
      roll_short_variance(device, work, short_window_variance<U>{read, ddof, is_root},
                          work.out.as<double>(needs_repair));
    };
    if constexpr (is_repaired<short_window_variance<U>>) {
      run_and_repair(device, work.rows, {}, fallback, work.frame, work.out.as<double>().values, run);
    } else {
      run(nullptr);
    }
  };
  const bool slides = work.frame.is_fixed() && format.is_float();
  if (slides && format.bytes == 8) return slide(u64{});
  if (slides && format.bytes == 4) return slide(u32{});
  fold_leftovers<no_value>(device, work.rows,
                           segment_variance{numbers_in(work.rows, format), work.ddof, is_root}, work.frame,
                           work.out.as<double>(), work.leftovers);
}

}  // namespace

void launch(launcher& device, const rolling_statistic_request& work) {
  const agg aggregate = work.reducer.aggregate;
  const column_view& rows = work.rows;
  if (traits_of(aggregate).selects_by_position()) {
    const auto valid = build_bit_counts(device, rows.size, rows.validity);
    launch_each_bit(device, rows.size,
                    each_window<window_frame, i64, first_or_last_in_window>{
                        .frame = work.frame,
                        .valid = {valid.data()},
                        .out = work.out.as<i64>(),
                        .compute = {{valid.data()}, aggregate == agg::last}});
  } else if (traits_of(aggregate).gives_row_number) {
    fold_leftovers<no_value>(device, rows,
                             segment_arg_select{work.reducer.selector(), {rows, work.reducer.format.bytes}},
                             work.frame, work.out.as<i64>(), work.leftovers);
  } else if (work.other != nullptr) {
    const covariance fold{.x = numbers_in(rows, work.reducer.format),
                          .y = *work.other,
                          .ddof = work.ddof,
                          .is_correlation = aggregate == agg::corr};
    fold_leftovers<no_value>(device, rows, fold, work.frame, work.out.as<double>(), work.leftovers);
  } else {
    roll_variance(device, work);
  }
}

const launches<rolling_statistic_request> entered;

}  // namespace colwarp::detail
