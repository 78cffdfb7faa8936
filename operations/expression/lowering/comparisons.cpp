// Exact comparisons. The order is total, so `less` and `equal` with negation give all six.
#include <array>

#include "kernels/keys/exact_numbers.hpp"
#include "operations/expression/lowering/numbers.hpp"

namespace colwarp::detail::interpreter {
namespace {

constexpr i64 most_compared_members = 6;
constexpr i64 most_compared_short_texts = 12;

// `value` as an integer at the scale that it shares with `other`. A float is rounded, which keeps the order:
// n < x where n < ceil(x), and x < n where floor(x) < n.
term at_common_scale(program_builder& program, const lowered_value& value, const lowered_value& other,
                     rounding mode) {
  if (value.type.is_float()) return float_as_integer(program, value.data, scale_of(other.type), mode).value;
  if (other.type.is_float()) return value.data;
  return scaled_up(program, value.data, scale_of(other.type) - scale_of(value.type)).value;
}

bool fits_in_a_view(std::string_view string) { return string.size() <= string_view_entry::most_inline_bytes; }

// A view holds a short string whole, so one load tells whether it is a literal's.
std::optional<mask> is_short_literal(program_builder& program, const term& string, const term& other) {
  const bytes16* views = program.views_of(string);
  const std::optional<std::string_view> literal = views == nullptr ? std::nullopt : program.literal_of(other);
  if (!literal || !fits_in_a_view(*literal)) return std::nullopt;
  std::array<char, sizeof(bytes16)> view{static_cast<char>(literal->size())};
  literal->copy(view.data() + sizeof(i32), literal->size());
  return program.test(
      {.code = opcode::equal_short_text, .address = address_of(views), .constant = bit_cast<bytes16>(view)},
      {});
}

mask is_equal_text(program_builder& program, const term& a, const term& b) {
  if (const auto found = is_short_literal(program, a, b)) return *found;
  if (const auto found = is_short_literal(program, b, a)) return *found;
  return program.test({.code = opcode::equal_texts}, {a, b});
}

// Whether a comparison with each member is faster than a search.
bool compares_members(const program_builder& program, const lowered_value& value, const column& members) {
  if (!value.type.is_text()) return members.size() <= most_compared_members;
  if (members.size() <= 1) return true;
  if (members.size() > most_compared_short_texts || program.views_of(value.data) == nullptr) return false;
  for (i64 row = 0; row < members.size(); ++row) {
    if (!fits_in_a_view(members.at(row).as<std::string>())) return false;
  }
  return true;
}

}  // namespace

mask is_less_value(program_builder& program, const lowered_value& a, const lowered_value& b) {
  if (is_boolean(a.type)) return program.both(~a.truth, b.truth);
  if (a.type.is_text()) return program.test({.code = opcode::less_texts}, {a.data, b.data});
  if (a.type.is_float() && b.type.is_float())
    return program.test({.code = opcode::less_floats}, {a.data, b.data});
  const term left = at_common_scale(program, a, b, rounding::down);
  return is_less_integer(program, left, at_common_scale(program, b, a, rounding::up));
}

mask is_equal_value(program_builder& program, const lowered_value& a, const lowered_value& b) {
  if (is_boolean(a.type)) return program.select(a.truth, b.truth, ~b.truth);
  if (a.type.is_text()) return is_equal_text(program, a.data, b.data);
  if (a.type.is_float() && b.type.is_float())
    return program.test({.code = opcode::equal_floats}, {a.data, b.data});
  if (a.type.is_float() || b.type.is_float()) {
    const mask is_below = is_less_value(program, a, b);
    return ~program.either(is_below, is_less_value(program, b, a));
  }
  const term left = at_common_scale(program, a, b, rounding::down);
  return is_equal_integer(program, left, at_common_scale(program, b, a, rounding::down));
}

mask is_in_set(program_builder& program, const lowered_value& value, const column& sorted) {
  if (compares_members(program, value, sorted)) {
    mask is_member = no_rows;
    for (i64 row = 0; row < sorted.size(); ++row)
      is_member =
          program.either(is_member, is_equal_value(program, value, lower_literal(program, sorted.at(row))));
    return is_member;
  }
  if (value.type.is_text())
    return program.test(
        {.code = opcode::find_text, .address = program.add_record(program.work().text(sorted))},
        {value.data});
  const number_format format = format_of(sorted.type());
  const u64 set = program.add_record(
      exact_numbers{{program.work().plain(sorted), format.bytes, format.is_signed}, format});
  if (value.type.is_float()) return program.test({.code = opcode::find_float, .address = set}, {value.data});
  return program.test({.code = opcode::find_integer, .address = set}, {widened(program, value.data)});
}

}  // namespace colwarp::detail::interpreter
