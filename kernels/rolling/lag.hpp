// Lag and lead within groups. Two places are in one group if as many groups start up to each.
#pragma once

#include "kernels/bitmap/bit_counts.hpp"
#include "kernels/collective/load.hpp"
#include "kernels/collective/tile.hpp"
#include "kernels/groups/arranged_view.hpp"

namespace colwarp::detail {

struct lag_job {
  arranged_view values;
  i64 back;  // below 0 for lead
  bitmap group_starts;
  void* out;
  u32* out_validity;
};

struct lag_in_groups {
  static constexpr launch_shape shape{.threads = 256, .items = 8, .min_resident = 4};
  template <block B>
  using shared = no_storage;

  lag_job job;
  bit_counts starts;

  template <block B>
  COLWARP_DEVICE void operator()(B block, no_storage&) const {
    constexpr int batch = shape.items;
    const column_view rows = job.values.get();
    const auto inside = [&](i64 row) { return clamp(row, i64{0}, rows.size - 1); };
    const row_range own{block.index() * B::tile, (block.index() + 1) * B::tile};
    if (is_all_valid(block, rows, own)) return copy_tile(block, rows, own);
    for (int done = 0; done < B::items; done += batch) {
      const i64 first = block.index() * B::tile + done * B::threads + block.thread();
      u64 values[batch];
      with_unsigned(job.values.bytes, [&]<class U>(U) {
        COLWARP_UNROLL
        for (int i = 0; i < batch; ++i) values[i] = rows.get<U>(inside(first + i * B::threads - job.back));
      });
      u32 valid = 0;
      COLWARP_UNROLL
      for (int i = 0; i < batch; ++i) {
        const i64 row = min(first + i * B::threads, rows.size - 1);
        const i64 source = inside(row - job.back);
        const bool is_in_group = starts.before(block, source + 1) == starts.before(block, row + 1);
        valid |= is_in_group && source == row - job.back && rows.validity[source] ? u32{1} << i : 0;
      }
      with_unsigned(job.values.bytes, [&]<class U>(U) {
        COLWARP_UNROLL
        for (int i = 0; i < batch; ++i) {
          const i64 row = first + i * B::threads;
          if (row < rows.size)
            static_cast<U*>(job.out)[row] = static_cast<U>(((valid >> i) & 1) != 0 ? values[i] : 0);
        }
      });
      COLWARP_UNROLL
      for (int i = 0; i < batch; ++i)
        write_bit(block, job.out_validity, first + i * B::threads, rows.size, ((valid >> i) & 1) != 0);
    }
  }

 private:
  // As most tiles are, unless groups are short or there are nulls.
  template <block B>
  COLWARP_DEVICE bool is_all_valid(B block, const column_view& rows, row_range own) const {
    const row_range reached{own.begin - max(job.back, i64{0}), own.end - min(job.back, i64{0})};
    return !rows.validity.is_present() && reached.begin >= 0 && reached.end <= rows.size &&
           starts.within(block, {reached.begin + 1, reached.end}) == 0;
  }

  template <block B>
  COLWARP_DEVICE void copy_tile(B block, const column_view& rows, row_range own) const {
    read_later_tile(block, rows, job.values.bytes, own, usual_lead_bytes / 2);
    with_unsigned(job.values.bytes, [&]<class U>(U) {
      const auto values =
          load_striped(block, span<const U>{rows.data<U>() + (own.begin - job.back), B::tile}, 0);
      store_striped(block, span<U>{static_cast<U*>(job.out) + own.begin, B::tile}, 0, values);
    });
    set_first_bits(block, job.out_validity + own.begin / 32, B::tile);
  }
};

}  // namespace colwarp::detail
