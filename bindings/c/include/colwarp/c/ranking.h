/* Top-k and rank. */
#pragma once

#include "colwarp/c/order.h"

COLWARP_C_BEGIN

/* The first k rows of a stable sort, the largest first unless COLWARP_ASCENDING. With `groups`, k for each
 * group, and of a matrix k for each row. These two take the options of colwarp_sort. */
colwarp_status colwarp_top_k(const colwarp_context* context, const colwarp_column* values, int64_t k,
                             const colwarp_column* const* groups, size_t group_count, unsigned options,
                             colwarp_column** result);
colwarp_status colwarp_top_k_indices(const colwarp_context* context, const colwarp_column* values, int64_t k,
                                     const colwarp_column* const* groups, size_t group_count,
                                     unsigned options, colwarp_column** result);
/* Each key has the options of colwarp_top_k, and no keys means every column. These take no option yet. */
colwarp_status colwarp_table_top_k(const colwarp_context* context, const colwarp_table* table, int64_t k,
                                   const colwarp_sort_key* keys, size_t key_count,
                                   const colwarp_column* const* groups, size_t group_count, unsigned options,
                                   colwarp_table** result);
colwarp_status colwarp_table_top_k_indices(const colwarp_context* context, const colwarp_table* table,
                                           int64_t k, const colwarp_sort_key* keys, size_t key_count,
                                           const colwarp_column* const* groups, size_t group_count,
                                           unsigned options, colwarp_column** result);

typedef enum colwarp_rank_method {
  COLWARP_RANK_MIN = 0,
  COLWARP_RANK_MAX = 1,
  COLWARP_RANK_DENSE = 2,
  COLWARP_RANK_ORDINAL = 3,
  COLWARP_RANK_AVERAGE = 4
} colwarp_rank_method;

/* Takes the options of colwarp_sort. Without COLWARP_NULLS_FIRST or COLWARP_NULLS_LAST, a null's rank is
 * null. */
colwarp_status colwarp_rank(const colwarp_context* context, const colwarp_column* values,
                            colwarp_rank_method method, const colwarp_column* const* by, size_t by_count,
                            unsigned options, colwarp_column** result);

COLWARP_C_END
