#include "colwarp/search.hpp"

#include "backends/common/api/call.hpp"
#include "host_reference/reference.hpp"

namespace colwarp {

using namespace detail;

namespace {

column find_bounds(const context& on, bool is_upper, const column& sorted, const column& queries,
                   ordering order, const output& out) {
  call work(on, is_upper ? "upper_bound" : "lower_bound", {{"sorted", sorted}, {"queries", queries}});
  work.require_ordered("sorted", sorted);
  work.require_type("queries", queries, sorted.type());
  work.check_output("out", out, type_id::int64, queries.size());
  if (work.is_reference()) {
    return work.finish(is_upper ? reference::upper_bound(sorted, queries, order)
                                : reference::lower_bound(sorted, queries, order),
                       out);
  }

  const column places = work.start_result(type_id::int64, queries.size(), false, out);
  work.device()->run(
      search_request{format_of(sorted.type()), order, is_upper, work.plain(sorted, order.nan_as_null),
                     work.plain(queries, order.nan_as_null), reinterpret_cast<i64*>(first_row(places))});
  return work.finish(places, out);
}

}  // namespace

column lower_bound(const context& on, const column& sorted, const column& queries, ordering order,
                   const output& out) {
  return find_bounds(on, false, sorted, queries, order, out);
}

column upper_bound(const context& on, const column& sorted, const column& queries, ordering order,
                   const output& out) {
  return find_bounds(on, true, sorted, queries, order, out);
}

}  // namespace colwarp
