#include <string>

#include "host_reference/cells.hpp"
#include "host_reference/reference.hpp"

namespace colwarp::detail::reference {
namespace {

std::string digits_of(number integer) {
  return integer < 0 ? std::to_string(static_cast<std::int64_t>(integer))
                     : std::to_string(static_cast<std::uint64_t>(integer));
}

void copy_each_row(const column& source, const column& destination) {
  for (std::int64_t row = 0; row < source.size(); ++row) copy_row(source, row, destination, row);
}

column copy_of(const column& source) {
  column copy = column::zeros(source.type(), source.size(), has_bitmap(source));
  copy_each_row(source, copy);
  return copy;
}

}  // namespace

column gather(const column& source, const column& indices, out_of_range policy) {
  const bool nullable = has_bitmap(source) || has_bitmap(indices) || policy == out_of_range::null;
  column result = column::zeros(source.type(), indices.size(), nullable);
  for (std::int64_t row = 0; row < indices.size(); ++row) {
    const cell index = cell_at(indices, row);
    if (!index) continue;
    const number from = policy == out_of_range::wrap && *index < 0 ? *index + source.size() : *index;
    if (0 <= from && from < source.size()) {
      copy_row(source, static_cast<std::int64_t>(from), result, row);
    } else if (policy != out_of_range::null) {
      fail(error_kind::index, "gather", "indices holds ", digits_of(*index), " at row ", row,
           ", but source has ", source.size(), " rows");
    }
  }
  return result;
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
