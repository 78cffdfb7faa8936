// top_k and rank.
#include "conversions.hpp"

using namespace colwarp;
using namespace colwarp::c;

namespace {

top_order top_order_of(const arguments& call, unsigned options) {
  const ordering order = ordering_of(call, options);
  return {
      .descending = !has(options, COLWARP_ASCENDING), .nulls = order.nulls, .nan_as_null = order.nan_as_null};
}

rank_method rank_method_of(std::string_view function, colwarp_rank_method method) {
  switch (method) {
    case COLWARP_RANK_MIN: return rank_method::min;
    case COLWARP_RANK_MAX: return rank_method::max;
    case COLWARP_RANK_DENSE: return rank_method::dense;
    case COLWARP_RANK_ORDINAL: return rank_method::ordinal;
    case COLWARP_RANK_AVERAGE: return rank_method::average;
  }
  detail::fail(error_kind::value, function, "method is ", static_cast<int>(method),
               ", which is no colwarp_rank_method");
}

rank_nulls rank_nulls_of(unsigned options) {
  if (has(options, COLWARP_NULLS_FIRST)) return rank_nulls::first;
  return has(options, COLWARP_NULLS_LAST) ? rank_nulls::last : rank_nulls::keep;
}

}  // namespace

colwarp_status colwarp_top_k(const colwarp_context* context, const colwarp_column* values, int64_t k,
                             const colwarp_column* const* groups, size_t group_count, unsigned options,
                             colwarp_column** result) {
  return making(__func__, result, [&](const arguments& call) {
    return top_k(call.held("context", context), call.held("values", values), k, top_order_of(call, options),
                 call.columns("groups", groups, group_count));
  });
}

colwarp_status colwarp_top_k_indices(const colwarp_context* context, const colwarp_column* values, int64_t k,
                                     const colwarp_column* const* groups, size_t group_count,
                                     unsigned options, colwarp_column** result) {
  return making(__func__, result, [&](const arguments& call) {
    return top_k_indices(call.held("context", context), call.held("values", values), k,
                         top_order_of(call, options), call.columns("groups", groups, group_count));
  });
}

colwarp_status colwarp_table_top_k(const colwarp_context* context, const colwarp_table* table, int64_t k,
                                   const colwarp_sort_key* keys, size_t key_count,
                                   const colwarp_column* const* groups, size_t group_count, unsigned options,
                                   colwarp_table** result) {
  return making(__func__, result, [&](const arguments& call) {
    call.allow(options, 0);
    const auto& rows = call.held("table", table);
    return top_k(call.held("context", context), rows, k,
                 keys_of<top_key>(call, rows, keys, key_count, top_order_of),
                 call.columns("groups", groups, group_count));
  });
}

colwarp_status colwarp_table_top_k_indices(const colwarp_context* context, const colwarp_table* table,
                                           int64_t k, const colwarp_sort_key* keys, size_t key_count,
                                           const colwarp_column* const* groups, size_t group_count,
                                           unsigned options, colwarp_column** result) {
  return making(__func__, result, [&](const arguments& call) {
    call.allow(options, 0);
    const auto& rows = call.held("table", table);
    return top_k_indices(call.held("context", context), rows, k,
                         keys_of<top_key>(call, rows, keys, key_count, top_order_of),
                         call.columns("groups", groups, group_count));
  });
}

colwarp_status colwarp_rank(const colwarp_context* context, const colwarp_column* values,
                            colwarp_rank_method method, const colwarp_column* const* by, size_t by_count,
                            unsigned options, colwarp_column** result) {
  const char* function = __func__;
  return making(function, result, [&](const arguments& call) {
    const ordering order = ordering_of(call, options);
    const rank_options chosen{.method = rank_method_of(function, method),
                              .descending = order.descending,
                              .nulls = rank_nulls_of(options),
                              .nan_as_null = order.nan_as_null,
                              .by = call.columns("by", by, by_count)};
    return rank(call.held("context", context), call.held("values", values), chosen);
  });
}
