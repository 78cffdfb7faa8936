// An executor as a backend of the column API. It is compiled once for each, which the build names in
// COLWARP_EXECUTOR and COLWARP_EXECUTOR_HEADER.
#include COLWARP_EXECUTOR_HEADER

#include <unordered_map>

#include "backends/gpu/architectures.hpp"
#include "core/backend.hpp"
#include "core/host/process.hpp"
#ifdef COLWARP_GPU_BUILD
#include "backends/gpu/describe.hpp"
#endif

namespace colwarp::detail {
namespace {

using executor_type = COLWARP_EXECUTOR;

// Stands in for any small kernel.
struct do_nothing {
  static constexpr launch_shape shape{.threads = 256, .items = 1};
  template <block B>
  using shared = no_storage;

  template <block B>
  COLWARP_DEVICE void operator()(B, no_storage&) const {}
};

const launch_entry& entry_for(std::string_view type_name) {
  const auto& entries = once_per_process([] {
    std::unordered_map<std::string_view, const launch_entry*> by_name;
    for (const launch_entry* entry = first_launch_entry; entry != nullptr; entry = entry->next)
      by_name.emplace(entry->type_name, entry);
    return by_name;
  });
  const auto found = entries.find(type_name);
  if (found == entries.end())
    fail(error_kind::backend, "run", "no launches.cpp has entered the request ", type_name);
  return *found->second;
}

// Throws if the build has no code for the card. It is false if only the runtime can tell.
template <class E>
bool require_code(int device) {
  return require_code_for(E::runtime::name, device, E::architecture_of(device), targets_of_this_build());
}

template <class E>
E make_executor(const context_options& options) {
  if constexpr (requires { typename E::stream_type; }) {
    std::optional<typename E::stream_type> stream;
    if (options.stream) stream = static_cast<typename E::stream_type>(*options.stream);
    const int device = E::choose_device(options.device);
    // Loading a kernel is the test that is left.
    if (!require_code<E>(device)) E({}, device, options.allocator).resident_blocks(do_nothing{});
    return E(stream, device, options.allocator);
  } else {
    if (options.device.value_or(0) != 0)
      fail(error_kind::value, "open", "device is ", *options.device, ", but the host is device 0");
    if (options.stream)
      fail(error_kind::value, "open", "a stream was given, but this backend runs on the host");
    return E(options.allocator);
  }
}

class executor_backend final : public backend {
 public:
  explicit executor_backend(const context_options& options)
      : stream_owner_(options.stream_owner),
        device_(make_executor<executor_type>(options)),
        survives_forks_(device_.where().is_host()) {}
#ifdef COLWARP_IN_CORE
  explicit executor_backend(std::shared_ptr<host_space> space)
      : device_(std::move(space)), survives_forks_(false) {}
#endif

  void launch_compiled(const compiled_kernel& code, const void* kernel, int sized_bytes,
                       i64 blocks) override {
    device().launch_compiled(code, kernel, sized_bytes, blocks);
  }
  i64 resident_blocks_of(const compiled_kernel& code, int sized_bytes) const override {
    return device().resident_blocks_of(code, sized_bytes);
  }
  int most_shared_bytes() const override { return device_.most_shared_bytes(); }

  std::string architecture() const override { return device().architecture(); }
  std::vector<void*> load_image(const std::string& image, const std::vector<std::string>& names) override {
    return device().load_image(image, names);
  }
  void launch_entry(void* entry, const void* kernel, int threads, i64 blocks) override {
    device().launch_entry(entry, kernel, threads, blocks);
  }
  i64 resident_blocks() const override { return device().resident_blocks(do_nothing{}); }

  void* allocate(i64 bytes) override { return device().allocate(bytes); }
  void deallocate(void* memory, i64 bytes) override {
    if (!is_orphaned()) device_.deallocate(memory, bytes);
  }
  void* allocate_mapped(i64 bytes) override { return device().allocate_mapped(bytes); }
  void deallocate_mapped(void* memory) override {
    if (!is_orphaned()) device_.deallocate_mapped(memory);
  }
  void require_live_runtime() const override { device().require_live_runtime(); }
  void release_memory(i64 keep_bytes) override {
    if (!is_orphaned()) device_.release_memory(keep_bytes);
  }

  void copy(void* to, const void* from, i64 bytes) override { device().copy(to, from, bytes); }
  void upload(void* to, const void* from, i64 bytes) override { device().upload(to, from, bytes); }
  void download(void* to, const void* from, i64 bytes) override { device().download(to, from, bytes); }
  void fill(void* to, u8 byte, i64 bytes) override { device().fill(to, byte, bytes); }

  std::unique_ptr<event> record() override { return std::make_unique<recorded>(device().record()); }
  void wait() override { device().wait(); }
  void wait_for_event(void* native_event) override { device().wait_for_event(native_event); }
  void order_before(void* native_stream) override { device().order_before(native_stream); }
  void* stream() const override { return device_.stream(); }
  bool is_capturing() const override { return device().is_capturing(); }

  void begin_range(const char* name) override { device().begin_range(name); }
  void end_range() override {
    if (!is_orphaned()) device_.end_range();
  }

  std::string name() const override { return device().name(); }
  location where() const override { return device_.where(); }
  int device_count() const override { return device_.device_count(); }
  memory_meter& usage() override { return device_.usage(); }

  bool is_orphaned() const override { return !survives_forks_ && process_ != fork_count(); }
  void require_own_process() const override {
    if (is_orphaned()) refuse_after_fork("context");
  }
  void exempt_thread_from_captures() override { executor_type::exempt_thread_from_captures(); }

 private:
  void run_request(const char* type_name, const void* request) override {
    require_own_process();
    entry_for(type_name).run(*this, request);
  }

  executor_type& device() {
    require_own_process();
    return device_;
  }
  const executor_type& device() const {
    require_own_process();
    return device_;
  }

  class recorded final : public event {
   public:
    explicit recorded(executor_type::event point) : point_(std::move(point)) {}
    bool is_done() const override { return point_.is_done(); }
    void wait() const override { point_.wait(); }
    void* native() const override { return point_.get(); }

   private:
    executor_type::event point_;
  };

  std::shared_ptr<const void> stream_owner_;
  executor_type device_;
  const bool survives_forks_;
  const int process_ = fork_count();
};

void destroy_unless_orphaned(const executor_backend* opened) {
  if (!opened->is_orphaned()) delete opened;
}

std::shared_ptr<backend> open(const context_options& options) {
  return {new executor_backend(options), destroy_unless_orphaned};
}

template <class E>
int probe() {
  if constexpr (requires { typename E::stream_type; }) {
    const int device = E::choose_device({});
    const bool has_code = require_code<E>(device);
    E::runtime::memory_pool::require_support(device);
    if (has_code) return E::count_devices();
  }
  return open({})->device_count();
}

std::vector<std::string> facts() {
#ifdef COLWARP_GPU_BUILD
  return describe_runtime<executor_type::runtime>(COLWARP_GPU_BUILD);
#else
  return {};
#endif
}

const plugin& this_plugin() {
  static constexpr plugin entry{COLWARP_VERSION, open, probe<executor_type>, facts};
  return entry;
}

}  // namespace

#ifdef COLWARP_IN_CORE
const plugin& cpu_plugin() { return this_plugin(); }

std::shared_ptr<backend> open_cpu_backend(std::shared_ptr<host_space> space) {
  return {new executor_backend(std::move(space)), destroy_unless_orphaned};
}
#else
extern "C" COLWARP_API const plugin* colwarp_plugin() { return &this_plugin(); }
#endif

}  // namespace colwarp::detail
