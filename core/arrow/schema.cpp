// Arrow's schemas to and from fields.
#include "core/arrow/schema.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cstring>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/arrow/ownership.hpp"

namespace colwarp {
namespace {

using detail::fail;
using detail::importing;

constexpr std::string_view extension_key = "ARROW:extension:name";
constexpr std::string_view extension_metadata_key = "ARROW:extension:metadata";
constexpr std::string_view bfloat16_extension = "colwarp.bfloat16";
constexpr std::string_view unit_letters = "smun";  // in the order of time_unit

struct plain_format {
  std::string_view format;
  type_id id;
};

constexpr auto plain_formats = std::to_array<plain_format>({
    {"b", type_id::boolean},      {"c", type_id::int8},         {"s", type_id::int16},
    {"i", type_id::int32},        {"l", type_id::int64},        {"C", type_id::uint8},
    {"S", type_id::uint16},       {"I", type_id::uint32},       {"L", type_id::uint64},
    {"e", type_id::float16},      {"f", type_id::float32},      {"g", type_id::float64},
    {"tdD", type_id::date32},     {"tdm", type_id::date64},     {"u", type_id::string},
    {"U", type_id::large_string}, {"vu", type_id::string_view}, {"z", type_id::binary},
    {"Z", type_id::large_binary}, {"vz", type_id::binary_view},
});

struct opaque_format {
  std::string_view format;
  int bytes;
};

// Intervals.
constexpr auto opaque_formats = std::to_array<opaque_format>({{"tiM", 4}, {"tiD", 8}, {"tin", 16}});

[[noreturn]] void refuse(std::string_view format) {
  const char* name = nullptr;
  if (format.starts_with("+ud:")) name = "dense_union";
  if (format.starts_with("+us:")) name = "sparse_union";
  if (format == "+vl") name = "list_view";
  if (format == "+vL") name = "large_list_view";
  if (format == "+r") name = "run_end_encoded";
  if (name == nullptr) fail(error_kind::type, importing, "the format \"", format, "\" is an unknown type");
  fail(error_kind::type, importing, "a column cannot hold ", name, "; ",
       format == "+r"     ? "decode it"
       : format[1] == 'v' ? "cast it to a list"
                          : "make it a struct",
       " first");
}

std::optional<std::int32_t> whole_number(std::string_view digits) {
  std::int32_t number = 0;
  const auto [end, status] = std::from_chars(digits.data(), digits.data() + digits.size(), number);
  return status == std::errc{} && end == digits.data() + digits.size() ? std::optional(number) : std::nullopt;
}

// The number that follows the first colon.
std::int32_t width_in(std::string_view format) {
  const std::int32_t width = whole_number(format.substr(format.find(':') + 1)).value_or(-1);
  if (width < 0)
    fail(error_kind::value, importing, "the format \"", format, "\" does not end in a valid width");
  return width;
}

// "d:precision,scale" with an optional ",bits".
data_type decimal_type(std::string_view format) {
  std::vector<std::int32_t> numbers;
  for (std::size_t end = 1; end != std::string_view::npos;) {
    const std::size_t first = end + 1;
    end = format.find(',', first);
    const auto number = whole_number(format.substr(first, end - first));
    if (!number) refuse(format);
    numbers.push_back(*number);
  }
  if (numbers.size() < 2 || numbers.size() > 3 || numbers[0] < 1) refuse(format);
  const int bits = numbers.size() == 3 ? numbers[2] : 128;
  if (bits != 32 && bits != 64 && bits != 128 && bits != 256) refuse(format);
  return bits == 256 ? data_type::opaque(bits / 8, std::string(format))
                     : data_type::decimal(numbers[0], numbers[1], bits);
}

time_unit unit_of(std::string_view format) {
  const std::size_t unit = unit_letters.find(format[2]);
  if (unit == std::string_view::npos) refuse(format);
  return static_cast<time_unit>(unit);
}

// Metadata is a count of pairs, and then each key and value after its length. The numbers are native int32.
key_value_metadata decode_metadata(const char* metadata) {
  if (metadata == nullptr) return {};
  const auto next_number = [&] {
    std::int32_t number = 0;
    std::memcpy(&number, metadata, sizeof number);
    metadata += sizeof number;
    detail::require_not_negative(importing, "a length in the schema's metadata", number);
    return static_cast<std::size_t>(number);
  };
  const auto next_text = [&] {
    const std::size_t length = next_number();
    metadata += length;
    return std::string(metadata - length, length);
  };
  key_value_metadata decoded;
  for (std::size_t pairs = next_number(); pairs > 0; --pairs) {
    std::string key = next_text();
    decoded.emplace_back(std::move(key), next_text());
  }
  return decoded;
}

std::string encode_metadata(const key_value_metadata& pairs) {
  std::string encoded;
  const auto add_number = [&](std::size_t size) {
    if (!std::in_range<std::int32_t>(size))
      fail(error_kind::overflow, "export_arrow", "the metadata is longer than Arrow can hold");
    const auto number = static_cast<std::int32_t>(size);
    encoded.append(reinterpret_cast<const char*>(&number), sizeof number);
  };
  add_number(pairs.size());
  for (const auto& [key, value] : pairs) {
    add_number(key.size());
    encoded += key;
    add_number(value.size());
    encoded += value;
  }
  return encoded;
}

std::string value_of(const key_value_metadata& pairs, std::string_view key) {
  const auto found = std::ranges::find(pairs, key, &key_value_metadata::value_type::first);
  return found == pairs.end() ? std::string() : found->second;
}

void erase_extension(key_value_metadata& pairs) {
  std::erase_if(pairs, [](const auto& pair) {
    return pair.first == extension_key || pair.first == extension_metadata_key;
  });
}

data_type childless_type(std::string_view format) {
  for (const auto& plain : plain_formats) {
    if (format == plain.format) return plain.id;
  }
  for (const auto& opaque : opaque_formats) {
    if (format == opaque.format) return data_type::opaque(opaque.bytes, std::string(format));
  }
  if (format == "n") return data_type::null();
  if (format.starts_with("ts") && format.size() >= 4 && format[3] == ':') {
    return data_type::timestamp(unit_of(format), std::string(format.substr(4)));
  }
  if (format.starts_with("tD") && format.size() == 3) return data_type::duration(unit_of(format));
  if (format.starts_with("tt") && format.size() == 3) return data_type::time_of_day(unit_of(format));
  if (format.starts_with("d:")) return decimal_type(format);
  // Plain bytes keep no format, so that they equal the type of a C++ record of their size.
  if (format.starts_with("w:")) return data_type::opaque(width_in(format));
  refuse(format);
}

// Its limits also end a schema that holds itself.
class schema_reader {
 public:
  field read(const ArrowSchema& schema, int depth = 0) {
    if (depth > most_levels)
      fail(error_kind::type, importing, "the type is nested more than ", most_levels, " levels deep");
    if (++fields_ > most_fields)
      fail(error_kind::type, importing, "the schema has more than ", most_fields, " fields");
    if (schema.release == nullptr) fail(error_kind::value, importing, "the schema was already released");
    if (schema.format == nullptr) fail(error_kind::value, importing, "the schema has no format");
    field found{.name = schema.name == nullptr ? "" : schema.name,
                .type = storage_type(schema, depth),
                .nullable = (schema.flags & ARROW_FLAG_NULLABLE) != 0,
                .metadata = decode_metadata(schema.metadata)};
    // The null type is an extension itself, so one over it stays in the metadata.
    const std::string extension = value_of(found.metadata, extension_key);
    if (extension.empty() || extension == data_type::null().extension_name() ||
        found.type == data_type::null())
      return found;
    found.type = extension == bfloat16_extension && found.type == data_type::opaque(2)
                     ? type_id::bfloat16
                     : found.type.with_extension(extension, value_of(found.metadata, extension_metadata_key));
    erase_extension(found.metadata);
    return found;
  }

 private:
  static constexpr int most_levels = 64;
  static constexpr int most_fields = 1 << 20;

  data_type storage_type(const ArrowSchema& schema, int depth) {
    const std::string_view format = schema.format;
    if (schema.dictionary != nullptr) {
      const data_type indices = format.starts_with('+') ? nested_type(schema, depth) : childless_type(format);
      if (!indices.is_integer())
        fail(error_kind::type, importing, "a dictionary's indices are ", indices, ", but must be integers");
      if (schema.dictionary->dictionary != nullptr)
        fail(error_kind::type, importing, "a dictionary's values are dictionary-encoded themselves");
      return data_type::dictionary(read(*schema.dictionary, depth + 1).type, indices.id(),
                                   (schema.flags & ARROW_FLAG_DICTIONARY_ORDERED) != 0);
    }
    return format.starts_with('+') ? nested_type(schema, depth) : childless_type(format);
  }

  data_type nested_type(const ArrowSchema& schema, int depth) {
    const std::string_view format = schema.format;
    const auto item = [&] {
      if (schema.n_children != 1)
        fail(error_kind::value, importing, "the schema of a list or a map needs one child");
      return children(schema, depth)[0];
    };
    if (format == "+s") return data_type::structure(children(schema, depth));
    if (format == "+l") return data_type::list(item());
    if (format == "+L") return data_type::large_list(item());
    if (format == "+m") return data_type::map(item(), (schema.flags & ARROW_FLAG_MAP_KEYS_SORTED) != 0);
    if (format.starts_with("+w:")) return data_type::fixed_size_list(item(), width_in(format));
    refuse(format);
  }

  std::vector<field> children(const ArrowSchema& schema, int depth) {
    detail::require_not_negative(importing, "the schema's n_children", schema.n_children);
    std::vector<field> fields;
    for (std::int64_t i = 0; i < schema.n_children; ++i) {
      if (schema.children == nullptr || schema.children[i] == nullptr)
        fail(error_kind::value, importing, "the schema's child is null");
      fields.push_back(read(*schema.children[i], depth + 1));
    }
    return fields;
  }

  int fields_ = 0;
};

std::string format_text(const data_type& type) {
  if (type.is_matrix()) return "+w:" + std::to_string(type.columns());
  if (type == data_type::null()) return "n";
  for (const auto& plain : plain_formats) {
    if (type.id() == plain.id) return std::string(plain.format);
  }
  if (type.is_decimal()) {
    return "d:" + std::to_string(type.precision()) + ',' + std::to_string(type.scale()) +
           (type.id() == type_id::decimal128 ? "" : ',' + std::to_string(8 * type.element_bytes()));
  }
  const char unit = unit_letters[static_cast<std::size_t>(type.unit())];
  switch (type.id()) {
    case type_id::timestamp: return std::string{'t', 's', unit, ':'} + type.zone();
    case type_id::duration: return {'t', 'D', unit};
    case type_id::time32:
    case type_id::time64: return {'t', 't', unit};
    case type_id::dictionary: return format_text(type.index_type());
    case type_id::list: return "+l";
    case type_id::large_list: return "+L";
    case type_id::fixed_size_list: return "+w:" + std::to_string(type.list_size());
    case type_id::structure: return "+s";
    case type_id::map: return "+m";
    default:
      return type.arrow_format().empty() ? "w:" + std::to_string(type.element_bytes()) : type.arrow_format();
  }
}

key_value_metadata metadata_of(const field& described) {
  const data_type& type = described.type;
  key_value_metadata pairs = described.metadata;
  if (type == data_type::null() || (type.extension_name().empty() && type != type_id::bfloat16)) return pairs;
  erase_extension(pairs);
  pairs.emplace_back(extension_key, type == type_id::bfloat16 ? bfloat16_extension : type.extension_name());
  if (type != type_id::bfloat16) pairs.emplace_back(extension_metadata_key, type.extension_metadata());
  return pairs;
}

// What an exported schema points into.
struct schema_storage {
  std::string format, name, metadata;
  detail::exported_children<ArrowSchema> children;
};

ArrowSchema schema_of(const field& described) {
  const data_type& type = described.type;
  auto storage = std::make_unique<schema_storage>();
  storage->format = format_text(type);
  storage->name = described.name;
  if (const key_value_metadata pairs = metadata_of(described); !pairs.empty())
    storage->metadata = encode_metadata(pairs);
  const std::vector<field> fields = type.is_matrix() ? std::vector{type.element_field()} : type.fields();
  storage->children.make(fields.size(), [&](std::size_t i) { return schema_of(fields[i]); });

  ArrowSchema schema = {};
  schema.format = storage->format.c_str();
  schema.name = storage->name.c_str();
  schema.metadata = storage->metadata.empty() ? nullptr : storage->metadata.data();
  schema.flags = (described.nullable ? ARROW_FLAG_NULLABLE : 0) |
                 (type.is_ordered_dictionary() ? ARROW_FLAG_DICTIONARY_ORDERED : 0) |
                 (type.has_sorted_keys() ? ARROW_FLAG_MAP_KEYS_SORTED : 0);
  storage->children.attach_to(schema, type);
  detail::give_storage(schema, std::move(storage));
  return schema;
}

}  // namespace

field detail::read_schema(const ArrowSchema& schema) { return schema_reader().read(schema); }

data_type detail::matrix_form_of(const data_type& type) {
  if (type.id() != type_id::fixed_size_list) return type;
  const field& item = type.fields()[0];
  if (item.type.has_children() || item.type.id() == type_id::boolean || !item.type.extension_name().empty())
    return type;
  return data_type::matrix_row(item, type.list_size())
      .with_extension(type.extension_name(), type.extension_metadata());
}

field import_arrow_field(const ArrowSchema& schema) {
  field found = detail::read_schema(schema);
  found.type = detail::matrix_form_of(found.type);
  return found;
}

data_type import_arrow(const ArrowSchema& schema) {
  const data_type type = import_arrow_field(schema).type;
  return type == data_type::null() ? type_id::float64 : type;
}

void export_arrow(const field& described, ArrowSchema* schema) {
  if (schema == nullptr) fail(error_kind::value, "export_arrow", "schema is null");
  *schema = schema_of(described);
}

void export_arrow(const data_type& type, ArrowSchema* schema) { export_arrow(field{"", type}, schema); }

}  // namespace colwarp
