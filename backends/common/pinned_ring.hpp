#pragma once

#include <array>
#include <cstring>
#include <mutex>

#include "backends/common/gpu_runtime.hpp"
#include "kernels/device/prelude.hpp"

namespace colwarp::detail {

// Moves pageable memory through two pinned chunks, so that the host copies one while the bus carries the
// other.
template <class Runtime>
class pinned_ring {
 public:
  using stream_type = COLWARP_GPU(Stream_t);

  void upload(u8* to, const u8* from, i64 bytes, stream_type stream) {
    const std::lock_guard lock(mutex_);
    for (i64 done = 0; done < bytes; done += chunk_bytes) {
      const i64 size = min(chunk_bytes, bytes - done);
      u8* pinned = reserve(size, stream);
      std::memcpy(pinned, from + done, size);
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
      if (arrived != nullptr) std::memcpy(to + done - chunk_bytes, arrived, chunk_bytes);
      check_status<Runtime>(COLWARP_GPU(StreamSynchronize)(stream), "download");
      if (done + size == bytes) std::memcpy(to + done, pinned, size);
      arrived = pinned;
    }
  }

 private:
  static constexpr i64 chunk_bytes = i64{4} << 20;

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
  runtime_handle<void*, Runtime::free_pinned> memory_;
  std::array<stream_event<Runtime>, 2> drained_;
  int current_ = 0;
  i64 used_ = 0;
};

}  // namespace colwarp::detail
