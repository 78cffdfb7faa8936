#pragma once

#include "kernels/collective/column_view.hpp"

namespace colwarp::detail {

// Which of a thread's consecutive rows have a value, and which start a segment. Rows past the end do neither.
template <int Items>
class row_marks {
 public:
  COLWARP_DEVICE row_marks(const column_view& rows, bitmap segment_starts, i64 first) {
    COLWARP_UNROLL
    for (int i = 0; i < words; ++i) {
      const i64 row = first + 32 * i;
      valid_[i] = static_cast<u32>(rows.validity.word(row, rows.size));
      starts_[i] = segment_starts.is_present() ? static_cast<u32>(segment_starts.word(row, rows.size)) : 0;
    }
  }

  COLWARP_DEVICE bool is_valid(int item) const { return bit_of(valid_, item); }
  COLWARP_DEVICE bool is_start(int item) const { return bit_of(starts_, item); }

  // Whether every row has a value, and none starts a segment.
  COLWARP_DEVICE bool are_plain() const {
    u32 others = 0;
    COLWARP_UNROLL
    for (int i = 0; i < words; ++i) others |= (~valid_[i] | starts_[i]) << max(32 * (i + 1) - Items, 0);
    return others == 0;
  }

 private:
  static constexpr int words = divide_up(Items, 32);

  // Constant indices keep a word or two in their registers.
  COLWARP_DEVICE static bool bit_of(const u32 (&bits)[words], u32 item) {
    if constexpr (words == 2) return (((u64{bits[1]} << 32 | bits[0]) >> item) & 1) != 0;
    return ((bits[words == 1 ? 0 : item / 32] >> (item % 32)) & 1) != 0;
  }

  u32 valid_[words];
  u32 starts_[words];
};

}  // namespace colwarp::detail
