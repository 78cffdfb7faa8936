#include "tests/support/columns.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>
#include <ostream>

namespace colwarp::test {
namespace {

using detail::reference::copy_row;
using detail::reference::is_less;
using detail::reference::write_bits;
using std::uint64_t;

constexpr uint64_t low_bits(int64_t count) { return count == 64 ? uint64_max : (uint64_t{1} << count) - 1; }

bool comes_before(const cell& a, const cell& b, ordering order) {
  if (a && b) return order.descending ? is_less(*b, *a) : is_less(*a, *b);
  if (!a && !b) return false;
  return order.nulls == null_order::first ? !a : !b;
}

struct float_format {
  int exponent_bits;
  int fraction_bits;

  int bias() const { return (1 << (exponent_bits - 1)) - 1; }
  uint64_t sign() const { return uint64_t{1} << (exponent_bits + fraction_bits); }
  uint64_t infinity() const { return low_bits(exponent_bits) << fraction_bits; }
};

float_format format_of(const data_type& type) {
  switch (type.id()) {
    case type_id::float16: return {5, 10};
    case type_id::bfloat16: return {8, 7};
    case type_id::float32: return {8, 23};
    default: return {11, 52};
  }
}

uint64_t encode_float(float_format format, double value) {
  const uint64_t sign = std::signbit(value) ? format.sign() : 0;
  if (std::isnan(value)) return sign | format.infinity() | uint64_t{1} << (format.fraction_bits - 1);
  if (std::isinf(value)) return sign | format.infinity();
  if (value == 0) return sign;
  const int exponent = std::max(std::ilogb(value), 1 - format.bias());
  const auto significand =
      static_cast<uint64_t>(std::ldexp(std::abs(value), format.fraction_bits - exponent));
  return sign | ((static_cast<uint64_t>(exponent + format.bias() - 1) << format.fraction_bits) + significand);
}

uint64_t encode(const data_type& type, number value) {
  if (type.is_float()) return encode_float(format_of(type), static_cast<double>(value));
  return value < 0 ? static_cast<uint64_t>(static_cast<int64_t>(value)) : static_cast<uint64_t>(value);
}

uint64_t random_float(random_source& random, float_format format, spread values, bool is_special) {
  const uint64_t sign = random.bits() & format.sign();
  const uint64_t fraction = random.bits() & low_bits(format.fraction_bits);
  if (is_special) {
    return sign | random.pick({uint64_t{0}, fraction, format.infinity(), format.infinity() | fraction | 1});
  }
  switch (values) {
    case spread::ties: return sign | encode_float(format, static_cast<double>(random.between(0, 2)));
    case spread::whole: return sign | encode_float(format, static_cast<double>(random.between(0, 100)));
    case spread::wide: {
      // The largest exponents of float64 are left out, so that sums stay finite.
      const auto exponent = static_cast<uint64_t>(random.between(0, std::min(2 * format.bias(), 2000)));
      return sign | exponent << format.fraction_bits | fraction;
    }
    case spread::any_bits: return random.bits();
    default: return sign | encode_float(format, 100 * random.fraction());
  }
}

uint64_t random_integer(random_source& random, const data_type& type, spread values, bool is_special) {
  const int64_t width = 8 * type.element_bytes();
  if (is_special) return random.pick({uint64_t{0}, uint64_max, low_bits(width - 1), ~low_bits(width - 1)});
  const bool is_unsigned = is_unsigned_integer(type);
  const auto up_to = [&](int64_t most) {
    return static_cast<uint64_t>(random.between(is_unsigned ? 0 : -most, most));
  };
  switch (values) {
    case spread::ties: return up_to(2);
    case spread::whole: return up_to(100);
    case spread::wide: return up_to(int64_t{1} << random.between(0, std::min<int64_t>(width - 1, 61)));
    case spread::any_bits: return random.bits();
    default: return up_to(int64_t{1} << 40);
  }
}

std::vector<bool> random_validity(random_source& random, nulls missing, int64_t size) {
  std::vector<bool> valid;
  for (bool in_valid_run = random.one_in(2); std::ssize(valid) < size;) {
    switch (missing) {
      case nulls::sparse: valid.push_back(!random.one_in(50)); break;
      case nulls::half: valid.push_back(random.one_in(2)); break;
      case nulls::runs:
        valid.insert(valid.end(), static_cast<std::size_t>(random.between(1, 1 + size / 3)), in_valid_run);
        in_valid_run = !in_valid_run;
        break;
      default: valid.push_back(missing != nulls::all);
    }
  }
  return valid;
}

std::vector<data_type> joined(std::vector<data_type> first, const std::vector<data_type>& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

}  // namespace

std::vector<data_type> integer_types() {
  return {type_id::int8,  type_id::int16,  type_id::int32,  type_id::int64,
          type_id::uint8, type_id::uint16, type_id::uint32, type_id::uint64};
}

bool is_unsigned_integer(const data_type& type) {
  return type == type_id::uint8 || type == type_id::uint16 || type == type_id::uint32 ||
         type == type_id::uint64;
}

std::vector<data_type> float_types() {
  return {type_id::float16, type_id::bfloat16, type_id::float32, type_id::float64};
}

std::vector<data_type> summable_types() {
  return joined(joined(integer_types(), float_types()),
                {type_id::boolean, data_type::duration(time_unit::microsecond)});
}

std::vector<data_type> ordered_types() {
  return joined(summable_types(), {type_id::date32, type_id::date64,
                                   data_type::timestamp(time_unit::millisecond, "Europe/Paris")});
}

data_type bytes_type(int64_t width) { return data_type::matrix_row(type_id::uint8, width); }

std::ostream& operator<<(std::ostream& stream, const recipe& made) {
  constexpr std::array spreads = {"ties", "whole", "uniform", "special", "wide", "any_bits"};
  constexpr std::array patterns = {"no_bitmap", "none", "sparse", "half", "runs", "all"};
  return stream << made.size << " x " << made.type
                << ", spread::" << spreads.at(static_cast<std::size_t>(made.values))
                << ", nulls::" << patterns.at(static_cast<std::size_t>(made.missing));
}

recipe any_recipe(random_source& random, const data_type& type, int64_t size) {
  const nulls likely =
      random.pick({nulls::no_bitmap, nulls::no_bitmap, nulls::sparse, nulls::half, nulls::runs});
  return {type, size, random.pick(all_spreads), random.one_in(3) ? random.pick(all_null_patterns) : likely};
}

column random_column(random_source& random, const recipe& made) {
  const data_type& type = made.type;
  column result = column::zeros(type, made.size, made.missing != nulls::no_bitmap);
  const std::vector<bool> valid = random_validity(random, made.missing, made.size);
  // From about one special value in the column, which must not get lost, to many.
  const int64_t special_period = random.pick({made.size + 1, int64_t{300}, int64_t{5}});

  for (int64_t row = 0; row < made.size; ++row) {
    if (!valid[static_cast<std::size_t>(row)]) continue;
    const bool is_special = made.values == spread::special && random.one_in(special_period);
    if (!type.is_primitive()) {
      detail::reference::write_bytes(result, row, random.bytes(type.row_bytes()).data());
    } else if (type.id() == type_id::boolean) {
      write_bits(result, row, made.values == spread::special ? is_special : random.one_in(2));
    } else if (type.is_float()) {
      write_bits(result, row, random_float(random, format_of(type), made.values, is_special));
    } else {
      write_bits(result, row, random_integer(random, type, made.values, is_special));
    }
  }
  return result;
}

column column_of(const data_type& type, const std::vector<cell>& values) {
  const bool nullable = std::ranges::any_of(values, [](const cell& value) { return !value; });
  column result = column::zeros(type, std::ssize(values), nullable);
  for (int64_t row = 0; const cell& value : values) {
    if (value) write_bits(result, row, encode(type, *value));
    ++row;
  }
  return result;
}

std::vector<cell> cells_of(const column& values) {
  const column host = values.to_host();
  std::vector<cell> cells;
  for (int64_t row = 0; row < host.size(); ++row) cells.push_back(cell_at(host, row));
  return cells;
}

column sorted(const column& values, ordering order) {
  std::vector<std::pair<cell, int64_t>> keys;
  for (int64_t row = 0; row < values.size(); ++row)
    keys.emplace_back(cell_at(values, row, order.nan_as_null), row);
  std::ranges::stable_sort(
      keys, [&](const auto& a, const auto& b) { return comes_before(a.first, b.first, order); });

  column result = column::zeros(values.type(), values.size(), has_bitmap(values));
  for (int64_t row = 0; const auto& key : keys) copy_row(values, key.second, result, row++);
  return result;
}

column concatenated(const std::vector<column>& parts) {
  const int64_t size = std::transform_reduce(parts.begin(), parts.end(), int64_t{0}, std::plus{},
                                             [](const column& part) { return part.size(); });
  column result = column::zeros(parts.front().type(), size, true);
  for (int64_t to = 0; const column& part : parts) {
    for (int64_t row = 0; row < part.size(); ++row) copy_row(part, row, result, to++);
  }
  return result;
}

}  // namespace colwarp::test
