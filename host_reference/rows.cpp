#include "host_reference/cells.hpp"
#include "host_reference/reference.hpp"

namespace colwarp::detail::reference {
namespace {

void copy_each_row(const column& source, const column& destination) {
  for (std::int64_t row = 0; row < source.size(); ++row) copy_row(source, row, destination, row);
}

column copy_of(const column& source) {
  column copy = column::zeros(source.type(), source.size(), has_bitmap(source));
  copy_each_row(source, copy);
  return copy;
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

column gather(const column& source, const column& indices, out_of_range policy) {
  const bool nullable = has_bitmap(source) || has_bitmap(indices) || policy == out_of_range::null;
  column result = column::zeros(source.type(), indices.size(), nullable);
  for (std::int64_t row = 0; row < indices.size(); ++row) {
    if (const auto from = named_row("gather", indices, row, source.size(), policy)) {
      copy_row(source, *from, result, row);
    }
  }
  return result;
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
  if (!source.type().is_matrix()) return copy_of(source.slice(row, 1));

  column elements = column::zeros(source.type().element(), source.type().columns(), has_bitmap(source));
  if (!is_valid(source, row)) return elements;
  for (std::int64_t element = 0; element < elements.size(); ++element) {
    write_bytes(elements, element, source.row_address(row) + element * source.type().element_bytes());
  }
  return elements;
}

void assign(const column& source, const column& destination) { copy_each_row(copy_of(source), destination); }

}  // namespace colwarp::detail::reference
