#pragma once

#include "kernels/device/prelude.hpp"

// Compilers for GPUs read this file too, and do not know the host's instructions.
#if defined(__x86_64__) && !defined(__device__)
#define COLWARP_X86_64 1
#else
#define COLWARP_X86_64 0
#endif

namespace colwarp::detail {

inline constexpr i64 cache_line = 64;

// Stores that do not fetch the lines that they replace. That pays only for whole lines, so copies that follow
// each other are joined first.
class streamed_stores {
 public:
  void copy(u8* to, const u8* from, i64 bytes) {
    if (to != to_ + held_) {
      flush();
      to_ = to;
    }
    while (bytes > 0) {
      const i64 room = capacity - static_cast<i64>(address_of(to_) % cache_line) - held_;
      const i64 count = min(bytes, room);
      if (held_ == 0 && count == room) {
        store(to_, from, count);
        to_ += count;
      } else {
        __builtin_memcpy(bytes_ + held_, from, count);
        held_ += count;
        if (count == room) flush();
      }
      from += count;
      bytes -= count;
    }
  }

  // After this, other threads see the stores as they do any others.
  void finish() {
    if (to_ == nullptr) return;
    flush();
#if COLWARP_X86_64
    asm volatile("sfence" ::: "memory");
#endif
  }

 private:
  static constexpr i64 capacity = 2048;

  void flush() {
    if (held_ != 0) store(to_, bytes_, held_);
    to_ += held_;
    held_ = 0;
  }

  static void store(u8* to, const u8* from, i64 bytes) {
    i64 done = 0;
#if COLWARP_X86_64
    using vector = u64 __attribute__((vector_size(16)));
    done = min(static_cast<i64>((0 - address_of(to)) % cache_line), bytes);
    if (done != 0) __builtin_memcpy(to, from, done);
    for (; done + cache_line <= bytes; done += cache_line) {
      for (i64 i = done; i < done + cache_line; i += sizeof(vector)) {
        vector moved;
        __builtin_memcpy(&moved, from + i, sizeof moved);
        asm volatile("movntdq %1, %0" : "=m"(*reinterpret_cast<vector*>(to + i)) : "x"(moved));
      }
    }
#endif
    if (done != bytes) __builtin_memcpy(to + done, from + done, bytes - done);
  }

  u8* to_ = nullptr;  // where the bytes that are held go
  i64 held_ = 0;
  alignas(cache_line) u8 bytes_[capacity];
};

}  // namespace colwarp::detail
