// Hands memory that Python owns back to it, from wherever the library lets go.
#include <mutex>
#include <vector>

#include "bindings.hpp"

namespace colwarp::python {
namespace {

struct release_queue {
  std::mutex mutex;
  std::vector<std::function<void()>> due;
};

// Never destroyed, since an owner may outlive static objects.
release_queue& queue() {
  static auto* const instance = new release_queue;
  return *instance;
}

int run_due_releases(void* /*unused*/ = nullptr) {
  std::vector<std::function<void()>> due;
  {
    const std::scoped_lock lock(queue().mutex);
    due.swap(queue().due);
  }
  for (const auto& release : due) release();
  return 0;
}

}  // namespace

std::shared_ptr<const void> release_in_python(std::function<void()> release) {
  return {&queue(), [release = std::move(release)](release_queue* releases) mutable {
            const std::scoped_lock lock(releases->mutex);
            releases->due.push_back(std::move(release));
            // If Python has no room for the call, the end of the next operation does the work.
            if (releases->due.size() == 1 && Py_IsInitialized()) Py_AddPendingCall(run_due_releases, nullptr);
          }};
}

unlocked::~unlocked() {
  PyEval_RestoreThread(thread_);
  run_due_releases();
}

}  // namespace colwarp::python
