#pragma once

#include "kernels/device/prelude.hpp"

namespace colwarp {

// The default comparator. As everywhere in the library, NaN comes after all other floats.
struct ascending {
  template <class T>
  COLWARP_DEVICE bool operator()(const T& a, const T& b) const {
    if constexpr (detail::is_same<T, float> || detail::is_same<T, double>) {
      return a < b || (b != b && a == a);  // NOLINT(misc-redundant-expression): false only for NaN
    } else {
      return a < b;
    }
  }
};

struct descending {
  template <class T>
  COLWARP_DEVICE bool operator()(const T& a, const T& b) const {
    return ascending{}(b, a);
  }
};

}  // namespace colwarp
