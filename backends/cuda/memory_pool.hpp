#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <cstdlib>
#include <mutex>
#include <thread>

#include "backends/gpu/block_cache.hpp"
#include "backends/gpu/runtime.hpp"
#include "backends/gpu/spare_blocks.hpp"

namespace colwarp::detail {

// CUDA's stream-ordered pool, which keeps what is freed until `release`.
//
// The driver gives back only memory whose free the host has seen to end. `release` cannot ask the stream,
// since another thread may begin to capture it at any moment, so frees leave an event behind for it.
template <class Runtime>
class cuda_memory_pool {
 public:
  // Some virtual GPUs have no pools.
  static void require_support(int device) {
    int has_pools = 0;
    check_status<Runtime>(cudaDeviceGetAttribute(&has_pools, cudaDevAttrMemoryPoolsSupported, device),
                          "query the device");
    if (has_pools == 0) fail(error_kind::backend, Runtime::name, "device ", device, " has no memory pools");
  }

  cuda_memory_pool(cudaStream_t stream, int device) : stream_(stream) {
    require_support(device);
    pool_ = create_pool(device);
    // The per-thread stream is another one in each thread, and compute-sanitizer must see every block's life.
    if (stream != cudaStreamPerThread && std::getenv("COLWARP_NO_SPARE_BLOCKS") == nullptr)
      small_pool_ = create_pool(device);
  }
  cuda_memory_pool(const cuda_memory_pool&) = delete;
  cuda_memory_pool& operator=(const cuda_memory_pool&) = delete;
  ~cuda_memory_pool() { free_spares(); }

  void* allocate(i64 bytes) {
    ++allocations_;
    if (!is_small(bytes)) return allocate_from(pool_.get(), max<i64>(bytes, 1));
    void* spare = spares_.take(block_size_class(bytes));
    return spare != nullptr ? spare : allocate_from(small_pool_.get(), block_size_class(bytes));
  }

  void deallocate(void* memory, i64 bytes) {
    if (!is_small(bytes)) return give_back(memory, bytes);
    for (const auto& [size, block] : spares_.keep(memory, block_size_class(bytes))) give_back(block, size);
  }

  // The stream must not be in a capture.
  void free_spares() {
    for (const auto& [size, block] : spares_.take_all()) give_back(block, size);
  }

  // With 0 the caller has waited for the stream, if that is allowed.
  void release(i64 keep_bytes) {
    if (observe_frees() || keep_bytes == 0 || falls_idle()) trim(keep_bytes);
  }

 private:
  using pool_handle = runtime_handle<cudaMemPool_t, cudaMemPoolDestroy>;

  static constexpr i64 large_bytes = i64{64} << 20;

  static pool_handle create_pool(int device) {
    cudaMemPoolProps properties = {};
    properties.allocType = cudaMemAllocationTypePinned;
    properties.location = {cudaMemLocationTypeDevice, device};
    cudaMemPool_t created = nullptr;
    check_status<Runtime>(cudaMemPoolCreate(&created, &properties), "create a memory pool");
    pool_handle pool(created);
    // By default a pool hands its memory back at every wait, and the next call pays to get it again.
    std::uint64_t keep_all = UINT64_MAX;
    check_status<Runtime>(cudaMemPoolSetAttribute(created, cudaMemPoolAttrReleaseThreshold, &keep_all),
                          "create a memory pool");
    return pool;
  }

  bool is_small(i64 bytes) const { return small_pool_ && bytes <= spare_blocks::largest; }

  void* allocate_from(cudaMemPool_t pool, i64 bytes) {
    void* memory = nullptr;
    const cudaError_t status = cudaMallocFromPoolAsync(&memory, bytes, pool, stream_);
    if (status == cudaErrorMemoryAllocation) trim(0);
    check_status<Runtime>(status, "allocate ", bytes, " bytes");
    return memory;
  }

  void give_back(void* memory, i64 bytes) {
    static_cast<void>(cudaFreeAsync(memory, stream_));
    const std::lock_guard lock(mutex_);
    // Small calls would feel an event at every free. The frees just after a large one get theirs, since they
    // may share its pages.
    if (bytes >= large_bytes) frees_to_mark_ = 16;
    unmarked_bytes_ += bytes;
    if (frees_to_mark_ > 0 || unmarked_bytes_ >= large_bytes) mark_frees();
  }

  void mark_frees() {
    frees_to_mark_ = max(frees_to_mark_ - 1, 0);
    unmarked_bytes_ = 0;
    cudaEvent_t created = nullptr;
    if (!last_free_ && cudaEventCreateWithFlags(&created, cudaEventDisableTiming) == cudaSuccess)
      last_free_.reset(created);
    // Asking about an event that a capture has taken in would end that capture.
    is_marked_ = last_free_ && cudaEventRecord(last_free_.get(), stream_) == cudaSuccess &&
                 !is_capturing<Runtime>(stream_);
  }

  // Whether the marked frees have ended. It does not block.
  bool observe_frees() {
    const std::lock_guard lock(mutex_);
    if (!is_marked_) return true;
    if (cudaEventQuery(last_free_.get()) == cudaErrorNotReady) return false;
    static_cast<void>(cudaEventSynchronize(last_free_.get()));  // a query alone does not tell the pool
    is_marked_ = false;
    return true;
  }

  // Waits for the marked frees, and gives up if a call comes by then or just after. A loop of long calls thus
  // keeps its memory.
  bool falls_idle() {
    const i64 before = allocations_;
    for (int quiet_ticks = 0; quiet_ticks < 20; quiet_ticks = observe_frees() ? quiet_ticks + 1 : 0) {
      std::this_thread::sleep_for(std::chrono::milliseconds(10));
      if (allocations_ != before) return false;
    }
    return true;
  }

  // The driver's bound counts the memory in use as well.
  void trim(i64 keep_bytes) {
    std::uint64_t used = 0;
    if (keep_bytes > 0)
      static_cast<void>(cudaMemPoolGetAttribute(pool_.get(), cudaMemPoolAttrUsedMemCurrent, &used));
    static_cast<void>(cudaMemPoolTrimTo(pool_.get(), used + keep_bytes));
    if (small_pool_) static_cast<void>(cudaMemPoolTrimTo(small_pool_.get(), 0));
  }

  cudaStream_t stream_;
  pool_handle pool_;
  pool_handle small_pool_;  // apart, so that no spare block holds on to the pages of large ones
  spare_blocks spares_;
  std::atomic<i64> allocations_ = 0;

  std::mutex mutex_;
  runtime_handle<cudaEvent_t, cudaEventDestroy> last_free_;
  bool is_marked_ = false;
  int frees_to_mark_ = 0;
  i64 unmarked_bytes_ = 0;
};

}  // namespace colwarp::detail
