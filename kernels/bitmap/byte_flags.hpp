// Reading booleans that are stored a byte each as words of a bitmap.
#pragma once

#include "kernels/device/block.hpp"

namespace colwarp::detail {

// Any byte but 0 is true.
struct byte_flags {
  span<const u8> bytes;

  // Flags 32 i to 32 i + 31, with zeros past the end.
  COLWARP_DEVICE u32 word(i64 index) const {
    const i64 count = min<i64>(bytes.size - index * 32, 32);
    if (count == 32 && is_aligned()) return whole_word(index);
    u32 word = 0;
    for (int i = 0; i < count; ++i) word |= (bytes[index * 32 + i] != 0 ? u32{1} : 0) << i;
    return word;
  }

  COLWARP_DEVICE bool is_aligned() const { return address_of(bytes.data) % sizeof(bytes16) == 0; }

  // The same where they are aligned, and all exist.
  COLWARP_DEVICE u32 whole_word(i64 index) const {
    uninitialized<bytes16, 2> loaded;
    __builtin_memcpy(loaded.values, __builtin_assume_aligned(bytes.data + index * 32, sizeof(bytes16)),
                     sizeof loaded);
    return pack(loaded[0].low) | pack(loaded[0].high) << 8 | pack(loaded[1].low) << 16 |
           pack(loaded[1].high) << 24;
  }

 private:
  // The sum carries any low bit of a byte to its top, and the product collects the eight tops.
  COLWARP_DEVICE static u32 pack(u64 eight) {
    constexpr u64 low_bits = 0x7f7f7f7f7f7f7f7f;
    const u64 tops = (((eight & low_bits) + low_bits) | eight) & ~low_bits;
    return static_cast<u32>((tops >> 7) * 0x0102040810204080 >> 56);
  }
};

}  // namespace colwarp::detail
