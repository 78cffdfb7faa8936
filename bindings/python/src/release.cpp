// Hands memory that Python owns back to it, from wherever the library lets go.
#include <pthread.h>

#include <atomic>
#include <chrono>
#include <mutex>
#include <thread>
#include <vector>

#include "bindings.hpp"

namespace colwarp::python {
namespace {

struct process_state {
  std::mutex mutex;
  std::vector<std::function<void()>> due;
  std::atomic<int> running_calls = 0;
};

// Never destroyed, since an owner may outlive static objects. A forked child starts afresh, as it lacks the
// threads that were running calls or holding the lock.
process_state* process = new process_state;
[[maybe_unused]] const int fork_watch = pthread_atfork(nullptr, nullptr, [] { process = new process_state; });

int run_due_releases(void* /*unused*/ = nullptr) {
  std::vector<std::function<void()>> due;
  {
    const std::scoped_lock lock(process->mutex);
    due.swap(process->due);
  }
  for (const auto& release : due) entering_python(std::cref(release));
  return 0;
}

}  // namespace

std::shared_ptr<const void> release_in_python(std::function<void()> release) {
  return {process, [release = std::move(release)](const void*) mutable {
            const std::scoped_lock lock(process->mutex);
            process->due.push_back(std::move(release));
            // If Python has no room for the call, the end of the next operation does the work.
            if (process->due.size() == 1 && Py_IsInitialized()) Py_AddPendingCall(run_due_releases, nullptr);
          }};
}

void wait_for_running_calls() {
  using namespace std::chrono_literals;
  const auto deadline = std::chrono::steady_clock::now() + 5s;
  while (process->running_calls > 0 && std::chrono::steady_clock::now() < deadline)
    std::this_thread::sleep_for(1ms);
}

unlocked::unlocked() {
  ++process->running_calls;
  thread_ = PyEval_SaveThread();
}

unlocked::~unlocked() {
  --process->running_calls;
  entering_python([&] { PyEval_RestoreThread(thread_); });
  run_due_releases();
}

}  // namespace colwarp::python
