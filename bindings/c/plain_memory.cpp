// Columns from plain pointers, and their values back in plain memory.
#include <algorithm>
#include <cstring>

#include "handles.hpp"

using namespace colwarp;
using namespace colwarp::c;

namespace {

void require_array(const arguments& call, std::string_view name, const void* first, int64_t size) {
  detail::require_not_negative(call.function(), "size", size);
  if (size != 0 && first == nullptr) call.refuse(name, " is NULL");
}

void require_fixed_width(const arguments& call, const data_type& type, std::string_view for_text) {
  if (type.has_children())
    detail::fail(error_kind::type, call.function(), type, " has no fixed width; use ",
                 type.is_text() ? for_text : "Arrow's structs");
}

column bits_of_bytes(const void* bytes, int64_t size) {
  column bits = column::zeros(type_id::boolean, size);
  void* packed = const_cast<void*>(bits.parts().values);
  for (int64_t row = 0; row < size; ++row)
    detail::set_bit(packed, row, static_cast<const uint8_t*>(bytes)[row] != 0);
  return bits;
}

bool has_value_at(const column& host, int64_t row) {
  return host.parts().validity == nullptr ||
         detail::get_bit(host.parts().validity, host.parts().offset + row);
}

void require_readable_as(const arguments& call, const data_type& held, const data_type& wanted) {
  const data_type element = held.value_type().element().without_extension();
  require_fixed_width(call, element, "colwarp_column_to_strings");
  if (wanted != element && !(element.is_temporal() && wanted == element.storage()))
    detail::fail(error_kind::type, call.function(), "the column is ", held, ", not ", wanted);
}

void refuse_nulls(const arguments& call, const column& host) {
  const int64_t nulls = host.null_count();
  if (nulls == 0) return;
  int64_t row = 0;
  while (has_value_at(host, row)) ++row;
  call.refuse("row ", row, " is null (", nulls, " of ", host.size(), " are), but is_valid is NULL");
}

// The column may be a view of `values`, so this moves.
void write_values(const column& host, uint8_t* values) {
  const int64_t width = host.type().row_bytes();
  if (host.type().id() == type_id::boolean) {
    for (int64_t row = 0; row < host.size(); ++row)
      values[row] = detail::get_bit(host.parts().values, host.parts().offset + row) ? 1 : 0;
  } else if (host.stride() != width) {
    for (int64_t row = 0; row < host.size(); ++row)
      std::memmove(values + row * width, host.row_address(row), width);
  } else if (host.size() * width != 0) {
    std::memmove(values, host.row_address(0), host.size() * width);
  }
}

column view_of_parts(const arguments& call, const context& on, const colwarp_column_parts& given,
                     unsigned options, const std::shared_ptr<const void>& owner) {
  call.allow(options, COLWARP_ON_DEVICE | COLWARP_WRITABLE);
  call.require_unused("parts", given.reserved);
  column_parts parts{.type = call.type("parts.type", given.type),
                     .size = given.size,
                     .values = given.values,
                     .validity = given.validity,
                     .offset = given.offset,
                     .where = has(options, COLWARP_ON_DEVICE) ? on.where() : location{},
                     .writable = has(options, COLWARP_WRITABLE),
                     .owner = owner};
  if (given.stride != 0) parts.stride = given.stride;
  if (!parts.type.is_text()) {
    if (given.text != nullptr || given.text_bytes != 0)
      call.refuse("parts has text, but its type is ", parts.type);
    return column(parts);
  }
  if (parts.writable) call.refuse("text cannot be COLWARP_WRITABLE");
  detail::require_not_negative(call.function(), "parts.text_bytes", given.text_bytes);
  require_array(call, "parts.text", given.text, given.text_bytes);
  const column bytes({.type = type_id::uint8,
                      .size = given.text_bytes,
                      .values = given.text,
                      .where = parts.where,
                      .owner = owner});
  return make_column(on, parts, {bytes});
}

}  // namespace

// Compiled programs depend on this size. A new member takes the place of reserved words.
static_assert(sizeof(colwarp_column_parts) == 128);

colwarp_status colwarp_column_from_values(const colwarp_context* context, const char* type,
                                          const void* values, const uint8_t* is_valid, int64_t size,
                                          colwarp_column** column) {
  return making(__func__, column, [&](const arguments& call) {
    const colwarp::context& on = call.held("context", context);
    column_parts parts{.type = call.type("type", type), .size = size, .values = values};
    require_fixed_width(call, parts.type, "colwarp_column_from_strings");
    require_array(call, "values", values, size);
    std::vector<colwarp::column> bitmaps;
    if (parts.type.id() == type_id::boolean)
      parts.values = bitmaps.emplace_back(bits_of_bytes(values, size)).parts().values;
    if (is_valid != nullptr)
      parts.validity = bitmaps.emplace_back(bits_of_bytes(is_valid, size)).parts().values;
    colwarp::column copied = copy(on, colwarp::column(parts));
    copied.wait();
    return copied;
  });
}

colwarp_status colwarp_column_from_strings(const colwarp_context* context, const char* const* strings,
                                           const size_t* lengths, int64_t size, colwarp_column** column) {
  return making(__func__, column, [&](const arguments& call) {
    const colwarp::context& on = call.held("context", context);
    require_array(call, "strings", strings, size);
    constexpr size_t most = size_t{1} << 40;
    std::vector<std::optional<std::string>> rows(call.list("strings", strings, size, most, "rows").size());
    for (size_t row = 0; row < rows.size(); ++row) {
      if (strings[row] == nullptr) continue;
      const size_t length = lengths == nullptr ? std::strlen(strings[row]) : lengths[row];
      const std::span<const char> bytes = call.list("a string", strings[row], length, most, "bytes");
      rows[row].emplace(bytes.begin(), bytes.end());
    }
    return on.upload(column::of_text(rows));
  });
}

colwarp_status colwarp_column_to_values(const colwarp_context* context, const colwarp_column* column,
                                        const char* type, void* values, uint8_t* is_valid, int64_t capacity) {
  return guarded(__func__, [&](const arguments& call) {
    const colwarp::column& source = call.held("column", column);
    require_readable_as(call, source.type(), call.type("type", type));
    const int64_t count = source.size() * std::max<int64_t>(source.type().value_type().columns(), 1);
    if (capacity < count) call.refuse("capacity is ", capacity, ", but the column has ", count, " values");
    require_array(call, "values", values, count);
    const colwarp::column host = decode(call.held("context", context), source).to_host();
    if (is_valid == nullptr) refuse_nulls(call, host);
    write_values(host, static_cast<uint8_t*>(values));
    for (int64_t row = 0; is_valid != nullptr && row < host.size(); ++row)
      is_valid[row] = has_value_at(host, row) ? 1 : 0;
  });
}

colwarp_status colwarp_column_to_strings(const colwarp_column* column, char*** strings, size_t** lengths) {
  return guarded(__func__, [&](const arguments& call) {
    char**& place = call.given("strings", strings);
    const colwarp::column& source = call.held("column", column);
    if (!source.type().value_type().is_text())
      detail::fail(error_kind::type, call.function(), "the column is ", source.type(),
                   ", not text or binary");
    const auto rows = source.to_vector<std::optional<std::string>>();
    for (size_t row = 0; lengths == nullptr && row < rows.size(); ++row) {
      if (rows[row] && rows[row]->find('\0') != std::string::npos)
        call.refuse("row ", row, " holds a 0 byte, but lengths is NULL");
    }
    place = new_strings(rows, lengths);
  });
}

colwarp_status colwarp_column_view(const colwarp_context* context, const colwarp_column_parts* parts,
                                   unsigned options, colwarp_column** column) {
  return guarded(__func__, [&](const arguments& call) {
    const colwarp_column_parts& given = call.given("parts", parts);
    const auto owner = owner_of(given.release, given.owner);
    colwarp_column*& place = call.given("column", column);
    place = new colwarp_column{view_of_parts(call, call.held("context", context), given, options, owner)};
  });
}
