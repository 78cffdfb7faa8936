// What the backends that run on the host share. Their calls finish before they return.
#pragma once

#include <atomic>
#include <bit>
#include <cstdlib>
#include <cstring>
#include <thread>

#include "backends/common/memory_meter.hpp"
#include "colwarp/error.hpp"
#include "colwarp/location.hpp"
#include "kernels/device/executor.hpp"

namespace colwarp::detail {

// The threads of one block share an operating-system thread, so only device-wide atomics need to be atomic.
template <class Block, int Threads, int Items, int WarpWidth>
struct host_block : block_defaults<Block, Threads, Items, WarpWidth> {
  int count_ones(u64 bits) const { return std::popcount(bits); }
  int leading_zeros(u64 bits) const { return std::countl_zero(bits); }

  template <class T>
  T atomic_add(T* at, T value, scope seen_by) const {
    return update(at, seen_by, [=](T old) { return old + value; });
  }
  template <class T>
  T atomic_max(T* at, T value, scope seen_by) const {
    return update(at, seen_by, [=](T old) { return max(old, value); });
  }
  template <class T>
  T atomic_or(T* at, T value, scope seen_by) const {
    return update(at, seen_by, [=](T old) { return old | value; });
  }
  template <class T>
  T atomic_compare_exchange(T* at, T expected, T desired, scope seen_by) const {
    return update(at, seen_by, [=](T old) { return old == expected ? desired : old; });
  }

  template <class T>
  void store_release(T* at, T value) const {
    std::atomic_ref(*at).store(value, std::memory_order_release);
  }
  template <class T>
  T load_acquire(T* at) const {
    return std::atomic_ref(*at).load(std::memory_order_acquire);
  }
  template <class T>
  void store_relaxed(T* at, T value) const {
    std::atomic_ref(*at).store(value, std::memory_order_relaxed);
  }
  template <class T>
  T load_relaxed(T* at) const {
    return std::atomic_ref(*at).load(std::memory_order_relaxed);
  }

  // Kernels pick the unit of a load by alignment, whatever type the memory holds.
  bytes16 load_once(const bytes16* from) const {
    bytes16 value;
    std::memcpy(&value, from, sizeof value);
    return value;
  }

 private:
  template <class T, class Change>
  T update(T* at, scope seen_by, Change change) const {
    if (seen_by == scope::block) {
      const T old = *at;
      *at = change(old);
      return old;
    }
    T old = load_relaxed(at);
    while (!std::atomic_ref(*at).compare_exchange_weak(old, change(old), std::memory_order_relaxed)) {
    }
    return old;
  }
};

class host_executor {
 public:
  struct event {
    bool is_done() const { return true; }
    void wait() const {}
  };

  void* allocate(i64 bytes) {
    void* memory = allocate_mapped(bytes);
    usage_.add(bytes);
    return memory;
  }
  void deallocate(void* memory, i64 bytes) {
    deallocate_mapped(memory);
    usage_.add(-bytes);
  }

  void* allocate_mapped(i64 bytes) {
    void* memory = nullptr;
    if (posix_memalign(&memory, 256, max<i64>(bytes, 1)) != 0) {
      fail(error_kind::memory, "allocate", "the host has no room for ", bytes, " bytes");
    }
    return memory;
  }
  void deallocate_mapped(void* memory) { std::free(memory); }

  void copy(void* to, const void* from, i64 bytes) {
    if (bytes != 0) std::memcpy(to, from, bytes);
  }
  void upload(void* to, const void* from, i64 bytes) { copy(to, from, bytes); }
  void download(void* to, const void* from, i64 bytes) { copy(to, from, bytes); }
  void fill(void* to, u8 byte, i64 bytes) {
    if (bytes != 0) std::memset(to, byte, bytes);
  }

  event record() { return {}; }
  void wait() {}
  void wait_for_event(void*) {}
  void order_before(void*) {}
  void* stream() const { return nullptr; }

  location where() const { return {}; }
  memory_meter& usage() { return usage_; }

 private:
  memory_meter usage_;
};

}  // namespace colwarp::detail
