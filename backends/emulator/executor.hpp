// Runs kernels in the GPU's own launch shapes, with a fiber for each thread and several blocks in turn.
#pragma once

#include <array>
#include <boost/core/demangle.hpp>
#include <memory>
#include <string>
#include <type_traits>
#include <typeinfo>

#include "backends/common/host_executor.hpp"
#include "backends/emulator/scheduler.hpp"

namespace colwarp::detail {

// What the threads of one emulated block share.
template <int Threads, int WarpWidth>
struct emulated_team {
  struct warp {
    fiber_scheduler::barrier barrier;
    // Two in turn, since a fast lane may start the next collective while a slow one reads the last.
    std::array<std::array<u32, WarpWidth>, 2> offers;
  };

  fiber_scheduler::barrier barrier;
  fiber_scheduler::barrier end_of_block;
  std::array<warp, Threads / WarpWidth> warps;
  std::array<u8, Threads> turns = {};
};

template <int Threads, int Items, int WarpWidth>
class emulated_block
    : public host_block<emulated_block<Threads, Items, WarpWidth>, Threads, Items, WarpWidth> {
 public:
  using lane_mask = std::conditional_t<WarpWidth == 32, u32, u64>;
  using team = emulated_team<Threads, WarpWidth>;

  emulated_block(fiber_scheduler& scheduler, team& peers, i64 index, i64 count, int thread)
      : scheduler_(&scheduler), team_(&peers), index_(index), count_(count), thread_(thread) {}

  i64 index() const { return index_; }
  i64 count() const { return count_; }
  int thread() const { return thread_; }

  void sync() const { scheduler_->arrive(team_->barrier, Threads); }
  void sync_warp() const { scheduler_->arrive(team_->warps[this->warp()].barrier, WarpWidth); }
  void pause() const { scheduler_->yield(); }

  lane_mask ballot(bool vote) const {
    const auto& votes = exchange(vote ? 1 : 0);
    lane_mask mask = 0;
    for (int lane = 0; lane < WarpWidth; ++lane) mask |= lane_mask{votes[lane]} << lane;
    return mask;
  }

  u32 shuffle_word(u32 word, int from_lane) const { return exchange(word)[from_lane & (WarpWidth - 1)]; }

  lane_mask match(u32 value, int) const {
    const auto& values = exchange(value);
    lane_mask mask = 0;
    for (int lane = 0; lane < WarpWidth; ++lane) mask |= lane_mask{values[lane] == value} << lane;
    return mask;
  }

 private:
  const std::array<u32, WarpWidth>& exchange(u32 word) const {
    auto& offers = team_->warps[this->warp()].offers[team_->turns[thread_] ^= 1];
    offers[this->lane()] = word;
    sync_warp();
    return offers;
  }

  fiber_scheduler* scheduler_;
  team* team_;
  i64 index_;
  i64 count_;
  int thread_;
};

}  // namespace colwarp::detail

namespace colwarp::emulator {

template <int WarpWidth>
class executor : public detail::host_executor {
 public:
  template <class Kernel>
  void launch(const Kernel& kernel, i64 blocks) {
    constexpr int threads = Kernel::shape.threads;
    using block_type = detail::emulated_block<threads, Kernel::shape.items, WarpWidth>;
    using storage = typename Kernel::template shared<block_type>;
    static_assert(sizeof(storage) <= max_shared_bytes);
    struct resident {
      typename block_type::team team;
      uninitialized<storage, 1> shared;
    };

    const auto places = static_cast<int>(detail::min(blocks, interleaved_blocks));
    const auto residents = std::make_unique<resident[]>(places);
    detail::fiber_scheduler scheduler;
    const bool ended = scheduler.run(places * threads, [&](int fiber) {
      resident& mine = residents[fiber / threads];
      const int thread = fiber % threads;
      for (i64 index = fiber / threads; index < blocks; index += places) {
        if (thread == 0) fill(&mine.shared, poison, sizeof(storage));
        scheduler.arrive(mine.team.end_of_block, threads);
        kernel(block_type{scheduler, mine.team, index, blocks, thread}, mine.shared[0]);
        scheduler.arrive(mine.team.end_of_block, threads);
      }
    });
    if (!ended) {
      detail::fail(error_kind::backend, "emulator",
                   "not all threads reached a barrier or warp collective in ",
                   boost::core::demangle(typeid(Kernel).name()));
    }
  }

  // New memory is poisoned, so that a kernel that counts on zeros fails.
  void* allocate(i64 bytes) {
    void* memory = host_executor::allocate(bytes);
    fill(memory, poison, bytes);
    return memory;
  }

  template <class Kernel>
  i64 resident_blocks() const {
    return interleaved_blocks;
  }

  std::string name() const { return "emulator with " + std::to_string(WarpWidth) + " lanes"; }

 private:
  static constexpr i64 interleaved_blocks = 3;
  static constexpr u8 poison = 0xa5;
};

using executor32 = executor<32>;
using executor64 = executor<64>;

}  // namespace colwarp::emulator
