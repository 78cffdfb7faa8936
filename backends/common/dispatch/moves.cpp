// Requests that only move or fill bytes and bits.
#include "backends/common/dispatch/dispatch.hpp"
#include "colwarp/typed/group_buffer.hpp"
#include "kernels/bitmap/plan.hpp"
#include "kernels/rows/plan.hpp"

namespace colwarp::detail {

void dispatch(COLWARP_EXECUTOR& device, const group_buffer_request& work) {
  fill_repetitions(device, work.out, repetitions_of(*work.layout));
}

void dispatch(COLWARP_EXECUTOR& device, const gather_job& work) { gather_rows(device, work); }

void dispatch(COLWARP_EXECUTOR& device, const gather_bit& work) {
  launch_each_bit(device, work.choice.size(), work);
}

void dispatch(COLWARP_EXECUTOR& device, const copy_bitmap_request& work) {
  copy_bitmap(device, work.from, work.to, work.to_offset, work.size);
}

void dispatch(COLWARP_EXECUTOR& device, const find_null& work) {
  launch_each(device, divide_up(work.size, 64), work);
}

void dispatch(COLWARP_EXECUTOR& device, const mark_numbers& work) {
  launch_each_bit(device, work.stored.rows.size, work);
}

}  // namespace colwarp::detail
