// Sorts, merges and searches.
#include "conversions.hpp"

using namespace colwarp;
using namespace colwarp::c;

namespace {

ordering input_ordering_of(const arguments& call, unsigned options) {
  ordering order = ordering_of(call, options & ~unsigned{COLWARP_ASSUME_SORTED});
  order.assume_sorted = has(options, COLWARP_ASSUME_SORTED);
  return order;
}

// The keys of a merge or a search. It has no `first` table if it has none at all, which C++ then refuses.
sort_keys input_keys_of(const arguments& call, const table* first, const colwarp_sort_key* keys, size_t count,
                        unsigned options) {
  call.allow(options, COLWARP_ASSUME_SORTED);
  if (first == nullptr) return {};
  sort_keys chosen = keys_of<sort_key>(call, *first, keys, count, ordering_of);
  for (int place = 0; count == 0 && place < std::ssize(*first); ++place) chosen.push_back({place});
  for (sort_key& key : chosen) key.order.assume_sorted = has(options, COLWARP_ASSUME_SORTED);
  return chosen;
}

}  // namespace

// Compiled programs depend on this size. A new member takes the place of reserved words.
static_assert(sizeof(colwarp_sort_key) == 32);

colwarp_status colwarp_sort(const colwarp_context* context, const colwarp_column* values, unsigned options,
                            colwarp_column** result) {
  return making(__func__, result, [&](const arguments& call) {
    return sort(call.held("context", context), call.held("values", values), ordering_of(call, options));
  });
}

colwarp_status colwarp_argsort(const colwarp_context* context, const colwarp_column* values, unsigned options,
                               colwarp_column** result) {
  return making(__func__, result, [&](const arguments& call) {
    return argsort(call.held("context", context), call.held("values", values), ordering_of(call, options));
  });
}

colwarp_status colwarp_sort_pairs(const colwarp_context* context, const colwarp_column* keys,
                                  const colwarp_column* values, unsigned options,
                                  colwarp_column** sorted_keys, colwarp_column** sorted_values) {
  return guarded(__func__, [&](const arguments& call) {
    colwarp_column*& keys_place = call.given("sorted_keys", sorted_keys);
    colwarp_column*& values_place = call.given("sorted_values", sorted_values);
    hand_over(sort_pairs(call.held("context", context), call.held("keys", keys), call.held("values", values),
                         ordering_of(call, options)),
              keys_place, values_place);
  });
}

colwarp_status colwarp_check_sorted(const colwarp_context* context, const colwarp_column* values,
                                    unsigned options) {
  return guarded(__func__, [&](const arguments& call) {
    check_sorted(call.held("context", context), call.held("values", values), ordering_of(call, options));
  });
}

colwarp_status colwarp_merge(const colwarp_context* context, const colwarp_column* left,
                             const colwarp_column* right, unsigned options, colwarp_column** result) {
  return making(__func__, result, [&](const arguments& call) {
    return merge(call.held("context", context), call.held("left", left), call.held("right", right),
                 input_ordering_of(call, options));
  });
}

colwarp_status colwarp_merge_indices(const colwarp_context* context, const colwarp_column* left,
                                     const colwarp_column* right, unsigned options, colwarp_column** result) {
  return making(__func__, result, [&](const arguments& call) {
    return merge_indices(call.held("context", context), call.held("left", left), call.held("right", right),
                         input_ordering_of(call, options));
  });
}

colwarp_status colwarp_merge_pairs(const colwarp_context* context, const colwarp_column* left,
                                   const colwarp_column* left_values, const colwarp_column* right,
                                   const colwarp_column* right_values, unsigned options,
                                   colwarp_column** merged_keys, colwarp_column** merged_values) {
  return guarded(__func__, [&](const arguments& call) {
    colwarp_column*& keys_place = call.given("merged_keys", merged_keys);
    colwarp_column*& values_place = call.given("merged_values", merged_values);
    const keyed_columns merged = merge_pairs(
        call.held("context", context), call.held("left", left), call.held("left_values", left_values),
        call.held("right", right), call.held("right_values", right_values), input_ordering_of(call, options));
    hand_over(merged, keys_place, values_place);
  });
}

colwarp_status colwarp_lower_bound(const colwarp_context* context, const colwarp_column* sorted,
                                   const colwarp_column* queries, unsigned options, colwarp_column** result) {
  return making(__func__, result, [&](const arguments& call) {
    return lower_bound(call.held("context", context), call.held("sorted", sorted),
                       call.held("queries", queries), input_ordering_of(call, options));
  });
}

colwarp_status colwarp_upper_bound(const colwarp_context* context, const colwarp_column* sorted,
                                   const colwarp_column* queries, unsigned options, colwarp_column** result) {
  return making(__func__, result, [&](const arguments& call) {
    return upper_bound(call.held("context", context), call.held("sorted", sorted),
                       call.held("queries", queries), input_ordering_of(call, options));
  });
}

colwarp_status colwarp_table_sort(const colwarp_context* context, const colwarp_table* table,
                                  const colwarp_sort_key* keys, size_t key_count, unsigned options,
                                  colwarp_table** result) {
  return making(__func__, result, [&](const arguments& call) {
    call.allow(options, 0);
    const colwarp::table& rows = call.held("table", table);
    return sort(call.held("context", context), rows,
                keys_of<sort_key>(call, rows, keys, key_count, ordering_of));
  });
}

colwarp_status colwarp_table_argsort(const colwarp_context* context, const colwarp_table* table,
                                     const colwarp_sort_key* keys, size_t key_count, unsigned options,
                                     colwarp_column** result) {
  return making(__func__, result, [&](const arguments& call) {
    call.allow(options, 0);
    const colwarp::table& rows = call.held("table", table);
    return argsort(call.held("context", context), rows,
                   keys_of<sort_key>(call, rows, keys, key_count, ordering_of));
  });
}

colwarp_status colwarp_table_check_sorted(const colwarp_context* context, const colwarp_table* table,
                                          const colwarp_sort_key* keys, size_t key_count, unsigned options) {
  return guarded(__func__, [&](const arguments& call) {
    call.allow(options, 0);
    const colwarp::table& rows = call.held("table", table);
    check_sorted(call.held("context", context), rows,
                 keys_of<sort_key>(call, rows, keys, key_count, ordering_of));
  });
}

colwarp_status colwarp_table_merge(const colwarp_context* context, const colwarp_table* const* tables,
                                   size_t count, const colwarp_sort_key* keys, size_t key_count,
                                   unsigned options, colwarp_table** result) {
  return making(__func__, result, [&](const arguments& call) {
    const std::vector<table> all = call.all_held("tables", tables, count);
    return merge(call.held("context", context), all,
                 input_keys_of(call, all.empty() ? nullptr : all.data(), keys, key_count, options));
  });
}

colwarp_status colwarp_table_merge_indices(const colwarp_context* context, const colwarp_table* const* tables,
                                           size_t count, const colwarp_sort_key* keys, size_t key_count,
                                           unsigned options, colwarp_column** result) {
  return making(__func__, result, [&](const arguments& call) {
    const std::vector<table> all = call.all_held("tables", tables, count);
    return merge_indices(call.held("context", context), all,
                         input_keys_of(call, all.empty() ? nullptr : all.data(), keys, key_count, options));
  });
}

colwarp_status colwarp_table_lower_bound(const colwarp_context* context, const colwarp_table* sorted,
                                         const colwarp_table* queries, const colwarp_sort_key* keys,
                                         size_t key_count, unsigned options, colwarp_column** result) {
  return making(__func__, result, [&](const arguments& call) {
    const table& rows = call.held("sorted", sorted);
    return lower_bound(call.held("context", context), rows, call.held("queries", queries),
                       input_keys_of(call, &rows, keys, key_count, options));
  });
}

colwarp_status colwarp_table_upper_bound(const colwarp_context* context, const colwarp_table* sorted,
                                         const colwarp_table* queries, const colwarp_sort_key* keys,
                                         size_t key_count, unsigned options, colwarp_column** result) {
  return making(__func__, result, [&](const arguments& call) {
    const table& rows = call.held("sorted", sorted);
    return upper_bound(call.held("context", context), rows, call.held("queries", queries),
                       input_keys_of(call, &rows, keys, key_count, options));
  });
}
