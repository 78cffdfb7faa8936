// Text and bytes as kernels read them.
#pragma once

#include "kernels/collective/bitmap.hpp"

namespace colwarp::detail {

// The bytes of one row.
struct text {
  const u8* bytes;
  i64 size;
  span<const u8> buffer;  // what may be read around them

  COLWARP_DEVICE u8 operator[](i64 index) const { return bytes[index]; }

  COLWARP_DEVICE bool operator==(const text& other) const {
    if (size != other.size) return false;
    for (i64 index = 0; 8 * index < size; ++index) {
      if (word(index) != other.word(index)) return false;
    }
    return true;
  }

  // The `count` bytes from `first` on, 1 to 8 of them, with the earliest lowest and zeros above. Aligned
  // loads serve all but the ends of a buffer, which has no padding.
  COLWARP_DEVICE u64 load(i64 first, int count) const {
    const u8* from = bytes + first;
    const int skip = static_cast<int>(address_of(from) % 8);
    const u8* aligned = from - skip;
    const bool straddles = skip + count > 8;
    u64 word = 0;
    if (aligned >= buffer.data && aligned + (straddles ? 16 : 8) <= buffer.data + buffer.size) {
      word = load_aligned(aligned) >> (8 * skip);
      if (straddles) word |= load_aligned(aligned + 8) << (64 - 8 * skip);
      return word & (~u64{0} >> (64 - 8 * count));
    }
    COLWARP_LOOP
    for (int i = 0; i < count; ++i) word |= u64{from[i]} << (8 * i);
    return word;
  }

  // Bytes 8 i to 8 i + 7, with zeros past the end.
  COLWARP_DEVICE u64 word(i64 index) const {
    const i64 rest = size - 8 * index;
    return rest <= 0 ? 0 : load(8 * index, static_cast<int>(min<i64>(rest, 8)));
  }

  // Words 0 and 1 of at most 15 bytes, with fewer instructions. They pass by the caches, which a hash table
  // needs more.
  template <block B>
  COLWARP_DEVICE bytes16 short_words(B block) const {
    const int skip = static_cast<int>(address_of(bytes) % 8);
    const u8* aligned = bytes - skip;
    if (aligned < buffer.data || aligned + 24 > buffer.data + buffer.size) return {word(0), word(1)};
    const auto load = [&](int index) {
      return block.load_once(reinterpret_cast<const u64*>(aligned) + index);
    };
    const u64 middle = load(1);
    const u64 low = load(0) >> (8 * skip) | middle << 1 << (63 - 8 * skip);
    const u64 high = middle >> (8 * skip) | load(2) << 1 << (63 - 8 * skip);
    const u64 mask = (u64{1} << (8 * (size & 7))) - 1;
    return size < 8 ? bytes16{low & mask, 0} : bytes16{low, high & mask};
  }

  COLWARP_DEVICE text after(i64 first) const { return {bytes + first, size - first, buffer}; }

  COLWARP_DEVICE static u64 load_aligned(const u8* at) {
    u64 word;
    __builtin_memcpy(&word, __builtin_assume_aligned(at, sizeof word), sizeof word);
    return word;
  }
};

// Arrow's view of a string. Up to 12 bytes lie in the view itself, in place of the last three members.
struct string_view_entry {
  static constexpr int most_inline_bytes = 12;

  i32 size;
  u32 prefix;
  i32 buffer;
  i32 offset;
};

// A column of strings or bytes in any of Arrow's layouts, whose offsets and views have been checked.
struct text_view {
  const void* rows = nullptr;  // the offsets or the views, from row 0 on
  int row_bytes = 0;           // 4 or 8 for offsets, and 16 for views
  bitmap validity = {};
  i64 size = 0;
  span<const u8> bytes = {};                // with offsets
  span<const span<const u8>> buffers = {};  // with views

  COLWARP_DEVICE bool has_views() const { return row_bytes == sizeof(string_view_entry); }
  COLWARP_DEVICE i64 offset(i64 row) const {
    return row_bytes == 4 ? static_cast<const i32*>(rows)[row] : static_cast<const i64*>(rows)[row];
  }

  // The row must not be null, since a view there may be junk.
  COLWARP_DEVICE text operator[](i64 row) const {
    if (!has_views()) {
      const i64 begin = offset(row);
      return {bytes.data + begin, offset(row + 1) - begin, bytes};
    }
    const string_view_entry* view = static_cast<const string_view_entry*>(rows) + row;
    const auto* own = reinterpret_cast<const u8*>(view);
    if (view->size <= string_view_entry::most_inline_bytes)
      return {own + sizeof view->size, view->size, {own, sizeof *view}};
    const span<const u8> buffer = buffers[view->buffer];
    return {buffer.data + view->offset, view->size, buffer};
  }
};

}  // namespace colwarp::detail
