// Tables, and the calls that only choose or name their parts.
#include "handles.hpp"

using namespace colwarp;
using namespace colwarp::c;

colwarp_status colwarp_table_create(const char* const* names, const colwarp_column* const* columns,
                                    size_t count, colwarp_table** table) {
  const char* function = __func__;
  return making(function, table, [&](const arguments& call) {
    colwarp::table made;
    for (const column& each : call.all_held("columns", columns, count)) {
      const char* name = (&call.given("names", names))[made.size()];
      made.push_back(&call.given("a name", name), each);
      detail::require_rows(function, name, each.size(), made.rows());
    }
    return made;
  });
}

colwarp_status colwarp_table_import(const colwarp_context* context, const ArrowSchema* schema,
                                    ArrowDeviceArray* array, colwarp_table** table) {
  const colwarp_status status = making(__func__, table, [&](const arguments& call) {
    return import_arrow_table(call.held("context", context), call.given("schema", schema),
                              &call.given("array", array));
  });
  if (array != nullptr) release_if_live(&array->array);
  return status;
}

colwarp_status colwarp_table_import_stream(const colwarp_context* context, ArrowArrayStream* stream,
                                           colwarp_table** table) {
  const colwarp_status status = making(__func__, table, [&](const arguments& call) {
    return import_arrow_table_stream(call.held("context", context), &call.given("stream", stream));
  });
  release_if_live(stream);
  return status;
}

colwarp_status colwarp_table_export(const colwarp_context* context, const colwarp_table* table,
                                    ArrowSchema* schema, ArrowDeviceArray* array) {
  return guarded(__func__, [&](const arguments& call) {
    export_arrow(call.held("context", context), call.held("table", table), &call.given("schema", schema),
                 &call.given("array", array));
  });
}

colwarp_status colwarp_table_export_to_host(const colwarp_context* context, const colwarp_table* table,
                                            ArrowSchema* schema, ArrowArray* array) {
  return guarded(__func__, [&](const arguments& call) {
    export_arrow(call.held("context", context), call.held("table", table), &call.given("schema", schema),
                 &call.given("array", array));
  });
}

int64_t colwarp_table_rows(const colwarp_table* table) { return table == nullptr ? 0 : table->held.rows(); }

size_t colwarp_table_column_count(const colwarp_table* table) {
  return table == nullptr ? 0 : table->held.size();
}

const char* colwarp_table_column_name(const colwarp_table* table, size_t place) {
  return place < colwarp_table_column_count(table) ? table->held.name(place).c_str() : nullptr;
}

colwarp_status colwarp_table_column(const colwarp_table* table, const char* name, colwarp_column** column) {
  return making(__func__, column, [&](const arguments& call) {
    return call.held("table", table)[std::string_view(&call.given("name", name))];
  });
}

colwarp_status colwarp_table_column_at(const colwarp_table* table, size_t place, colwarp_column** column) {
  const char* function = __func__;
  return making(function, column, [&](const arguments& call) {
    const colwarp::table& rows = call.held("table", table);
    if (place >= rows.size())
      detail::fail(error_kind::index, function, "place is ", place, ", but there are ", rows.size(),
                   " columns");
    return rows[place];
  });
}

colwarp_status colwarp_table_select(const colwarp_table* table, const char* const* names, size_t count,
                                    colwarp_table** result) {
  return making(__func__, result, [&](const arguments& call) {
    return call.held("table", table).select(call.names("names", names, count));
  });
}

colwarp_status colwarp_table_drop(const colwarp_table* table, const char* const* names, size_t count,
                                  colwarp_table** result) {
  return making(__func__, result, [&](const arguments& call) {
    return call.held("table", table).drop(call.names("names", names, count));
  });
}

colwarp_status colwarp_table_rename(const colwarp_table* table, const char* const* old_names,
                                    const char* const* new_names, size_t count, colwarp_table** result) {
  return making(__func__, result, [&](const arguments& call) {
    const std::vector<std::string> from = call.names("old_names", old_names, count);
    std::vector<std::pair<std::string, std::string>> changes;
    for (const std::string& to : call.names("new_names", new_names, count))
      changes.emplace_back(from[changes.size()], to);
    return call.held("table", table).rename(changes);
  });
}

colwarp_status colwarp_table_append_columns(const colwarp_table* table, const colwarp_table* more,
                                            colwarp_table** result) {
  return making(__func__, result, [&](const arguments& call) {
    colwarp::table both = call.held("table", table);
    const colwarp::table& added = call.held("more", more);
    if (!both.empty() && !added.empty())
      detail::require_rows(call.function(), "more", added.rows(), both.rows());
    both.append_columns(added);
    return both;
  });
}

colwarp_status colwarp_table_slice(const colwarp_table* table, int64_t first, int64_t count,
                                   colwarp_table** result) {
  return making(__func__, result,
                [&](const arguments& call) { return call.held("table", table).slice(first, count); });
}

colwarp_status colwarp_table_head(const colwarp_table* table, int64_t count, colwarp_table** result) {
  return making(__func__, result,
                [&](const arguments& call) { return call.held("table", table).head(count); });
}

void colwarp_table_release(colwarp_table* table) { delete table; }
