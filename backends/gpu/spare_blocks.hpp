#pragma once

#include <map>
#include <mutex>
#include <utility>

#include "kernels/device/prelude.hpp"

namespace colwarp::detail {

// Small blocks that one stream has freed, for its next allocations. A call on few rows would otherwise spend
// as long in the driver's pool as in its launches.
class spare_blocks {
 public:
  using blocks = std::multimap<i64, void*>;  // by size

  static constexpr i64 largest = i64{2} << 20;
  static constexpr i64 most_bytes = i64{64} << 20;

  // Null if there is none of this size.
  void* take(i64 size) {
    const std::lock_guard lock(mutex_);
    const auto found = blocks_.find(size);
    if (found == blocks_.end()) return nullptr;
    bytes_ -= size;
    return blocks_.extract(found).mapped();
  }

  // Returns the blocks that must now be freed. Once there are too many, all go, since most are then of sizes
  // that are no longer asked for.
  blocks keep(void* memory, i64 size) {
    const std::lock_guard lock(mutex_);
    blocks_.emplace(size, memory);
    bytes_ += size;
    return bytes_ > most_bytes ? emptied() : blocks{};
  }

  blocks take_all() {
    const std::lock_guard lock(mutex_);
    return emptied();
  }

 private:
  blocks emptied() {
    bytes_ = 0;
    return std::exchange(blocks_, {});
  }

  std::mutex mutex_;
  blocks blocks_;
  i64 bytes_ = 0;
};

}  // namespace colwarp::detail
