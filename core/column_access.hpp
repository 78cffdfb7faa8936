// The inside of a column, and how kernels see it.
#pragma once

#include "colwarp/column.hpp"
#include "core/data_check.hpp"
#include "core/layout_launches.hpp"
#include "kernels/collective/row_numbers.hpp"

namespace colwarp::detail {

// What all the handles on one piece of memory share.
struct column_memory {
  const backend* allocator = nullptr;  // frees it in stream order; none for memory from elsewhere

  // The backend whose stream wrote it last. Threads may write different rows at once.
  std::shared_ptr<backend> writer() const;
  void set_writer(std::shared_ptr<backend> device);

 private:
  std::shared_ptr<backend> writer_;
};

struct column_access {
  static column_memory& memory(const column& of) { return *of.memory_; }
  static const data_checks& checks(const column& of) { return of.checks_; }
  static data_checks& checks(column& of) { return of.checks_; }
  static column_parts& parts(column& of) { return of.parts_; }
  static void set_children(column& of, std::vector<column> children) {
    of.children_ =
        children.empty() ? nullptr : std::make_shared<const std::vector<column>>(std::move(children));
  }
};

inline bool is_boolean(const data_type& type) { return type.id() == type_id::boolean; }

// The type of a dictionary's values, or of an extension's storage. A destination of it takes their rows too.
inline data_type plain_form_of(const data_type& type) { return type.value_type().without_extension(); }

// The end of a message that refuses a type.
inline const char* advice_for(const data_type& type) {
  const bool is_only_moved = !type.is_matrix() && !type.is_ordered();
  return is_only_moved ? "; such rows are only moved, so cast it to a number or to text" : "";
}

// How kernels read a type that is_primitive(). Of any other they may only count or move the rows.
number_format format_of(const data_type& type);
scalar scalar_of(const data_type& type, u64 stored_bits);

// Whether kernels can read the column as an array of its type. A single row is such an array at any stride.
bool is_plain(const column& values);

// Of the values as such an array.
inline i64 packed_bytes(const column& values) { return values.size() * values.type().row_bytes(); }

inline bitmap validity_of(const column& values) {
  return {static_cast<const u8*>(values.parts().validity), values.parts().offset};
}

inline u8* first_row(const column& values) {
  return reinterpret_cast<u8*>(const_cast<std::byte*>(values.row_address(0)));
}

template <class T>
T* data_of(const column& values) {
  return reinterpret_cast<T*>(first_row(values));
}

// The format of call::plain_numbers().
inline number_format number_format_of(const data_type& type) {
  return is_boolean(type) ? number_format{1} : format_of(type);
}

// Of a column that is_plain(). Only bits keep an offset.
inline column_view view_of(const column& values) {
  return {first_row(values), is_boolean(values.type()) ? values.parts().offset : 0, validity_of(values),
          values.size()};
}

inline source_rows rows_of(const column& values) {
  return {first_row(values), values.stride(), validity_of(values), values.size()};
}

// Of a column of 4 or 8 bytes a row, such as offsets.
inline row_numbers numbers_of(const column& numbers) {
  return {first_row(numbers), static_cast<int>(numbers.type().row_bytes())};
}

inline data_type type_for_numbers(i64 most) {
  return row_numbers::bytes_for(most) == 4 ? type_id::int32 : type_id::int64;
}

// The choice of `count` rows, `step` apart.
inline row_choice every_row(i64 count, i64 first = 0, i64 step = 1) {
  return {{.rows = {.size = count}, .first = first, .step = step}};
}

}  // namespace colwarp::detail
