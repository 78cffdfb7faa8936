#pragma once

#include "kernels/device/prelude.hpp"

// Compilers for GPUs read this file too, and do not know the host's instructions.
#if defined(__x86_64__) && !defined(__CUDACC__) && !defined(__HIP__)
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
    i64 done = 0;
    if (held_ + bytes > capacity - cache_line) {
      const i64 head = min(bytes_to_line(to), bytes);
      hold(from, head);
      flush();
      done = head + (bytes - head) / cache_line * cache_line;
      store(to_, from + head, done - head);
      to_ = to + done;
    }
    hold(from + done, bytes - done);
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

  static i64 bytes_to_line(const u8* at) { return static_cast<i64>((0 - address_of(at)) % cache_line); }

  void hold(const u8* from, i64 bytes) {
    __builtin_memcpy(bytes_ + held_, from, bytes);
    held_ += bytes;
  }

  void flush() {
    if (held_ != 0) store(to_, bytes_, held_);
    to_ += held_;
    held_ = 0;
  }

  static void store(u8* to, const u8* from, i64 bytes) {
    i64 done = 0;
#if COLWARP_X86_64
    using vector = u64 __attribute__((vector_size(16)));
    done = min(bytes_to_line(to), bytes);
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
