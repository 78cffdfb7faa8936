#include "colwarp/data_type.hpp"

#include <algorithm>
#include <array>
#include <ostream>

#include "colwarp/error.hpp"

namespace colwarp {

struct data_type::parameters {
  std::string zone = {};
  std::string arrow_format = {};
  std::string extension_name = {};
  std::string extension_metadata = {};
  int precision = 0;
  int scale = 0;
  type_id indices = type_id::int32;
  bool is_ordered = false;  // a dictionary's entries, or a map's keys
  std::int64_t list_size = 0;
  std::vector<field> fields = {};     // of a dictionary, its values
  std::optional<field> element = {};  // of a matrix; it is not compared
};

namespace {

using detail::fail;

enum class family {
  boolean,
  signed_integer,
  unsigned_integer,
  floating,
  time,
  opaque,
  decimal,
  string,
  binary,
  dictionary,
  nested
};

struct type_facts {
  const char* name;
  int bytes;
  family kind;
};

// In the order of type_id's numbers.
constexpr auto facts = std::to_array<type_facts>({
    {"bool", 0, family::boolean},
    {"int8", 1, family::signed_integer},
    {"int16", 2, family::signed_integer},
    {"int32", 4, family::signed_integer},
    {"int64", 8, family::signed_integer},
    {"uint8", 1, family::unsigned_integer},
    {"uint16", 2, family::unsigned_integer},
    {"uint32", 4, family::unsigned_integer},
    {"uint64", 8, family::unsigned_integer},
    {"float16", 2, family::floating},
    {"bfloat16", 2, family::floating},
    {"float32", 4, family::floating},
    {"float64", 8, family::floating},
    {"date32", 4, family::time},
    {"date64", 8, family::time},
    {"timestamp", 8, family::time},
    {"duration", 8, family::time},
    {"opaque", 1, family::opaque},
    {"decimal32", 4, family::decimal},
    {"decimal64", 8, family::decimal},
    {"decimal128", 16, family::decimal},
    {"time32", 4, family::time},
    {"time64", 8, family::time},
    {"string", 4, family::string},
    {"large_string", 8, family::string},
    {"string_view", 16, family::string},
    {"binary", 4, family::binary},
    {"large_binary", 8, family::binary},
    {"binary_view", 16, family::binary},
    {"dictionary", 4, family::dictionary},
    {"list", 4, family::nested},
    {"large_list", 8, family::nested},
    {"fixed_size_list", 0, family::nested},
    {"struct", 0, family::nested},
    {"map", 4, family::nested},
});

constexpr const char* null_extension = "colwarp.null";
constexpr std::array<const char*, 4> unit_names{"s", "ms", "us", "ns"};

const type_facts& facts_of(type_id id) {
  const auto index = static_cast<std::size_t>(id);
  if (index >= facts.size()) fail(error_kind::type, "data_type", "there is no type number ", index);
  return facts[index];
}

// The rows of a matrix are only moved.
family family_of(const data_type& type) {
  return type.is_matrix() ? family::opaque : facts_of(type.id()).kind;
}

time_unit checked(time_unit unit) {
  const auto index = static_cast<std::size_t>(unit);
  if (index >= unit_names.size()) fail(error_kind::type, "data_type", "there is no time unit number ", index);
  return unit;
}

int most_digits_in(std::int64_t bytes) { return bytes == 4 ? 9 : bytes == 8 ? 18 : 38; }

}  // namespace

data_type::data_type(type_id id) : id_(id), element_bytes_(facts_of(id).bytes) {
  if (id == type_id::time32) unit_ = time_unit::millisecond;
  if (is_decimal())
    parameters_ = std::make_shared<const parameters>(parameters{.precision = most_digits_in(element_bytes_)});
  if (is_nested() || id == type_id::dictionary)
    fail(error_kind::type, "data_type", "a ", facts_of(id).name, " needs the types of its children");
}

data_type::data_type(type_id id, parameters given)
    : id_(id),
      element_bytes_(facts_of(id).bytes),
      parameters_(std::make_shared<const parameters>(std::move(given))) {}

const data_type::parameters& data_type::details() const {
  // Never destroyed, since types may be read while the process exits.
  static const parameters& none = *new parameters;
  return parameters_ ? *parameters_ : none;
}

data_type data_type::timestamp(time_unit unit, std::string zone) {
  data_type type =
      zone.empty() ? data_type(type_id::timestamp) : data_type(type_id::timestamp, {.zone = std::move(zone)});
  type.unit_ = checked(unit);
  return type;
}

data_type data_type::duration(time_unit unit) {
  data_type type = type_id::duration;
  type.unit_ = checked(unit);
  return type;
}

data_type data_type::time_of_day(time_unit unit) {
  data_type type =
      unit == time_unit::second || unit == time_unit::millisecond ? type_id::time32 : type_id::time64;
  type.unit_ = checked(unit);
  return type;
}

data_type data_type::decimal(int precision, int scale, int bits) {
  if (bits != 32 && bits != 64 && bits != 128)
    fail(error_kind::type, "data_type", "a decimal has 32, 64 or 128 bits, not ", bits);
  if (precision < 1 || precision > most_digits_in(bits / 8))
    fail(error_kind::type, "data_type", "a decimal", bits, " has 1 to ", most_digits_in(bits / 8),
         " digits, not ", precision);
  constexpr int largest_scale = 76;
  if (scale < -largest_scale || scale > largest_scale)
    fail(error_kind::type, "data_type", "a decimal's scale is from ", -largest_scale, " to ", largest_scale,
         ", not ", scale);
  const type_id id = bits == 32 ? type_id::decimal32 : bits == 64 ? type_id::decimal64 : type_id::decimal128;
  return {id, {.precision = precision, .scale = scale}};
}

data_type data_type::opaque(std::int64_t bytes, std::string arrow_format) {
  detail::require_not_negative("data_type", "bytes", bytes);
  data_type type = arrow_format.empty()
                       ? data_type(type_id::opaque)
                       : data_type(type_id::opaque, {.arrow_format = std::move(arrow_format)});
  type.element_bytes_ = bytes;
  return type;
}

data_type data_type::matrix_row(data_type element, std::int64_t columns) {
  if (element.is_matrix() || element.has_children() || element.id() == type_id::boolean) {
    detail::fail(error_kind::type, "data_type", "element is ", element, ", which a matrix cannot hold");
  }
  detail::require_not_negative("data_type", "columns", columns);
  detail::checked_product("data_type", element.element_bytes_, columns);
  element.columns_ = columns;
  return element;
}

data_type data_type::matrix_row(field element, std::int64_t columns) {
  data_type type = matrix_row(element.type, columns);
  parameters described = type.details();
  described.element = std::move(element);
  type.parameters_ = std::make_shared<const parameters>(std::move(described));
  return type;
}

data_type data_type::null() { return data_type(type_id::float64).with_extension(null_extension); }

data_type data_type::dictionary(data_type values, type_id indices, bool is_ordered) {
  if (!data_type(indices).is_integer())
    fail(error_kind::type, "data_type", "a dictionary's indices are ", data_type(indices),
         ", but must be integers");
  if (values.id() == type_id::dictionary)
    fail(error_kind::type, "data_type", "a dictionary's values are dictionary-encoded themselves");
  data_type type(type_id::dictionary,
                 {.indices = indices, .is_ordered = is_ordered, .fields = {{"", std::move(values)}}});
  type.element_bytes_ = facts_of(indices).bytes;
  return type;
}

data_type data_type::list(field item) { return {type_id::list, {.fields = {std::move(item)}}}; }

data_type data_type::large_list(field item) { return {type_id::large_list, {.fields = {std::move(item)}}}; }

data_type data_type::fixed_size_list(field item, std::int64_t size) {
  detail::require_not_negative("data_type", "size", size);
  return {type_id::fixed_size_list, {.list_size = size, .fields = {std::move(item)}}};
}

data_type data_type::structure(std::vector<field> members) {
  return {type_id::structure, {.fields = std::move(members)}};
}

data_type data_type::map(field entry, bool has_sorted_keys) {
  if (entry.type.id() != type_id::structure || entry.type.fields().size() != 2)
    fail(error_kind::type, "data_type", "a map's entry is ", entry.type,
         ", not a struct of a key and a value");
  return {type_id::map, {.is_ordered = has_sorted_keys, .fields = {std::move(entry)}}};
}

data_type data_type::with_extension(std::string name, std::string metadata) const {
  if (name.empty() && extension_name().empty()) return *this;
  parameters changed = details();
  changed.extension_name = std::move(name);
  changed.extension_metadata = std::move(metadata);
  data_type type = *this;
  type.parameters_ = std::make_shared<const parameters>(std::move(changed));
  return type;
}

const std::string& data_type::zone() const { return details().zone; }
const std::string& data_type::arrow_format() const { return details().arrow_format; }
const std::string& data_type::extension_name() const { return details().extension_name; }
const std::string& data_type::extension_metadata() const { return details().extension_metadata; }
int data_type::precision() const { return details().precision; }
int data_type::scale() const { return details().scale; }
const data_type& data_type::value_type() const {
  return id_ == type_id::dictionary ? fields()[0].type : *this;
}
type_id data_type::index_type() const { return details().indices; }
bool data_type::is_ordered_dictionary() const { return id_ == type_id::dictionary && details().is_ordered; }
const std::vector<field>& data_type::fields() const { return details().fields; }
std::int64_t data_type::list_size() const { return details().list_size; }
bool data_type::has_sorted_keys() const { return id_ == type_id::map && details().is_ordered; }

// The extension of a matrix, such as a tensor, describes whole rows.
data_type data_type::element() const {
  if (details().element) return details().element->type;
  data_type type = is_matrix() ? without_extension() : *this;
  type.columns_.reset();
  return type;
}

field data_type::element_field() const { return details().element.value_or(field{"item", element()}); }

type_id data_type::storage() const {
  const family kind = facts_of(id_).kind;
  if ((kind != family::time && kind != family::decimal) || element_bytes_ > 8) return id_;
  return element_bytes_ == 4 ? type_id::int32 : type_id::int64;
}

bool data_type::is_integer() const { return is_unsigned() || family_of(*this) == family::signed_integer; }
bool data_type::is_unsigned() const { return family_of(*this) == family::unsigned_integer; }
bool data_type::is_float() const { return family_of(*this) == family::floating; }
bool data_type::is_decimal() const { return family_of(*this) == family::decimal; }
bool data_type::is_temporal() const { return family_of(*this) == family::time; }
bool data_type::is_string() const { return family_of(*this) == family::string; }
bool data_type::is_binary() const { return family_of(*this) == family::binary; }
bool data_type::is_nested() const { return family_of(*this) == family::nested; }
bool data_type::is_primitive() const {
  return family_of(*this) != family::opaque && !has_children() && element_bytes_ <= 8;
}
bool data_type::has_children() const { return is_text() || is_nested() || id_ == type_id::dictionary; }

bool data_type::is_ordered() const {
  if (id_ == type_id::dictionary) return is_ordered_dictionary() || value_type().is_ordered();
  return family_of(*this) != family::opaque && !is_nested();
}

bool data_type::operator==(const data_type& other) const {
  if (id_ != other.id_ || unit_ != other.unit_ || element_bytes_ != other.element_bytes_ ||
      columns_ != other.columns_)
    return false;
  if (parameters_ == other.parameters_) return true;
  const auto simple = [](const parameters& of) {
    return std::tie(of.zone, of.arrow_format, of.extension_name, of.extension_metadata, of.precision,
                    of.scale, of.indices, of.is_ordered, of.list_size);
  };
  return simple(details()) == simple(other.details()) &&
         std::ranges::equal(fields(), other.fields(), [&](const field& a, const field& b) {
           return a.type == b.type && (id_ != type_id::structure || a.name == b.name);
         });
}

std::string data_type::name() const { return (std::ostringstream() << *this).str(); }

namespace {

void write_fields(std::ostream& stream, const data_type& type) {
  const bool is_map = type.id() == type_id::map;
  const char* separator = "<";
  for (const field& each : is_map ? type.fields()[0].type.fields() : type.fields()) {
    stream << std::exchange(separator, ", ");
    if (type.id() == type_id::structure) stream << each.name << ": ";
    stream << each.type;
  }
  if (type.fields().empty()) stream << '<';
  if (type.is_ordered_dictionary()) stream << ", ordered";
  if (type.id() == type_id::dictionary) stream << ", " << data_type(type.index_type()) << " indices";
  stream << '>';
  if (type.id() == type_id::fixed_size_list) stream << '[' << type.list_size() << ']';
}

// The opaque types that users know by another name.
void write_opaque(std::ostream& stream, const data_type& type) {
  const std::string& format = type.arrow_format();
  if (format.starts_with("d:") && format.ends_with(",256")) {
    const std::size_t comma = format.find(',');
    stream << "decimal256(" << format.substr(2, comma - 2) << ", "
           << format.substr(comma + 1, format.size() - 5 - comma) << ')';
  } else if (format == "c") {
    stream << "bool";  // of NumPy or DLPack, in a byte
  } else if (format.starts_with("ti")) {
    stream << (format == "tiM" ? "month" : format == "tiD" ? "day_time" : "month_day_nano") << "_interval";
  } else {
    stream << "opaque[" << type.element_bytes() << " bytes" << (format.empty() ? "" : ", ") << format << ']';
  }
}

}  // namespace

std::ostream& operator<<(std::ostream& stream, const data_type& type) {
  if (type.extension_name() == null_extension) return stream << "null";
  if (!type.extension_name().empty()) {
    stream << "extension<" << type.extension_name() << (type.extension_metadata().empty() ? "" : " ")
           << type.extension_metadata();
    return stream << ", " << type.without_extension() << '>';
  }
  if (type.is_matrix()) return stream << type.element() << '[' << type.columns() << ']';
  if (type.id() == type_id::opaque) {
    write_opaque(stream, type);
    return stream;
  }
  stream << facts_of(type.id()).name;
  if (type.is_decimal()) stream << '(' << type.precision() << ", " << type.scale() << ')';
  if (type.is_temporal() && type.id() != type_id::date32 && type.id() != type_id::date64)
    stream << '[' << unit_names[static_cast<std::size_t>(type.unit())] << (type.zone().empty() ? "" : ", ")
           << type.zone() << ']';
  if (type.is_nested() || type.id() == type_id::dictionary) write_fields(stream, type);
  return stream;
}

}  // namespace colwarp
