// The executor of CUDA and HIP.
#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "backends/gpu/pinned_ring.hpp"
#include "backends/gpu/stream_memory.hpp"

#include "colwarp/location.hpp"
#include "kernels/device/kernel_check.hpp"

namespace colwarp::detail {

template <class Runtime>
class stream_executor {
 public:
  using stream_type = COLWARP_GPU(Stream_t);
  using runtime = Runtime;
  using event = stream_event<Runtime>;

  // Borrows `stream`, or makes its own, on `device` or else the current one. Memory comes from `source`, or
  // else from a pool of its own.
  explicit stream_executor(std::optional<stream_type> stream = {}, std::optional<int> device = {},
                           std::shared_ptr<allocator> source = {})
      : devices_(count_devices()), device_(choose_device(device)) {
    const scope_type current(device_);
    check(current.status(), "use device ", device_);
    check(COLWARP_GPU(DeviceGetAttribute)(&multiprocessors_, Runtime::multiprocessor_count, device_),
          "query the device");
    check(Runtime::query_shared_bytes(&most_shared_bytes_, device_), "query the device");
    if (stream) {
      stream_ = *stream;
    } else {
      check(COLWARP_GPU(StreamCreateWithFlags)(&stream_, COLWARP_GPU(StreamNonBlocking)), "create a stream");
      own_stream_.reset(stream_);
    }
    memory_.emplace(stream_, device_, std::move(source));
  }

  stream_executor(const stream_executor&) = delete;
  stream_executor& operator=(const stream_executor&) = delete;
  ~stream_executor() {
    const scope_type current(device_);
    static_cast<void>(COLWARP_GPU(StreamSynchronize)(stream_));
    memory_.reset();
    ring_.take_memory().reset();
    own_stream_.reset();
  }

  // These three open no context.
  static int count_devices() {
    int devices = 0;
    check(COLWARP_GPU(GetDeviceCount)(&devices), "find a device");
    return devices;
  }
  // `device`, or else the current one.
  static int choose_device(std::optional<int> device) {
    const int devices = count_devices();
    int current = 0;
    check(COLWARP_GPU(GetDevice)(&current), "find a device");
    const int chosen = device.value_or(current);
    if (chosen < 0 || chosen >= devices)
      fail(error_kind::value, Runtime::name, "device is ", chosen, ", but this machine has ", devices);
    return chosen;
  }
  static std::string architecture_of(int device) { return Runtime::architecture(properties(device)); }

  template <class Kernel>
  void launch(const Kernel& kernel, i64 blocks) {
    launch_compiled(checked_entry<typename Runtime::entries, Kernel>(), &kernel, sized_bytes(kernel), blocks);
  }

  void launch_compiled(const compiled_kernel& code, const void* kernel, int sized_bytes, i64 blocks) {
    const bool starts_early = prepare(code);
    launch_grids(kernel, code.threads, blocks, [&](u32 grid, void** arguments) {
      return Runtime::launch_compiled(code, grid, arguments, sized_bytes, starts_early, stream_);
    });
  }

  // These three serve programs that are compiled at run time. An image stays loaded.
  std::string architecture() const { return Runtime::program_target(properties(device_)); }

  std::vector<void*> load_image(const std::string& image, const std::vector<std::string>& names) {
    const scope_type current(device_);
    typename Runtime::program program = nullptr;
    check(Runtime::load(&program, image.data()), "load a compiled function");
    std::vector<void*> entries(names.size());
    for (std::size_t i = 0; i < names.size(); ++i)
      check(Runtime::find(&entries[i], program, names[i].c_str()), "find ", names[i]);
    return entries;
  }

  void launch_entry(void* entry, const void* kernel, int threads, i64 blocks) {
    launch_grids(kernel, threads, blocks, [&](u32 grid, void** arguments) {
      return Runtime::launch(entry, grid, threads, arguments, stream_);
    });
  }

  template <class Kernel>
  i64 resident_blocks(const Kernel& kernel) const {
    return resident_blocks_of(checked_entry<typename Runtime::entries, Kernel>(), sized_bytes(kernel));
  }

  i64 resident_blocks_of(const compiled_kernel& code, int sized_bytes) const {
    prepare(code);
    const std::lock_guard lock(kernels_mutex_);
    int& each = blocks_per_multiprocessor_[{code.entry, sized_bytes}];
    if (each == 0) {
      const scope_type current(device_);
      check(COLWARP_GPU(OccupancyMaxActiveBlocksPerMultiprocessor)(&each, code.entry, code.threads,
                                                                   sized_bytes),
            "load a kernel");
      each = max(each, 1);
    }
    return i64{each} * multiprocessors_;
  }
  int most_shared_bytes() const { return most_shared_bytes_; }

  void* allocate(i64 bytes) {
    const scope_type current(device_);
    return memory_->allocate(bytes);
  }
  void deallocate(void* memory, i64 bytes) {
    const scope_type current(device_);
    memory_->deallocate(memory, bytes);
  }

  void* allocate_mapped(i64 bytes) {
    const scope_type current(device_);
    void* memory = nullptr;
    check(Runtime::allocate_pinned(&memory, bytes), "pin ", bytes, " bytes of host memory");
    return memory;
  }
  void deallocate_mapped(void* memory) {
    const scope_type current(device_);
    static_cast<void>(Runtime::free_pinned(memory));
  }
  // The runtime unmaps pinned memory as the process exits, and a static's destructor may call after that.
  void require_live_runtime() const {
    int current = 0;
    check(COLWARP_GPU(GetDevice)(&current), "use device ", device_);
  }

  // Gives back what is cached beyond `keep_bytes`. With 0 it waits for the stream, unless that would end a
  // capture, and also frees the pinned ring and what graphs have let go of.
  void release_memory(i64 keep_bytes = 0) {
    const scope_type current(device_);
    const relaxed_capture_scope<Runtime> relaxed;
    if (keep_bytes == 0 && is_outside_captures<Runtime>(stream_)) {
      const auto pinned = ring_.take_memory();
      memory_->free_unused();
      check(COLWARP_GPU(StreamSynchronize)(stream_), "wait for the device");
    }
    memory_->release(keep_bytes);
  }

  void copy(void* to, const void* from, i64 bytes) {
    const scope_type current(device_);
    check(COLWARP_GPU(MemcpyAsync)(to, from, bytes, COLWARP_GPU(MemcpyDefault), stream_), "copy");
  }
  void upload(void* to, const void* from, i64 bytes) {
    const scope_type current(device_);
    if (is_capturing()) return capture_upload(to, static_cast<const u8*>(from), bytes);
    require_live_runtime();
    ring_.upload(static_cast<u8*>(to), static_cast<const u8*>(from), bytes, stream_);
  }
  void download(void* to, const void* from, i64 bytes) {
    const scope_type current(device_);
    require_no_capture();
    require_live_runtime();
    if (bytes > 0 && bytes <= post_to_host::most_bytes)
      return ring_.download_few(*this, static_cast<u8*>(to), static_cast<const u8*>(from), bytes);
    ring_.download(static_cast<u8*>(to), static_cast<const u8*>(from), bytes, stream_);
  }
  void fill(void* to, u8 byte, i64 bytes) {
    const scope_type current(device_);
    check(COLWARP_GPU(MemsetAsync)(to, byte, bytes, stream_), "fill");
  }

  event record() {
    const scope_type current(device_);
    event now;
    now.record(stream_);
    return now;
  }
  void wait() {
    const scope_type current(device_);
    require_no_capture();
    check(COLWARP_GPU(StreamSynchronize)(stream_), "wait for the device");
    memory_->after_wait();
  }
  void wait_for_event(void* other) { order(stream_, static_cast<COLWARP_GPU(Event_t)>(other)); }
  void order_before(void* other) {
    if (other != stream_) order(static_cast<stream_type>(other), record().get());
  }
  stream_type stream() const { return stream_; }
  bool is_capturing() const {
    if (stream_ == nullptr) return false;
    const scope_type current(device_);
    return detail::is_capturing<Runtime>(stream_);
  }

  static void exempt_thread_from_captures() {
    auto mode = COLWARP_GPU(StreamCaptureModeRelaxed);
    Runtime::exchange_capture_mode(&mode);
  }

  void begin_range(const char* name) { Runtime::begin_range(name); }
  void end_range() { Runtime::end_range(); }

  int device_count() const { return devices_; }
  std::string name() const { return properties(device_).name; }
  location where() const { return {Runtime::kind, device_}; }
  memory_meter& usage() { return memory_->usage(); }

 private:
  using scope_type = device_scope<Runtime>;

  template <class... Parts>
  static void check(COLWARP_GPU(Error_t) status, const Parts&... action) {
    check_status<Runtime>(status, action...);
  }

  static typename Runtime::properties properties(int device) {
    typename Runtime::properties found;
    check(COLWARP_GPU(GetDeviceProperties)(&found, device), "query the device");
    return found;
  }

  // Does what comes before a kernel's first launch, and returns whether the kernel can start early.
  bool prepare(const compiled_kernel& code) const {
    const std::lock_guard lock(kernels_mutex_);
    if (const auto found = starts_early_.find(code.entry); found != starts_early_.end()) return found->second;
    const scope_type current(device_);
    if (code.sizes_its_storage)
      check(Runtime::allow_shared_bytes(code.entry, most_shared_bytes_), "load a kernel");
    bool starts_early = false;
    check(Runtime::query_early_start(&starts_early, code.entry), "load a kernel");
    return starts_early_[code.entry] = starts_early;
  }

  template <class Launch>
  void launch_grids(const void* kernel, int threads, i64 blocks, Launch launch_grid) {
    const scope_type current(device_);
    const i64 most_blocks = Runtime::most_blocks(threads);
    for (i64 first = 0; first < blocks; first += most_blocks) {
      void* arguments[] = {const_cast<void*>(kernel), &first, &blocks};
      check(launch_grid(static_cast<u32>(min(blocks - first, most_blocks)), arguments), "launch a kernel");
    }
  }

  void order(stream_type later, COLWARP_GPU(Event_t) earlier) {
    const scope_type current(device_);
    check(COLWARP_GPU(StreamWaitEvent)(later, earlier, 0), "order two streams");
  }

  // Asking the runtime to wait would end the capture.
  void require_no_capture() const {
    if (!is_capturing()) return;
    fail(error_kind::value, Runtime::name,
         "this call waits for the device, which cannot be while the stream is captured into a graph");
  }

  // Each launch reads the graph's own copy of the bytes.
  void capture_upload(void* to, const u8* from, i64 bytes) {
    if constexpr (Runtime::has_graphs) {
      if (bytes == 0) return;
      const auto kept = std::make_shared<std::vector<u8>>(from, from + bytes);
      check(Runtime::give_to_graph(stream_, kept), "add to the graph");
      check(COLWARP_GPU(MemcpyAsync)(to, kept->data(), bytes, COLWARP_GPU(MemcpyHostToDevice), stream_),
            "upload");
    } else {
      refuse_capture<Runtime>();
    }
  }

  int devices_ = 0;
  int device_ = 0;
  int multiprocessors_ = 0;
  int most_shared_bytes_ = 0;
  stream_type stream_ = nullptr;
  runtime_handle<stream_type, COLWARP_GPU(StreamDestroy)> own_stream_;
  std::optional<stream_memory<Runtime>> memory_;
  pinned_ring<Runtime> ring_;

  // What the runtime has said of each kernel, or been told.
  mutable std::mutex kernels_mutex_;
  mutable std::map<std::pair<const void*, int>, int> blocks_per_multiprocessor_;
  mutable std::map<const void*, bool> starts_early_;
};

}  // namespace colwarp::detail
