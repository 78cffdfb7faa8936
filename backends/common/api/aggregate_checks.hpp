// What the operations that take an aggregate check alike.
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

inline data_type mergeable_result_type(std::string_view operation, agg aggregate, const data_type& input) {
  if (aggregate > agg::std)
    fail(error_kind::value, operation, "the aggregate is ", name_of(aggregate),
         ", but it takes only count to std; rolling has the others");
  return result_type(aggregate, input);
}

inline void require_aggregate_count(std::string_view operation, std::size_t count) {
  constexpr std::size_t most = 1024;
  if (count > most)
    fail(error_kind::value, operation, "there are ", count, " aggregates, but the limit is ", most);
}

// Null for a result that cannot overflow.
inline fault* check_overflow(call& work, agg aggregate, const data_type& result, std::string_view place) {
  if (aggregate != agg::sum || result.is_float()) return nullptr;
  return work.add_check([=, operation = work.operation()](const fault& found) {
    fail(error_kind::overflow, operation, "the sum ", place, " ", found.row(), " overflows ", result);
  });
}

}  // namespace colwarp::detail
