// What the backends that run on the host share. Their calls finish before they return.
#pragma once

#include <cstdlib>
#include <cstring>
#include <string>
#include <vector>

#include "colwarp/error.hpp"
#include "colwarp/location.hpp"
#include "core/host/callers_memory.hpp"
#include "core/host/host_room.hpp"
#include "core/host/memory_meter.hpp"
#include "kernels/device/kernel_check.hpp"

namespace colwarp::detail {

class host_executor {
 public:
  explicit host_executor(std::shared_ptr<allocator> source = {}) : callers_(std::move(source)) {}

  struct event {
    bool is_done() const { return true; }
    void wait() const {}
    void* get() const { return nullptr; }
  };

  void* allocate(i64 bytes) {
    void* memory = callers_ ? callers_.allocate(bytes, nullptr) : allocate_mapped(bytes);
    usage_.add(bytes);
    return memory;
  }
  void deallocate(void* memory, i64 bytes) {
    callers_ ? callers_.deallocate(memory, bytes, nullptr) : deallocate_mapped(memory);
    usage_.add(-bytes);
  }

  static void* allocate_mapped(i64 bytes) {
    void* memory = nullptr;
    if (!fits_the_host(bytes) || posix_memalign(&memory, 256, max<i64>(bytes, 1)) != 0) {
      fail(error_kind::memory, "allocate", "the host has no room for ", bytes, " bytes");
    }
    return memory;
  }
  static void deallocate_mapped(void* memory) { std::free(memory); }
  void release_memory(i64 /*keep_bytes*/ = 0) {}  // nothing is cached

  void copy(void* to, const void* from, i64 bytes) {
    if (bytes != 0) std::memcpy(to, from, bytes);
  }
  void upload(void* to, const void* from, i64 bytes) { copy(to, from, bytes); }
  void download(void* to, const void* from, i64 bytes) { copy(to, from, bytes); }
  void fill(void* to, u8 byte, i64 bytes) {
    if (bytes != 0) std::memset(to, byte, bytes);
  }

  std::string architecture() const { return {}; }
  std::vector<void*> load_image(const std::string&, const std::vector<std::string>&) { return {}; }

  event record() { return {}; }
  void wait() {}
  void wait_for_event(void*) {}
  void order_before(void*) {}
  void* stream() const { return nullptr; }
  bool is_capturing() const { return false; }
  static void exempt_thread_from_captures() {}
  void require_live_runtime() const {}

  void begin_range(const char*) {}
  void end_range() {}

  int device_count() const { return 1; }
  location where() const { return {}; }
  memory_meter& usage() { return usage_; }

 private:
  callers_memory callers_;
  memory_meter usage_;
};

}  // namespace colwarp::detail
