// The layout of a block's cache of groups, which cache_plan.hpp chooses.
#pragma once

#include "kernels/device/block.hpp"

namespace colwarp::detail {

inline constexpr int cache_row_bits = 20;  // a block adds fewer rows than two to this

struct cache_plan {
  int entry_bits = 0;
  int copy_bits = 0;  // lanes share two to this many copies of a group's cell
  int probes = 0;     // none turns the cache off
  int entries = 1 << entry_bits;
  bool is_direct = false;  // a key's entry is its slot in the table
  bool is_tagged = false;  // see tagged_entries.hpp
  bool holds_all = false;
  bool meets_new_runs = false;                 // all through the pass
  bool takes_neighbours = false;               // a block's tiles lie side by side
  int block_rows = 1 << (cache_row_bits - 1);  // between one flush and the next
  int copy_mask = (1 << copy_bits) - 1;

  COLWARP_DEVICE bool is_on() const { return probes != 0; }
  COLWARP_DEVICE int cells() const { return entries << copy_bits; }
  // The entries' words come first in shared storage, and any tags after them.
  COLWARP_DEVICE int key_words() const { return entries + (is_tagged ? entries / 8 : 0); }
};

}  // namespace colwarp::detail
