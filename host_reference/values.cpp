#include "host_reference/values.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "host_reference/children.hpp"
#include "host_reference/statistics.hpp"

namespace colwarp::detail::reference {
namespace {

// Exact quotients count units of 2^-this, which is far below the last bit of any double.
constexpr int fine_bits = 1408;

// total * 2^-fine_bits / (count * 10^scale), rounded once.
double round_fine(big_integer total, std::int64_t count, int scale) {
  for (; scale < 0; ++scale) multiply(total, 10);
  for (; scale > 0; --scale) divide_to_odd(total, 10);
  return rounded_quotient(total, -fine_bits, static_cast<std::uint64_t>(count));
}

__int128_t unscaled_at(const column& values, std::int64_t row) {
  return values.type().is_decimal() ? decimal_at(values, row).unscaled : integer_of(*cell_at(values, row));
}

// (high - low) * share * 2^fine_bits, by one bit of the share at a time.
big_integer fine_step(__int128_t low, __int128_t high, double share) {
  big_integer step{};
  for (int shift = fine_bits - 1; share != 0; --shift) {
    share *= 2;
    if (share < 1) continue;
    share -= 1;
    const __uint128_t gap = static_cast<__uint128_t>(high) - static_cast<__uint128_t>(low);
    add_shifted(step, false, static_cast<std::uint64_t>(gap), shift);
    add_shifted(step, false, static_cast<std::uint64_t>(gap >> 64), shift + 64);
  }
  return step;
}

// The same rows of a dictionary, in which a repeated category has its first position.
column at_first_positions(const column& values) {
  const column& entries = values.children()[0];
  const column spellings = spelled_out(entries);
  std::map<std::string_view, std::int64_t> positions;
  for (std::int64_t entry = 0; entry < entries.size(); ++entry) {
    if (is_valid(entries, entry)) positions.emplace(text_at(spellings, entry), entry);
  }
  column_parts indices = column::zeros(values.type().index_type(), values.size(), true).parts();
  const column written(indices);
  for (std::int64_t row = 0; row < values.size(); ++row) {
    if (const auto [rows, entry] = value_row(values, row); rows != nullptr) {
      write_bits(written, row, positions.at(text_at(spellings, entry)));
    } else if (is_valid(values, row)) {
      write_bits(written, row, bits_at(values, row));
    }
  }
  indices.type = values.type();
  return make_column(context::open("reference"), indices, {entries});
}

}  // namespace

column values_for(agg aggregate, const column& values) {
  if (aggregate == agg::count || aggregate == agg::row_count) return values;
  return selects_a_row(aggregate) && values.type().is_ordered_dictionary() ? at_first_positions(values)
                                                                           : values_of(values);
}

column as_numbers(const column& input) {
  column values = values_of(input);
  if (!values.type().is_decimal()) return values;
  column numbers = column::zeros(type_id::float64, values.size(), true);
  for (std::int64_t row = 0; row < values.size(); ++row) {
    if (is_valid(values, row)) write_bits(numbers, row, float64_bits(decimal_at(values, row).to_double()));
  }
  return numbers;
}

bool replaces(agg aggregate, const column& values, std::int64_t row, std::int64_t best) {
  const data_type& type = values.type();
  if (type.is_primitive()) return replaces(aggregate, *cell_at(values, row), *cell_at(values, best));
  const auto order = type.is_text()      ? text_at(values, row) <=> text_at(values, best)
                     : type.is_decimal() ? unscaled_at(values, row) <=> unscaled_at(values, best)
                                         : bits_at(values, row) <=> bits_at(values, best);
  return replaces(aggregate, std::is_lt(order) ? 1 : std::is_gt(order) ? 3 : 2, 2);
}

column selected_values(agg aggregate, const column& values,
                       const std::vector<std::optional<std::int64_t>>& rows) {
  std::vector<source_row> sources;
  for (const auto& row : rows) sources.push_back(row ? source_row{&values, *row} : source_row{});
  const column result = collect_rows(values, sources, true);
  for (std::int64_t i = 0; i < result.size() && values.type().is_float(); ++i) {
    if (rows[i]) write_bits(result, i, selected_bits(values, *rows[i], aggregate));
  }
  return result;
}

column selected_values(agg aggregate, const column& values, const column& rows) {
  std::vector<std::optional<std::int64_t>> numbers(rows.size());
  for (std::int64_t i = 0; i < rows.size(); ++i) {
    if (is_valid(rows, i)) numbers[i] = static_cast<std::int64_t>(bits_at(rows, i));
  }
  return selected_values(aggregate, values, numbers);
}

std::vector<number> spread_of(const column& values, const std::vector<std::int64_t>& rows) {
  std::vector<number> numbers;
  numbers.reserve(rows.size());
  if (!values.type().is_decimal()) {
    for (const std::int64_t row : rows) numbers.push_back(*cell_at(values, row));
    return numbers;
  }
  const number unit = std::pow(10.0L, -values.type().scale());
  for (const std::int64_t row : rows)
    numbers.push_back(distance(unscaled_at(values, rows[0]), unscaled_at(values, row)) * unit);
  return numbers;
}

std::uint64_t quantile_bits(const aggregation& wanted, const column& values, std::vector<std::int64_t> rows) {
  const data_type& type = values.type();
  const double q = wanted.aggregate == agg::median ? 0.5 : wanted.q;
  if (!type.is_decimal() && (!type.is_temporal() || type.id() == type_id::duration))
    return float64_bits(quantile_of(spread_of(values, rows), type, q, wanted.interpolation));

  std::ranges::sort(rows, {}, [&](std::int64_t row) { return unscaled_at(values, row); });
  const double rank = q * static_cast<double>(rows.size() - 1);
  const auto below = static_cast<std::size_t>(rank);
  double share = rank - static_cast<double>(below);
  __int128_t low = unscaled_at(values, rows[below]);
  const __int128_t high = unscaled_at(values, rows[share == 0 ? below : below + 1]);
  const bool is_nearer_high = share > 0.5 || (share == 0.5 && below % 2 != 0);
  switch (wanted.interpolation) {
    case interpolation::linear: break;
    case interpolation::lower: share = 0; break;
    case interpolation::higher: low = high; break;
    case interpolation::nearest:
      low = is_nearer_high ? high : low;
      share = 0;
      break;
    case interpolation::midpoint: share = 0.5;
  }

  big_integer total = fine_step(low, high, share);
  if (type.is_decimal()) {
    add_decimal(total, low, fine_bits);
    return float64_bits(round_fine(total, 1, type.scale()));
  }
  const std::uint64_t step = std::uint64_t{total[fine_bits / 32 + 1]} << 32 | total[fine_bits / 32];
  return static_cast<std::uint64_t>(low) + step - (type.id() == type_id::date64 ? step % 86'400'000 : 0);
}

number distance(__int128_t from, __int128_t to) {
  if (to < from) return -distance(to, from);
  return static_cast<number>(static_cast<__uint128_t>(to) - static_cast<__uint128_t>(from));
}

void add_decimal(big_integer& total, __int128_t unscaled, int shift) {
  const auto magnitude =
      unscaled < 0 ? -static_cast<__uint128_t>(unscaled) : static_cast<__uint128_t>(unscaled);
  add_shifted(total, unscaled < 0, static_cast<std::uint64_t>(magnitude), shift);
  add_shifted(total, unscaled < 0, static_cast<std::uint64_t>(magnitude >> 64), shift + 64);
}

std::optional<__int128_t> within_38_digits(const big_integer& total) {
  __int128_t value = 0;
  std::memcpy(&value, total.data(), sizeof value);
  big_integer again{};
  add_decimal(again, value);
  const __int128_t largest = decimal::parse(std::string(38, '9')).unscaled;
  return again == total && -largest <= value && value <= largest ? std::optional(value) : std::nullopt;
}

double decimal_mean(const big_integer& total, std::int64_t count, int scale) {
  big_integer fine{};
  std::copy(total.begin(), total.end() - fine_bits / 32, fine.begin() + fine_bits / 32);
  return round_fine(fine, count, scale);
}

void write_scalar(const column& destination, std::int64_t row, const scalar& value) {
  if (const auto* exact = std::get_if<decimal>(&value.value))
    return write_bytes(destination, row, &exact->unscaled);
  write_bits(
      destination, row,
      value.type.id() == type_id::float64 ? float64_bits(value.as<double>()) : value.as<std::uint64_t>());
}

}  // namespace colwarp::detail::reference
