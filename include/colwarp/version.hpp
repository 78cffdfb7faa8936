#pragma once

#include "colwarp/detail/export.hpp"

namespace colwarp {

// Of the library that is loaded, such as "0.1.0".
COLWARP_API const char* version();

}  // namespace colwarp
