/* Tables, and the calls that only choose or name their parts. */
#pragma once

#include "colwarp/c/base.h"

COLWARP_C_BEGIN

/* A table is columns of one length, with names and metadata that its operations keep. It shares their memory.
 */
colwarp_status colwarp_table_create(const char* const* names, const colwarp_column* const* columns,
                                    size_t count, colwarp_table** table);
/* As for a column. The array is a record batch, which is a struct with no null row. */
colwarp_status colwarp_table_import(const colwarp_context* context, const struct ArrowSchema* schema,
                                    struct ArrowDeviceArray* array, colwarp_table** table);
colwarp_status colwarp_table_import_stream(const colwarp_context* context, struct ArrowArrayStream* stream,
                                           colwarp_table** table);
colwarp_status colwarp_table_export(const colwarp_context* context, const colwarp_table* table,
                                    struct ArrowSchema* schema, struct ArrowDeviceArray* array);
colwarp_status colwarp_table_export_to_host(const colwarp_context* context, const colwarp_table* table,
                                            struct ArrowSchema* schema, struct ArrowArray* array);
int64_t colwarp_table_rows(const colwarp_table* table);
size_t colwarp_table_column_count(const colwarp_table* table);
/* It lasts as long as the table. NULL if there is no such place. */
const char* colwarp_table_column_name(const colwarp_table* table, size_t place);
/* These two give a new handle, which the caller releases. */
colwarp_status colwarp_table_column(const colwarp_table* table, const char* name, colwarp_column** column);
colwarp_status colwarp_table_column_at(const colwarp_table* table, size_t place, colwarp_column** column);

/* These give a new table over the same memory. */
colwarp_status colwarp_table_select(const colwarp_table* table, const char* const* names, size_t count,
                                    colwarp_table** result);
colwarp_status colwarp_table_drop(const colwarp_table* table, const char* const* names, size_t count,
                                  colwarp_table** result);
colwarp_status colwarp_table_rename(const colwarp_table* table, const char* const* old_names,
                                    const char* const* new_names, size_t count, colwarp_table** result);
/* The columns of `table`, and then those of `more`. */
colwarp_status colwarp_table_append_columns(const colwarp_table* table, const colwarp_table* more,
                                            colwarp_table** result);
colwarp_status colwarp_table_slice(const colwarp_table* table, int64_t first, int64_t count,
                                   colwarp_table** result);
/* At most `count` rows. */
colwarp_status colwarp_table_head(const colwarp_table* table, int64_t count, colwarp_table** result);
void colwarp_table_release(colwarp_table* table);

COLWARP_C_END
