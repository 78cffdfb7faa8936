// Lists of the rows that have a match, and bitmaps of them. All are new columns on the device.
#pragma once

#include "operations/join/key_table.hpp"

namespace colwarp::detail {

struct match_list {
  std::optional<column> rows;  // in order; none if it lists every row
  column found;                // the table's row for each. Null only where unmatched rows are kept too
};

// Results are int64, and scratch is int32 where that holds the row numbers.
enum class list_use { result, scratch };

data_type row_number_type(list_use use, i64 rows);

// The rows of `wanted` that the table has. `has_match` becomes their bitmap. It waits.
match_list list_matches(call& work, const key_table& hashed, const probe_keys& wanted, list_use use,
                        const column& has_match);
// The rows of `found` whose bit is set. It waits.
match_list list_set_rows(call& work, const column& bits, const column& found, list_use use,
                         int packed_stretch = 1);
// For each row of the table the int64 row of the other side that matches it, or null. Nothing if some row has
// several. It may wait.
std::optional<column> only_partners(call& work, const key_table& left, const match_list& right);
// The rows of such a column that are not null, as a result. It waits.
match_list list_valid_rows(call& work, column found);
// The int64 rows whose bit is `wanted`. It waits.
column rows_where(call& work, const column& bits, bool wanted);
// The int64 rows 0 to `size`.
column every_row_number(call& work, i64 size);

// Bitmaps are boolean columns here, which start at bit 0 and are padded to whole words.
column allocate_bits(call& work, i64 size);
column no_marks(call& work, i64 size);
// `rows` are in range or null.
void mark_rows(call& work, const column& rows, const column& marks);
column marks_of(call& work, const column& rows, i64 size);
// Whether each of `rows` is not null, and marked.
column read_marks(call& work, const column& rows, const column& marks);
// From the marks of representatives to those of all the table's rows.
column marks_of_equal_rows(call& work, const key_table& hashed, const column& marks);

}  // namespace colwarp::detail
