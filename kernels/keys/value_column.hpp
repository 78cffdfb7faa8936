// Keys that are compared as they are stored, where ranking them first would cost too much or mean nothing.
#pragma once

#include "kernels/collective/text.hpp"
#include "kernels/keys/key_view.hpp"
#include "kernels/keys/mix_bits.hpp"

namespace colwarp::detail {

// A column of any ordered type but a dictionary.
struct value_column {
  enum class form : u8 { primitive, decimal128, text };

  form kind;
  key_view primitive;  // has the validity of any, and the rows of decimal128
  text_view strings;

  COLWARP_DEVICE bool is_valid(i64 row) const { return primitive.stored.rows.validity[row]; }

  // These two are for rows that are not null.
  COLWARP_DEVICE u64 hash(i64 row) const {
    if (kind == form::primitive) return primitive[row].sortable;
    if (kind == form::decimal128) return mix_bits(wide(row).high) + wide(row).low;
    const text bytes = strings[row];
    auto mixed = static_cast<u64>(bytes.size);
    COLWARP_LOOP
    for (i64 index = 0; 8 * index < bytes.size; ++index) mixed = mix_bits(mixed) + bytes.word(index);
    return mixed;
  }

  // Below, at or above zero.
  COLWARP_DEVICE int compare(i64 row, const value_column& other, i64 other_row) const {
    if (kind == form::primitive)
      return order_of(primitive[row].sortable, other.primitive[other_row].sortable);
    if (kind == form::text) return compare_bytes(strings[row], other.strings[other_row]);
    const bytes16 ours = wide(row);
    const bytes16 theirs = other.wide(other_row);
    return ours.high != theirs.high ? order_of(static_cast<i64>(ours.high), static_cast<i64>(theirs.high))
                                    : order_of(ours.low, theirs.low);
  }

 private:
  COLWARP_DEVICE bytes16 wide(i64 row) const { return primitive.stored.rows.get<bytes16>(row); }

  template <class T>
  COLWARP_DEVICE static int order_of(T a, T b) {
    return a < b ? -1 : a == b ? 0 : 1;
  }

  COLWARP_DEVICE static int compare_bytes(const text& a, const text& b) {
    COLWARP_LOOP
    for (i64 index = 0; 8 * index < min(a.size, b.size); ++index) {
      u64 first = a.word(index);
      u64 second = b.word(index);
      COLWARP_LOOP
      for (; first != second; first >>= 8, second >>= 8)
        if ((first & 0xff) != (second & 0xff)) return order_of(first & 0xff, second & 0xff);
    }
    return order_of(a.size, b.size);
  }
};

struct directed_key {
  value_column values;  // which ascend
  bool descending;
  bool nulls_first;

  // Below, at or above zero.
  COLWARP_DEVICE int compare(i64 row, i64 other) const {
    const bool is_null = !values.is_valid(row);
    if (is_null == values.is_valid(other)) return is_null == nulls_first ? -1 : 1;
    if (is_null) return 0;
    const int side = values.compare(row, values, other);
    return descending ? -side : side;
  }
};

}  // namespace colwarp::detail
