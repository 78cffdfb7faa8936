#include "host_reference/rows.hpp"

#include <algorithm>

#include "host_reference/cells.hpp"
#include "host_reference/children.hpp"

namespace colwarp::detail::reference {
namespace {

void copy_each_row(const column& source, const column& destination) {
  for (std::int64_t row = 0; row < source.size(); ++row) copy_row(source, row, destination, row);
}

// The row of so many that indices[row] names, if any.
std::optional<std::int64_t> named_row(std::string_view operation, const column& indices, std::int64_t row,
                                      std::int64_t target_rows, out_of_range policy) {
  const cell index = cell_at(indices, row);
  if (!index) return std::nullopt;
  const number named = policy == out_of_range::wrap && *index < 0 ? *index + target_rows : *index;
  if (0 <= named && named < target_rows) return static_cast<std::int64_t>(named);
  if (policy == out_of_range::null) return std::nullopt;
  fail(error_kind::index, operation, "indices[", row, "] is ", digits_of(*index),
       ", which is out of range for ", target_rows, " rows");
}

}  // namespace

column copy(const column& source) {
  std::vector<source_row> rows;
  for (std::int64_t row = 0; row < source.size(); ++row) rows.push_back({&source, row});
  return collect_rows(source, rows, has_bitmap(source));
}

column truth_values(const column& source, const data_type& type) {
  column result = column::zeros(type, source.size(), has_bitmap(source));
  for (std::int64_t row = 0; row < source.size(); ++row) {
    if (is_valid(source, row)) write_bits(result, row, bits_at(source, row) != 0 ? 1 : 0);
  }
  return result;
}

column gather(const column& source, const column& indices, out_of_range policy) {
  const bool nullable = has_bitmap(source) || has_bitmap(indices) || policy == out_of_range::null;
  // The result comes first where its size is known, so that a vast one is refused before any row is read.
  if (!source.type().has_children()) {
    column result = column::zeros(source.type(), indices.size(), nullable);
    for (std::int64_t row = 0; row < indices.size(); ++row) {
      const auto from = named_row("gather", indices, row, source.size(), policy);
      if (from && is_valid(source, *from)) copy_row(source, *from, result, row);
    }
    return result;
  }
  std::vector<source_row> rows(indices.size());
  for (std::int64_t row = 0; row < indices.size(); ++row) {
    if (const auto from = named_row("gather", indices, row, source.size(), policy))
      rows[row] = {&source, *from};
  }
  return collect_rows(source, rows, nullable);
}

table gather(const table& source, const column& indices, out_of_range policy) {
  return map_columns(source, [&](const column& each) { return gather(each, indices, policy); });
}

void scatter(const column& source, const column& indices, const column& destination, out_of_range policy) {
  std::vector<std::optional<std::int64_t>> targets;
  for (std::int64_t row = 0; row < indices.size(); ++row) {
    targets.push_back(named_row("scatter", indices, row, destination.size(), policy));
  }
  for (std::int64_t row = 0; const auto& to : targets) {
    if (to) copy_row(source, row, destination, *to);
    ++row;
  }
}

column select_row(const column& source, std::int64_t row) {
  if (!source.type().is_matrix()) return copy(source.slice(row, 1));

  column elements = column::zeros(source.type().element(), source.type().columns(), has_bitmap(source));
  if (!is_valid(source, row)) return elements;
  for (std::int64_t element = 0; element < elements.size(); ++element) {
    write_bytes(elements, element, source.row_address(row) + element * source.type().element_bytes());
  }
  return elements;
}

void assign(const column& source, const column& destination) { copy_each_row(copy(source), destination); }

}  // namespace colwarp::detail::reference
