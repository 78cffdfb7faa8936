#include "host_reference/cells.hpp"

#include <bit>
#include <cmath>
#include <cstring>
#include <limits>

#include "host_reference/children.hpp"

namespace colwarp::detail::reference {
namespace {

static_assert(std::endian::native == std::endian::little);
// Not in the header, which tests also compile for AMD's cards, where a long double is a double.
static_assert(std::numeric_limits<number>::digits >= 64);

number from_float16(std::uint64_t bits) {
  const int exponent = static_cast<int>((bits >> 10) & 31);
  const auto fraction = static_cast<double>(bits & 1023);
  double magnitude = std::ldexp(1024 + fraction, exponent - 25);
  if (exponent == 0) magnitude = std::ldexp(fraction, -24);
  if (exponent == 31) magnitude = fraction == 0 ? HUGE_VAL : std::numeric_limits<double>::quiet_NaN();
  return (bits >> 15) != 0 ? -magnitude : magnitude;
}

std::uint64_t quiet_nan_bits(type_id type) {
  switch (type) {
    case type_id::float16: return 0x7e00;
    case type_id::bfloat16: return 0x7fc0;
    case type_id::float32: return 0x7fc0'0000;
    default: return 0x7ff8'0000'0000'0000;
  }
}

bool is_boolean(const column& values) { return values.type().id() == type_id::boolean; }

std::size_t row_bytes(const column& values) { return static_cast<std::size_t>(values.type().row_bytes()); }

void write_bit(const column& destination, const void* bitmap, std::int64_t row, bool value) {
  if (bitmap != nullptr) set_bit(const_cast<void*>(bitmap), destination.parts().offset + row, value);
}

void write_null(const column& destination, std::int64_t row) {
  if (is_boolean(destination)) {
    write_bit(destination, destination.parts().values, row, false);
  } else if (row_bytes(destination) > 0) {
    std::memset(const_cast<std::byte*>(destination.row_address(row)), 0, row_bytes(destination));
  }
  write_bit(destination, destination.parts().validity, row, false);
}

}  // namespace

bool has_bitmap(const column& values) { return values.parts().validity != nullptr; }

bool is_valid(const column& values, std::int64_t row) {
  return !has_bitmap(values) || get_bit(values.parts().validity, values.parts().offset + row);
}

std::uint64_t bits_at(const column& values, std::int64_t row) {
  if (is_boolean(values)) return get_bit(values.parts().values, values.parts().offset + row) ? 1 : 0;
  std::uint64_t bits = 0;
  std::memcpy(&bits, values.row_address(row), row_bytes(values));
  return bits;
}

number number_of(const data_type& type, std::uint64_t bits) {
  switch (type.storage()) {
    case type_id::int8: return static_cast<std::int8_t>(bits);
    case type_id::int16: return static_cast<std::int16_t>(bits);
    case type_id::int32: return static_cast<std::int32_t>(bits);
    case type_id::int64: return static_cast<std::int64_t>(bits);
    case type_id::float16: return from_float16(bits);
    case type_id::bfloat16: return std::bit_cast<float>(static_cast<std::uint32_t>(bits << 16));
    case type_id::float32: return std::bit_cast<float>(static_cast<std::uint32_t>(bits));
    case type_id::float64: return std::bit_cast<double>(bits);
    default: return bits;
  }
}

__int128_t integer_of(number integer) {
  return integer < 0 ? __int128_t{static_cast<std::int64_t>(integer)} : static_cast<std::uint64_t>(integer);
}

std::string digits_of(number integer) {
  return integer < 0 ? std::to_string(static_cast<std::int64_t>(integer))
                     : std::to_string(static_cast<std::uint64_t>(integer));
}

std::uint64_t float64_bits(number value) { return std::bit_cast<std::uint64_t>(static_cast<double>(value)); }

cell cell_at(const column& values, std::int64_t row, bool nan_as_null) {
  const auto [rows, at] = value_row(values, row);
  if (rows == nullptr || !is_valid(*rows, at)) return std::nullopt;
  const number value = number_of(rows->type(), bits_at(*rows, at));
  if (nan_as_null && std::isnan(value)) return std::nullopt;
  return value;
}

bool is_present(const column& values, std::int64_t row, bool nan_as_null) {
  const auto [rows, at] = value_row(values, row);
  return rows != nullptr && (!rows->type().is_float() || cell_at(*rows, at, nan_as_null));
}

bool is_less(number a, number b) { return std::isnan(b) ? !std::isnan(a) : a < b; }

bool selects_a_row(agg aggregate) {
  return aggregate == agg::min || aggregate == agg::max || aggregate == agg::first ||
         aggregate == agg::last || aggregate == agg::argmin || aggregate == agg::argmax ||
         aggregate == agg::any || aggregate == agg::all;
}

bool replaces(agg aggregate, number candidate, number best) {
  const bool opposite_zeros = candidate == 0 && best == 0 && std::signbit(candidate) != std::signbit(best);
  switch (aggregate) {
    case agg::min: return opposite_zeros ? std::signbit(candidate) : is_less(candidate, best);
    case agg::max: return opposite_zeros ? std::signbit(best) : is_less(best, candidate);
    case agg::all:
    case agg::argmin: return is_less(candidate, best);
    case agg::any:
    case agg::argmax: return is_less(best, candidate);
    default: return aggregate == agg::last;
  }
}

std::uint64_t selected_bits(const column& values, std::int64_t row, agg aggregate) {
  const std::uint64_t bits = bits_at(values, row);
  const bool is_extreme = aggregate == agg::min || aggregate == agg::max;
  return is_extreme && std::isnan(number_of(values.type(), bits)) ? quiet_nan_bits(values.type().id()) : bits;
}

bool fits(const data_type& type, number total) {
  return type.id() == type_id::uint64 ? 0 <= total && total < 0x1p64L : -0x1p63L <= total && total < 0x1p63L;
}

void write_bytes(const column& destination, std::int64_t row, const void* bytes) {
  if (row_bytes(destination) > 0) {
    std::memcpy(const_cast<std::byte*>(destination.row_address(row)), bytes, row_bytes(destination));
  }
  write_bit(destination, destination.parts().validity, row, true);
}

void write_bits(const column& destination, std::int64_t row, std::uint64_t bits) {
  if (is_boolean(destination)) write_bit(destination, destination.parts().values, row, bits != 0);
  write_bytes(destination, row, &bits);
}

void copy_row(const column& source, std::int64_t from, const column& destination, std::int64_t to) {
  if (!is_valid(source, from)) {
    write_null(destination, to);
  } else if (is_boolean(source)) {
    write_bits(destination, to, bits_at(source, from));
  } else {
    write_bytes(destination, to, source.row_address(from));
  }
}

}  // namespace colwarp::detail::reference
