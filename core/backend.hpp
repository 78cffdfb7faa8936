#pragma once

#include <memory>
#include <string>
#include <vector>

#include "colwarp/context.hpp"
#include "colwarp/detail/host_space.hpp"
#include "core/host/memory_meter.hpp"
#include "core/launch.hpp"

namespace colwarp::detail {

class housekeeper;

// An executor with every operation's launches compiled for it, behind virtual calls.
class backend : public launch_target {
 public:
  class event {
   public:
    virtual ~event() = default;
    virtual bool is_done() const = 0;
    virtual void wait() const = 0;
    virtual void* native() const = 0;
  };

  virtual ~backend() = default;

  // For programs that are compiled at run time. On the host there is no architecture, and the core loads
  // them.
  virtual std::string architecture() const = 0;
  virtual std::vector<void*> load_image(const std::string& image, const std::vector<std::string>& names) = 0;
  virtual void launch_entry(void* entry, const void* kernel, int threads, i64 blocks) = 0;
  virtual i64 resident_blocks() const = 0;

  // Host memory that kernels can read and write as well. It is not ordered on the stream.
  virtual void* allocate_mapped(i64 bytes) = 0;
  virtual void deallocate_mapped(void* memory) = 0;
  // A runtime unmaps that memory as the process exits. This then throws, so the host asks before it writes.
  virtual void require_live_runtime() const = 0;
  // Gives back what is cached beyond `keep_bytes`. Any thread may call it, beside calls and captures, and it
  // may wait for the device, but holds no lock then. Above 0 it leaves the stream alone, and may give up if
  // calls resume while it waits. With 0 it waits for the stream, and also frees the pinned staging memory
  // and what graphs have let go of.
  virtual void release_memory(i64 keep_bytes) = 0;

  virtual std::unique_ptr<event> record() = 0;
  // Order this stream after one of the runtime's own events, and one of its streams after this one.
  virtual void wait_for_event(void* native_event) = 0;
  virtual void order_before(void* native_stream) = 0;
  virtual void* stream() const = 0;
  // Whether work goes into a graph now. It then runs at each launch of that, and nothing may wait.
  virtual bool is_capturing() const = 0;

  // A named range for a profiler. Ranges nest.
  virtual void begin_range(const char* name) = 0;
  virtual void end_range() = 0;

  virtual std::string name() const = 0;
  virtual location where() const = 0;
  virtual int device_count() const = 0;
  virtual memory_meter& usage() = 0;

  // Whether its runtime stayed in the parent of a fork. It then throws when asked to work, and frees nothing.
  virtual bool is_orphaned() const = 0;
  virtual void require_own_process() const = 0;

  // For a thread of the library's own: nothing that it calls from now on ends another thread's capture.
  virtual void exempt_thread_from_captures() = 0;
  std::shared_ptr<housekeeper> keeper;  // of a GPU's context
};

// For destructors, which must not free what the device still uses and have nobody to tell of a failure.
inline void wait_quietly(backend& device) noexcept {
  try {
    device.wait();
  } catch (const std::exception&) {  // a failed device runs nothing more
  }
}

[[noreturn]] inline void refuse_after_fork(std::string_view operation) {
  fail(error_kind::backend, operation,
       "the backend was started before this process was forked, and does not survive a fork; use the cpu "
       "backend here, or start the process with exec or spawn");
}

// What a plug-in returns from `colwarp_plugin()`. The core reads the rest only if the version is its own.
struct plugin {
  const char* version;
  std::shared_ptr<backend> (*open)(const context_options& options);
  // Throws the reason why `open` would fail on the current device, if it can without opening a context there.
  // Returns the number of devices.
  int (*probe)();
  // Lines about its build, its runtime and its cards, also where `probe` throws.
  std::vector<std::string> (*facts)();
};

const plugin& cpu_plugin();
std::shared_ptr<backend> open_cpu_backend(std::shared_ptr<host_space> space);

}  // namespace colwarp::detail
