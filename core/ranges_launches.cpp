#include "core/ranges_launches.hpp"

#include "core/launcher.hpp"
#include "kernels/rows/copy_text.hpp"

namespace colwarp::detail {

void launch(launcher& device, const measure_ranges_request& work) {
  const i64 tiles = divide_up(work.job.choice.size(), range_job::shape.tile());
  device.launch(measure_ranges{work.job}, tiles);
  device.launch(scan_tile_totals{{work.job.tile_starts, tiles}}, 1);
}

void launch(launcher& device, const write_offsets_request& work) {
  if (work.job.choice.size() == 0) return device.fill(work.offsets.data, 0, work.offsets.bytes);
  launch_over(device, write_offsets{work.job, work.offsets}, work.job.choice.size());
}

void launch(launcher& device, const copy_text_request& work) {
  const i64 tiles = divide_up(work.ranges.items, copy_text_tile::tile_bytes);
  if (tiles == 0) return;
  const buffer<i64> first_rows(device, tiles + 1);
  launch_each(device, first_rows.size(), find_first_row{work.ranges, first_rows.data()});
  device.launch(copy_text_tile{work.source, work.ranges, first_rows.data(), work.out}, tiles);
}

void launch(launcher& device, const validate_offsets& work) { launch_over(device, work, work.size); }

const launches<measure_ranges_request, write_offsets_request, copy_text_request, each<number_list_item>,
               each<number_fixed_item>, each<shift_offset>, each<make_view>, validate_offsets,
               each<validate_view>, each<validate_index>>
    entered;

}  // namespace colwarp::detail
