#pragma once

#include <deque>
#include <mutex>

#include "backends/common/api/staging.hpp"

namespace colwarp::detail {

class context_state {
 public:
  context_state(std::string backend_name, std::shared_ptr<backend> opened)
      : name(std::move(backend_name)), device(std::move(opened)), batches(device) {}
  context_state(const context_state&) = delete;
  context_state& operator=(const context_state&) = delete;
  ~context_state();

  // Holds memory that the stream does not free itself until the work queued so far has ended.
  void keep_while_in_use(std::vector<std::shared_ptr<const void>> owners);
  void release_unused();

  const std::string name;
  const bool is_reference = name == "reference";
  const std::shared_ptr<backend> device;
  staging batches;

 private:
  struct kept {
    std::unique_ptr<backend::event> until;
    std::vector<std::shared_ptr<const void>> owners;
  };

  std::mutex mutex_;
  std::deque<kept> kept_;
};

struct context_access {
  static context_state& state(const context& of) { return *of.state_; }
  static context make(std::shared_ptr<context_state> state, bool verifies) {
    return {std::move(state), verifies};
  }
  static context unverified(const context& of) { return {of.state_, false}; }
};

}  // namespace colwarp::detail
