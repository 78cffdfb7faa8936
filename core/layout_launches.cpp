#include "core/layout_launches.hpp"

#include "core/launcher.hpp"
#include "kernels/bitmap/plan.hpp"
#include "kernels/rows/plan.hpp"

namespace colwarp::detail {

void launch(launcher& device, const gather_job& work) { gather_rows(device, work); }

void launch(launcher& device, const gather_columns& kernel) {
  launch_over(device, kernel, kernel.indices.rows.size);
}

void launch(launcher& device, const copy_bitmap_request& work) {
  copy_bitmap(device, work.from, work.to, work.to_offset, work.size);
}

void launch(launcher& device, const bit_counts_request& work) {
  fill_bit_counts(device, work.size, work.first, work.second, work.words);
}

const launches<gather_job, gather_columns, copy_bitmap_request, bit_counts_request, each<find_null>,
               each<list_set_bits>, each<unpack_bit>, each<pack_word>, each<intersect_word>,
               each_bit<gather_bit>, each_bit<mark_non_nan>>
    entered;

}  // namespace colwarp::detail
