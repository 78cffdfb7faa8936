#pragma once

#include <string>

#include "backends/hip/block.hpp"
#include "colwarp/location.hpp"

namespace colwarp::detail {

struct hip_platform {
  static constexpr device_kind kind = device_kind::rocm;
  static std::string architecture(const hipDeviceProp_t& device) { return device.gcnArchName; }
};

}  // namespace colwarp::detail
