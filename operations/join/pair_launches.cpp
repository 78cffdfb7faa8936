#include "core/launcher.hpp"
#include "kernels/join/expand.hpp"
#include "kernels/join/matches.hpp"
#include "kernels/join/outer_rows.hpp"

namespace colwarp::detail {

void launch(launcher& device, const list_found_rows& kernel) { launch_over(device, kernel, kernel.size); }

void launch(launcher& device, const count_up& kernel) { launch_over(device, kernel, kernel.out.size); }

void launch(launcher& device, const expansion& job) {
  const i64 tiles = divide_up(job.size, expand_shape().tile());
  const buffer<i64> first_matches(device, tiles + 1);
  launch_each(device, tiles + 1, find_first_match{job.pair_ends, job.first_pair, first_matches.data()});
  job.right_rows.bytes == 4 ? device.launch(expand_matches<i32>{job, first_matches.data()}, tiles)
                            : device.launch(expand_matches<i64>{job, first_matches.data()}, tiles);
}

const launches<list_found_rows, each<take_found_row>, each<note_partner>, each_bit<read_partner>, count_up,
               expansion, each<shift_row_number>, each<mark_row>, each_bit<read_mark>, each<add_marks>,
               each<copy_marks>, each<bound_run>, each<measure_run>, each<write_cross_pair>,
               each_bit<merge_unmatched_row>>
    entered;

}  // namespace colwarp::detail
