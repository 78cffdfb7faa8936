#pragma once

#include <deque>

#include "backends/common/api/staging.hpp"

namespace colwarp::detail {

class context_state {
 public:
  context_state(std::string backend_name, std::shared_ptr<backend> opened, const context_options& options);
  context_state(const context_state&) = delete;
  context_state& operator=(const context_state&) = delete;
  ~context_state();

  // Holds memory that the stream does not free itself until the work queued so far has ended.
  void keep_while_in_use(std::vector<std::shared_ptr<const void>> owners);
  void release_unused();
  // Device memory for one fault, cleared.
  std::shared_ptr<void> take_fault_slot();

  const std::string name;
  const bool is_reference = name == "reference";
  const std::shared_ptr<backend> device;
  const i64 piece_bytes;
  staging batches;
  context_mutex twins{*device};  // in verify mode, keeps each accumulator in step with its twin

 private:
  struct kept {
    std::unique_ptr<backend::event> until;
    std::vector<std::shared_ptr<const void>> owners;
  };

  context_mutex mutex_{*device};
  std::deque<kept> kept_;
  // Slots are made many at a time, since clearing one costs as much as a small call. A caller's allocator
  // gets all its memory back with the results, so with one there are no spares.
  const i64 slots_at_once_;
  std::shared_ptr<void> slots_;
  i64 spare_slots_ = 0;
};

struct context_access {
  static context_state& state(const context& of) { return *of.state_; }
  static context make(std::shared_ptr<context_state> state, bool verifies) {
    return {std::move(state), verifies};
  }
  static context unverified(const context& of) { return {of.state_, false}; }
};

}  // namespace colwarp::detail
