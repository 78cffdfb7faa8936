/* Sorts, merges and searches. */
#pragma once

#include "colwarp/c/base.h"

COLWARP_C_BEGIN

/* These four take COLWARP_ASCENDING or COLWARP_DESCENDING, COLWARP_NULLS_FIRST or COLWARP_NULLS_LAST, and
 * COLWARP_NAN_AS_NULL. */
colwarp_status colwarp_sort(const colwarp_context* context, const colwarp_column* values, unsigned options,
                            colwarp_column** result);
colwarp_status colwarp_argsort(const colwarp_context* context, const colwarp_column* values, unsigned options,
                               colwarp_column** result);
/* Sorts keys, and moves a value of any type along with each. */
colwarp_status colwarp_sort_pairs(const colwarp_context* context, const colwarp_column* keys,
                                  const colwarp_column* values, unsigned options,
                                  colwarp_column** sorted_keys, colwarp_column** sorted_values);
/* Waits, and fails with a message that names the first row out of order. */
colwarp_status colwarp_check_sorted(const colwarp_context* context, const colwarp_column* values,
                                    unsigned options);

/* These five take the same, and COLWARP_ASSUME_SORTED. Without that, an input that is not sorted is an error
 * in the data. */
colwarp_status colwarp_merge(const colwarp_context* context, const colwarp_column* left,
                             const colwarp_column* right, unsigned options, colwarp_column** result);
colwarp_status colwarp_merge_indices(const colwarp_context* context, const colwarp_column* left,
                                     const colwarp_column* right, unsigned options, colwarp_column** result);
colwarp_status colwarp_merge_pairs(const colwarp_context* context, const colwarp_column* left,
                                   const colwarp_column* left_values, const colwarp_column* right,
                                   const colwarp_column* right_values, unsigned options,
                                   colwarp_column** merged_keys, colwarp_column** merged_values);
colwarp_status colwarp_lower_bound(const colwarp_context* context, const colwarp_column* sorted,
                                   const colwarp_column* queries, unsigned options, colwarp_column** result);
colwarp_status colwarp_upper_bound(const colwarp_context* context, const colwarp_column* sorted,
                                   const colwarp_column* queries, unsigned options, colwarp_column** result);

typedef struct colwarp_sort_key {
  const char* name;    /* of a column */
  unsigned options;    /* those of colwarp_sort */
  int64_t reserved[2]; /* zeros */
} colwarp_sort_key;

/* The most significant key comes first. No keys means every column, ascending. These three take no option
 * yet. */
colwarp_status colwarp_table_sort(const colwarp_context* context, const colwarp_table* table,
                                  const colwarp_sort_key* keys, size_t key_count, unsigned options,
                                  colwarp_table** result);
colwarp_status colwarp_table_argsort(const colwarp_context* context, const colwarp_table* table,
                                     const colwarp_sort_key* keys, size_t key_count, unsigned options,
                                     colwarp_column** result);
colwarp_status colwarp_table_check_sorted(const colwarp_context* context, const colwarp_table* table,
                                          const colwarp_sort_key* keys, size_t key_count, unsigned options);

/* Of tables that are each sorted by the keys. These four take COLWARP_ASSUME_SORTED. */
colwarp_status colwarp_table_merge(const colwarp_context* context, const colwarp_table* const* tables,
                                   size_t count, const colwarp_sort_key* keys, size_t key_count,
                                   unsigned options, colwarp_table** result);
colwarp_status colwarp_table_merge_indices(const colwarp_context* context, const colwarp_table* const* tables,
                                           size_t count, const colwarp_sort_key* keys, size_t key_count,
                                           unsigned options, colwarp_column** result);
/* `queries` may be in any order. */
colwarp_status colwarp_table_lower_bound(const colwarp_context* context, const colwarp_table* sorted,
                                         const colwarp_table* queries, const colwarp_sort_key* keys,
                                         size_t key_count, unsigned options, colwarp_column** result);
colwarp_status colwarp_table_upper_bound(const colwarp_context* context, const colwarp_table* sorted,
                                         const colwarp_table* queries, const colwarp_sort_key* keys,
                                         size_t key_count, unsigned options, colwarp_column** result);

COLWARP_C_END
