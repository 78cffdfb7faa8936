#include "operations/expression/literals.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <limits>

#include "colwarp/print.hpp"
#include "core/layout.hpp"
#include "kernels/expression/decimal_conversions.hpp"

namespace colwarp::detail {
namespace {

int digits_in(__int128_t value) {
  int digits = 1;
  for (; value / 10 != 0; value /= 10) ++digits;
  return digits;
}

// Its unscaled value at another scale, if that is whole and has at most so many digits.
std::optional<__int128_t> unscaled_at(decimal value, int scale, int digits = most_decimal_digits) {
  if (value.unscaled == 0) return 0;
  for (; value.scale > scale && value.unscaled % 10 == 0; --value.scale) value.unscaled /= 10;
  if (value.scale > scale || digits_in(value.unscaled) + std::int64_t{scale} - value.scale > digits)
    return std::nullopt;
  for (; value.scale < scale; ++value.scale) value.unscaled *= 10;
  return value.unscaled;
}

// Of text such as "-1.2500e+03", if it has at most 38 digits that count.
std::optional<decimal> read_scientific(std::string_view text) {
  const std::size_t mark = text.find('e');
  if (mark == std::string_view::npos) return std::nullopt;  // inf or nan
  std::string_view digits = text.substr(0, mark);
  if (digits.find('.') != std::string_view::npos) digits = digits.substr(0, digits.find_last_not_of('0') + 1);
  if (std::ranges::count_if(digits, [](char each) { return each >= '0'; }) > most_decimal_digits)
    return std::nullopt;
  decimal value = decimal::parse(digits);
  value.scale -= std::stoi(std::string(text.substr(mark + 1)));
  return value;
}

template <class Float, class... Precision>
std::optional<decimal> spelled_decimal(Float value, Precision... precision) {
  std::array<char, 800> text;
  const auto written = std::to_chars(text.data(), text.data() + text.size(), value,
                                     std::chars_format::scientific, precision...);
  return read_scientific({text.data(), written.ptr});
}

// Of a number, unless it is a float of more than 38 digits or not finite.
std::optional<decimal> exact_decimal(const scalar& value) {
  constexpr int most_float_digits = 767;
  if (const auto* held = std::get_if<double>(&value.value)) return spelled_decimal(*held, most_float_digits);
  if (const auto* held = std::get_if<decimal>(&value.value)) return *held;
  return decimal(value.as<__int128_t>());
}

std::optional<scalar> whole_number_in(__int128_t value, const data_type& type) {
  const int bits = static_cast<int>(8 * type.row_bytes());
  const __int128_t least = type.is_unsigned() ? 0 : -(__int128_t{1} << (bits - 1));
  if (value < least || value >= least + (__int128_t{1} << bits)) return std::nullopt;
  if (is_time_of_day(type) && (value < 0 || value >= steps_per_day(type))) return std::nullopt;
  if (type.id() == type_id::date64 && value % steps_per_day(type) != 0) return std::nullopt;
  return type.is_unsigned() ? scalar{type, static_cast<u64>(value)} : scalar{type, static_cast<i64>(value)};
}

// A float64 that rounds to the same narrower float as the exact value does.
double before_narrowing(const scalar& number) {
  if (std::holds_alternative<double>(number.value)) return number.as<double>();
  const decimal exact = exact_decimal(number).value();
  return interpreter::decimal_to_float(constant_folder{}, exact.unscaled,
                                       interpreter::decimal_scale(exact.scale), true);
}

std::optional<scalar> number_held_exactly(const scalar& value, const data_type& type) {
  if (type.is_float()) {
    const scalar nearest = nearest_float(value, type);
    const bool is_exact = value.type.is_decimal() ? exact_decimal(nearest) == value.as<decimal>()
                                                  : nearest.as<long double>() == value.as<long double>() ||
                                                        std::isnan(value.as<double>());
    return is_exact ? std::optional(nearest) : std::nullopt;
  }
  const std::optional<decimal> exact = exact_decimal(value);
  const auto unscaled = !exact              ? std::nullopt
                        : type.is_decimal() ? unscaled_at(*exact, type.scale(), type.precision())
                                            : unscaled_at(*exact, 0);
  if (!unscaled) return std::nullopt;
  return type.is_decimal() ? scalar{type, decimal{*unscaled, type.scale()}}
                           : whole_number_in(*unscaled, type);
}

// By the library's one order, of two values of one type.
bool is_lower_literal(const scalar& a, const scalar& b) {
  return std::visit(
      [&]<class Held>(const Held& first) {
        const Held& second = std::get<Held>(b.value);
        if constexpr (std::is_same_v<Held, decimal>) {
          return first.unscaled < second.unscaled;
        } else if constexpr (std::is_same_v<Held, double>) {
          return std::isnan(second) ? !std::isnan(first) : first < second;
        } else {
          return first < second;
        }
      },
      a.value);
}

template <class T>
std::vector<scalar> scalars_read_as(const column& values, const data_type& type) {
  std::vector<scalar> read;
  for (std::optional<T>& each : values.to_vector<std::optional<T>>()) {
    if (each) read.push_back({type, std::move(*each)});
  }
  return read;
}

template <class T>
std::vector<std::optional<T>> all_as(const std::vector<scalar>& values) {
  std::vector<std::optional<T>> held;
  held.reserve(values.size());
  for (const scalar& each : values) held.emplace_back(each.as<T>());
  return held;
}

}  // namespace

std::int64_t nanoseconds_per_step(const data_type& type) {
  if (type.id() == type_id::date32) return nanoseconds_per_day;
  switch (type.id() == type_id::date64 ? time_unit::millisecond : type.unit()) {
    case time_unit::second: return nanoseconds_per_second;
    case time_unit::millisecond: return 1'000'000;
    case time_unit::microsecond: return 1'000;
    default: return 1;
  }
}

bool are_times_alike(const data_type& a, const data_type& b) {
  return a.is_temporal() && b.is_temporal() && is_duration(a) == is_duration(b) &&
         is_time_of_day(a) == is_time_of_day(b) && a.zone().empty() == b.zone().empty();
}

scalar checked_literal(const scalar& value) {
  const data_type& type = value.type.value_type();
  if (!type.is_ordered()) fail(error_kind::type, "lit", "a literal cannot be ", value.type);
  if (value.is_null()) return {type};
  if (type.is_text()) return {type, value.as<std::string>()};
  if (type.is_float()) return nearest_float(value, type);
  if (is_boolean(type)) return {type, value.as<bool>()};
  // Only a float type takes a float.
  std::optional<scalar> held;
  if (type.is_decimal()) {
    held = number_held_exactly({type, value.as<decimal>()}, type);
  } else if (!std::holds_alternative<double>(value.value)) {
    held = whole_number_in(value.as<__int128_t>(), type);
  }
  if (!held) fail(error_kind::value, "lit", "the value is ", value, ", which ", type, " cannot hold");
  return *held;
}

scalar decimal_literal(decimal value) {
  const int scale = std::clamp(value.scale, 0, most_decimal_digits);
  const std::optional<__int128_t> unscaled = unscaled_at(value, scale);
  if (!unscaled)
    fail(error_kind::value, "lit", "a decimal has at most 38 digits, but this is ", decimal(value.unscaled),
         "e", -std::int64_t{value.scale});
  return {data_type::decimal(std::max(digits_in(*unscaled), scale), scale), decimal{*unscaled, scale}};
}

scalar literal_of_type(const scalar& value, const data_type& type) {
  const data_type wanted = checked_literal({type}).type;
  if (value.is_null()) return {wanted};
  const bool is_stored_number = value.type.is_integer() && wanted.is_temporal();
  const bool are_numbers = is_number(value.type) && is_number(wanted);
  if (wanted == data_type::null() ||
      !(are_numbers || is_stored_number || are_times_alike(value.type, wanted) ||
        value.type.id() == wanted.id() || (value.type.is_text() && wanted.is_text())))
    fail(error_kind::type, "lit", "the value is ", value.type, ", which does not convert to ", type);
  std::optional<scalar> held = is_stored_number ? whole_number_in(value.as<__int128_t>(), wanted)
                                                : held_exactly(as_meant_beside(value, wanted), wanted);
  if (!held && wanted.is_float() && std::isfinite(nearest_float(value, wanted).as<double>()))
    held = nearest_float(value, wanted);
  if (!held) fail(error_kind::value, "lit", "the value is ", value, ", which ", type, " cannot hold");
  return *held;
}

std::optional<scalar> held_exactly(const scalar& value, const data_type& type) {
  const bool is_text_that_fits =
      value.type.is_text() && (type.is_binary() || (type.is_string() && value.type.is_string()));
  if (value.is_null() || is_text_that_fits || value.type.without_extension() == type.without_extension())
    return scalar{type, value.value};
  if (is_number(value.type) && is_number(type)) return number_held_exactly(value, type);
  if (!are_times_alike(value.type, type)) return std::nullopt;
  const __int128_t nanoseconds = value.as<__int128_t>() * nanoseconds_per_step(value.type);
  if (nanoseconds % nanoseconds_per_step(type) != 0) return std::nullopt;
  return whole_number_in(nanoseconds / nanoseconds_per_step(type), type);
}

scalar as_meant_beside(const scalar& value, const data_type& other) {
  if (value.is_null() || !value.type.is_float()) return value;
  const auto number = value.as<double>();
  if (other.is_float()) {
    const scalar nearest = nearest_float(value, other);
    return std::isinf(nearest.as<double>()) == std::isinf(number) ? nearest : value;
  }
  if (!other.is_decimal()) return value;
  const std::optional<decimal> shortest =
      value.type.row_bytes() == 8 ? spelled_decimal(number) : spelled_decimal(static_cast<float>(number));
  const bool fits = shortest && unscaled_at(*shortest, std::clamp(shortest->scale, 0, most_decimal_digits));
  return fits ? decimal_literal(*shortest) : value;
}

scalar nearest_float(const scalar& number, const data_type& type) {
  if (number.is_null()) return {type};
  const auto value = number.as<double>();
  if (type.id() == type_id::float64 || !std::isfinite(value) || value == 0) return {type, value};
  const bool is_half = type.id() == type_id::float16;
  const int fraction_bits = is_half ? 10 : type.id() == type_id::bfloat16 ? 7 : 23;
  const int largest_exponent = is_half ? 15 : 127;
  const int step = std::max(std::ilogb(value), 1 - largest_exponent) - fraction_bits;
  const double rounded = std::ldexp(std::nearbyint(std::ldexp(before_narrowing(number), -step)), step);
  const bool is_in_range = std::abs(rounded) < std::ldexp(2.0, largest_exponent);
  return {type, is_in_range ? rounded : std::copysign(std::numeric_limits<double>::infinity(), value)};
}

bool is_same_literal(const scalar& a, const scalar& b) {
  if (a.is_null() || b.is_null() || !a.type.is_float()) return a.value == b.value;
  return std::bit_cast<u64>(a.as<double>()) == std::bit_cast<u64>(b.as<double>());
}

std::vector<scalar> scalars_in(const column& values) {
  const data_type type = plain_form_of(values.type());
  if (type.is_text()) return scalars_read_as<std::string>(values, type);
  if (type.is_decimal()) return scalars_read_as<decimal>(values, type);
  const column encoded = values.to_host();
  const column host = decode_dictionary(reader_of(encoded), encoded);
  std::vector<scalar> read;
  for (i64 row = 0; row < host.size(); ++row) {
    if (!validity_of(host)[row]) continue;
    u64 bits = is_boolean(type) && view_of(host).bits()[row] ? 1 : 0;
    std::memcpy(&bits, host.row_address(row), type.row_bytes());
    read.push_back(scalar_of(type, bits));
  }
  return read;
}

std::vector<scalar> sorted_set(std::vector<scalar> values) {
  for (scalar& each : values) {
    if (auto* number = std::get_if<double>(&each.value))
      *number = std::isnan(*number) ? std::numeric_limits<double>::quiet_NaN() : *number + 0.0;
  }
  std::ranges::sort(values, is_lower_literal);
  values.erase(std::unique(values.begin(), values.end(), is_same_literal), values.end());
  return values;
}

column column_of_scalars(const std::vector<scalar>& values, const data_type& type) {
  if (type.is_text()) return column::of_text(all_as<std::string>(values), type);
  if (type.is_decimal()) return column::of_decimals(all_as<decimal>(values), type);
  column rows = column::zeros(type, std::ssize(values));
  for (i64 row = 0; const scalar& each : values) {
    const u64 bits = type.id() == type_id::float64   ? std::bit_cast<u64>(each.as<double>())
                     : type.id() == type_id::float32 ? std::bit_cast<u32>(each.as<float>())
                                                     : each.as<u64>();
    if (is_boolean(type)) set_bit(first_row(rows), row, bits != 0);
    std::memcpy(first_row(rows) + row++ * rows.stride(), &bits, type.row_bytes());
  }
  return rows;
}

}  // namespace colwarp::detail
