// What a plan may ask of the host side of a backend.
#pragma once

#include "kernels/device/block.hpp"

namespace colwarp {

// An executor owns or borrows one stream, and everything it does is ordered on that. It also has
//
//   template <class Kernel> void launch(const Kernel&, i64 blocks);  // zero blocks do nothing
//   template <class Kernel> i64 resident_blocks();                   // how many fill the device
template <class E>
concept executor = requires(E& device, void* memory, i64 bytes, typename E::event event) {
  memory = device.allocate(bytes);  // aligned to 256 bytes
  device.deallocate(memory, bytes);
  // Host memory that kernels can read and write as well. It is not ordered on the stream.
  memory = device.allocate_mapped(bytes);
  device.deallocate_mapped(memory);

  // Each takes the destination first.
  device.copy(memory, memory, bytes);
  device.upload(memory, memory, bytes);    // the host memory may be reused on return
  device.download(memory, memory, bytes);  // waits
  device.fill(memory, u8{}, bytes);

  event = device.record();
  event.is_done();
  event.wait();
  device.wait();

  // Order this stream after one of the runtime's own events, and one of its streams after this one.
  device.wait_for_event(memory);
  device.order_before(memory);
  memory = device.stream();

  device.name();
  device.where();
  device.usage();
};

// Device memory with one owner, freed in stream order. The executor must outlive it.
template <class T>
class buffer {
 public:
  buffer() = default;

  template <executor E>
  buffer(E& device, i64 size)
      : values_{static_cast<T*>(device.allocate(bytes_of(size))), size},
        device_(&device),
        free_([](void* owner, void* memory, i64 bytes) {
          static_cast<E*>(owner)->deallocate(memory, bytes);
        }) {}

  buffer(buffer&& other) noexcept { swap(other); }
  buffer& operator=(buffer&& other) noexcept {
    swap(other);
    return *this;
  }
  buffer(const buffer&) = delete;
  buffer& operator=(const buffer&) = delete;
  ~buffer() {
    if (free_ != nullptr) free_(device_, values_.data, bytes_of(values_.size));
  }

  T* data() const { return values_.data; }
  i64 size() const { return values_.size; }

 private:
  // Saturates, so that an absurd size fails to allocate.
  static i64 bytes_of(i64 size) {
    constexpr i64 most = ~u64{0} >> 1;
    constexpr i64 width = sizeof(T);
    return size < 0 || size > most / width ? most : size * width;
  }

  void swap(buffer& other) noexcept {
    const auto exchange = [](auto& a, auto& b) {
      const auto held = a;
      a = b;
      b = held;
    };
    exchange(values_, other.values_);
    exchange(device_, other.device_);
    exchange(free_, other.free_);
  }

  span<T> values_;
  void* device_ = nullptr;
  void (*free_)(void*, void*, i64) = nullptr;
};

namespace detail {

// Launches one block for each of the kernel's tiles in `count` items.
template <executor E, class Kernel>
void launch_over(E& device, const Kernel& kernel, i64 count) {
  device.launch(kernel, divide_up(count, Kernel::shape.tile()));
}

// The rows for each block, in whole tiles, that spread `count` over the blocks that fill the device. It is
// small enough for a block to count in 32 bits.
template <class Kernel, executor E>
i64 resident_share(E& device, i64 count) {
  const i64 even = divide_up(count, device.template resident_blocks<Kernel>());
  return round_up(clamp(even, i64{1}, i64{1} << 30), Kernel::shape.tile());
}

template <class T, executor E>
buffer<T> zeroed_buffer(E& device, i64 size) {
  buffer<T> zeros(device, size);
  device.fill(zeros.data(), 0, size * static_cast<i64>(sizeof(T)));
  return zeros;
}

}  // namespace detail
}  // namespace colwarp
