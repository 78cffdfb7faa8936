/* Statuses, options, handles, types and scalars. */
#pragma once

#include <stddef.h> /* NOLINT(modernize-deprecated-headers) */
#include <stdint.h> /* NOLINT(modernize-deprecated-headers) */

#include "colwarp/arrow_abi.h"

/* Goes up with each release that adds to the C API. */
#define COLWARP_C_API_VERSION 2

/* clang-format off */
#ifdef __cplusplus
#define COLWARP_C_BEGIN extern "C" { _Pragma("GCC visibility push(default)")
#define COLWARP_C_END _Pragma("GCC visibility pop") }
#else
#define COLWARP_C_BEGIN _Pragma("GCC visibility push(default)")
#define COLWARP_C_END _Pragma("GCC visibility pop")
#endif
/* clang-format on */

COLWARP_C_BEGIN

typedef enum colwarp_status {
  COLWARP_OK = 0,
  COLWARP_ERROR_VALUE = 1,
  COLWARP_ERROR_TYPE = 2,
  COLWARP_ERROR_INDEX = 3,
  COLWARP_ERROR_OVERFLOW = 4,
  COLWARP_ERROR_MEMORY = 5,
  COLWARP_ERROR_BACKEND = 6,
  COLWARP_ERROR_MISMATCH = 7
} colwarp_status;

/* The message of this thread's last failure. It lasts until the next one. */
const char* colwarp_last_error(void);
/* Of the library that is loaded, such as "0.1.0". */
const char* colwarp_version(void);
/* Frees text, or a list of strings, that a function gave through a char** or a char***. */
void colwarp_free(void* text);

/* Options, joined with |. A function refuses those that it does not name. */
enum {
  /* Where these two are taken, so are COLWARP_ASCENDING and COLWARP_NULLS_LAST, but not both of a pair. */
  COLWARP_DESCENDING = 1 << 0,
  COLWARP_NULLS_FIRST = 1 << 1,
  COLWARP_NAN_AS_NULL = 1 << 2,
  COLWARP_EXCLUSIVE = 1 << 3, /* a scan leaves out the row itself */
  COLWARP_INEXACT = 1 << 4,   /* float sums of groups are plain adds */
  /* At most one of these two. Without either, groups come as they first appear. */
  COLWARP_ORDER_SORTED = 1 << 5,
  COLWARP_ORDER_ANY = 1 << 6,
  /* At most one of these two. Without either, a bad index is an error. */
  COLWARP_OUT_OF_RANGE_NULL = 1 << 7,
  COLWARP_OUT_OF_RANGE_WRAP = 1 << 8,
  COLWARP_ASSUME_SORTED = 1 << 9,   /* a merge or a search does not check the order of its inputs */
  COLWARP_NULLS_EQUAL = 1 << 10,    /* null keys of a join match each other */
  COLWARP_ON_DEVICE = 1 << 11,      /* a view's memory is on the context's device, and not on the host */
  COLWARP_WRITABLE = 1 << 12,       /* a view may be a destination */
  COLWARP_NULLABLE = 1 << 13,       /* a new column has a validity bitmap */
  COLWARP_ASCENDING = 1 << 14,      /* the default, except in top_k */
  COLWARP_NULLS_LAST = 1 << 15,     /* the default, except in rank */
  COLWARP_CUDF_SIGNATURE = 1 << 16, /* a window function is written as for cuDF */
  COLWARP_UNROLL_WINDOWS = 1 << 17  /* it is compiled for each length of window, so that its loops unroll */
};

typedef struct colwarp_context colwarp_context;
typedef struct colwarp_column colwarp_column;
typedef struct colwarp_table colwarp_table;
typedef struct colwarp_join_index colwarp_join_index;
typedef struct colwarp_join_marks colwarp_join_marks;
typedef struct colwarp_expression colwarp_expression;
typedef struct colwarp_accumulator colwarp_accumulator;
typedef struct colwarp_grouped_accumulator colwarp_grouped_accumulator;
typedef struct colwarp_group_layout colwarp_group_layout;

/* A type that is given as text is one of Arrow's format strings: one of these, or such as "tsm:UTC" for a
 * timestamp in milliseconds and "d:15,2" for a decimal of 128 bits. */
#define COLWARP_BOOLEAN "b"
#define COLWARP_INT8 "c"
#define COLWARP_INT16 "s"
#define COLWARP_INT32 "i"
#define COLWARP_INT64 "l"
#define COLWARP_UINT8 "C"
#define COLWARP_UINT16 "S"
#define COLWARP_UINT32 "I"
#define COLWARP_UINT64 "L"
#define COLWARP_FLOAT16 "e"
#define COLWARP_FLOAT32 "f"
#define COLWARP_FLOAT64 "g"
#define COLWARP_DATE32 "tdD"
#define COLWARP_STRING "u"
#define COLWARP_LARGE_STRING "U"
#define COLWARP_BINARY "z"
#define COLWARP_LARGE_BINARY "Z"

/* That type, for the functions that take a schema. It points at `type`, and need not be released. */
struct ArrowSchema colwarp_schema(const char* type);

typedef enum colwarp_scalar_kind {
  COLWARP_SCALAR_NULL = 0,
  COLWARP_SCALAR_SIGNED = 1, /* booleans, dates and times too */
  COLWARP_SCALAR_UNSIGNED = 2,
  COLWARP_SCALAR_FLOAT = 3
} colwarp_scalar_kind;

typedef struct colwarp_scalar {
  colwarp_scalar_kind kind;
  union {
    int64_t as_signed;
    uint64_t as_unsigned;
    double as_float;
  } value;
} colwarp_scalar;

COLWARP_C_END
