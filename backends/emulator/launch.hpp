// The emulator's scheduler. It is compiled once and without sanitizers, which would take its own bookkeeping
// for races, and it finds at run time which of them the program has.
#pragma once

#include <string>

#include "backends/emulator/block.hpp"

namespace colwarp::detail {

// So many blocks run at a time, in turns.
inline constexpr int emulated_places = 3;

struct emulated_launch {
  emulator_entry_point entry;
  const void* kernel;
  const char* type_name;  // as typeid gives it
  i64 blocks;
  int threads;
  int warp_width;
  i64 shared_bytes;
  u64 seed;

  std::string kernel_name() const;
  std::string short_name() const;
};

// Throws if threads wait for each other in vain. The process runs one launch at a time.
void emulate(const emulated_launch& launch);

// From COLWARP_EMULATOR_SEED, or else 0.
u64 default_emulator_seed();

}  // namespace colwarp::detail
