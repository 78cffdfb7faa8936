#include "core/print/values.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <chrono>
#include <cmath>

#include "core/layout.hpp"
#include "core/print/escape.hpp"

namespace colwarp::detail {

namespace {

std::string zero_padded(u64 number, std::size_t digits) {
  const std::string spelled = std::to_string(number);
  return std::string(digits - std::min(digits, spelled.size()), '0') + spelled;
}

u64 without_sign(i64 number) { return number < 0 ? 0 - static_cast<u64>(number) : number; }

std::string spell_float(double value, const data_type& type) {
  if (std::isnan(value)) return "nan";
  std::array<char, 32> room{};
  char* const last = room.data() + room.size();
  const auto narrow = static_cast<float>(value);
  const std::to_chars_result end =
      type.row_bytes() == 2   ? std::to_chars(room.data(), last, narrow, std::chars_format::general, 5)
      : type.row_bytes() == 4 ? std::to_chars(room.data(), last, narrow)
                              : std::to_chars(room.data(), last, value);
  const std::string spelled(room.data(), end.ptr);
  return spelled.find_first_of(".en") == std::string::npos ? spelled + ".0" : spelled;
}

std::string spell_date(i64 days) {
  // The calendar repeats every 400 years, and std::chrono's years have only 16 bits.
  constexpr i64 era_days = 146'097;
  const std::chrono::year_month_day date{std::chrono::sys_days{std::chrono::days{days % era_days}}};
  const i64 year = static_cast<int>(date.year()) + days / era_days * 400;
  return (year < 0 ? "-" : "") + zero_padded(without_sign(year), 4) + '-' +
         zero_padded(static_cast<unsigned>(date.month()), 2) + '-' +
         zero_padded(static_cast<unsigned>(date.day()), 2);
}

// As milliseconds, microseconds or nanoseconds, whichever is exact first.
std::string spell_fraction(u64 ticks, u64 per_second) {
  std::string digits = zero_padded(ticks % per_second * (1'000'000'000 / per_second), 9);
  while (digits.ends_with("000")) digits.resize(digits.size() - 3);
  return digits.empty() ? "" : '.' + digits;
}

std::string spell_clock(u64 ticks, u64 per_second) {
  const u64 seconds = ticks / per_second;
  return zero_padded(seconds / 3600, 2) + ':' + zero_padded(seconds / 60 % 60, 2) + ':' +
         zero_padded(seconds % 60, 2) + spell_fraction(ticks, per_second);
}

// Such as "1d 30m 1.500s".
std::string spell_duration(u64 ticks, u64 per_second) {
  std::string spelled;
  for (const auto& [seconds, letter] : {std::pair{86'400U, "d "}, {3600U, "h "}, {60U, "m "}}) {
    if (ticks >= seconds * per_second) spelled += std::to_string(ticks / (seconds * per_second)) + letter;
    ticks %= seconds * per_second;
  }
  if (ticks == 0 && !spelled.empty()) return spelled.substr(0, spelled.size() - 1);
  return spelled + std::to_string(ticks / per_second) + spell_fraction(ticks, per_second) + 's';
}

std::string spell_time(i64 ticks, const data_type& type) {
  if (type.id() == type_id::date32) return spell_date(ticks);
  const time_unit unit = type.id() == type_id::date64 ? time_unit::millisecond : type.unit();
  const i64 per_second = unit == time_unit::second        ? 1
                         : unit == time_unit::millisecond ? 1'000
                         : unit == time_unit::microsecond ? 1'000'000
                                                          : 1'000'000'000;
  const std::string sign = ticks < 0 ? "-" : "";
  if (type.id() == type_id::duration) return sign + spell_duration(without_sign(ticks), per_second);
  if (type.id() == type_id::time32 || type.id() == type_id::time64)
    return sign + spell_clock(without_sign(ticks), per_second);
  const i64 per_day = 86'400 * per_second;
  const i64 in_day = (ticks % per_day + per_day) % per_day;
  const std::string date = spell_date(ticks / per_day - (ticks % per_day < 0 ? 1 : 0));
  if (type.id() == type_id::date64 && in_day == 0) return date;
  return date + ' ' + spell_clock(in_day, per_second) + (type.zone().empty() ? "" : "Z");
}

// Arrow's format of these is "d:precision,scale,256".
bool is_decimal256(const data_type& type) {
  return type.row_bytes() == 32 && type.arrow_format().starts_with("d:") &&
         type.arrow_format().ends_with(",256");
}

std::string spell_decimal256(std::array<u32, 8> limbs, const std::string& format) {
  const bool is_negative = limbs.back() >> 31 != 0;
  for (u64 carry = 1; u32 & limb : limbs) {
    if (!is_negative) break;
    carry += ~limb;
    limb = static_cast<u32>(std::exchange(carry, carry >> 32));
  }
  std::int8_t scale = 0;
  std::from_chars(format.data() + format.find(',') + 1, format.data() + format.size(), scale);
  std::string digits(max(-scale, 0), '0');  // the last one first
  for (int place = 0; place <= max<int>(scale, 0) || limbs != decltype(limbs){}; ++place) {
    if (place == scale && place != 0) digits += '.';
    u64 rest = 0;
    for (auto limb = limbs.rbegin(); limb != limbs.rend(); ++limb) {
      rest = rest << 32 | *limb;
      *limb = static_cast<u32>(rest / 10);
      rest %= 10;
    }
    digits += static_cast<char>('0' + rest);
  }
  return (is_negative ? "-" : "") + std::string(digits.rbegin(), digits.rend());
}

// Writes a row, and the rows inside it, until the line is full.
class row_speller {
 public:
  row_speller(const column& rows, int width) : reader_(reader_of(rows)), width_(width) {}

  std::string line() const { return cut_to_width(line_, width_); }

  void add(const column& rows, i64 row) {
    const data_type& type = rows.type();
    const i64 place = rows.parts().offset + row;
    if (rows.parts().validity != nullptr && !read_bit(rows.parts().validity, place)) {
      line_ += "null";
    } else if (is_boolean(type)) {
      line_ += spell_scalar({type, read_bit(rows.parts().values, place)});
    } else if (type.id() == type_id::dictionary) {
      add(rows.children()[0], number_at(rows, row));
    } else if (type.is_text()) {
      add_text(rows, row);
    } else if (type.id() == type_id::structure) {
      add_each('{', std::ssize(type.fields()), '}', [&](i64 member) {
        line_ += printable(type.fields()[member].name) + ": ";
        add(rows.children()[member], place);
      });
    } else if (type.is_nested()) {
      const bool is_fixed = type.id() == type_id::fixed_size_list;
      const i64 begin = is_fixed ? place * type.list_size() : number_at(rows, row);
      add_items(rows, begin, is_fixed ? type.list_size() : number_at(rows, row + 1) - begin);
    } else if (type.is_matrix()) {
      add_each('[', type.columns(), ']', [&](i64 element) {
        add_element(type.element(), rows.row_address(row) + element * type.element_bytes());
      });
    } else {
      add_element(type, rows.row_address(row));
    }
  }

 private:
  template <class T>
  T read(const void* from, i64 bytes = sizeof(T)) const {
    T value{};
    reader_->download(&value, from, bytes);
    return value;
  }
  bool read_bit(const void* bits, i64 place) const {
    return (read<u8>(static_cast<const u8*>(bits) + place / 8) >> (place % 8) & 1) != 0;
  }
  // An offset or an index.
  i64 number_at(const column& rows, i64 row) const {
    return read<i64>(rows.row_address(row), rows.type().row_bytes());
  }

  // No more than could be shown, and so much that a character that is cut in two lies past the line's end.
  std::string read_start(const void* from, i64 bytes) const {
    std::string start(min<i64>(bytes, 8 * width_), '\0');
    if (!start.empty()) reader_->download(start.data(), from, std::ssize(start));
    return start;
  }

  template <class AddOne>
  void add_each(char opening, i64 count, char closing, AddOne add_one) {
    line_ += opening;
    for (i64 i = 0; i < count && display_width(line_) <= width_; ++i) {
      if (i != 0) line_ += ", ";
      add_one(i);
    }
    line_ += closing;
  }

  void add_items(const column& rows, i64 begin, i64 count) {
    const column& items = rows.children()[0];
    if (rows.type().id() != type_id::map)
      return add_each('[', count, ']', [&](i64 i) { add(items, begin + i); });
    add_each('{', count, '}', [&](i64 i) {
      add(items.children()[0], items.parts().offset + begin + i);
      line_ += ": ";
      add(items.children()[1], items.parts().offset + begin + i);
    });
  }

  void add_text(const column& rows, i64 row) {
    const std::byte* first = nullptr;
    i64 size = 0;
    if (layout_of(rows.type()) == layout_kind::views) {
      const auto view = read<string_view_entry>(rows.row_address(row));
      size = view.size;
      first = size <= string_view_entry::most_inline_bytes
                  ? rows.row_address(row) + sizeof view.size
                  : rows.children()[view.buffer].row_address(view.offset);
    } else {
      const i64 begin = number_at(rows, row);
      size = number_at(rows, row + 1) - begin;
      first = rows.children()[0].row_address(begin);
    }
    const std::string start = read_start(first, size);
    const bool is_binary = rows.type().is_binary();
    line_ += (is_binary ? "b\"" : "\"") + printable(start, is_binary ? quoting::bytes : quoting::text);
    line_ += std::ssize(start) < size ? ellipsis : "\"";
  }

  void add_element(const data_type& type, const std::byte* at) {
    if (type.is_primitive()) {
      line_ += spell_scalar(scalar_of(type, read<u64>(at, type.row_bytes())));
    } else if (type.is_decimal()) {
      line_ += decimal{read<__int128_t>(at), type.scale()}.to_string();
    } else if (is_decimal256(type)) {
      line_ += spell_decimal256(read<std::array<u32, 8>>(at), type.arrow_format());
    } else {
      constexpr std::string_view digits = "0123456789abcdef";
      line_ += "0x";
      for (const char byte : read_start(at, type.row_bytes()))
        line_ += {digits[byte >> 4 & 15], digits[byte & 15]};
    }
  }

  std::shared_ptr<backend> reader_;
  int width_;
  std::string line_;
};

}  // namespace

std::string spell_scalar(const scalar& value) {
  const auto spell = [&]<class Held>(const Held& held) -> std::string {
    if constexpr (std::is_same_v<Held, std::monostate>) {
      return "null";
    } else if constexpr (std::is_same_v<Held, bool>) {
      return held ? "true" : "false";
    } else if constexpr (std::is_same_v<Held, double>) {
      return spell_float(held, value.type);
    } else if constexpr (std::is_same_v<Held, decimal>) {
      return held.to_string();
    } else if constexpr (std::is_same_v<Held, std::string>) {
      return value.type.is_binary() ? "b\"" + printable(held, quoting::bytes) + '"' : printable(held);
    } else {
      return value.type.is_temporal() ? spell_time(static_cast<i64>(held), value.type) : std::to_string(held);
    }
  };
  return std::visit(spell, value.value);
}

std::string spell_row(const column& rows, std::int64_t row, int width) {
  row_speller speller(rows, width);
  speller.add(rows, row);
  return speller.line();
}

}  // namespace colwarp::detail
