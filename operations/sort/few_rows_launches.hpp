#pragma once

#include "kernels/sort/few_rows.hpp"

namespace colwarp::detail {

// It launches nothing.
struct few_rows_limit_request {
  i64* most_rows;
};

struct few_rows_request {
  listed_keys keys;
  int size;
  row_numbers out;
};

}  // namespace colwarp::detail
