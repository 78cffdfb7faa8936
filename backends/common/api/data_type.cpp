#include "colwarp/data_type.hpp"

#include <array>
#include <ostream>

#include "colwarp/error.hpp"

namespace colwarp {
namespace {

struct type_facts {
  const char* name;
  int bytes;
};

constexpr std::array<type_facts, 18> facts{{{"bool", 0},
                                            {"int8", 1},
                                            {"int16", 2},
                                            {"int32", 4},
                                            {"int64", 8},
                                            {"uint8", 1},
                                            {"uint16", 2},
                                            {"uint32", 4},
                                            {"uint64", 8},
                                            {"float16", 2},
                                            {"bfloat16", 2},
                                            {"float32", 4},
                                            {"float64", 8},
                                            {"date32", 4},
                                            {"date64", 8},
                                            {"timestamp", 8},
                                            {"duration", 8},
                                            {"opaque", 1}}};

constexpr std::array<const char*, 4> unit_names{"s", "ms", "us", "ns"};

const type_facts& facts_of(type_id id) {
  const auto index = static_cast<std::size_t>(id);
  if (index >= facts.size()) detail::fail(error_kind::type, "data_type", "there is no type number ", index);
  return facts[index];
}

time_unit checked(time_unit unit) {
  const auto index = static_cast<std::size_t>(unit);
  if (index >= unit_names.size())
    detail::fail(error_kind::type, "data_type", "there is no time unit number ", index);
  return unit;
}

}  // namespace

data_type::data_type(type_id id) : id_(id), element_bytes_(facts_of(id).bytes) {}

data_type data_type::timestamp(time_unit unit, std::string zone) {
  data_type type = type_id::timestamp;
  type.unit_ = checked(unit);
  type.zone_ = std::move(zone);
  return type;
}

data_type data_type::duration(time_unit unit) {
  data_type type = type_id::duration;
  type.unit_ = checked(unit);
  return type;
}

data_type data_type::opaque(std::int64_t bytes, std::string arrow_format) {
  detail::require_not_negative("data_type", "bytes", bytes);
  data_type type = type_id::opaque;
  type.element_bytes_ = bytes;
  type.arrow_format_ = std::move(arrow_format);
  return type;
}

data_type data_type::matrix_row(data_type element, std::int64_t columns) {
  if (element.is_matrix() || element.id() == type_id::boolean) {
    detail::fail(error_kind::type, "data_type", "element is ", element, ", which a matrix cannot hold");
  }
  detail::require_not_negative("data_type", "columns", columns);
  detail::checked_product("data_type", element.element_bytes_, columns);
  element.columns_ = columns;
  return element;
}

data_type data_type::element() const {
  data_type type = *this;
  type.columns_.reset();
  return type;
}

type_id data_type::storage() const {
  if (id_ < type_id::date32 || id_ > type_id::duration) return id_;
  return id_ == type_id::date32 ? type_id::int32 : type_id::int64;
}

std::string data_type::name() const { return (std::ostringstream() << *this).str(); }

std::ostream& operator<<(std::ostream& stream, const data_type& type) {
  const auto add_detail = [&](const std::string& text) {
    stream << (text.empty() ? "" : ", ") << text << ']';
  };
  stream << facts_of(type.id()).name;
  if (type.id() == type_id::timestamp || type.id() == type_id::duration) {
    stream << '[' << unit_names[static_cast<std::size_t>(type.unit())];
    add_detail(type.zone());
  } else if (type.id() == type_id::opaque) {
    stream << '[' << type.element_bytes() << " bytes";
    add_detail(type.arrow_format());
  }
  if (type.is_matrix()) stream << '[' << type.columns() << ']';
  return stream;
}

}  // namespace colwarp
