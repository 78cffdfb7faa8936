#include "operations/top_k/launches.hpp"

#include "core/launcher.hpp"
#include "core/type_dispatch.hpp"
#include "kernels/top_k/plan.hpp"

namespace colwarp::detail {

void launch(launcher& device, const stream_top_k_request& work) {
  with_number_storage(work.format, [&]<class U>(U) {
    select_top_k(device, select_best_rows<U>{.input = work.input,
                                             .order = {work.format, work.descending},
                                             .nulls_first = work.nulls_first,
                                             .k = work.k,
                                             .out_numbers = work.out});
  });
}

void launch(launcher& device, const pick_from_short_segments& kernel) {
  device.launch(kernel, divide_up(kernel.segments, kernel.block_segments));
}

void launch(launcher& device, const mark_by_first_key& kernel) {
  launch_over(device, kernel, kernel.all_keys.size);
}

const launches<stream_top_k_request, mark_by_first_key, pick_from_short_segments,
               each<place_in_short_segment>, each<place_in_matrix_row>, each<draw_sample_row>,
               each<write_group_of_row>, each<note_group_bound>, each_bit<mark_within_bound>,
               each_bit<mark_first_of_groups>>
    entered;

}  // namespace colwarp::detail
