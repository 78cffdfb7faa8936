#pragma once

#include "colwarp/context.hpp"
#include "colwarp/group_layout.hpp"

namespace colwarp {

// An empty group buffer, as a uint8 column of layout.size_bytes() rows. `out` is a uint8 column at any
// address that is at least as long; bytes past the layout are left alone.
COLWARP_API column init_group_buffer(const context& on, const group_layout& layout, const output& out = {});

}  // namespace colwarp
