// Equality joins on 1 to 64 keys. Keys of different types compare by exact value, NaN matches NaN, and -0.0
// matches 0.0. Rows come in the same order on every run and backend. These calls wait, since the length of
// the result depends on the data, and one that cannot fit is a memory error that says how many rows it has.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "colwarp/context.hpp"
#include "colwarp/expression.hpp"
#include "colwarp/table.hpp"

namespace colwarp {

namespace detail {
struct join_index_state;
struct join_marks_state;
}  // namespace detail

enum class join_kind {
  inner,  // every matching pair, by left row and then by right row
  left,   // also each unmatched left row, in its place
  right,  // those of inner, then the unmatched right rows in their order
  full,   // those of left, then the same
  semi,   // the left rows that have a match, once each
  anti,   // the left rows that have none, as SQL's NOT EXISTS
  cross,  // every pair, whatever the keys
};

struct match_options {
  bool nulls_equal = false;  // otherwise a null key matches nothing
};

// int64 row numbers, with null for no row.
struct row_pairs {
  column left;
  column right;  // has no rows for semi and anti
};

// Keys are matched by position, and the same names in another order are an error. A key of Arrow's null type
// goes with any other. A cross join reads only the tables' lengths.
COLWARP_API row_pairs join_indices(const context& on, const table& left_keys, const table& right_keys,
                                   join_kind how = join_kind::inner, match_options options = {});

struct join_options {
  std::vector<std::string> on = {};  // by default the names that both tables have
  join_kind how = join_kind::inner;
  std::vector<std::string> right_on = {};  // by default the same as `on`
  bool nulls_equal = false;
  std::string suffix = "_right";  // for a right name that the left table has too
  // Part of the match, as in SQL's ON. It reads both sides by the names that an inner join would give them,
  // and holds no column of its own. The pairs go through it in pieces, so only those that it keeps must fit.
  std::optional<expression> where = {};
  // The result's columns, by the names that it would give them. The others are not copied. By default all.
  std::vector<std::string> columns = {};
};

// The left columns, then the right ones without their keys; for semi and anti the left ones alone. In right
// and full joins a key comes from whichever side has the row.
COLWARP_API table join(const context& on, const table& left, const table& right,
                       const join_options& options = {});

class join_marks;

// The right side of a join, hashed once for many batches of left rows. It keeps a copy of the keys.
// Copies share it, and any number of threads may probe it at once.
class COLWARP_API join_index {
 public:
  join_index(const context& on, const table& right_keys, match_options options = {});

  // `how` is inner, left, semi or anti. `on` may be any context of the index's backend and device. Keys on
  // the host go through in pieces. They may have any types that compare with the index's, but floats beside
  // decimals, or categories that have no order of their own, cost a whole join each time.
  row_pairs probe(const context& on, const table& left_keys, join_kind how = join_kind::inner) const;
  // Also marks every right row that matches, whatever `how` is, for a right or full join over batches.
  row_pairs probe(const context& on, const table& left_keys, join_kind how, const join_marks& marks) const;

  // Of the right side.
  std::int64_t rows() const;
  std::int64_t size_bytes() const;

 private:
  friend class join_marks;
  std::shared_ptr<const detail::join_index_state> state_;
};

// Which rows of an index have matched so far. Copies share the marks, and threads may add to them at once.
class COLWARP_API join_marks {
 public:
  join_marks(const context& on, const join_index& index);

  // Marks these right rows, such as those of the pairs that pass a further condition. Nulls are skipped.
  void mark(const context& on, const column& right_rows) const;
  // The int64 right rows that no finished call has marked, in order. A call that fails marks none.
  column unmatched(const context& on) const;

 private:
  friend class join_index;
  std::shared_ptr<detail::join_marks_state> state_;
};

// Booleans: null where `x` is, and otherwise whether it is among `values`, whose nulls are ignored.
COLWARP_API column is_in(const context& on, const column& x, const column& values, const output& out = {});

}  // namespace colwarp
