#include "host_reference/offsets.hpp"

#include "host_reference/cells.hpp"

namespace colwarp::detail::reference {

std::vector<std::int64_t> checked_offsets(std::string_view operation, const column& offsets,
                                          std::int64_t rows, coverage covers) {
  const bool covers_all = covers == coverage::all_rows;
  std::vector<std::int64_t> checked;
  for (std::int64_t row = 0; row < offsets.size(); ++row) {
    const cell offset = cell_at(offsets, row);
    if (!offset) fail(error_kind::value, operation, "offsets is null at row ", row);
    const std::int64_t previous = row == 0 ? 0 : checked.back();
    const std::int64_t least = covers_all && row == offsets.size() - 1 ? rows : previous;
    const std::int64_t most = covers_all && row == 0 ? 0 : rows;
    if (*offset < least || *offset > most) {
      fail(error_kind::value, operation, "offsets[", row, "] is ", digits_of(*offset),
           ", but offsets must ascend from 0 to ", rows);
    }
    checked.push_back(static_cast<std::int64_t>(*offset));
  }
  return checked;
}

}  // namespace colwarp::detail::reference
