#include "operations/join/matching.hpp"

#include <utility>

#include "operations/join/join_keys.hpp"

namespace colwarp::detail {
namespace {

// With the left side in the table, the right rows that match must be put in order, in more launches.
bool hashes_the_left(i64 left_rows, i64 right_rows) {
  constexpr i64 least_ratio = 4;
  constexpr i64 least_right_rows = 1 << 14;
  return right_rows >= least_right_rows && right_rows / least_ratio >= left_rows;
}

column find_as_scratch(call& work, const key_table& hashed, const probe_keys& wanted) {
  return hashed.find(work, wanted, row_number_type(list_use::scratch, hashed.rows()));
}

column rows_found_in(call& work, const key_table& hashed, const probe_keys& wanted) {
  column has_match = allocate_bits(work, wanted.columns.rows());
  hashed.search(work, wanted, data_of<u32>(has_match));
  return has_match;
}

// Steps 1 and 2 with the left side in the table.
struct hashed_left {
  hashed_left(call& work, const key_tables& keys, bool nulls_equal)
      : left(work, keys.left, nulls_equal, keys.right.rows()),
        right_has_match(allocate_bits(work, keys.right.rows())),
        right(list_matches(work, left, {keys.right}, list_use::scratch, right_has_match)) {}

  match_list left_matches(call& work, bool keeps_unmatched) const {
    const column found = find_as_scratch(work, left, {left.keys()});
    if (keeps_unmatched) return {std::nullopt, found};
    const column marks = marks_of(work, right.found, left.rows());
    return list_set_rows(work, read_marks(work, found, marks), found, list_use::scratch);
  }
  // It frees the list of right rows.
  row_runs take_runs(call& work) {
    return group_matches(work, left, std::move(right), right_has_match.size());
  }

  key_table left;
  column right_has_match;
  match_list right;
};

joined_rows pairs_by_left_table(call& work, const key_tables& keys, join_kind how, bool nulls_equal) {
  std::optional<hashed_left> found(std::in_place, work, keys, nulls_equal);
  const column right_has_match = found->right_has_match;
  const auto last = [&] {
    return keeps_unmatched_right(how) ? right_only_rows(rows_where(work, right_has_match, false))
                                      : std::nullopt;
  };
  const bool keeps_all = keeps_unmatched_left(how);
  if (const auto partners = only_partners(work, found->left, found->right)) {
    found.reset();
    return write_single_pairs(
        work, keeps_all ? match_list{std::nullopt, *partners} : list_valid_rows(work, *partners), last());
  }
  match_list matches = found->left_matches(work, keeps_all);
  const row_runs runs = found->take_runs(work);
  found.reset();
  return write_runs_of_pairs(work, std::move(matches), runs, keeps_all, last());
}

// Where each row of one side has one pair at most, they all fit.
pair_source source_of_single_pairs(const row_pairs& pairs) {
  return {pairs.left.size(), [pairs](call&, row_range wanted) {
            return row_pairs{pairs.left.slice(wanted.begin, wanted.size()),
                             pairs.right.slice(wanted.begin, wanted.size())};
          }};
}

pair_source candidates_by_left_table(call& work, const key_tables& keys, bool nulls_equal, pair_order order) {
  hashed_left found(work, keys, nulls_equal);
  if (order == pair_order::any && !found.left.has_duplicates(work)) {
    const auto& [rights, lefts] = found.right;
    return source_of_single_pairs({lefts, rights ? *rights : every_row_number(work, lefts.size())});
  }
  if (const auto partners = only_partners(work, found.left, found.right))
    return source_of_single_pairs(write_single_pairs(work, list_valid_rows(work, *partners), {}).pairs);
  match_list matches = found.left_matches(work, false);
  return source_of_runs(work, std::move(matches), found.take_runs(work));
}

}  // namespace

joined_rows match_rows(call& work, const table& left_keys, const table& right_keys, join_kind how,
                       bool nulls_equal) {
  call step = work.part();
  if (how == join_kind::cross) return write_every_pair(step, left_keys.rows(), right_keys.rows());
  const key_tables keys = alike_keys(step, left_keys, right_keys);
  if (gives_left_alone(how))
    return write_left_rows(step, rows_with_a_match(step, keys.left, keys.right, nulls_equal), how);
  if (hashes_the_left(keys.left.rows(), keys.right.rows()))
    return pairs_by_left_table(step, keys, how, nulls_equal);
  return probe_side(step, hashed_side(step, keys.right, nulls_equal, keys.left.rows()), {keys.left}, how);
}

pair_source find_candidates(call& work, const table& left_keys, const table& right_keys, join_kind how,
                            bool nulls_equal, pair_order order) {
  call step = work.part();
  if (how == join_kind::cross) return source_of_every_pair(step, left_keys.rows(), right_keys.rows());
  const key_tables keys = alike_keys(step, left_keys, right_keys);
  if (hashes_the_left(keys.left.rows(), keys.right.rows()))
    return candidates_by_left_table(step, keys, nulls_equal, order);
  const hashed_side right(step, keys.right, nulls_equal, keys.left.rows());
  if (right.runs) {
    const column has_match = allocate_bits(step, keys.left.rows());
    return source_of_runs(step, list_matches(step, right.keys, {keys.left}, list_use::scratch, has_match),
                          *right.runs);
  }
  return source_of_single_pairs(probe_side(step, right, {keys.left}, join_kind::inner).pairs);
}

column rows_with_a_match(call& work, const table& left_keys, const table& right_keys, bool nulls_equal) {
  if (!hashes_the_left(left_keys.rows(), right_keys.rows()))
    return rows_found_in(work, key_table(work, right_keys, nulls_equal, left_keys.rows()), {left_keys});
  const key_table left(work, left_keys, nulls_equal, right_keys.rows());
  const column marks = marks_of(work, find_as_scratch(work, left, {right_keys}), left.rows());
  return marks_of_equal_rows(work, left, marks);
}

hashed_side::hashed_side(call& work, const table& right_keys, bool nulls_equal, i64 searches)
    : keys(work, right_keys, nulls_equal, searches) {
  if (keys.has_duplicates(work)) runs = group_own_rows(work, keys);
}

joined_rows probe_side(call& work, const hashed_side& right, const probe_keys& left, join_kind how,
                       const std::optional<column>& marks) {
  if (gives_left_alone(how) && !marks)
    return write_left_rows(work, rows_found_in(work, right.keys, left), how);

  const list_use use = right.runs || gives_left_alone(how) ? list_use::scratch : list_use::result;
  const bool keeps_all = keeps_unmatched_left(how);
  const column has_match = allocate_bits(work, keeps_all ? 0 : left.columns.rows());
  match_list matches =
      keeps_all
          ? match_list{std::nullopt, right.keys.find(work, left, row_number_type(use, right.keys.rows()))}
          : list_matches(work, right.keys, left, use, has_match);
  if (marks) mark_rows(work, matches.found, *marks);
  if (gives_left_alone(how)) return write_left_rows(work, has_match, how);

  right_only_rows last;
  if (keeps_unmatched_right(how)) {
    const column matched = marks_of(work, matches.found, right.keys.rows());
    last = rows_where(work, right.runs ? marks_of_equal_rows(work, right.keys, matched) : matched, false);
  }
  return right.runs ? write_runs_of_pairs(work, std::move(matches), *right.runs, keeps_all, last)
                    : write_single_pairs(work, matches, last);
}

}  // namespace colwarp::detail
