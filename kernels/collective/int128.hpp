// Apart from the prelude, since a run-time compiler may not have these.
#pragma once

namespace colwarp::detail {

using i128 = __int128;
using u128 = unsigned __int128;

}  // namespace colwarp::detail
