#pragma once

#include <cstdint>
#include <iosfwd>
#include <memory>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "colwarp/detail/export.hpp"

namespace colwarp {

// Stored accumulator states hold these numbers, so they never change.
enum class type_id : std::uint8_t {
  boolean = 0,  // one bit a row
  int8 = 1,
  int16 = 2,
  int32 = 3,
  int64 = 4,
  uint8 = 5,
  uint16 = 6,
  uint32 = 7,
  uint64 = 8,
  float16 = 9,
  bfloat16 = 10,
  float32 = 11,
  float64 = 12,
  date32 = 13,  // days
  date64 = 14,  // milliseconds
  timestamp = 15,
  duration = 16,
  opaque = 17,  // fixed-width bytes, which are moved but never compared
  decimal32 = 18,
  decimal64 = 19,
  decimal128 = 20,
  time32 = 21,  // of day, in seconds or milliseconds
  time64 = 22,  // in microseconds or nanoseconds
  string = 23,  // these six are Arrow's layouts of text and of bytes
  large_string = 24,
  string_view = 25,
  binary = 26,
  large_binary = 27,
  binary_view = 28,
  dictionary = 29,
  list = 30,  // these five are nested, and only moved
  large_list = 31,
  fixed_size_list = 32,
  structure = 33,
  map = 34,
};

enum class time_unit : std::uint8_t { second = 0, millisecond = 1, microsecond = 2, nanosecond = 3 };

// Pairs of a key and a value, which colwarp keeps and does not read.
using key_value_metadata = std::vector<std::pair<std::string, std::string>>;

struct field;

// The type of one row: a single element, or for a matrix a fixed number of them.
class COLWARP_API data_type {
 public:
  // Made this way, times count nanoseconds (time32 milliseconds), a decimal has all its digits before the
  // point, and an opaque element is one byte. Dictionaries and nested types need the functions below.
  data_type(type_id id);
  static data_type timestamp(time_unit unit, std::string zone = {});
  static data_type duration(time_unit unit);
  static data_type time_of_day(time_unit unit);
  // `precision` digits, of which `scale` follow the point, in 32, 64 or 128 bits.
  static data_type decimal(int precision, int scale, int bits = 128);
  // `arrow_format` keeps the meaning of types such as decimal256 through row operations.
  static data_type opaque(std::int64_t bytes, std::string arrow_format = {});
  static data_type matrix_row(data_type element, std::int64_t columns);
  // The same, which keeps what Arrow says of the elements, such as their name.
  static data_type matrix_row(field element, std::int64_t columns);
  // An ordered dictionary's rows compare by the positions of their entries, and the others by value.
  static data_type dictionary(data_type values, type_id indices = type_id::int32, bool is_ordered = false);
  static data_type list(field item);
  static data_type large_list(field item);
  static data_type fixed_size_list(field item, std::int64_t size);
  static data_type structure(std::vector<field> members);
  // `entry` is a structure of a key and a value.
  static data_type map(field entry, bool has_sorted_keys = false);

  // Arrow's null type, which is an extension of float64.
  static data_type null();

  // An Arrow extension type over this one. Operations read its storage, and rows that they move keep it.
  data_type with_extension(std::string name, std::string metadata = {}) const;
  data_type without_extension() const { return with_extension({}); }

  type_id id() const { return id_; }
  time_unit unit() const { return unit_; }
  const std::string& zone() const;
  const std::string& arrow_format() const;
  const std::string& extension_name() const;
  const std::string& extension_metadata() const;
  int precision() const;
  int scale() const;
  // Of a dictionary. The value type of any other type is the type itself.
  const data_type& value_type() const;
  type_id index_type() const;
  bool is_ordered_dictionary() const;
  // Of a nested type: a list's one item, a structure's members, or a map's one entry.
  const std::vector<field>& fields() const;
  std::int64_t list_size() const;
  bool has_sorted_keys() const;

  bool is_matrix() const { return columns_.has_value(); }
  std::int64_t columns() const { return columns_.value_or(1); }
  data_type element() const;
  field element_field() const;
  // Bytes in one element and in one row; 0 for boolean. For a type that has children they are those of an
  // offset, a view or an index.
  std::int64_t element_bytes() const { return element_bytes_; }
  std::int64_t row_bytes() const { return element_bytes_ * columns(); }

  // The number type that holds an element: int32 or int64 for times and narrow decimals, otherwise id().
  type_id storage() const;
  // These are false for a matrix, and all but the last two for a dictionary.
  bool is_integer() const;
  bool is_unsigned() const;
  bool is_float() const;
  bool is_decimal() const;
  bool is_temporal() const;  // a date, a timestamp, a time of day or a duration
  bool is_string() const;    // in any layout
  bool is_binary() const;
  bool is_text() const { return is_string() || is_binary(); }
  bool is_nested() const;
  bool is_primitive() const;  // one boolean, number or time of at most 8 bytes
  bool is_ordered() const;    // so that it can be a key
  bool has_children() const;  // text, a dictionary or a nested type

  // Such as "float32", "timestamp[ms, UTC]", "decimal128(15, 2)" or "bfloat16[128]".
  std::string name() const;
  // Of a nested type's fields only the types count, and the names of a structure's.
  bool operator==(const data_type& other) const;

 private:
  struct parameters;
  data_type(type_id id, parameters given);
  const parameters& details() const;

  type_id id_;
  time_unit unit_ = time_unit::nanosecond;
  std::int64_t element_bytes_;
  std::optional<std::int64_t> columns_;
  std::shared_ptr<const parameters> parameters_;  // most types have none
};

// A column of a table, or a child of a nested type, less its rows.
struct field {
  std::string name;
  data_type type;
  bool nullable = true;  // what the schema says; it is not enforced
  key_value_metadata metadata = {};
};

COLWARP_API std::ostream& operator<<(std::ostream& stream, const data_type& type);

// The column type of a C++ type. Anything but a number is opaque.
template <class T>
data_type type_of() {
  static_assert(std::is_trivially_copyable_v<T>);
  static_assert(!std::is_same_v<T, bool>, "a boolean column holds bits: use column::of or column_parts");
  if constexpr (std::is_same_v<T, float>) {
    return type_id::float32;
  } else if constexpr (std::is_same_v<T, double>) {
    return type_id::float64;
  } else if constexpr (std::is_integral_v<T> && sizeof(T) <= 8) {
    constexpr auto narrowest = std::is_signed_v<T> ? type_id::int8 : type_id::uint8;
    return static_cast<type_id>(static_cast<int>(narrowest) + __builtin_ctz(sizeof(T)));
  } else {
    return data_type::opaque(sizeof(T));
  }
}

}  // namespace colwarp
