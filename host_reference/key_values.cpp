#include "host_reference/key_values.hpp"

#include <array>
#include <charconv>
#include <cmath>

#include "host_reference/children.hpp"

namespace colwarp::detail::reference {
namespace {

// Each value starts with its length, so that the members of a row cannot run into each other.
std::string spelling_of(const column& values, std::int64_t row) {
  const auto [rows, at] = value_row(values, row);
  if (rows == nullptr) return "-";
  const data_type& type = rows->type();
  std::string bytes;
  if (type.is_text()) {
    bytes = text_at(*rows, at);
  } else if (type.is_nested()) {
    for (const source_row& item : items_at(*rows, at)) bytes += spelling_of(*item.rows, item.row);
  } else if (type.is_primitive()) {
    bytes = std::to_string(bits_at(*rows, at));
  } else {
    bytes.assign(reinterpret_cast<const char*>(rows->row_address(at)), type.row_bytes());
  }
  return std::to_string(bytes.size()).append(":").append(bytes);
}

// sign * 0.digits * 10^exponent, with no zero at either end of the digits.
struct written_number {
  int sign = 0;
  int exponent = 0;
  std::string digits = {};
};

written_number read_digits(std::string text) {
  written_number read{.sign = text.starts_with('-') ? -1 : 1};
  if (read.sign < 0) text.erase(0, 1);
  const std::size_t point = std::min(text.find('.'), text.size());
  text.erase(point, 1);
  const std::size_t first = text.find_first_not_of('0');
  if (first == std::string::npos) return {};
  read.exponent = static_cast<int>(point) - static_cast<int>(first);
  read.digits = text.substr(first, text.find_last_not_of('0') + 1 - first);
  return read;
}

// Every digit of the row's value. An infinity or a NaN lies past all that are finite.
written_number written_at(const column& values, std::int64_t row) {
  if (!values.type().is_float()) return read_digits(exact_value_at(values, row).to_string());
  const auto value = static_cast<double>(*cell_at(values, row));
  if (!std::isfinite(value)) return {value < 0 ? -1 : 1, 1000};
  constexpr int most_places = 1074;
  std::array<char, most_places + 320> text{};
  return read_digits({text.data(), std::to_chars(text.data(), text.data() + text.size(), value,
                                                 std::chars_format::fixed, most_places)
                                       .ptr});
}

std::weak_ordering compare_written(const written_number& a, const written_number& b) {
  if (a.sign != b.sign) return a.sign <=> b.sign;
  const auto magnitudes = std::tie(a.exponent, a.digits) <=> std::tie(b.exponent, b.digits);
  return a.sign < 0 ? 0 <=> magnitudes : magnitudes;
}

}  // namespace

column values_of(const column& rows) {
  if (rows.type().id() != type_id::dictionary) return rows;
  std::vector<source_row> entries(rows.size());
  for (std::int64_t row = 0; row < rows.size(); ++row) entries[row] = value_row(rows, row);
  return collect_rows(rows.children()[0], entries, true);
}

column spelled_out(const column& rows) {
  std::vector<std::optional<std::string>> spellings(rows.size());
  for (std::int64_t row = 0; row < rows.size(); ++row) {
    if (has_value(rows, row)) spellings[row] = spelling_of(rows, row);
  }
  return column::of_text(spellings, type_id::large_binary);
}

decimal exact_value_at(const column& values, std::int64_t row) {
  const data_type& type = values.type();
  if (type.is_decimal()) return decimal_at(values, row);
  const __int128_t stored = integer_of(*cell_at(values, row));
  if (type.id() == type_id::date32) return {stored * 86'400, 0};
  if (type.id() == type_id::date64) return {stored, 3};
  return {stored, type.is_temporal() ? 3 * static_cast<int>(type.unit()) : 0};
}

key_values::key_values(const column& rows, bool nan_as_null)
    : values_(rows.type().value_type().is_ordered() ? values_of(rows) : spelled_out(rows)),
      is_text_(values_.type().is_text()),
      is_binary_number_(!is_text_ && !values_.type().is_decimal() && !values_.type().is_temporal()),
      cells_(rows.size()) {
  const bool is_primitive = values_.type().is_primitive();
  for (std::int64_t row = 0; row < rows.size(); ++row) {
    if (is_valid(values_, row)) cells_[row] = is_primitive ? cell_at(values_, row, nan_as_null) : 0;
  }
}

std::weak_ordering key_values::compare(std::int64_t row, const key_values& other,
                                       std::int64_t other_row) const {
  if (is_text_) return text_at(values_, row) <=> text_at(other.values_, other_row);
  if (!is_binary_number_ || !other.is_binary_number_) {
    if (values_.type() != other.values_.type())
      return compare_written(written_at(values_, row), written_at(other.values_, other_row));
    if (!values_.type().is_primitive())
      return decimal_at(values_, row).unscaled <=> decimal_at(other.values_, other_row).unscaled;
  }
  const number ours = *cells_[row];
  const number theirs = *other.cells_[other_row];
  return is_less(ours, theirs)   ? std::weak_ordering::less
         : is_less(theirs, ours) ? std::weak_ordering::greater
                                 : std::weak_ordering::equivalent;
}

}  // namespace colwarp::detail::reference
