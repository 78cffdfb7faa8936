/* Running values: scans, fills and exponentially weighted statistics. */
#pragma once

#include "colwarp/c/aggregate.h"

COLWARP_C_BEGIN

/* Takes COLWARP_EXCLUSIVE and COLWARP_NAN_AS_NULL. */
colwarp_status colwarp_scan(const colwarp_context* context, const colwarp_column* values,
                            colwarp_aggregate aggregate, unsigned options, colwarp_column** result);
/* The same within the groups of rows that are equal in all of `by`, which may be interleaved. */
colwarp_status colwarp_scan_by(const colwarp_context* context, const colwarp_column* values,
                               colwarp_aggregate aggregate, const colwarp_column* const* by, size_t by_count,
                               unsigned options, colwarp_column** result);
/* The same, starting again at each of `offsets`, which ascend from 0 to the number of rows. */
colwarp_status colwarp_scan_segments(const colwarp_context* context, const colwarp_column* values,
                                     const colwarp_column* offsets, colwarp_aggregate aggregate,
                                     unsigned options, colwarp_column** result);

/* Each null takes the last value before it in its group, or the first after it. A value fills at most `limit`
 * nulls, so INT64_MAX is no limit. These take COLWARP_NAN_AS_NULL. */
colwarp_status colwarp_fill_forward(const colwarp_context* context, const colwarp_column* values,
                                    int64_t limit, const colwarp_column* const* by, size_t by_count,
                                    unsigned options, colwarp_column** result);
colwarp_status colwarp_fill_backward(const colwarp_context* context, const colwarp_column* values,
                                     int64_t limit, const colwarp_column* const* by, size_t by_count,
                                     unsigned options, colwarp_column** result);

/* Exponential weights. Start from zeros, and set exactly one of the first four. */
typedef struct colwarp_ewm_options {
  double alpha;
  double span;
  double halflife;              /* in rows, or in the unit of `on` */
  int64_t halflife_nanoseconds; /* needs `on` to be times */
  int64_t min_periods;
  int32_t recursive; /* not 0 for `adjust = false` */
  int32_t ignore_na;
  const colwarp_column* on; /* may be NULL */
  const colwarp_column* const* by;
  size_t by_count;
  int64_t reserved[7];
} colwarp_ewm_options;

/* These take COLWARP_NAN_AS_NULL. */
colwarp_status colwarp_ewm_mean(const colwarp_context* context, const colwarp_column* values,
                                const colwarp_ewm_options* weights, unsigned options,
                                colwarp_column** result);
colwarp_status colwarp_ewm_var(const colwarp_context* context, const colwarp_column* values,
                               const colwarp_ewm_options* weights, unsigned options, colwarp_column** result);
colwarp_status colwarp_ewm_std(const colwarp_context* context, const colwarp_column* values,
                               const colwarp_ewm_options* weights, unsigned options, colwarp_column** result);

COLWARP_C_END
