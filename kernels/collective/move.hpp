// Copying rows of any width.
#pragma once

#include "kernels/device/block.hpp"

namespace colwarp::detail {

// The widest load, up to 16 bytes, that divides all the given addresses, strides and widths.
template <class... Numbers>
int common_unit(Numbers... numbers) {
  const u64 all = (u64{sizeof(bytes16)} | ... | static_cast<u64>(numbers));
  return static_cast<int>(all & (0 - all));
}

// Calls `use` with a zero of the type that is 1, 2, 4, 8 or 16 bytes wide.
template <class Use>
COLWARP_DEVICE void with_unit(int bytes, Use use) {
  switch (bytes) {
    case 16: return use(bytes16{});
    case 8: return use(u64{});
    case 4: return use(u32{});
    case 2: return use(u16{});
    default: return use(u8{});
  }
}

// A thread with no others to keep in step copies at any alignment, and lets its last move overlap the one
// before. A null `from` gives zeros. `passes_caches` is for a result that they could not hold anyway.
template <class Unit, block B>
COLWARP_DEVICE void move_alone(B block, u8* to, const u8* from, u64 bytes, bool passes_caches) {
  const auto move = [&](u64 at, u64 width) { __builtin_memcpy(to + at, from + at, width); };
  const auto move_ends = [&](u64 width) {
    move(0, width);
    move(bytes - width, width);
  };
  if (from == nullptr) {
    for (u64 i = 0; i < bytes; ++i) to[i] = 0;
    return;
  }
  if (bytes == sizeof(Unit)) return move(0, sizeof(Unit));
  if (bytes >= 64 && passes_caches) return block.copy_once(to, from, bytes);
  if (bytes > 64) return move(0, bytes);
  if (bytes >= 32) return move_ends(32);
  if (bytes >= 16) return move_ends(16);
  if (bytes >= 8) return move_ends(8);
  if (bytes >= 4) return move_ends(4);
  move_ends(2);
}

// The block copies `count` consecutive units to rows that are `to_stride` bytes apart, starting `skip` units
// into the row at `to`. source_of(row) is the address of that row's bytes, or null for zeros.
template <class Unit, int Depth, block B, class SourceOf>
COLWARP_DEVICE void move_units(B block, u8* to, i64 to_stride, u32 row_units, u32 skip, i64 count,
                               SourceOf source_of, bool passes_caches = false) {
  if constexpr (B::threads == 1) {
    if (row_units == 1) {  // with a constant width, each row is one load and one store
      for (u32 row = 0; row < count; ++row) {
        const auto* from = static_cast<const u8*>(static_cast<const void*>(source_of(row)));
        move_alone<Unit>(block, to + row * to_stride, from, sizeof(Unit), false);
      }
      return;
    }
    for (u32 row = 0; count > 0; ++row, skip = 0) {
      const i64 units = min<i64>(row_units - skip, count);
      const auto* from = static_cast<const u8*>(static_cast<const void*>(source_of(row)));
      const u64 first = skip * sizeof(Unit);
      move_alone<Unit>(block, to + row * to_stride + first, from == nullptr ? nullptr : from + first,
                       units * sizeof(Unit), passes_caches);
      count -= units;
    }
    return;
  }
  struct cursor {
    u32 row, unit;
  };
  const cursor step{B::threads / row_units, B::threads % row_units};
  const auto advance = [&](cursor& at) {
    at = {at.row + step.row, at.unit + step.unit};
    if (at.unit >= row_units) at = {at.row + 1, at.unit - row_units};
  };
  cursor reading{(skip + block.thread()) / row_units, (skip + block.thread()) % row_units};
  cursor writing = reading;

  for (i64 left = count - block.thread(); left > 0; left -= Depth * B::threads) {
    Unit held[Depth];
    COLWARP_UNROLL
    for (int i = 0; i < Depth; ++i, advance(reading)) {
      const void* from = i * B::threads < left ? source_of(reading.row) : nullptr;
      held[i] = from == nullptr ? Unit{} : static_cast<const Unit*>(from)[reading.unit];
    }
    COLWARP_UNROLL
    for (int i = 0; i < Depth; ++i, advance(writing)) {
      if (i * B::threads < left)
        reinterpret_cast<Unit*>(to + writing.row * to_stride)[writing.unit] = held[i];
    }
  }
}

// The 16 bytes that start `shift` bytes into `first` and run on into `second`.
COLWARP_DEVICE bytes16 realign(bytes16 first, bytes16 second, int shift) {
  const bool skips_word = shift >= 8;
  const u64 a = skips_word ? first.high : first.low;
  const u64 b = skips_word ? second.low : first.high;
  const u64 c = skips_word ? second.high : second.low;
  const int bits = shift % 8 * 8;
  return {a >> bits | b << 1 << (63 - bits), b >> bits | c << 1 << (63 - bits)};
}

// A warp copies bytes between any two addresses in aligned 16-byte steps, and reads nothing outside them.
// A null `from` gives zeros.
template <block B>
COLWARP_DEVICE void move_bytes(B block, u8* to, const u8* from, int count, bool passes_caches = false) {
  if constexpr (B::warp_width == 1) return move_alone<u8>(block, to, from, count, passes_caches);
  if (from == nullptr) {
    for (int i = block.lane(); i < count; i += B::warp_width) to[i] = 0;
    return;
  }
  constexpr int width = sizeof(bytes16);
  constexpr int depth = 4;
  const int shift = static_cast<int>((address_of(from) - address_of(to)) % width);
  int head = static_cast<int>((0 - address_of(to)) % width);
  head = min(head < shift ? head + width : head, count);
  const int vectors = max(count - head - (width - shift) % width, 0) / width;
  const int body = vectors * width;
  const auto* source = reinterpret_cast<const bytes16*>(from + head - shift);
  auto* destination = reinterpret_cast<bytes16*>(to + head);

  for (int first = block.lane(); first < vectors; first += depth * B::warp_width) {
    bytes16 low[depth] = {};
    bytes16 high[depth] = {};
    COLWARP_UNROLL
    for (int i = 0; i < depth; ++i) {
      const int v = first + i * B::warp_width;
      if (v < vectors) low[i] = source[v];
      if (v < vectors && shift != 0) high[i] = source[v + 1];
    }
    COLWARP_UNROLL
    for (int i = 0; i < depth; ++i) {
      const int v = first + i * B::warp_width;
      if (v < vectors) destination[v] = realign(low[i], high[i], shift);
    }
  }
  for (int i = block.lane(); i < count - body; i += B::warp_width) {
    const int at = i < head ? i : i + body;
    to[at] = from[at];
  }
}

}  // namespace colwarp::detail
