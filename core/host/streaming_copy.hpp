#pragma once

#include <cstring>

#include "kernels/device/prelude.hpp"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

namespace colwarp::detail {

// A memcpy to aligned memory that only a device will read. One core waits on memory, not on its bandwidth, so
// this reads several stretches at once, and its stores do not fetch the lines that they replace.
inline void streaming_copy(u8* to, const u8* from, i64 bytes) {
  i64 done = 0;
#ifdef __SSE2__
  constexpr i64 line = 64;
  constexpr i64 stretches = 8;
  constexpr i64 lead = 4 * line;
  const i64 stretch = bytes / (stretches * line) * line;
  done = stretch * stretches;
  for (i64 step = 0; step < stretch; step += line) {
    for (i64 first = step; first < done; first += stretch) {
      __builtin_prefetch(from + min(first + lead, bytes - 1));
      for (i64 i = first; i < first + line; i += sizeof(__m128i))
        _mm_stream_si128(reinterpret_cast<__m128i*>(to + i),
                         _mm_loadu_si128(reinterpret_cast<const __m128i*>(from + i)));
    }
  }
  if (done != 0) _mm_sfence();
#endif
  std::memcpy(to + done, from + done, bytes - done);
}

}  // namespace colwarp::detail
