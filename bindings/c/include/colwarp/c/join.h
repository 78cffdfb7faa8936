/* Joins on equal keys, and on the nearest key. */
#pragma once

#include "colwarp/c/base.h"

COLWARP_C_BEGIN

/* Rows come by left row and then by right row, and the unmatched right rows last. */
typedef enum colwarp_join_kind {
  COLWARP_JOIN_INNER = 0,
  COLWARP_JOIN_LEFT = 1,
  COLWARP_JOIN_RIGHT = 2,
  COLWARP_JOIN_FULL = 3,
  COLWARP_JOIN_SEMI = 4,
  COLWARP_JOIN_ANTI = 5,
  COLWARP_JOIN_CROSS = 6
} colwarp_join_kind;

/* All zeros is an inner join on the names that both tables have. */
typedef struct colwarp_join_options {
  int32_t how; /* a colwarp_join_kind */
  const char* const* on;
  const char* const* right_on; /* NULL for the same names as `on` */
  size_t key_count;            /* of each of those two */
  const char* suffix;          /* for a right name that clashes; NULL for "_right" */
  /* May be NULL. It is part of the match, and reads the names of an inner join's result. */
  const colwarp_expression* where;
  /* The result's columns, by the names that it would give them. The others are not copied. NULL for all. */
  const char* const* columns;
  size_t column_count;
  int64_t reserved[8];
} colwarp_join_options;

/* Joins wait, and take COLWARP_NULLS_EQUAL. The result has the left columns, and then the right ones without
 * their keys. */
colwarp_status colwarp_table_join(const colwarp_context* context, const colwarp_table* left,
                                  const colwarp_table* right, const colwarp_join_options* join,
                                  unsigned options, colwarp_table** result);
/* Gives int64 rows, with null for no row. `right_rows` may be NULL, and gets NULL from semi and anti joins.
 */
colwarp_status colwarp_join_indices(const colwarp_context* context, const colwarp_column* const* left_keys,
                                    const colwarp_column* const* right_keys, size_t key_count,
                                    colwarp_join_kind how, unsigned options, colwarp_column** left_rows,
                                    colwarp_column** right_rows);
/* Takes no option yet. */
colwarp_status colwarp_is_in(const colwarp_context* context, const colwarp_column* x,
                             const colwarp_column* values, unsigned options, colwarp_column** result);

/* The right side of a join, hashed once for many batches. Takes COLWARP_NULLS_EQUAL. */
colwarp_status colwarp_join_index_create(const colwarp_context* context,
                                         const colwarp_column* const* right_keys, size_t key_count,
                                         unsigned options, colwarp_join_index** index);
/* As colwarp_join_indices, for an inner, left, semi or anti join, in any context of the index's backend and
 * device. `marks`, unless NULL, gains the right rows that match. Takes no option yet. */
colwarp_status colwarp_join_index_probe(const colwarp_context* context, const colwarp_join_index* index,
                                        const colwarp_column* const* left_keys, size_t key_count,
                                        colwarp_join_kind how, colwarp_join_marks* marks, unsigned options,
                                        colwarp_column** left_rows, colwarp_column** right_rows);
int64_t colwarp_join_index_rows(const colwarp_join_index* index);
int64_t colwarp_join_index_size_bytes(const colwarp_join_index* index);
void colwarp_join_index_release(colwarp_join_index* index);

/* Which rows of an index have matched so far, for right and full joins over batches. */
colwarp_status colwarp_join_marks_create(const colwarp_context* context, const colwarp_join_index* index,
                                         colwarp_join_marks** marks);
/* Marks rows by number, such as those of the pairs that pass a further test. Nulls are skipped. */
colwarp_status colwarp_join_marks_mark(const colwarp_context* context, colwarp_join_marks* marks,
                                       const colwarp_column* right_rows);
/* The int64 right rows that are not marked, in order. */
colwarp_status colwarp_join_marks_unmatched(const colwarp_context* context, const colwarp_join_marks* marks,
                                            colwarp_column** result);
void colwarp_join_marks_release(colwarp_join_marks* marks);

typedef enum colwarp_asof_direction {
  COLWARP_ASOF_BACKWARD = 0, /* the last right row at or before the left one */
  COLWARP_ASOF_FORWARD = 1,
  COLWARP_ASOF_NEAREST = 2
} colwarp_asof_direction;

/* All zeros looks backward, at any distance. */
typedef struct colwarp_asof_options {
  int32_t direction;          /* a colwarp_asof_direction */
  int32_t skip_exact_matches; /* not 0 for `allow_exact_matches = false` */
  /* The greatest distance that still matches, as at most one of these three. An integer beside times counts
   * the unit of `left`. */
  colwarp_scalar tolerance;
  const char* tolerance_decimal;  /* such as "0.05" */
  const char* tolerance_duration; /* such as "2s" */
  /* Rows match only where these are equal. */
  const colwarp_column* const* left_by;
  const colwarp_column* const* right_by;
  size_t by_count; /* of each of those two */
  int64_t reserved[8];
} colwarp_asof_options;

/* For each row of `left`, the int64 row of `right` that matches it, or null. `right` ascends within each
 * group. Takes COLWARP_ASSUME_SORTED. */
colwarp_status colwarp_asof_join(const colwarp_context* context, const colwarp_column* left,
                                 const colwarp_column* right, const colwarp_asof_options* asof,
                                 unsigned options, colwarp_column** result);

COLWARP_C_END
