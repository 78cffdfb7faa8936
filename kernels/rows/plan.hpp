// Gather: row i of the result is a copy of the source row that index i names. The layout picks the kernel.
//   - Consecutive packed rows are one plain copy.
//   - Most rows move as units, the widest loads that their alignment allows, so that writes coalesce at any
//      row width (gather_units).
//   - Wide rows with poor alignment move a piece to a warp, which realigns them in registers (gather_pieces).
#pragma once

#include "kernels/device/each_index.hpp"
#include "kernels/rows/kernels.hpp"

namespace colwarp::detail {

// with_unit for host code, which a function that devices share may not call.
template <class Use>
void with_host_unit(int bytes, Use use) {
  if (bytes == 16) return use(bytes16{});
  if (bytes == 8) return use(u64{});
  if (bytes == 4) return use(u32{});
  if (bytes == 2) return use(u16{});
  use(u8{});
}

// The choice of `count` 64-bit row numbers that are known to be in range.
inline row_choice choose_rows(const void* numbers, i64 count) {
  return {{column_view{numbers, 0, {}, count}}};
}

// Moves the bytes of the chosen rows, and writes zeros for null ones.
template <executor E>
void gather_rows(E& device, const gather_job& job) {
  const i64 rows = job.choice.size();
  if (rows == 0 || job.row_bytes == 0) return;

  const integer_column& indices = job.choice.indices;
  const bool is_consecutive = indices.rows.values == nullptr && (indices.step == 1 || rows == 1);
  const bool is_packed = rows == 1 || (job.source.stride == job.row_bytes && job.out_stride == job.row_bytes);
  const bool is_inside = indices.first >= 0 && indices.first + rows <= job.source.size;
  if (is_consecutive && is_inside && is_packed && !job.source.validity.is_present()) {
    const u8* from = job.source.first + indices.first * job.source.stride;
    const i64 bytes = rows * job.row_bytes;
    if (bytes < copy_vectors::least_bytes || common_unit(bytes, address_of(from), address_of(job.out)) != 16)
      return device.copy(job.out, from, bytes);
    const span<const bytes16> vectors{reinterpret_cast<const bytes16*>(from), bytes / 16};
    return launch_over(device,
                       copy_vectors{vectors, reinterpret_cast<bytes16*>(job.out), job.passes_caches()},
                       vectors.size);
  }

  const int unit = common_unit(job.row_bytes, address_of(job.source.first), job.source.stride,
                               address_of(job.out), job.out_stride);
  constexpr i64 widest_counted_row = i64{1} << 30;  // gather_units counts a row's units in 32 bits
  if (job.row_bytes >= (unit < 16 ? gather_pieces::narrowest_row : widest_counted_row)) {
    const i64 row_pieces =
        divide_up(job.row_bytes, i64{tile_on<gather_pieces>(device)} * gather_pieces::piece_bytes_per_item);
    return launch_over(device, gather_pieces{job, row_pieces},
                       rows * row_pieces * gather_pieces::piece_items);
  }
  const i64 units = rows * (job.row_bytes / unit);
  with_host_unit(unit, [&]<class Unit>(Unit) { launch_over(device, gather_units<Unit>{job}, units); });
}

}  // namespace colwarp::detail
