// The last phase: each group's keys and aggregates, as the columns of the result.
#pragma once

#include "kernels/collective/fault.hpp"
#include "kernels/collective/row_numbers.hpp"
#include "kernels/group_by/pack.hpp"
#include "kernels/group_by/partials.hpp"
#include "kernels/group_by/table.hpp"

namespace colwarp::detail {

// A result of any ordered type.
struct stored_output {
  void* values;
  int bytes;  // 0 for booleans
  u32* validity;
  i64 size;

  // Called like write_bit.
  template <block B>
  COLWARP_DEVICE void write(B block, i64 row, bool is_valid, u64 bits) const {
    if (validity != nullptr) write_bit(block, validity, row, size, is_valid);
    if (bytes == 0) return write_bit(block, static_cast<u32*>(values), row, size, is_valid && bits != 0);
    if (row < size)
      with_unsigned(bytes,
                    [&]<class U>(U) { static_cast<U*>(values)[row] = static_cast<U>(is_valid ? bits : 0); });
  }
};

struct finish_partial {
  enum class result : u8 {
    count,
    integer_total,
    float_total,
    mean,
    bits,
    sortable_value,
    row,
    variance,
    deviation
  };

  partial_source partials;
  result wanted;
  sort_order<u64> order;
  u64 too_few;  // values for a result
  stored_output out;
  fault* overflow;

  template <block B>
  COLWARP_DEVICE void operator()(B block, i64 group) const {
    const partial_words partial = partials[min(group, out.size - 1)];
    const bool is_valid = group < out.size && (wanted == result::count || partial.count > too_few);
    out.write(block, group, is_valid, is_valid ? finish(block, group, partial) : 0);
  }

 private:
  template <block B>
  COLWARP_DEVICE u64 finish(B block, i64 group, const partial_words& partial) const {
    const spaced_words& rest = partial.rest;
    switch (wanted) {
      case result::count: return partial.count;
      case result::bits: return rest[0];
      case result::sortable_value: return order.value_of(rest[0]);
      case result::row: return rest[1];
      case result::integer_total: {
        const wide_integer total = integer_of_digits(rest.from(1));
        if (!total.fits(order.sign != 0)) overflow->record(block, group);
        return total.low;
      }
      case result::float_total:
      case result::mean: {
        const u64 divisor = wanted == result::mean ? partial.count : 1;
        return bit_cast<u64>(partials.rows.kind == partial_kind::float_sum
                                 ? bit_cast<double>(rest[0]) / static_cast<double>(divisor)
                                 : round_digits(rest[0], rest.from(1), partials.rows.window, divisor));
      }
      default:
        return bit_cast<u64>(partial.as_moments().variance(static_cast<double>(partial.count - too_few),
                                                           wanted == result::deviation));
    }
  }
};

// Step i writes one key of group i, with the same bits whichever of its rows claimed the slot.
struct write_group_key {
  slot_table table;
  const i64* slots;
  key_view key;
  bool is_word;
  packed_place packed;
  row_numbers rows;  // of each group, which are read in place of the table if they are there
  stored_output out;

  template <block B>
  COLWARP_DEVICE void operator()(B block, i64 group) const {
    const nullable_key found = group < out.size ? key_of(group) : nullable_key{};
    out.write(block, group, found.side == 0, key.order.value_of(found.sortable));
  }

 private:
  COLWARP_DEVICE nullable_key key_of(i64 group) const {
    if (rows.data != nullptr) return key[rows[group]];
    const i64 slot = slots[group];
    if (packed.stride != 0) return packed.key_in(table.hashed.key_at(slot));
    if (!is_word) return key[table.row_at(slot)];
    const u64 word = table.hashed.key_at(slot);
    return {word, key.stored.rows.validity.is_present() && word == table.null_word() ? 1 : 0};
  }
};

}  // namespace colwarp::detail
