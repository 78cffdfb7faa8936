// Columns as kernels read them.
#pragma once

#include "kernels/collective/bitmap.hpp"

namespace colwarp::detail {

// The element of a boolean column, which is stored as a bitmap.
struct bit {
  bool is_set;
};

// The element for aggregators that load their own values, given the row.
struct no_value {};

struct row_range {
  i64 begin = 0;
  i64 end = 0;

  COLWARP_DEVICE i64 size() const { return end - begin; }
};

// Packed values that may be null. The kernel knows their type.
struct column_view {
  const void* values = nullptr;
  i64 offset = 0;  // of row 0 in `values`
  bitmap validity = {};
  i64 size = 0;

  template <class T>
  COLWARP_DEVICE const T* data() const {
    return static_cast<const T*>(values) + offset;
  }
  COLWARP_DEVICE bitmap bits() const { return {static_cast<const u8*>(values), offset}; }

  template <class T>
  COLWARP_DEVICE T get(i64 row) const {
    if constexpr (is_same<T, bit>) {
      return {bits()[row]};
    } else if constexpr (is_same<T, no_value>) {
      return {};
    } else {
      return data<T>()[row];
    }
  }

  COLWARP_DEVICE column_view slice(row_range rows) const {
    return {values, offset + rows.begin, validity.from(rows.begin), rows.size()};
  }
};

// Calls `use` with a zero of the unsigned type that is 1, 2, 4 or 8 bytes wide.
template <class Use>
COLWARP_DEVICE auto with_unsigned(int bytes, Use use) {
  if (bytes == 8) return use(u64{});
  if (bytes == 4) return use(u32{});
  if (bytes == 2) return use(u16{});
  return use(u8{});
}

// Integers whose type is known only at run time, such as indices. Without values, row i holds first + i *
// step.
struct integer_column {
  column_view rows = {};
  int bytes = 8;  // 0 for booleans
  bool is_signed = true;
  i64 first = 0;
  i64 step = 0;

  COLWARP_DEVICE u64 stored(i64 row) const {
    if (rows.values == nullptr) return first + row * step;
    if (bytes == 0) return rows.bits()[row] ? 1 : 0;
    return with_unsigned(bytes, [&]<class U>(U) -> u64 { return rows.get<U>(row); });
  }

  // A hint that this thread will soon read these rows.
  template <block B>
  COLWARP_DEVICE void prefetch(B block, i64 row, int count = 1) const {
    if (rows.values != nullptr && bytes != 0)
      block.prefetch(static_cast<const u8*>(rows.values) + (rows.offset + row) * bytes, count * bytes);
  }

  // Sign-extends, where the type is signed.
  COLWARP_DEVICE u64 extend(u64 stored_bits) const {
    const u64 sign = is_signed ? u64{1} << (8 * bytes - 1) : 0;
    return (stored_bits ^ sign) - sign;
  }

  // A uint64 past the signed range saturates.
  COLWARP_DEVICE i64 widen(u64 stored_bits) const {
    return static_cast<i64>(is_signed ? extend(stored_bits) : min(stored_bits, ~u64{0} >> 1));
  }

  COLWARP_DEVICE i64 operator[](i64 row) const { return widen(stored(row)); }
};

}  // namespace colwarp::detail
