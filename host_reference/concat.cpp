#include "host_reference/concat.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>

#include "host_reference/cells.hpp"
#include "host_reference/children.hpp"

namespace colwarp::detail::reference {

namespace {

using column_list = std::vector<const column*>;

std::vector<source_row> rows_in_turn(const column_list& parts) {
  std::vector<source_row> rows;
  for (const column* part : parts) {
    for (std::int64_t row = 0; row < part->size(); ++row) rows.push_back({part, row});
  }
  return rows;
}

bool holds_only_nulls(const column& part) { return part.type() == data_type::null(); }

__int128_t nanoseconds_in_a_tick(const data_type& type) {
  if (type.id() == type_id::date32) return 86'400'000'000'000;
  if (type.id() == type_id::date64 || type.unit() == time_unit::millisecond) return 1'000'000;
  return type.unit() == time_unit::second ? 1'000'000'000 : type.unit() == time_unit::microsecond ? 1'000 : 1;
}

// The stored bits of a number in another type of its family, if that holds it.
std::optional<__int128_t> stored_as(const data_type& type, const column& rows, std::int64_t row) {
  if (type.is_decimal()) {
    decimal value = decimal_at(rows, row);
    __int128_t limit = 1;
    for (int digit = 1; digit < type.precision(); ++digit) limit *= 10;
    for (; value.scale < type.scale(); ++value.scale, value.unscaled *= 10) {
      if (value.unscaled <= -limit || value.unscaled >= limit) return std::nullopt;
    }
    return value.unscaled;
  }
  const number value = *cell_at(rows, row);
  if (type.is_float()) {
    const double exact =
        std::isnan(value) ? std::numeric_limits<double>::quiet_NaN() : static_cast<double>(value);
    return type.id() == type_id::float64 ? std::bit_cast<std::uint64_t>(exact)
                                         : std::bit_cast<std::uint32_t>(static_cast<float>(exact));
  }
  if (!type.is_temporal()) return integer_of(value);
  const __int128_t ticks =
      integer_of(value) * nanoseconds_in_a_tick(rows.type()) / nanoseconds_in_a_tick(type);
  const __int128_t limit = __int128_t{1} << (8 * type.row_bytes() - 1);
  return -limit <= ticks && ticks < limit ? std::optional(ticks) : std::nullopt;
}

column with_rows_and_children(const column& own, std::int64_t size, const data_type& model,
                              const data_type& storage, std::vector<column> children) {
  column_parts parts = own.parts();
  parts.type = storage.with_extension(model.extension_name(), model.extension_metadata());
  parts.size = size;
  return make_column(context::open("reference"), parts, std::move(children));
}

// Builds one column from rows of `parts`.
struct row_joiner {
  std::string_view operation;
  const std::vector<column>* inputs = nullptr;  // none below the result itself

  column join(const data_type& type, const column_list& all_parts, std::vector<source_row> rows) const {
    const bool decodes = type.id() != type_id::dictionary;
    column_list parts;
    bool nullable = false;
    for (const column* part : all_parts) {
      const column* values =
          decodes && part->type().id() == type_id::dictionary ? part->children().data() : part;
      nullable = nullable || has_bitmap(*part) || has_bitmap(*values);
      if (!holds_only_nulls(*values)) parts.push_back(values);
    }
    const std::vector<source_row> given = rows;
    for (source_row& each : rows) {
      if (each.rows != nullptr && (decodes || !is_valid(*each.rows, each.row)))
        each = value_row(*each.rows, each.row);
      if (each.rows != nullptr && holds_only_nulls(*each.rows) && each.rows->type() != type) each = {};
      nullable = nullable || each.rows == nullptr;
    }
    if (!decodes) return join_dictionaries(type, parts, rows, nullable);
    if (type.is_nested()) return join_nested(type, parts, rows, nullable);
    if (type.is_text()) return collect_rows(column::zeros(type, 0), rows, nullable);

    const column whole = column::zeros(type, std::ssize(rows), nullable);
    for (std::int64_t row = 0; row < whole.size(); ++row) {
      const auto [from, at] = rows[row];
      if (from == nullptr) continue;
      if (from->type().without_extension() == type.without_extension()) {
        copy_row(*from, at, whole, row);
      } else if (const auto stored = stored_as(type, *from, at)) {
        write_bytes(whole, row, &*stored);
      } else {
        refuse(type, given[row]);
      }
    }
    return whole;
  }

  [[noreturn]] void refuse(const data_type& type, source_row culprit) const {
    if (inputs == nullptr)
      fail(error_kind::overflow, operation, "an entry or a nested value does not fit in ", type);
    fail(error_kind::overflow, operation, "row ", culprit.row, " of input ", culprit.rows - inputs->data(),
         " does not fit in ", type);
  }

  column join_nested(const data_type& type, const column_list& parts, const std::vector<source_row>& rows,
                     bool nullable) const {
    const bool is_structure = type.id() == type_id::structure;
    std::vector<field> fields = type.fields();
    const column own = column::zeros(data_type::opaque(type.row_bytes()), std::ssize(rows) + 1, nullable);
    std::vector<std::vector<source_row>> items(fields.size());
    for (std::int64_t row = 0; const auto& [from, at] : rows) {
      const std::vector<source_row> own_items =
          from == nullptr ? std::vector<source_row>(is_structure ? fields.size() : type.list_size())
                          : items_at(*from, at);
      for (std::size_t i = 0; i < own_items.size(); ++i) items[is_structure ? i : 0].push_back(own_items[i]);
      if (from != nullptr && nullable) set_bit(const_cast<void*>(own.parts().validity), row, true);
      const std::size_t end = items.empty() ? 0 : items[0].size();
      std::memcpy(const_cast<std::byte*>(own.row_address(++row)), &end, type.row_bytes());
    }
    std::vector<column> children;
    for (std::size_t i = 0; i < fields.size(); ++i) {
      column_list child_parts;
      for (const column* part : parts) child_parts.push_back(&part->children()[i]);
      children.push_back(row_joiner{operation}.join(fields[i].type, child_parts, items[i]));
      fields[i].type = children[i].type();
    }
    const data_type storage = is_structure                       ? data_type::structure(fields)
                              : type.id() == type_id::list       ? data_type::list(fields[0])
                              : type.id() == type_id::large_list ? data_type::large_list(fields[0])
                              : type.id() == type_id::map
                                  ? data_type::map(fields[0], type.has_sorted_keys())
                                  : data_type::fixed_size_list(fields[0], type.list_size());
    return with_rows_and_children(own, std::ssize(rows), type, storage, children);
  }

  // For each row, the first that is the same. Rows of text and numbers are only compared with likely ones.
  static std::vector<std::int64_t> first_equals(const column& entries) {
    std::map<std::string, std::vector<std::int64_t>> likely;
    std::vector<std::int64_t> firsts;
    for (std::int64_t row = 0; row < entries.size(); ++row) {
      const data_type& type = entries.type();
      auto& earlier = likely[!is_valid(entries, row) ? ""
                             : type.is_text()        ? std::string(text_at(entries, row))
                             : type.is_decimal()     ? decimal_at(entries, row).to_string()
                             : type.is_primitive()   ? std::to_string(bits_at(entries, row))
                                                     : ""];
      const auto same = std::ranges::find_if(
          earlier, [&](std::int64_t other) { return is_same_row(entries, row, entries, other); });
      firsts.push_back(same == earlier.end() ? earlier.emplace_back(row) : *same);
    }
    return firsts;
  }

  column join_dictionaries(const data_type& type, column_list parts, const std::vector<source_row>& rows,
                           bool nullable) const {
    std::erase_if(parts, [](const column* part) { return part->children()[0].size() == 0; });
    column_list dictionaries;
    for (const column* part : parts) dictionaries.push_back(part->children().data());
    const column all =
        row_joiner{operation}.join(type.value_type(), dictionaries, rows_in_turn(dictionaries));
    const std::vector<std::int64_t> firsts = first_equals(all);

    std::map<const column*, std::int64_t> starts;
    bool are_same = true;
    for (std::int64_t start = 0; const column* part : parts) {
      const std::int64_t size = part->children()[0].size();
      are_same = are_same && size == dictionaries[0]->size() &&
                 std::equal(firsts.begin(), firsts.begin() + size, firsts.begin() + start);
      starts[part] = start;
      start += size;
    }
    if (!are_same && type.is_ordered_dictionary())
      fail(error_kind::value, operation, "ordered dictionaries need the same categories, in the same order");

    std::vector<source_row> kept;
    std::vector<std::int64_t> numbers(all.size());
    for (std::int64_t entry = 0; entry < all.size(); ++entry) {
      const bool is_kept = are_same ? entry < dictionaries[0]->size() : firsts[entry] == entry;
      numbers[entry] = is_kept ? std::ssize(kept) : numbers[firsts[entry]];
      if (is_kept) kept.push_back({&all, entry});
    }
    data_type index_type = type.index_type();
    for (const auto& [narrow, wider, most] : {std::tuple{type_id::int8, type_id::int16, 0x80LL},
                                              {type_id::uint8, type_id::uint16, 0x100LL},
                                              {type_id::int16, type_id::int32, 0x8000LL},
                                              {type_id::uint16, type_id::uint32, 0x10000LL}}) {
      if (!are_same && index_type.id() == narrow && std::ssize(kept) > most) index_type = wider;
    }
    const column indices = column::zeros(index_type, std::ssize(rows), nullable);
    for (std::int64_t row = 0; row < indices.size(); ++row) {
      const auto [from, at] = rows[row];
      if (from != nullptr)
        write_bits(indices, row, numbers[(are_same ? 0 : starts[from]) + bits_at(*from, at)]);
    }
    return with_rows_and_children(
        indices, indices.size(), type,
        data_type::dictionary(all.type(), index_type.id(), type.is_ordered_dictionary()),
        {collect_rows(all, kept, has_bitmap(all))});
  }
};

column as_dictionary(const column& text) {
  const std::vector<std::int64_t> firsts = row_joiner::first_equals(text);
  const column indices = column::zeros(type_id::int64, text.size(), has_bitmap(text));
  std::vector<source_row> entries;
  for (std::int64_t row = 0; row < text.size(); ++row) {
    if (!is_valid(text, row)) continue;
    write_bits(indices, row, firsts[row] == row ? entries.size() : bits_at(indices, firsts[row]));
    if (firsts[row] == row) entries.push_back({&text, row});
  }
  const data_type type = data_type::dictionary(text.type(), type_id::int64);
  return with_rows_and_children(indices, text.size(), type, type, {collect_rows(text, entries, false)});
}

}  // namespace

column concatenate(std::string_view operation, const std::vector<column>& parts, const data_type& type) {
  std::vector<column> alike = parts;
  column_list listed;
  for (column& part : alike) {
    if (type.id() == type_id::dictionary && part.type().is_text()) part = as_dictionary(part);
    listed.push_back(&part);
  }
  return row_joiner{operation, &alike}.join(type, listed, rows_in_turn(listed));
}

}  // namespace colwarp::detail::reference
