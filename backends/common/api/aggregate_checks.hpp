// What rolling, scan and reduce_segments check alike.
#pragma once

#include "backends/common/api/call.hpp"

namespace colwarp::detail {

inline data_type running_result_type(std::string_view operation, agg aggregate, const data_type& input) {
  if (aggregate > agg::max) {
    fail(error_kind::value, operation, "the aggregate is ", name_of(aggregate),
         ", not count, sum, mean, min or max");
  }
  return result_type(aggregate, input);
}

// Null for a result that cannot overflow.
inline fault* check_overflow(call& work, agg aggregate, const data_type& result, std::string_view place) {
  if (aggregate != agg::sum || result.is_float()) return nullptr;
  return work.add_check([=, operation = work.operation()](const fault& found) {
    fail(error_kind::overflow, operation, "the sum ", place, " ", found.row(), " overflows ", result);
  });
}

}  // namespace colwarp::detail
