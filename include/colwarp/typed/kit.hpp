// What users' own kernels are built with: reductions and scans, tiles, bitmaps, look-back and a hash table.
// It needs only the headers, and works with any executor.
#pragma once

#include "colwarp/typed/ranges.hpp"
#include "kernels/collective/column_ref.hpp"
#include "kernels/collective/look_back.hpp"
#include "kernels/collective/scan.hpp"
#include "kernels/collective/tile.hpp"
#include "kernels/device/each_index.hpp"
#include "kernels/hash/plan.hpp"

namespace colwarp {

// Device code cannot call those of the standard library.
using detail::bit_cast;
using detail::clamp;
using detail::max;
using detail::min;

// divide_up(value, divisor), for a value that is not negative.
using detail::divide_up;

// launch_over(device, kernel, rows) launches one block for each of the kernel's tiles.
using detail::launch_over;

// Owns the memory through which the blocks of a launch pass on a running total. The executor must outlive it.
template <executor E, class Op>
class look_back {
  static_assert(detail::has_identity<Op>, "look-back starts from an identity: pass with_identity{op, value}");

 public:
  // For launches of at most `tiles` blocks.
  look_back(E& device, i64 tiles, const Op& op)
      : device_(device), op_(op), words_(device, words_for(tiles)) {}

  // It clears the memory in stream order, so its result serves only one launch.
  look_back_ref<Op> for_next_launch() const {
    device_.fill(words_.data(), 0, words_.size() * i64{sizeof(u64)});
    return {{op_, words_.data() + 1}, reinterpret_cast<u32*>(words_.data())};
  }

 private:
  // The first word counts the tickets.
  static i64 words_for(i64 tiles) {
    constexpr i64 most_tiles = ~u32{0};
    if (tiles < 0 || tiles > most_tiles)
      detail::fail(error_kind::value, "look_back", "tiles is ", tiles, ", but must be from 0 to ",
                   most_tiles);
    return 1 + tiles * detail::tile_chain<Op>::tile_words;
  }

  E& device_;
  Op op_;
  buffer<u64> words_;
};

}  // namespace colwarp
