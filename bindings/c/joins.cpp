// Joins, their index, and is_in.
#include "handles.hpp"

#include "colwarp/join.hpp"

struct colwarp_join_index {
  colwarp::join_index held;
};

struct colwarp_join_marks {
  colwarp::join_marks held;
};

using namespace colwarp;
using namespace colwarp::c;

namespace {

join_kind kind_of(std::string_view function, std::int32_t how) {
  switch (how) {
    case COLWARP_JOIN_INNER: return join_kind::inner;
    case COLWARP_JOIN_LEFT: return join_kind::left;
    case COLWARP_JOIN_RIGHT: return join_kind::right;
    case COLWARP_JOIN_FULL: return join_kind::full;
    case COLWARP_JOIN_SEMI: return join_kind::semi;
    case COLWARP_JOIN_ANTI: return join_kind::anti;
    case COLWARP_JOIN_CROSS: return join_kind::cross;
  }
  detail::fail(error_kind::value, function, "how is ", how, ", which is no colwarp_join_kind");
}

match_options match_options_of(const arguments& call, unsigned options) {
  call.allow(options, COLWARP_NULLS_EQUAL);
  return {.nulls_equal = (options & COLWARP_NULLS_EQUAL) != 0};
}

// Both results or neither are handed over.
void hand_over_rows(const row_pairs& rows, join_kind how, colwarp_column*& left, colwarp_column** right) {
  const bool gives_right = right != nullptr && how != join_kind::semi && how != join_kind::anti;
  auto right_rows = gives_right ? std::make_unique<colwarp_column>(colwarp_column{rows.right}) : nullptr;
  left = new colwarp_column{rows.left};
  if (right != nullptr) *right = right_rows.release();
}

}  // namespace

// Compiled programs depend on this size. A new member takes the place of reserved words.
static_assert(sizeof(colwarp_join_options) == 128);

colwarp_status colwarp_table_join(const colwarp_context* context, const colwarp_table* left,
                                  const colwarp_table* right, const colwarp_join_options* join,
                                  unsigned options, colwarp_table** result) {
  const char* function = __func__;
  return making(function, result, [&](const arguments& call) {
    const colwarp_join_options& given = call.given("join", join);
    call.require_unused("join", given.reserved);
    if ((given.on != nullptr || given.right_on != nullptr) && given.key_count == 0)
      detail::fail(error_kind::value, function, "join names keys, but its key_count is 0");
    join_options chosen{.on = call.names("join.on", given.on, given.key_count, most_keys),
                        .how = kind_of(function, given.how),
                        .nulls_equal = match_options_of(call, options).nulls_equal};
    if (given.right_on != nullptr)
      chosen.right_on = call.names("join.right_on", given.right_on, given.key_count, most_keys);
    if (given.columns != nullptr && given.column_count == 0)
      call.refuse("join names columns, but its column_count is 0");
    chosen.columns = call.names("join.columns", given.columns, given.column_count);
    if (given.suffix != nullptr) chosen.suffix = given.suffix;
    if (given.where != nullptr) chosen.where = given.where->held;
    return colwarp::join(call.held("context", context), call.held("left", left), call.held("right", right),
                         chosen);
  });
}

colwarp_status colwarp_join_indices(const colwarp_context* context, const colwarp_column* const* left_keys,
                                    const colwarp_column* const* right_keys, size_t key_count,
                                    colwarp_join_kind how, unsigned options, colwarp_column** left_rows,
                                    colwarp_column** right_rows) {
  const char* function = __func__;
  return guarded(function, [&](const arguments& call) {
    colwarp_column*& left = call.given("left_rows", left_rows);
    const join_kind kind = kind_of(function, how);
    const row_pairs rows = join_indices(
        call.held("context", context), call.columns("left_keys", left_keys, key_count),
        call.columns("right_keys", right_keys, key_count), kind, match_options_of(call, options));
    hand_over_rows(rows, kind, left, right_rows);
  });
}

colwarp_status colwarp_is_in(const colwarp_context* context, const colwarp_column* x,
                             const colwarp_column* values, unsigned options, colwarp_column** result) {
  return making(__func__, result, [&](const arguments& call) {
    call.allow(options, 0);
    return is_in(call.held("context", context), call.held("x", x), call.held("values", values));
  });
}

colwarp_status colwarp_join_index_create(const colwarp_context* context,
                                         const colwarp_column* const* right_keys, size_t key_count,
                                         unsigned options, colwarp_join_index** index) {
  return making(__func__, index, [&](const arguments& call) {
    return join_index(call.held("context", context), call.columns("right_keys", right_keys, key_count),
                      match_options_of(call, options));
  });
}

colwarp_status colwarp_join_index_probe(const colwarp_context* context, const colwarp_join_index* index,
                                        const colwarp_column* const* left_keys, size_t key_count,
                                        colwarp_join_kind how, colwarp_join_marks* marks, unsigned options,
                                        colwarp_column** left_rows, colwarp_column** right_rows) {
  const char* function = __func__;
  return guarded(function, [&](const arguments& call) {
    call.allow(options, 0);
    colwarp_column*& left = call.given("left_rows", left_rows);
    const colwarp::context& on = call.held("context", context);
    const join_index& right = call.held("index", index);
    const table keys = call.columns("left_keys", left_keys, key_count);
    const join_kind kind = kind_of(function, how);
    hand_over_rows(marks ? right.probe(on, keys, kind, marks->held) : right.probe(on, keys, kind), kind, left,
                   right_rows);
  });
}

int64_t colwarp_join_index_rows(const colwarp_join_index* index) {
  return index == nullptr ? 0 : index->held.rows();
}

int64_t colwarp_join_index_size_bytes(const colwarp_join_index* index) {
  return index == nullptr ? 0 : index->held.size_bytes();
}

void colwarp_join_index_release(colwarp_join_index* index) { delete index; }

colwarp_status colwarp_join_marks_create(const colwarp_context* context, const colwarp_join_index* index,
                                         colwarp_join_marks** marks) {
  return making(__func__, marks, [&](const arguments& call) {
    return join_marks(call.held("context", context), call.held("index", index));
  });
}

colwarp_status colwarp_join_marks_mark(const colwarp_context* context, colwarp_join_marks* marks,
                                       const colwarp_column* right_rows) {
  return guarded(__func__, [&](const arguments& call) {
    call.held("marks", marks).mark(call.held("context", context), call.held("right_rows", right_rows));
  });
}

colwarp_status colwarp_join_marks_unmatched(const colwarp_context* context, const colwarp_join_marks* marks,
                                            colwarp_column** result) {
  return making(__func__, result, [&](const arguments& call) {
    return call.held("marks", marks).unmatched(call.held("context", context));
  });
}

void colwarp_join_marks_release(colwarp_join_marks* marks) { delete marks; }
