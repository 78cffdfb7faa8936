/* Building expressions, and the calls that compute them. */
#pragma once

#include "colwarp/c/base.h"

COLWARP_C_BEGIN

/* An expression is a formula over the columns of a table. It keeps its operands, so they may be released at
 * once. Types are checked when it is computed. */
colwarp_status colwarp_expression_column(const char* name, colwarp_expression** result);
/* Stands for the column's own rows. */
colwarp_status colwarp_expression_from_column(const colwarp_column* values, colwarp_expression** result);
/* A number or a null, which adapts to what is beside it if `type` is NULL. A boolean, a date or a time is its
 * stored integer, with its type. */
colwarp_status colwarp_expression_literal(colwarp_scalar value, const struct ArrowSchema* type,
                                          colwarp_expression** result);
/* Such as "-7.25". */
colwarp_status colwarp_expression_decimal(const char* digits, colwarp_expression** result);
colwarp_status colwarp_expression_text(const char* text, size_t size, colwarp_expression** result);
/* `function` and its number of operands:
 *   1     - ~ abs sqrt exp log floor ceil is_null is_nan length year month day weekday hour minute second
 *   2     + - * / // % ** & | == != < <= > >= fill_null
 *   3     between
 *   1...  is_in, of the first among the others, which are literals
 *   2...  when: pairs of a test and a value, and perhaps a last value for all other rows */
colwarp_status colwarp_expression_call(const char* function, const colwarp_expression* const* operands,
                                       size_t count, colwarp_expression** result);
/* `function` is like, starts_with, ends_with or contains. */
colwarp_status colwarp_expression_match(const char* function, const colwarp_expression* x,
                                        const char* pattern, size_t size, colwarp_expression** result);
colwarp_status colwarp_expression_cast(const colwarp_expression* x, const struct ArrowSchema* type,
                                       colwarp_expression** result);
colwarp_status colwarp_expression_round(const colwarp_expression* x, int digits, colwarp_expression** result);
colwarp_status colwarp_expression_is_in(const colwarp_expression* x, const colwarp_column* values,
                                        colwarp_expression** result);
/* A `length` of INT64_MAX reaches the end. */
colwarp_status colwarp_expression_substring(const colwarp_expression* x, int64_t start, int64_t length,
                                            colwarp_expression** result);
/* `every` is such as "15m" or "1mo". */
colwarp_status colwarp_expression_truncate(const colwarp_expression* x, const char* every,
                                           colwarp_expression** result);
/* The names that it reads, each once. The caller frees the list with colwarp_free. */
colwarp_status colwarp_expression_column_names(const colwarp_expression* expression, char*** names,
                                               size_t* count);
void colwarp_expression_release(colwarp_expression* expression);

/* These five take no option yet. Here `table` may be NULL if the expression holds its own columns. */
colwarp_status colwarp_evaluate(const colwarp_context* context, const colwarp_table* table,
                                const colwarp_expression* expression, unsigned options,
                                colwarp_column** result);
/* The first gives only the results. The second gives the table with them, in place of any columns of the same
 * names. */
colwarp_status colwarp_table_evaluate(const colwarp_context* context, const colwarp_table* table,
                                      const char* const* names, const colwarp_expression* const* expressions,
                                      size_t count, unsigned options, colwarp_table** result);
colwarp_status colwarp_table_with_columns(const colwarp_context* context, const colwarp_table* table,
                                          const char* const* names,
                                          const colwarp_expression* const* expressions, size_t count,
                                          unsigned options, colwarp_table** result);
/* Copies only the named columns, or all if `count` is 0. The predicate may read any. */
colwarp_status colwarp_table_filter_expression(const colwarp_context* context, const colwarp_table* table,
                                               const colwarp_expression* predicate, const char* const* names,
                                               size_t count, unsigned options, colwarp_table** result);
/* Here the predicate holds its own columns. */
colwarp_status colwarp_filter_expression(const colwarp_context* context, const colwarp_column* values,
                                         const colwarp_expression* predicate, unsigned options,
                                         colwarp_column** result);

COLWARP_C_END
