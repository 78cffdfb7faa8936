// The passes of a radix sort read the input once, and then alternate between the result and a spare buffer.
#pragma once

#include "kernels/device/prelude.hpp"

namespace colwarp::detail {

enum class sort_buffer : u8 { input, result, spare };

// The keys and values in each sort_buffer. Without input values, a row's value is its number.
struct sort_arrays {
  void* keys[3];
  void* values[3];
  int value_bytes;        // 0 for none
  int final_value_bytes;  // may be more, and then the last write widens them
  bool wants_keys;

  template <class T>
  COLWARP_DEVICE T* keys_in(sort_buffer buffer) const {
    return static_cast<T*>(keys[static_cast<int>(buffer)]);
  }
  template <class T>
  COLWARP_DEVICE T* values_in(sort_buffer buffer) const {
    return static_cast<T*>(values[static_cast<int>(buffer)]);
  }
};

}  // namespace colwarp::detail
