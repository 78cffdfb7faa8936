#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <cstring>
#include <mutex>

#include "backends/gpu/post_to_host.hpp"
#include "backends/gpu/runtime.hpp"
#include "core/host/streaming_copy.hpp"
#include "core/host/thread_pool.hpp"

namespace colwarp::detail {

// Moves pageable memory through two pinned chunks, so that the host copies one while the bus carries the
// other.
template <class Runtime>
class pinned_ring {
 public:
  using stream_type = COLWARP_GPU(Stream_t);
  using pinned_memory = runtime_handle<void*, Runtime::free_pinned>;

  void upload(u8* to, const u8* from, i64 bytes, stream_type stream) {
    const std::lock_guard lock(mutex_);
    for (i64 done = 0; done < bytes; done += chunk_bytes) {
      const i64 size = min(chunk_bytes, bytes - done);
      u8* pinned = reserve(size, stream);
      (suits_one_core(size) ? streaming_copy : copy_on_many_cores)(pinned, from + done, size);
      check_status<Runtime>(
          COLWARP_GPU(MemcpyAsync)(to + done, pinned, size, COLWARP_GPU(MemcpyHostToDevice), stream),
          "upload");
    }
  }

  void download(u8* to, const u8* from, i64 bytes, stream_type stream) {
    const std::lock_guard lock(mutex_);
    const u8* arrived = nullptr;
    for (i64 done = 0; done < bytes; done += chunk_bytes) {
      const i64 size = min(chunk_bytes, bytes - done);
      // Each piece but the last fills a chunk, so the next one goes to the other.
      u8* pinned = reserve(size, stream);
      check_status<Runtime>(
          COLWARP_GPU(MemcpyAsync)(pinned, from + done, size, COLWARP_GPU(MemcpyDeviceToHost), stream),
          "download");
      if (arrived != nullptr) copy_on_many_cores(to + done - chunk_bytes, arrived, chunk_bytes);
      check_status<Runtime>(COLWARP_GPU(StreamSynchronize)(stream), "download");
      if (done + size == bytes) copy_on_many_cores(to + done, pinned, size);
      arrived = pinned;
    }
  }

  // For up to post_to_host::most_bytes.
  template <executor E>
  void download_few(E& device, u8* to, const u8* from, i64 bytes) {
    constexpr int per_word = post_to_host::bytes_per_word;
    const std::lock_guard lock(mutex_);
    const i64 size = divide_up(bytes, per_word);
    auto* words = reinterpret_cast<u64*>(reserve(size * i64{sizeof(u64)}, device.stream()));
    std::fill_n(words, size, 0);
    launch_each(device, size, post_to_host{from, bytes, words});
    // The runtime takes over a long wait, since it may sleep, and it hears of a kernel's failure.
    if (!arrive_soon(words, size))
      check_status<Runtime>(COLWARP_GPU(StreamSynchronize)(device.stream()), "download");
    for (i64 i = 0; i < bytes; ++i) to[i] = static_cast<u8>(words[i / per_word] >> (i % per_word * 8));
  }

  // Uploads may still read it, so wait for the stream before it goes. The next transfer pins anew.
  pinned_memory take_memory() {
    const std::lock_guard lock(mutex_);
    used_ = 0;
    return std::move(memory_);
  }

 private:
  static constexpr i64 chunk_bytes = i64{16} << 20;

  static constexpr i64 share_bytes = i64{512} << 10;  // of a core, at a time

  static bool suits_one_core(i64 bytes) { return bytes <= 2 * share_bytes; }

  // The bus is several times faster than one core's copy.
  static void copy_on_many_cores(u8* to, const u8* from, i64 bytes) {
    if (suits_one_core(bytes)) return static_cast<void>(std::memcpy(to, from, bytes));
    thread_pool::get().run(divide_up(bytes, share_bytes), [&](i64 index) {
      const i64 first = index * share_bytes;
      std::memcpy(to + first, from + first, min(share_bytes, bytes - first));
    });
  }

  static bool arrive_soon(u64* words, i64 size) {
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::milliseconds(2);
    for (i64 seen = 0; seen < size;) {
      if (std::atomic_ref(words[seen]).load(std::memory_order_acquire) != 0) {
        ++seen;
      } else if (std::chrono::steady_clock::now() > deadline) {
        return false;
      }
    }
    return true;
  }

  // Small transfers share a chunk, so they wait only when the ring comes round.
  u8* reserve(i64 size, stream_type stream) {
    if (!memory_) {
      void* memory = nullptr;
      check_status<Runtime>(Runtime::allocate_pinned(&memory, 2 * chunk_bytes), "pin host memory");
      memory_.reset(memory);
    }
    if (used_ + size > chunk_bytes) {
      drained_[current_].record(stream);
      drained_[1 - current_].wait();
      current_ = 1 - current_;
      used_ = 0;
    }
    u8* place = static_cast<u8*>(memory_.get()) + current_ * chunk_bytes + used_;
    used_ += round_up(size, 256);
    return place;
  }

  std::mutex mutex_;
  pinned_memory memory_;
  std::array<stream_event<Runtime>, 2> drained_;
  int current_ = 0;
  i64 used_ = 0;
};

}  // namespace colwarp::detail
