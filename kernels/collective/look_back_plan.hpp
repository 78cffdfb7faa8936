// The memory of one launch with look-back.
#pragma once

#include "kernels/collective/look_back.hpp"
#include "kernels/device/executor.hpp"

namespace colwarp::detail {

// A single tile looks back at nothing, which spares it the allocation and the fill.
class chain_memory {
 public:
  template <executor E>
  chain_memory(E& device, i64 tiles, i64 state_bytes)
      : words_(tiles == 1 ? buffer<u64>()
                          : zeroed_buffer<u64>(device, tiles * chain_words(state_bytes) + 1)) {}

  u64* words() const { return words_.data(); }
  u32* tickets() const {
    return words_.size() == 0 ? nullptr : reinterpret_cast<u32*>(words_.data() + words_.size() - 1);
  }

 private:
  buffer<u64> words_;
};

}  // namespace colwarp::detail
