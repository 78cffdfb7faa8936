/* Aggregates of a column, of its segments, and of batches. */
#pragma once

#include "colwarp/c/base.h"

COLWARP_C_BEGIN

/* What a quantile is when it falls between two values. */
typedef enum colwarp_interpolation {
  COLWARP_INTERPOLATION_LINEAR = 0,
  COLWARP_INTERPOLATION_LOWER = 1,
  COLWARP_INTERPOLATION_HIGHER = 2,
  COLWARP_INTERPOLATION_NEAREST = 3,
  COLWARP_INTERPOLATION_MIDPOINT = 4
} colwarp_interpolation;

/* An aggregate is named, as in "sum". Only var, std and cov read `ddof`, and only quantile `q` and
 * `interpolation`. */
typedef struct colwarp_aggregate {
  const char* name;
  int64_t ddof;
  double q;
  const colwarp_column* other; /* the second column of cov and corr, and otherwise NULL */
  int64_t interpolation;       /* a colwarp_interpolation */
  int64_t reserved[3];
} colwarp_aggregate;

/* With the defaults of C++ and Python: `ddof` is 1 and `q` is 0.5. */
colwarp_aggregate colwarp_default_aggregate(const char* name);

/* These two wait, and take COLWARP_NAN_AS_NULL. A decimal or text does not fit a colwarp_scalar, and needs
 * the second, which gives a host column of one row for any type. */
colwarp_status colwarp_reduce(const colwarp_context* context, const colwarp_column* values,
                              colwarp_aggregate aggregate, unsigned options, colwarp_scalar* result);
colwarp_status colwarp_reduce_to_column(const colwarp_context* context, const colwarp_column* values,
                                        colwarp_aggregate aggregate, unsigned options,
                                        colwarp_column** result);
/* Row i of the result aggregates the rows [offsets[i], offsets[i + 1]). Takes COLWARP_NAN_AS_NULL. */
colwarp_status colwarp_reduce_segments(const colwarp_context* context, const colwarp_column* values,
                                       const colwarp_column* offsets, colwarp_aggregate aggregate,
                                       unsigned options, colwarp_column** result);
/* The type that an aggregate gives for an input. The caller releases `result`. */
colwarp_status colwarp_result_type(colwarp_aggregate aggregate, const struct ArrowSchema* input,
                                   struct ArrowSchema* result);

/* An aggregate over batches that arrive one at a time. Takes COLWARP_NAN_AS_NULL. */
colwarp_status colwarp_accumulator_create(const colwarp_context* context, colwarp_aggregate aggregate,
                                          const struct ArrowSchema* type, unsigned options,
                                          colwarp_accumulator** accumulator);
colwarp_status colwarp_accumulator_from_state(const colwarp_context* context, const void* state, size_t size,
                                              colwarp_accumulator** accumulator);
colwarp_status colwarp_accumulator_update(colwarp_accumulator* accumulator, const colwarp_column* batch);
colwarp_status colwarp_accumulator_retract(colwarp_accumulator* accumulator, const colwarp_column* batch);
colwarp_status colwarp_accumulator_merge(colwarp_accumulator* accumulator, const colwarp_accumulator* other);
colwarp_status colwarp_accumulator_result(const colwarp_accumulator* accumulator, colwarp_scalar* result);
/* As colwarp_reduce_to_column gives it. */
colwarp_status colwarp_accumulator_result_to_column(const colwarp_accumulator* accumulator,
                                                    colwarp_column** result);
/* The bytes are the accumulator's, and last until this is called on it again or it is released. */
colwarp_status colwarp_accumulator_state(colwarp_accumulator* accumulator, const void** state, size_t* size);
colwarp_status colwarp_accumulator_size_bytes(const colwarp_accumulator* accumulator, int64_t* bytes);
void colwarp_accumulator_release(colwarp_accumulator* accumulator);

COLWARP_C_END
