// For files named *launches.cpp, which the build compiles once for each backend.
//
// Keep the standard library out of those where you can: nvcc spends seconds on <string> or <vector>.
#pragma once

#include COLWARP_ENTRIES_HEADER
#include "core/launch.hpp"
#include "kernels/device/each_index.hpp"
#include "kernels/device/kernel_check.hpp"

namespace colwarp::detail {

// The executor that plans get: this backend's kernels, and all else through virtual calls.
class launcher {
 public:
  using entries = COLWARP_ENTRIES;

  explicit launcher(launch_target& device) : device_(device) {}

  template <class Kernel>
  void launch(const Kernel& kernel, i64 blocks) {
    device_.launch_compiled(checked_entry<entries, Kernel>(), &kernel, sized_bytes(kernel), blocks);
  }
  template <class Kernel>
  i64 resident_blocks(const Kernel& kernel) const {
    return device_.resident_blocks_of(checked_entry<entries, Kernel>(), sized_bytes(kernel));
  }
  template <class Kernel, class Entries = entries>
    requires requires { Entries::template shape_of<Kernel>(); }
  launch_shape shape_of() const {
    return Entries::template shape_of<Kernel>();
  }
  int most_shared_bytes() const { return device_.most_shared_bytes(); }

  // Another operation's request, whose kernels are then compiled only there.
  template <class Request>
  void run(const Request& request) {
    device_.run(request);
  }

  void* allocate(i64 bytes) { return device_.allocate(bytes); }
  void deallocate(void* memory, i64 bytes) { device_.deallocate(memory, bytes); }
  void copy(void* to, const void* from, i64 bytes) { device_.copy(to, from, bytes); }
  void upload(void* to, const void* from, i64 bytes) { device_.upload(to, from, bytes); }
  void download(void* to, const void* from, i64 bytes) { device_.download(to, from, bytes); }
  void fill(void* to, u8 byte, i64 bytes) { device_.fill(to, byte, bytes); }
  void wait() { device_.wait(); }

 private:
  launch_target& device_;
};

template <class Step>
void launch(launcher& device, const each<Step>& work) {
  launch_each(device, work.size, work.step);
}

template <class Step>
void launch(launcher& device, const each_bit<Step>& work) {
  launch_each_bit(device, work.size, work.step);
}

// A constant of this type enters its requests in the backend's table. Each needs a
// `void launch(launcher&, const Request&)`, which `each` and `each_bit` have already.
template <class... Requests>
class launches {
 public:
  launches() {
    for (launch_entry& entry : entries_) {
      entry.next = first_launch_entry;
      first_launch_entry = &entry;
    }
  }

 private:
  template <class Request>
  static void run(launch_target& target, const void* request) {
    launcher device(target);
    launch(device, *static_cast<const Request*>(request));
  }

  launch_entry entries_[sizeof...(Requests)] = {{typeid(Requests).name(), &run<Requests>, nullptr}...};
};

}  // namespace colwarp::detail
