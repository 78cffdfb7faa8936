#include "operations/keys/primitive_keys.hpp"

#include <algorithm>

#include "host_reference/key_values.hpp"
#include "kernels/keys/categories.hpp"
#include "operations/keys/number_keys.hpp"
#include "operations/keys/radix_order.hpp"
#include "operations/text/ranks.hpp"

namespace colwarp::detail {
namespace {

enum class key_family { boolean, number, text, local_time, instant, duration, time_of_day, other };

key_family key_family_of(const data_type& type) {
  if (!type.is_ordered()) return key_family::other;
  if (type.is_text()) return key_family::text;
  if (!type.is_temporal()) return is_boolean(type) ? key_family::boolean : key_family::number;
  if (type.id() == type_id::duration) return key_family::duration;
  if (type.id() == type_id::time32 || type.id() == type_id::time64) return key_family::time_of_day;
  return type.zone().empty() ? key_family::local_time : key_family::instant;
}

bool are_different_extensions(const data_type& a, const data_type& b) {
  const data_type& first = a.extension_name().empty() ? a.value_type() : a;
  const data_type& second = b.extension_name().empty() ? b.value_type() : b;
  return !first.extension_name().empty() && !second.extension_name().empty() &&
         (first.extension_name() != second.extension_name() ||
          first.extension_metadata() != second.extension_metadata());
}

bool is_encoded(const column& values) { return values.type().id() == type_id::dictionary; }

// A dictionary's entries, or any other column itself.
const column& entries_in(const column& values) { return is_encoded(values) ? values.children()[0] : values; }

// From a key for each of entries_in(values) to one for each row.
column key_of_each_row(call& work, const column& values, const column& entry_keys) {
  if (!is_encoded(values)) return entry_keys;
  call step = work.part();
  return step.reorder(entry_keys, own_rows(values));
}

// For columns that are not dictionaries.
std::vector<column> keys_of_values(call& work, std::vector<column> parts, key_use use, bool nan_as_null) {
  call step = work.part();
  // Only an ordered dictionary's categories can be of such a type, and they are few.
  for (column& part : parts) {
    if (!part.type().is_ordered()) part = reference::spelled_out(download_column(step.on_device(part)));
  }
  if (parts[0].type().is_text())
    return use == key_use::order ? rank_text(step, parts) : number_text(step, parts);
  if (auto converted = as_one_primitive(step, parts)) return *std::move(converted);
  return rank_numbers(step, parts, nan_as_null);
}

std::vector<column> keys_by_value(call& work, std::vector<column> parts, key_use use, bool nan_as_null) {
  call step = work.part();
  std::vector<column> entries;
  for (column& part : parts) {
    if (is_encoded(part)) part = step.on_device(part);
    if (entries_in(part).size() / 2 > part.size()) part = step.decoded(part);
    entries.push_back(entries_in(part));
  }
  std::vector<column> keys = keys_of_values(step, entries, use, nan_as_null);
  for (std::size_t i = 0; i < parts.size(); ++i) keys[i] = key_of_each_row(step, parts[i], keys[i]);
  return keys;
}

void require_same_categories(call& work, const data_type& first_type, const key_view& first,
                             const data_type& second_type, const key_view& second) {
  const auto refuse = [first_type, second_type, operation = work.operation()](const fault&) {
    refuse_other_categories(operation, first_type, second_type);
  };
  if (first.size != second.size) refuse({});
  work.device()->run(each<find_other_category>{first.size, {first, second, work.add_check(refuse)}});
}

void require_known_categories(call& work, const data_type& type, const column& positions,
                              const data_type& ordered) {
  fault* unknown = work.add_check([type, ordered, operation = work.operation()](const fault& found) {
    refuse_unknown_category(operation, type, found.row(), ordered);
  });
  work.device()->run(each<find_unknown_category>{positions.size(),
                                                 {numbers_of(positions), validity_of(positions), unknown}});
}

// Each row's position among the categories of parts[model].
std::vector<column> keys_by_position(call& work, std::vector<column> parts, std::size_t model,
                                     bool nan_as_null) {
  call step = work.part();
  std::vector<column> entries;
  for (column& part : parts) entries.push_back(entries_in(part = step.on_device(part)));
  entries = keys_of_values(step, entries, key_use::equality, nan_as_null);
  const ordering any_order{.nan_as_null = nan_as_null};
  const auto key_view_in = [&](const column& keys) {
    return key_view_of(step.plain(keys, nan_as_null), format_of(keys.type()), any_order);
  };
  const key_view categories = key_view_in(entries[model]);
  const column order = radix_order(step, {{entries[model]}, {any_order}});

  std::vector<column> keys;
  for (std::size_t i = 0; i < parts.size(); ++i) {
    const data_type& type = parts[i].type();
    const key_view values = key_view_in(entries[i]);
    if (type.is_ordered_dictionary() && i != model && values.size != 0)
      require_same_categories(work, parts[model].type(), categories, type, values);
    const column positions =
        allocate_column(step.device(), order.type(), values.size, values.stored.rows.validity.is_present());
    step.device()->run(each_bit<find_category>{
        values.size,
        {categories, values, numbers_of(order), numbers_of(positions), validity_words(positions)}});
    keys.push_back(key_of_each_row(step, parts[i], positions));
    if (!type.is_ordered_dictionary()) require_known_categories(work, type, keys.back(), parts[model].type());
  }
  return keys;
}

std::vector<column> keys_alike(call& work, const std::vector<column>& parts, key_use use, bool nan_as_null) {
  const auto is_ready = [&](const data_type& type) { return type.is_primitive() && type == parts[0].type(); };
  if (std::ranges::all_of(parts, is_ready, &column::type)) return parts;
  const std::optional<std::size_t> model = use == key_use::order ? part_with_categories(parts) : std::nullopt;
  std::vector<column> keys = model ? keys_by_position(work, parts, *model, nan_as_null)
                                   : keys_by_value(work, parts, use, nan_as_null);
  for (const column& each : keys) work.hold(each);
  return keys;
}

}  // namespace

const char* why_incomparable(const data_type& a, const data_type& b) {
  if (are_different_extensions(a, b)) return "different extension types do not compare";
  const key_family first = key_family_of(a.value_type());
  const key_family second = key_family_of(b.value_type());
  const auto has = [&](key_family family) { return first == family || second == family; };
  if (has(key_family::instant) && has(key_family::local_time))
    return "a time with a zone does not compare with one that has none";
  const bool are_same_categories = (a.is_ordered() || b.is_ordered()) &&
                                   a.value_type().without_extension() == b.value_type().without_extension();
  if (first == second && (first != key_family::other || are_same_categories)) return nullptr;
  if (has(key_family::text)) return "text compares only with text, and is never read as a number or a time";
  return "these do not compare, so cast one of them";
}

void require_comparable(const call& work, std::string_view name, const column& values,
                        std::string_view other_name, const column& other) {
  if (const char* cause = why_incomparable(values.type(), other.type())) {
    fail(error_kind::type, work.operation(), name, " is ", values.type(), ", but ", other_name, " is ",
         other.type(), "; ", cause);
  }
}

void require_comparable(const call& work, std::string_view name, const table& rows,
                        std::string_view other_name, const table& other, const sort_keys& keys) {
  if (keys.empty() && rows.size() != other.size()) {
    fail(error_kind::value, work.operation(), name, " has ", rows.size(), " columns, but ", other_name,
         " has ", other.size());
  }
  for (std::size_t i = 0; i < (keys.empty() ? rows.size() : keys.size()); ++i) {
    const std::size_t place = keys.empty() ? i : keys[i].column;
    require_comparable(work, column_name(name, place), rows[place], column_name(other_name, place),
                       other[place]);
  }
}

column primitive_key(call& work, const column& values, bool nan_as_null) {
  return values.type().is_primitive() ? values : keys_alike(work, {values}, key_use::order, nan_as_null)[0];
}

key_columns primitive_keys(call& work, const key_columns& keys, key_use use) {
  return primitive_keys_alike(work, {keys}, use)[0];
}

std::vector<key_columns> primitive_keys_alike(call& work, const std::vector<key_columns>& tables,
                                              key_use use) {
  std::vector<key_columns> alike = tables;
  for (std::size_t key = 0; !tables.empty() && key < tables[0].columns.size(); ++key) {
    const std::vector<column> parts =
        keys_alike(work, parts_of_key(tables, key), use, tables[0].orders[key].nan_as_null);
    for (std::size_t i = 0; i < parts.size(); ++i) alike[i].columns[key] = parts[i];
  }
  return alike;
}

}  // namespace colwarp::detail
