// The hash join.
//   1. The keys of one side go into a key_table, which gives equal keys one row as their representative.
//   2. Each left row looks up the representative of its keys. If the table is of the right side and its keys
//      are unique, that is the row's only partner, and the pairs are in order already.
//   3. Otherwise a stable sort by representative puts the right rows into runs, and each left row is paired
//      with its run. That works whichever side is in the table, so a much smaller left side goes there.
//      Then too no sort is needed if no key has two right rows.
#pragma once

#include "operations/join/output.hpp"

namespace colwarp::detail {

// The keys have passed check_join_keys, and may be on the host. Both wait.
joined_rows match_rows(call& work, const table& left_keys, const table& right_keys, join_kind how,
                       bool nulls_equal);
// The pairs of rows whose keys match, or for a cross join all pairs, to be written in pieces. It waits.
// Those in any order may have 32-bit row numbers.
enum class pair_order { by_left_row, any };
pair_source find_candidates(call& work, const table& left_keys, const table& right_keys, join_kind how,
                            bool nulls_equal, pair_order order);
// The bitmap of the left rows that have a match. The keys are from alike_keys.
column rows_with_a_match(call& work, const table& left_keys, const table& right_keys, bool nulls_equal);

// The right side after step 1, with its runs if its keys repeat.
struct hashed_side {
  // As a key_table. It waits.
  hashed_side(call& work, const table& right_keys, bool nulls_equal, i64 searches = 0);

  key_table keys;
  std::optional<row_runs> runs;
};

// Any join but a cross join. In `marks`, if given, it marks the representatives that match.
joined_rows probe_side(call& work, const hashed_side& right, const probe_keys& left, join_kind how,
                       const std::optional<column>& marks = {});

}  // namespace colwarp::detail
