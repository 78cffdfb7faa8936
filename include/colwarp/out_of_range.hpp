#pragma once

namespace colwarp {

// What an index outside [0, rows) means.
enum class out_of_range {
  error,
  null,  // a null row
  wrap,  // -rows to -1 count from the end, and anything beyond is an error
};

}  // namespace colwarp
