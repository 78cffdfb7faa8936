#include "host_reference/cells.hpp"
#include "host_reference/reference.hpp"

namespace colwarp::detail::reference {
namespace {

// For each query, the number of leading keys for which is_passed(key, query) holds.
template <class IsPassed>
column bisect(const column& sorted, const column& queries, bool nan_as_null, IsPassed is_passed) {
  column positions = column::zeros(type_id::int64, queries.size());
  for (std::int64_t row = 0; row < queries.size(); ++row) {
    const cell query = cell_at(queries, row, nan_as_null);
    const std::int64_t passed = count_leading(
        sorted.size(), [&](std::int64_t key) { return is_passed(cell_at(sorted, key, nan_as_null), query); });
    write_bits(positions, row, static_cast<std::uint64_t>(passed));
  }
  return positions;
}

}  // namespace

column lower_bound(const column& sorted, const column& queries, ordering order) {
  return bisect(sorted, queries, order.nan_as_null,
                [&](const cell& key, const cell& query) { return comes_before(key, query, order); });
}

column upper_bound(const column& sorted, const column& queries, ordering order) {
  return bisect(sorted, queries, order.nan_as_null,
                [&](const cell& key, const cell& query) { return !comes_before(query, key, order); });
}

}  // namespace colwarp::detail::reference
