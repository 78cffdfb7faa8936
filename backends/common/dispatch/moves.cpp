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

void dispatch(COLWARP_EXECUTOR& device, const copy_bitmap_request& work) {
  copy_bitmap(device, work.from, work.to, work.to_offset, work.size);
}

void dispatch(COLWARP_EXECUTOR& device, const bit_counts_request& work) {
  fill_bit_counts(device, work.size, work.first, work.second, work.words);
}

void dispatch(COLWARP_EXECUTOR& device, const count_kept_request& work) {
  *work.kept = count_kept(device, work.mask, work.has_bytes, work.words);
}

void dispatch(COLWARP_EXECUTOR& device, const filter_request& work) {
  const source_rows& source = work.source;
  if (work.out_validity != nullptr)
    filter_bitmap(device, source.validity, {}, source.size, work.kept, work.out_validity);
  if (work.booleans)
    filter_bitmap(device, source.validity, *work.booleans, source.size, work.kept,
                  reinterpret_cast<u32*>(work.out));
  filter_rows(device, source, work.row_bytes, work.kept, work.out);
}

void dispatch(COLWARP_EXECUTOR& device, const scatter_request& work) {
  scatter_rows(device, work.job, work.validity, work.booleans);
}

}  // namespace colwarp::detail
