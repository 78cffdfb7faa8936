#pragma once

#include "kernels/bitmap/plan.hpp"
#include "kernels/rows/plan.hpp"
#include "kernels/rows/scatter.hpp"

namespace colwarp::detail {

// A bitmap of the destination, and the source's bits for it.
struct scattered_bitmap {
  bitmap from;
  u8* to = nullptr;
  i64 to_offset = 0;
};

template <executor E>
void scatter_bitmap(E& device, const claim_table& claims, const scattered_bitmap& bits) {
  if (bits.to == nullptr) return;
  // Atomics need whole words, which a caller's bitmap may lack.
  const i64 size = claims.job.out_size;
  const buffer<u32> words = zeroed_buffer<u32>(device, bitmap_words(size));
  auto* bytes = reinterpret_cast<u8*>(words.data());
  copy_bitmap(device, {bits.to, bits.to_offset}, bytes, 0, size);
  launch_each(device, claims.slots.size, scatter_bit{claims, bits.from, words.data()});
  copy_bitmap(device, {bytes}, bits.to, bits.to_offset, size);
}

template <executor E>
void scatter_rows(E& device, const scatter_job& job, const scattered_bitmap& validity = {},
                  const scattered_bitmap& booleans = {}) {
  if (job.source.size == 0) return;
  i64 capacity = 1;
  while (capacity < 2 * job.source.size) capacity *= 2;
  const buffer<u64> slots = zeroed_buffer<u64>(device, min(capacity, job.out_size));
  const claim_table claims{job, {slots.data(), slots.size()}};
  launch_each(device, job.source.size, claims);

  scatter_bitmap(device, claims, validity);
  scatter_bitmap(device, claims, booleans);
  const int unit = common_unit(job.row_bytes, address_of(job.source.first), job.source.stride,
                               address_of(job.out), job.out_stride);
  with_host_unit(unit, [&]<class Unit>(Unit) {
    launch_each(device, slots.size() * (job.row_bytes / unit),
                scatter_unit<Unit>{claims, static_cast<u64>(job.row_bytes / unit)});
  });
}

}  // namespace colwarp::detail
