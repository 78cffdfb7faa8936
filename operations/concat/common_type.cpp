#include "operations/concat/common_type.hpp"

#include <algorithm>

#include "core/layout.hpp"

namespace colwarp::detail {

namespace {

using maybe_type = std::optional<data_type>;

maybe_type find_common_type(const data_type& a, const data_type& b);

const data_type& wider_type(const data_type& a, const data_type& b) {
  return b.row_bytes() > a.row_bytes() ? b : a;
}

maybe_type common_integer(const data_type& a, const data_type& b) {
  if (a.is_unsigned() == b.is_unsigned()) return wider_type(a, b);
  const data_type& without_sign = a.is_unsigned() ? a : b;
  for (const data_type holder : {type_id::int16, type_id::int32, type_id::int64}) {
    if (holder.row_bytes() > without_sign.row_bytes()) return wider_type(holder, a.is_unsigned() ? b : a);
  }
  return std::nullopt;
}

// Past 38 digits the values decide whether they fit.
data_type common_decimal(const data_type& a, const data_type& b) {
  const int scale = std::max(a.scale(), b.scale());
  const int digits = std::min(std::max(a.precision() - a.scale(), b.precision() - b.scale()) + scale, 38);
  const int needed_bits = digits <= 9 ? 32 : digits <= 18 ? 64 : 128;
  return data_type::decimal(digits, scale,
                            std::max(needed_bits, static_cast<int>(8 * wider_type(a, b).row_bytes())));
}

time_unit finer_unit(const data_type& a, const data_type& b) {
  const auto unit_of = [](const data_type& type) {
    return type.id() == type_id::date32   ? time_unit::second
           : type.id() == type_id::date64 ? time_unit::millisecond
                                          : type.unit();
  };
  for (const time_unit unit : {time_unit::nanosecond, time_unit::microsecond, time_unit::millisecond}) {
    if (unit_of(a) == unit || unit_of(b) == unit) return unit;
  }
  return time_unit::second;
}

maybe_type common_time(const data_type& a, const data_type& b) {
  const auto are_among = [&](std::initializer_list<type_id> ids) {
    return std::ranges::count(ids, a.id()) != 0 && std::ranges::count(ids, b.id()) != 0;
  };
  if (are_among({type_id::duration})) return data_type::duration(finer_unit(a, b));
  if (are_among({type_id::time32, type_id::time64})) return data_type::time_of_day(finer_unit(a, b));
  if (are_among({type_id::date32, type_id::date64})) return wider_type(a, b);
  if (are_among({type_id::date32, type_id::date64, type_id::timestamp}) &&
      a.zone().empty() == b.zone().empty())
    return data_type::timestamp(finer_unit(a, b), a.zone());
  return std::nullopt;
}

// Bytes need not be UTF-8, so with them it is binary.
data_type common_text(const data_type& a, const data_type& b) {
  if (a.is_binary() || b.is_string()) return a;
  return a.id() == type_id::string         ? type_id::binary
         : a.id() == type_id::large_string ? type_id::large_binary
                                           : type_id::binary_view;
}

maybe_type common_dictionary(const data_type& a, const data_type& b) {
  const maybe_type values = find_common_type(a.value_type(), b.value_type());
  if (!values || a.id() != b.id()) return values;
  if (a.is_ordered_dictionary() != b.is_ordered_dictionary()) return std::nullopt;
  return data_type::dictionary(*values,
                               common_integer(a.index_type(), b.index_type()).value_or(type_id::int64).id(),
                               a.is_ordered_dictionary());
}

maybe_type common_nested(const data_type& a, const data_type& b) {
  const auto kind_of = [](const data_type& type) {
    return type.id() == type_id::large_list ? type_id::list : type.id();
  };
  if (kind_of(a) != kind_of(b) || a.list_size() != b.list_size() || a.fields().size() != b.fields().size())
    return std::nullopt;
  std::vector<data_type> types;
  for (std::size_t i = 0; i < a.fields().size(); ++i) {
    const maybe_type both = find_common_type(a.fields()[i].type, b.fields()[i].type);
    if (!both || (a.id() == type_id::structure && a.fields()[i].name != b.fields()[i].name))
      return std::nullopt;
    types.push_back(*both);
  }
  const bool loses_order = a.has_sorted_keys() && !b.has_sorted_keys();
  return with_field_types(loses_order ? b : a, types);
}

// A plain column beside an extension is read as its storage, so it must fit that.
maybe_type common_extension(const data_type& a, const data_type& b) {
  const maybe_type storage = find_common_type(a.without_extension(), b.without_extension());
  if (!storage) return std::nullopt;
  if (a.extension_name() == b.extension_name())
    return a.extension_metadata() == b.extension_metadata() ? maybe_type(with_extension_of(a, *storage))
                                                            : std::nullopt;
  if (!a.extension_name().empty() && !b.extension_name().empty()) return std::nullopt;
  const data_type& extension = a.extension_name().empty() ? b : a;
  const data_type own = extension.without_extension();
  const bool fits = *storage == own || (storage->is_string() && own.is_string()) ||
                    (storage->is_binary() && own.is_binary());
  return fits ? maybe_type(extension) : std::nullopt;
}

maybe_type find_common_type(const data_type& a, const data_type& b) {
  if (a == b || is_null_type(b)) return a;
  if (is_null_type(a)) return b;
  const auto is_plain_dictionary = [](const data_type& type) {
    return type.id() == type_id::dictionary && type.extension_name().empty();
  };
  if ((is_plain_dictionary(a) || is_plain_dictionary(b)) &&
      (a.id() != b.id() || is_plain_dictionary(a) == is_plain_dictionary(b)))
    return common_dictionary(a, b);
  if (!a.extension_name().empty() || !b.extension_name().empty()) return common_extension(a, b);
  if (a.is_integer() && b.is_integer()) return common_integer(a, b);
  if (a.is_float() && b.is_float()) return wider_type(type_id::float32, wider_type(a, b));
  if (a.is_decimal() && b.is_decimal()) return common_decimal(a, b);
  if (a.is_temporal() && b.is_temporal()) return common_time(a, b);
  if (a.is_text() && b.is_text()) return common_text(a, b);
  if (a.is_nested() && b.is_nested()) return common_nested(a, b);
  return std::nullopt;
}

// Text has the first part's type, so plain text joins a dictionary whose entries have no order.
maybe_type common_column_type(const data_type& a, const data_type& b) {
  const maybe_type found = find_common_type(a, b);
  const bool stays_encoded =
      found && found->is_text() && a.id() == type_id::dictionary && !a.is_ordered_dictionary();
  return stays_encoded ? data_type::dictionary(*found, a.index_type()) : found;
}

}  // namespace

data_type common_type(std::string_view operation, const data_type& a, const data_type& b) {
  if (const maybe_type found = common_column_type(a, b)) return *found;
  fail(error_kind::type, operation, a, " and ", b, " have no common type; cast one of them");
}

std::vector<column> with_matrices_as_lists(std::vector<column> parts) {
  const auto is_list = [](const column& part) { return part.type().id() == type_id::fixed_size_list; };
  if (std::ranges::none_of(parts, is_list)) return parts;
  for (column& part : parts) {
    const data_type row = part.type();
    if (!row.is_matrix() || part.stride() != row.row_bytes()) continue;
    column elements = part;
    column_parts& flat = column_access::parts(elements);
    flat.type = row.element();
    flat.size = (flat.offset + flat.size) * row.columns();
    flat.offset = flat.null_count = 0;
    flat.validity = nullptr;
    flat.stride.reset();
    const data_type lists = data_type::fixed_size_list(row.element_field(), row.columns());
    part = with_children(part, with_extension_of(row, lists), {elements});
    column_access::parts(part).stride.reset();
  }
  return parts;
}

data_type common_type(std::string_view operation, const std::vector<column>& given,
                      const std::function<std::string(std::size_t)>& name_of) {
  const std::vector<column> parts = with_matrices_as_lists(given);
  data_type so_far = parts.front().type();
  for (std::size_t i = 1; i < parts.size(); ++i) {
    const maybe_type found = common_column_type(so_far, parts[i].type());
    if (!found)
      fail(error_kind::type, operation, name_of(i), " is ", parts[i].type(),
           ", which has no common type with ", so_far, "; cast one of them");
    so_far = *found;
  }
  return so_far;
}

}  // namespace colwarp::detail
