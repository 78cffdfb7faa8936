// What a user's source sees, the same on every backend. Only run-time compilers read this file.
#pragma once

#include "kernels/device/prelude.hpp"

#ifndef INFINITY
#define INFINITY (colwarp::detail::bit_cast<float>(0x7f800000))
#define NAN (colwarp::detail::bit_cast<float>(0x7fc00000))
#endif

namespace colwarp_user {

using int8_t = colwarp::i8;
using int16_t = colwarp::i16;
using int32_t = colwarp::i32;
using int64_t = colwarp::i64;
using uint8_t = colwarp::u8;
using uint16_t = colwarp::u16;
using uint32_t = colwarp::u32;
using uint64_t = colwarp::u64;
using size_t = colwarp::u64;

namespace cudf {
using size_type = int;
}

template <class A, class B>
COLWARP_DEVICE auto min(A a, B b) {
  return b < a ? b : a;
}
template <class A, class B>
COLWARP_DEVICE auto max(A a, B b) {
  return a < b ? b : a;
}

}  // namespace colwarp_user
