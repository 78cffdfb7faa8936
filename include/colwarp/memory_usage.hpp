#pragma once

#include <cstdint>

namespace colwarp {

struct memory_usage {
  std::int64_t bytes = 0;  // results and scratch that are allocated now
  std::int64_t peak_bytes = 0;
};

}  // namespace colwarp
