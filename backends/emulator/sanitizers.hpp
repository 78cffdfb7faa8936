// What the emulator tells ThreadSanitizer and AddressSanitizer. Each of these is null unless the program was
// linked with its sanitizer.
#pragma once

#include <sanitizer/asan_interface.h>
#include <sanitizer/tsan_interface.h>

#pragma weak __asan_set_error_report_callback
#pragma weak __asan_unpoison_memory_region
#pragma weak __sanitizer_finish_switch_fiber
#pragma weak __sanitizer_start_switch_fiber
#pragma weak __tsan_acquire
#pragma weak __tsan_create_fiber
#pragma weak __tsan_destroy_fiber
#pragma weak __tsan_get_current_fiber
#pragma weak __tsan_release
#pragma weak __tsan_set_fiber_name
#pragma weak __tsan_switch_to_fiber

namespace colwarp::detail {

inline bool checks_races() { return &__tsan_create_fiber != nullptr; }
inline bool checks_addresses() { return &__asan_unpoison_memory_region != nullptr; }

// Orders what threads did before one meeting ahead of what they do after it. Meetings take two addresses in
// turn, or a thread that is slow to leave would also see what a fast one did before the next.
class memory_order_mark {
 public:
  void arrive(unsigned meeting) {
    if (checks_races()) __tsan_release(&addresses_[meeting % 2]);
  }
  void leave(unsigned meeting) {
    if (checks_races()) __tsan_acquire(&addresses_[meeting % 2]);
  }

 private:
  long addresses_[2] = {};
};

}  // namespace colwarp::detail
