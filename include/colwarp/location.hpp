#pragma once

#include <ostream>

namespace colwarp {

// The numbers are those of Arrow's ArrowDeviceType and DLPack's DLDeviceType.
enum class device_kind { host = 1, cuda = 2, rocm = 10 };

// Where memory lies.
struct location {
  device_kind kind = device_kind::host;
  int device = 0;

  bool is_host() const { return kind == device_kind::host; }
  friend bool operator==(location, location) = default;

  friend std::ostream& operator<<(std::ostream& stream, location where) {
    if (where.is_host()) return stream << "host";
    return stream << (where.kind == device_kind::cuda ? "cuda:" : "rocm:") << where.device;
  }
};

}  // namespace colwarp
