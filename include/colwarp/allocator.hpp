#pragma once

#include <cstdint>

namespace colwarp {

// The caller's source of device memory, for results and scratch alike. Several threads may call it at once.
// It must not call the context that it serves.
class allocator {
 public:
  virtual ~allocator() = default;

  // At least one byte, aligned to 256, and ready for work that is queued on `stream` from now on. The stream
  // is null on the host. When there is no room, it returns null or throws.
  virtual void* allocate(std::int64_t bytes, void* stream) = 0;
  // Work that is queued on `stream` may still be using the memory.
  virtual void deallocate(void* memory, std::int64_t bytes, void* stream) noexcept = 0;
};

}  // namespace colwarp
