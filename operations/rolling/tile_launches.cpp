// Short windows from a tile.
#include "operations/rolling/launches.hpp"

#include "core/launcher.hpp"
#include "kernels/rolling/tile_windows.hpp"

namespace colwarp::detail {

void launch(launcher& device, const rolling_tile_request& work) {
  const auto roll_with = [&]<class F>(const F& fold) {
    tile_job job = work.job;
    const i64 tiles = divide_up(job.frame.fixed.size, F::tuning.shape.tile());
    buffer<time_hull> hulls;
    if (time_frame& over_time = job.frame.over_time; over_time.is_present()) {
      hulls = {device, tiles};
      over_time.hulls = hulls.data();
      launch_each(device, tiles,
                  find_time_hull{over_time, F::tuning.shape.tile(), F::tuning.capacity(),
                                 &job.leftovers->has_every_row, &job.leftovers->has_any});
    }
    device.launch(roll_tile<F>{job, fold}, tiles);
  };
  const agg aggregate = work.reducer.aggregate;
  const number_format format = work.reducer.format;
  const number_column values = numbers_in({}, format);
  const auto ddof = static_cast<double>(work.ddof);
  switch (work.fold) {
    case tile_fold::float_sum: return roll_with(tile_float_sum{{values}, aggregate == agg::mean});
    case tile_fold::integer_sum:
      return roll_with(tile_integer_sum{{{integer_reader<u64>(format)}, aggregate == agg::mean}});
    case tile_fold::extreme: return roll_with(tile_extreme{work.reducer.selector().order});
    case tile_fold::arg_extreme: return roll_with(tile_arg_extreme{work.reducer.selector().order});
    case tile_fold::variance: return roll_with(tile_moments<1>{{values}, ddof, aggregate == agg::std});
    case tile_fold::covariance:
      return roll_with(
          tile_moments<2>{{values, numbers_in({}, work.other_format)}, ddof, aggregate == agg::corr});
  }
}

const launches<rolling_tile_request> entered;

}  // namespace colwarp::detail
