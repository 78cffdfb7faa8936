// Errors, devices and events of CUDA and HIP, whose runtimes differ in little but a prefix.
// The includer defines COLWARP_GPU(Name) to add that prefix, and passes a Runtime type with the rest.
#pragma once

#include <memory>
#include <string>
#include <type_traits>

#include "colwarp/error.hpp"

namespace colwarp::detail {

template <class Runtime, class... Parts>
void check_status(COLWARP_GPU(Error_t) status, const Parts&... action) {
  if (status == COLWARP_GPU(Success)) return;
  static_cast<void>(COLWARP_GPU(GetLastError)());  // so that the next call starts clean
  fail(status == COLWARP_GPU(ErrorMemoryAllocation) ? error_kind::memory : error_kind::backend, Runtime::name,
       "cannot ", action..., ": ", COLWARP_GPU(GetErrorString)(status));
}

template <class Runtime>
bool is_capturing(COLWARP_GPU(Stream_t) stream) {
  if (stream == nullptr) return false;  // the default stream cannot be captured
  COLWARP_GPU(StreamCaptureStatus) capture{};
  return COLWARP_GPU(StreamIsCapturing)(stream, &capture) == COLWARP_GPU(Success) &&
         capture != COLWARP_GPU(StreamCaptureStatusNone);
}

template <class Runtime>
[[noreturn]] void refuse_capture() {
  fail(error_kind::backend, Runtime::name, "the stream is being captured, but only cuda has graphs");
}

// Such as "sm_90", for a card that either runtime drives.
template <class Properties>
std::string nvidia_architecture(const Properties& device) {
  return "sm_" + std::to_string(device.major * 10 + device.minor);
}

// Makes a device current, and puts the caller's back. A failure shows in the call that follows.
template <class Runtime>
class device_scope {
 public:
  explicit device_scope(int device) : device_(device), callers_(device) {
    static_cast<void>(COLWARP_GPU(GetDevice)(&callers_));
    if (callers_ != device_) static_cast<void>(COLWARP_GPU(SetDevice)(device_));
  }
  device_scope(const device_scope&) = delete;
  device_scope& operator=(const device_scope&) = delete;
  ~device_scope() {
    if (callers_ != device_) static_cast<void>(COLWARP_GPU(SetDevice)(callers_));
  }

 private:
  int device_;
  int callers_;
};

// Owns one of the runtime's handles. Destroying one can fail only while the process exits.
template <auto Destroy>
struct destroy_with {
  template <class Handle>
  void operator()(Handle handle) const {
    static_cast<void>(Destroy(handle));
  }
};
template <class Handle, auto Destroy>
using runtime_handle = std::unique_ptr<std::remove_pointer_t<Handle>, destroy_with<Destroy>>;

// A point on a stream. One that was never recorded is done.
template <class Runtime>
class stream_event {
 public:
  void record(COLWARP_GPU(Stream_t) stream) {
    if (!handle_) {
      COLWARP_GPU(Event_t) created = nullptr;
      check_status<Runtime>(COLWARP_GPU(EventCreateWithFlags)(&created, COLWARP_GPU(EventDisableTiming)),
                            "create an event");
      handle_.reset(created);
    }
    check_status<Runtime>(COLWARP_GPU(EventRecord)(get(), stream), "record an event");
  }

  bool is_done() const { return !handle_ || COLWARP_GPU(EventQuery)(get()) != COLWARP_GPU(ErrorNotReady); }
  void wait() const {
    if (handle_) check_status<Runtime>(COLWARP_GPU(EventSynchronize)(get()), "wait for the device");
  }
  COLWARP_GPU(Event_t) get() const { return handle_.get(); }

 private:
  runtime_handle<COLWARP_GPU(Event_t), COLWARP_GPU(EventDestroy)> handle_;
};

}  // namespace colwarp::detail
