// The fibers of one emulated block, and how they meet.
#pragma once

#include <array>

#include "backends/emulator/block.hpp"
#include "backends/emulator/scheduler.hpp"

namespace colwarp::detail {

struct emulated_team {
  struct warp {
    fiber_scheduler::barrier barrier;
    // Two in turn, since a fast lane may start the next collective while a slow one reads the last.
    std::array<std::array<u32, 64>, 2> offers;
  };

  emulated_team(int thread_count, int lanes)
      : threads(thread_count), warp_width(lanes), warps(thread_count / lanes) {}

  alignas(256) u8 shared[max_shared_bytes];
  int threads;
  int warp_width;
  fiber_scheduler::barrier barrier;
  fiber_scheduler::barrier end_of_block;
  std::vector<warp> warps;
};

class team_member final : public emulated_thread {
 public:
  team_member(fiber_scheduler& scheduler, emulated_team& team, int thread, i64 blocks)
      : scheduler_(scheduler),
        team_(team),
        warp_(team.warps[thread / team.warp_width]),
        lane_(thread % team.warp_width) {
    id = thread;
    block_count = blocks;
  }

  void sync() override { scheduler_.arrive(team_.barrier, team_.threads); }
  void sync_warp() override { scheduler_.arrive(warp_.barrier, team_.warp_width); }
  void pause() override { scheduler_.yield(); }

  const u32* exchange(u32 word) override {
    auto& offers = warp_.offers[turn_ ^= 1];
    offers[lane_] = word;
    sync_warp();
    return offers.data();
  }

 private:
  fiber_scheduler& scheduler_;
  emulated_team& team_;
  emulated_team::warp& warp_;
  int lane_;
  int turn_ = 0;
};

}  // namespace colwarp::detail
