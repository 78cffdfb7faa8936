#pragma once

#include <bit>
#include <map>
#include <mutex>

#include "kernels/device/prelude.hpp"

namespace colwarp::detail {

// Blocks of about one size stand in for each other, and waste at most a sixteenth.
inline i64 block_size_class(i64 bytes) {
  const auto step = static_cast<i64>(std::bit_floor(static_cast<u64>(bytes)) / 16);
  return round_up(max<i64>(bytes, 1), max<i64>(step, 512));
}

// A caching allocator for one stream. A freed block may serve the next allocation at once, since the stream
// runs its new user after its old one. Heap is the runtime's plain allocator:
//
//   static void* allocate(i64 bytes);  // null if there is no room
//   static void free(void* memory);    // waits for the work that is queued, so no lock is held around it
template <class Heap>
class block_cache {
 public:
  block_cache() = default;
  block_cache(const block_cache&) = delete;
  block_cache& operator=(const block_cache&) = delete;
  ~block_cache() { release(0); }

  // Null if there is no room even with the cache emptied.
  void* allocate(i64 bytes) {
    if (bytes > largest_block) return nullptr;
    const i64 size = block_size_class(bytes);
    std::unique_lock lock(mutex_);
    if (const auto found = cached_.find(size); found != cached_.end()) {
      cached_bytes_ -= size;
      count_in_use(size);
      return cached_.extract(found).mapped();
    }
    // Sizes that never come again must not fill the card.
    const i64 most_cached = max(4 * peak_bytes_, i64{1} << 30);
    lock.unlock();
    release(most_cached);

    void* memory = Heap::allocate(size);
    if (memory == nullptr) {
      release(0);
      memory = Heap::allocate(size);
    }
    lock.lock();
    if (memory != nullptr) count_in_use(size);
    return memory;
  }

  void deallocate(void* memory, i64 bytes) {
    const i64 size = block_size_class(bytes);
    const std::lock_guard lock(mutex_);
    cached_.emplace(size, memory);
    cached_bytes_ += size;
    used_bytes_ -= size;
  }

  // Frees the largest blocks until at most `keep_bytes` are cached.
  void release(i64 keep_bytes) {
    blocks surplus;
    {
      const std::lock_guard lock(mutex_);
      while (cached_bytes_ > keep_bytes && !cached_.empty()) {
        const auto largest = std::prev(cached_.end());
        cached_bytes_ -= largest->first;
        surplus.insert(cached_.extract(largest));
      }
    }
    for (const auto& [size, memory] : surplus) Heap::free(memory);
  }

 private:
  using blocks = std::multimap<i64, void*>;  // by size

  static constexpr i64 largest_block = i64{1} << 56;  // so that rounding cannot overflow

  void count_in_use(i64 size) {
    used_bytes_ += size;
    peak_bytes_ = max(peak_bytes_, used_bytes_);
  }

  std::mutex mutex_;
  blocks cached_;
  i64 cached_bytes_ = 0;
  i64 used_bytes_ = 0;
  i64 peak_bytes_ = 0;
};

}  // namespace colwarp::detail
