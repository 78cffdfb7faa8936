// Past the cache, each access to the table costs about as much as an atomic. A direct table needs none to
// find a slot, and only one row of a group has to enter the key: an add that finds a total of 0 says which.
#pragma once

#include "kernels/group_by/fixed_point.hpp"

namespace colwarp::detail {

// It counts a row, or adds its integer of up to 32 bits, or both. For both, one atomic does: the sum rides in
// the upper half of the count, until unpack_count takes it out.
struct entering_add {
  u64* counts = nullptr;
  u64* sums = nullptr;
  u64 sign_bit = 0;  // of the integers

  COLWARP_DEVICE bool is_on() const { return counts != nullptr || sums != nullptr; }
  COLWARP_DEVICE bool is_packed() const { return counts != nullptr && sums != nullptr; }

  // Returns the total before.
  template <block B>
  COLWARP_DEVICE u64 add(B block, u64 slot, u64 stored) const {
    return block.atomic_add((counts != nullptr ? counts : sums) + slot, amount_of(stored), scope::device);
  }

  // After a packed add, the sum gets what did not fit in the upper half.
  template <block B>
  COLWARP_DEVICE void carry(B block, u64 slot, u64 stored, u64 before) const {
    const auto amount = static_cast<i64>(amount_of(stored));
    const i64 wrapped = !wraps(before, amount) ? 0 : amount < 0 ? -half : half;
    if (const u64 rest = value_of(stored) - (amount >> 32) + wrapped; rest != 0)
      block.atomic_add(sums + slot, rest, scope::device);
  }

 private:
  static constexpr i64 half = i64{1} << 32;

  COLWARP_DEVICE u64 value_of(u64 stored) const { return (stored ^ sign_bit) - sign_bit; }
  COLWARP_DEVICE u64 amount_of(u64 stored) const {
    return sums == nullptr ? 1 : counts == nullptr ? value_of(stored) : value_of(stored) * half + 1;
  }
};

// Step i moves the upper half of slot i's count to its sum.
struct unpack_count {
  entering_add packed;

  template <block B>
  COLWARP_DEVICE void operator()(B, i64 slot) const {
    const u64 both = packed.counts[slot];
    if (both >> 32 == 0) return;
    packed.counts[slot] = static_cast<u32>(both);
    packed.sums[slot] += static_cast<i64>(both) >> 32;
  }
};

}  // namespace colwarp::detail
