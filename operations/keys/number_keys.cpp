#include "operations/keys/number_keys.hpp"

#include <algorithm>

#include "kernels/keys/exact_numbers.hpp"
#include "operations/keys/radix_order.hpp"

namespace colwarp::detail {
namespace {

using number_form = convert_number::form;

struct integer_limits {
  i128 lowest, highest;
};

integer_limits limits_of(const data_type& type) {
  const u128 all_ones = ~u128{0} >> (128 - 8 * type.row_bytes());
  if (type.is_unsigned()) return {0, static_cast<i128>(all_ones)};
  return {-static_cast<i128>(all_ones / 2) - 1, static_cast<i128>(all_ones / 2)};
}

exact_numbers load_exact_numbers(call& work, const column& values, bool nan_as_null = false) {
  const number_format format = format_of(values.type());
  return {{work.plain(values, nan_as_null), format.bytes, format.is_signed}, format};
}

bool holds_floats(const column& part) { return part.type().is_float(); }

bool have_one_unit(const std::vector<column>& parts) {
  return std::ranges::all_of(
      parts, [&](const column& part) { return unit_of(part.type()) == unit_of(parts[0].type()); });
}

// Sets the multiplier and the limits. Returns whether every value of the type fits.
bool plan_conversion(convert_number& step, const data_type& from, const data_type& to, number_unit unit) {
  if (to.is_float()) return from.is_float() || from.row_bytes() <= 4;
  const number_unit own = unit_of(from);
  const u128 multiplier = count_units(own.factor, own.scale, unit);
  const integer_limits room = limits_of(to);
  if (multiplier <= static_cast<u128>(room.highest)) {  // or else only 0 fits
    step.multiplier = static_cast<i128>(multiplier);
    step.lowest = room.lowest / step.multiplier;
    step.highest = room.highest / step.multiplier;
  }
  return step.lowest <= limits_of(from).lowest && limits_of(from).highest <= step.highest;
}

std::optional<std::vector<column>> convert_exactly(call& work, const std::vector<column>& parts,
                                                   const data_type& type) {
  const number_unit unit = common_unit(parts);
  const number_form form = type.is_float()       ? number_form::real
                           : type.is_primitive() ? number_form::one_word
                                                 : number_form::two_words;
  call step = work.part();
  u32* flag = data_of<u32>(step.temporary(type_id::uint32, 1));
  step.device()->fill(flag, 0, sizeof *flag);

  std::vector<column> converted;
  bool is_sure = true;
  for (const column& part : parts) {
    if (type.is_primitive() && part.type().storage() == type.id() && unit_of(part.type()) == unit) {
      converted.push_back(part.as(type));
      continue;
    }
    const column& result = converted.emplace_back(
        allocate_column(step.device(), type, part.size(), part.parts().validity != nullptr));
    convert_number conversion{.source = load_exact_numbers(step, part),
                              .wanted = form,
                              .multiplier = 0,
                              .lowest = 0,
                              .highest = 0,
                              .out = data_of<u64>(result),
                              .validity = validity_words(result),
                              .is_inexact = flag};
    is_sure = plan_conversion(conversion, part.type(), type, unit) && is_sure;
    step.device()->run(each_bit<convert_number>{part.size(), conversion});
  }
  u32 is_inexact = 0;
  if (!is_sure) step.device()->download(&is_inexact, flag, sizeof is_inexact);
  if (is_inexact != 0) return std::nullopt;
  return converted;
}

column with_validity(call& work, const column& values, bitmap validity) {
  if (!validity.is_present()) return values;
  const column result = allocate_for_bits(work.device(), values.type(), values.size(), true);
  work.device()->copy(first_row(result), first_row(values), packed_bytes(values));
  work.device()->run(
      copy_bitmap_request{validity, reinterpret_cast<u8*>(validity_words(result)), 0, values.size()});
  return result;
}

}  // namespace

number_unit unit_of(const data_type& type) {
  if (type.id() == type_id::date32) return {.factor = 86'400};
  if (type.id() == type_id::date64) return {.scale = 3};
  if (!type.is_temporal()) return {.scale = type.scale()};
  constexpr std::array scales{0, 3, 6, 9};
  return {.scale = scales[static_cast<std::size_t>(type.unit())]};
}

number_unit common_unit(const std::vector<column>& parts) {
  number_unit finest = unit_of(parts[0].type());
  for (const column& part : parts) {
    const number_unit unit = unit_of(part.type());
    finest = {min(finest.factor, unit.factor), max(finest.scale, unit.scale)};
  }
  return finest;
}

u128 count_units(u128 amount, int scale, number_unit unit) {
  for (; scale > unit.scale && amount != 0; --scale) amount /= 10;
  for (; scale < unit.scale && amount != 0; ++scale) {
    if (__builtin_mul_overflow(amount, 10, &amount)) return ~u128{0};
  }
  return amount / unit.factor;
}

std::optional<std::vector<column>> as_one_primitive(call& work, const std::vector<column>& parts) {
  const auto every_type = [&](auto test) { return std::ranges::all_of(parts, test, &column::type); };
  const data_type& first = parts[0].type();
  if (first.is_primitive() && have_one_unit(parts) &&
      every_type([&](const data_type& type) { return type.storage() == first.storage(); })) {
    std::vector<column> same = parts;
    for (column& part : same) part = part.type() == first ? part : part.as(first);
    return same;
  }
  if (std::ranges::none_of(parts, holds_floats))
    return convert_exactly(work, parts,
                           every_type(&data_type::is_unsigned) ? type_id::uint64 : type_id::int64);
  if (std::ranges::any_of(parts, &data_type::is_decimal, &column::type)) return std::nullopt;
  return convert_exactly(work, parts, type_id::float64);
}

std::optional<std::vector<column>> as_wide_integers(call& work, const std::vector<column>& parts) {
  return convert_exactly(work, parts, type_id::decimal128);
}

std::vector<column> rank_numbers(call& work, const std::vector<column>& parts, bool nan_as_null) {
  call step = work.part();
  i64 total = 0;
  for (const column& part : parts) total += part.size();
  const std::size_t count = have_one_unit(parts) && std::ranges::none_of(parts, holds_floats) ? 2 : 3;
  table words;
  while (words.size() < count) words.push_back(step.temporary(type_id::uint64, total));

  std::vector<bitmap> validities;
  for (i64 first = 0; const column& part : parts) {
    const number_unit unit = unit_of(part.type());
    const write_sortable_words writing{.source = load_exact_numbers(step, part, nan_as_null),
                                       .factor = static_cast<u32>(unit.factor),
                                       .scale = unit.scale,
                                       .first = data_of<u64>(words[0]) + first,
                                       .second = data_of<u64>(words[1]) + first,
                                       .third = count == 3 ? data_of<u64>(words[2]) + first : nullptr};
    step.device()->run(each<write_sortable_words>{part.size(), writing});
    validities.push_back(writing.source.rows().validity);
    first += part.size();
  }

  const key_columns keys = select_keys(words);
  const column order = radix_order(step, keys);
  const column ranks = allocate_row_numbers(step, total);
  step.device()->run(
      each<rank_sorted_row>{total, {load_row_keys(step, keys), numbers_of(order), numbers_of(ranks)}});

  std::vector<column> ranked;
  for (i64 first = 0; const column& part : parts) {
    ranked.push_back(with_validity(step, ranks.slice(first, part.size()), validities[ranked.size()]));
    first += part.size();
  }
  return ranked;
}

}  // namespace colwarp::detail
