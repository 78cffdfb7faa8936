#pragma once

namespace colwarp {

enum class asof_direction {
  backward,  // the last right row at or before the left one
  forward,   // the first at or after it
  nearest,   // the closer of those two, and at equal distance the backward one
};

}  // namespace colwarp
