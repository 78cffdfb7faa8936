// The device memory of a CUDA or HIP stream.
#pragma once

#include <atomic>
#include <optional>

#include "backends/gpu/graph_memory.hpp"
#include "backends/gpu/runtime.hpp"
#include "core/host/callers_memory.hpp"
#include "core/host/memory_meter.hpp"

namespace colwarp::detail {

// It comes from the caller's allocator, or else from a pool. The stream's device must be current.
template <class Runtime>
class stream_memory {
 public:
  using stream_type = COLWARP_GPU(Stream_t);

  stream_memory(stream_type stream, int device, std::shared_ptr<allocator> source)
      : stream_(stream), callers_(std::move(source)) {
    if (!callers_) pool_.emplace(stream, device);
  }
  stream_memory(const stream_memory&) = delete;
  stream_memory& operator=(const stream_memory&) = delete;
  ~stream_memory() { free_each(graphs_.take_all()); }

  void* allocate(i64 bytes) {
    if (is_capturing<Runtime>(stream_)) return allocate_for_graph(bytes);
    collect_from_graphs();
    void* memory = callers_ ? allocate_from_caller(bytes) : allocate_from_pool(bytes);
    usage_.add(bytes);
    return memory;
  }

  void deallocate(void* memory, i64 bytes) {
    if constexpr (Runtime::has_graphs) {
      // A capture that has failed makes no graph, so there is nobody to tell.
      if (is_capturing<Runtime>(stream_))
        static_cast<void>(Runtime::give_to_graph(stream_, graphs_.claim(memory, bytes)));
    }
    if (!graphs_.release(memory)) free_now(memory, bytes);
  }

  // A call that ran out may have left the card's whole memory in the pool, which can give back only what a
  // wait has shown to be free.
  void after_wait() {
    if (has_run_out_.exchange(false)) release(0);
  }

  // Queues the frees that have been put off. The stream must not be in a capture.
  void free_unused() {
    collect_from_graphs();
    if (pool_) pool_->free_spares();
  }

  void release(i64 keep_bytes) {
    if (pool_) pool_->release(keep_bytes);
  }

  memory_meter& usage() { return usage_; }

 private:
  void collect_from_graphs() { free_each(graphs_.take_unused()); }

  void* allocate_from_caller(i64 bytes) {
    void* memory = callers_.allocate(bytes, stream_);
    if constexpr (requires { Runtime::refuses_memory(memory); }) {
      if (Runtime::refuses_memory(memory)) {
        callers_.deallocate(memory, bytes, stream_);
        fail(error_kind::value, "allocate",
             "the allocator gave managed memory, in which this card cannot add floats. Use hipMalloc");
      }
    }
    return memory;
  }

  void* allocate_from_pool(i64 bytes) {
    try {
      return pool_->allocate(bytes);
    } catch (const error& refusal) {
      if (refusal.kind() == error_kind::memory) has_run_out_ = true;
      throw;
    }
  }

  void* allocate_for_graph(i64 bytes) {
    if constexpr (Runtime::has_graphs) {
      void* memory = callers_ ? callers_.allocate(bytes, stream_) : nullptr;
      if (!callers_) {
        check_status<Runtime>(Runtime::allocate_beside_graph(&memory, max<i64>(bytes, 1)), "allocate ", bytes,
                              " bytes");
      }
      usage_.add(bytes);
      const auto status = Runtime::give_to_graph(stream_, graphs_.claim(memory, bytes));
      if (status != COLWARP_GPU(Success)) graphs_.release(memory);
      check_status<Runtime>(status, "add to the graph");
      return memory;
    } else {
      refuse_capture<Runtime>();
    }
  }

  void free_now(void* memory, i64 bytes) {
    const relaxed_capture_scope<Runtime> relaxed;
    callers_ ? callers_.deallocate(memory, bytes, stream_) : pool_->deallocate(memory, bytes);
    usage_.add(-bytes);
  }
  void free_each(const graph_memory::blocks& blocks) {
    for (const auto& [memory, bytes] : blocks) free_now(memory, bytes);
  }

  stream_type stream_;
  callers_memory callers_;
  std::optional<typename Runtime::memory_pool> pool_;
  std::atomic<bool> has_run_out_ = false;
  graph_memory graphs_;
  memory_meter usage_;
};

}  // namespace colwarp::detail
