#pragma once

#include <boost/context/fiber.hpp>
#include <boost/context/pooled_fixedsize_stack.hpp>
#include <deque>
#include <functional>
#include <vector>

namespace colwarp::detail {

// Runs fibers on the calling thread, each until it waits.
class fiber_scheduler {
 public:
  struct barrier {
    std::vector<int> waiting;
  };

  // Returns whether all fibers ended. If not, the rest wait at barriers that nobody else will reach.
  bool run(int count, const std::function<void(int)>& body) {
    // Slightly over a power of two, so that the stacks do not all share the same cache sets.
    thread_local boost::context::pooled_fixedsize_stack stacks(128 * 1024 + 320);
    int running = count;
    fibers_.resize(count);
    for (int id = 0; id < count; ++id) {
      fibers_[id] =
          boost::context::fiber(std::allocator_arg, stacks, [&, id](boost::context::fiber&& scheduler) {
            scheduler_ = std::move(scheduler);
            body(id);
            --running;
            return std::move(scheduler_);
          });
      ready_.push_back(id);
    }
    while (!ready_.empty()) {
      current_ = ready_.front();
      ready_.pop_front();
      fibers_[current_] = std::move(fibers_[current_]).resume();
    }
    fibers_.clear();
    return running == 0;
  }

  // Waits until `parties` fibers have arrived. They then go on first, so a warp runs as far ahead of the
  // others as it can, which shows a missing barrier and keeps its stacks in the cache.
  void arrive(barrier& at, int parties) {
    at.waiting.push_back(current_);
    if (std::ssize(at.waiting) == parties) {
      ready_.insert(ready_.begin(), at.waiting.begin(), at.waiting.end());
      at.waiting.clear();
    }
    suspend();
  }

  void yield() {
    ready_.push_back(current_);
    suspend();
  }

 private:
  void suspend() { scheduler_ = std::move(scheduler_).resume(); }

  std::vector<boost::context::fiber> fibers_;
  boost::context::fiber scheduler_;
  std::deque<int> ready_;
  int current_ = 0;
};

}  // namespace colwarp::detail
