#pragma once

#include <sys/mman.h>

#include <boost/context/detail/fcontext.hpp>
#include <cstddef>

#include "backends/emulator/sanitizers.hpp"
#include "colwarp/error.hpp"

namespace colwarp::detail {

// A stack that can be left and resumed. Boost's own fiber class would unwind an abandoned kernel with an
// exception, and tells AddressSanitizer nothing.
class fiber {
 public:
  fiber() = default;
  fiber(const fiber&) = delete;
  fiber& operator=(const fiber&) = delete;

  // Stands for the calling thread's own stack.
  void adopt_caller() {
    if (checks_races()) identity_ = __tsan_get_current_fiber();
  }

  // The next switch to this fiber calls body(argument), which never returns. Whatever ran here is forgotten.
  void restart(void (*body)(void*), void* argument, std::size_t number) {
    if (stack_ == nullptr) map_stack();
    if (checks_addresses()) __asan_unpoison_memory_region(stack_, size_);
    if (checks_races()) {
      if (identity_ != nullptr) __tsan_destroy_fiber(identity_);
      identity_ = __tsan_create_fiber(0);
    }
    body_ = body;
    argument_ = argument;
    fake_stack_ = nullptr;
    // Stacks that all began at one offset in a page would share the same few cache sets.
    const std::size_t used = size_ - number * 320 % guard_bytes;
    point_ = boost::context::detail::make_fcontext(static_cast<char*>(const_cast<void*>(stack_)) + used, used,
                                                   enter);
  }

  // The switch orders no memory, so ThreadSanitizer sees the two as threads that run at once.
  void switch_to(fiber& next) {
    next.resumed_by_ = this;
    if (checks_addresses()) __sanitizer_start_switch_fiber(&fake_stack_, next.stack_, next.size_);
    if (checks_races()) __tsan_switch_to_fiber(next.identity_, __tsan_switch_to_fiber_no_sync);
    arrive(boost::context::detail::jump_fcontext(next.point_, &next));
  }

  // Puts all that the fiber has done ahead of what the caller does next.
  void order_before_caller() const {
    if (!checks_races()) return;
    void* caller = __tsan_get_current_fiber();
    __tsan_switch_to_fiber(identity_, __tsan_switch_to_fiber_no_sync);
    __tsan_switch_to_fiber(caller, 0);
  }

  // For ThreadSanitizer's reports.
  void set_name(const char* name) const { __tsan_set_fiber_name(identity_, name); }

 private:
  static constexpr std::size_t guard_bytes = 64 << 10;
  static constexpr std::size_t stack_bytes = 512 << 10;

  void map_stack() {
    void* memory = mmap(nullptr, guard_bytes + stack_bytes, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
    if (memory == MAP_FAILED || mprotect(memory, guard_bytes, PROT_NONE) != 0)
      fail(error_kind::memory, "emulator", "the host has no room for a thread's stack");
    stack_ = static_cast<char*>(memory) + guard_bytes;
    size_ = stack_bytes;
  }

  static void enter(boost::context::detail::transfer_t from) {
    fiber& self = *static_cast<fiber*>(from.data);
    self.arrive(from);
    self.body_(self.argument_);
  }

  void arrive(boost::context::detail::transfer_t from) {
    resumed_by_->point_ = from.fctx;
    if (checks_addresses())
      __sanitizer_finish_switch_fiber(fake_stack_, &resumed_by_->stack_, &resumed_by_->size_);
  }

  boost::context::detail::fcontext_t point_ = nullptr;
  fiber* resumed_by_ = nullptr;
  void (*body_)(void*) = nullptr;
  void* argument_ = nullptr;
  const void* stack_ = nullptr;
  std::size_t size_ = 0;
  void* identity_ = nullptr;
  void* fake_stack_ = nullptr;
};

}  // namespace colwarp::detail
