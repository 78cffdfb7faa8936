#include "tests/support/ordered_inputs.hpp"

#include <algorithm>
#include <ostream>

namespace colwarp::test {
namespace {

using std::uint64_t;

// Gives each valid row the low bits of bits_of(row).
template <class BitsOf>
column overwritten(const column& keys, BitsOf bits_of) {
  const uint64_t kept = keys.type().id() == type_id::boolean ? 1 : uint64_max;
  for (int64_t row = 0; row < keys.size(); ++row) {
    if (is_valid(keys, row)) detail::reference::write_bits(keys, row, bits_of(row) & kept);
  }
  return keys;
}

int64_t segment_length(random_source& random, segment_mix mix, int64_t rows) {
  switch (mix) {
    case segment_mix::one: return rows;
    case segment_mix::single_rows: return 1;
    case segment_mix::tiny: return random.between(0, 4);
    case segment_mix::mostly_empty: return random.one_in(2500) ? random.between(1, rows) : 0;
    case segment_mix::medium: return random.between(0, 300);
    case segment_mix::huge: return random.between(rows / 8, 1 + rows / 2);
    default: return random.between(0, random.one_in(200) ? 1 + rows / 2 : 6);
  }
}

}  // namespace

std::ostream& operator<<(std::ostream& stream, key_shape shape) {
  constexpr std::array names = {"any",         "all_equal",     "presorted", "reversed",   "lopsided",
                                "around_zero", "across_a_byte", "one_byte",  "one_outlier"};
  return stream << "key_shape::" << names.at(static_cast<std::size_t>(shape));
}

column random_keys(random_source& random, const recipe& made, key_shape shape) {
  column keys = random_column(random, made);
  const uint64_t common = random.bits();
  const int64_t shift = 8 * random.between(0, std::max<int64_t>(made.type.row_bytes() - 1, 0));
  const int64_t reach = random.pick({1, 100, 130, 40'000});
  const int64_t outlier = random.pick({int64_t{0}, made.size - 1, random.between(0, made.size)});
  const auto near = [&](uint64_t centre) {
    return overwritten(
        keys, [&](int64_t) { return centre + static_cast<uint64_t>(random.between(-reach, reach)); });
  };

  switch (shape) {
    case key_shape::any: return keys;
    case key_shape::all_equal: return overwritten(keys, [&](int64_t) { return common; });
    case key_shape::presorted: return sorted(keys);
    case key_shape::reversed: return sorted(keys, {.descending = true});
    case key_shape::lopsided:
      return overwritten(keys, [&](int64_t) { return random.one_in(100) ? random.bits() : common; });
    case key_shape::around_zero: return near(0);
    case key_shape::across_a_byte: return near(uint64_t{1} << shift);
    case key_shape::one_byte:
      return overwritten(keys, [&](int64_t) { return common ^ (random.bits() & 255) << shift; });
    default:
      return overwritten(keys, [&](int64_t row) { return row == outlier ? common : random.bits() & 7; });
  }
}

std::ostream& operator<<(std::ostream& stream, segment_mix mix) {
  constexpr std::array names = {"one",    "single_rows", "tiny",         "mostly_empty",
                                "medium", "huge",        "tiny_and_huge"};
  return stream << "segment_mix::" << names.at(static_cast<std::size_t>(mix));
}

std::vector<int64_t> random_offsets(random_source& random, int64_t first, int64_t last, segment_mix mix) {
  std::vector<int64_t> offsets = {first};
  while (offsets.back() < last) {
    offsets.push_back(std::min(last, offsets.back() + segment_length(random, mix, last - first)));
  }
  if (mix != segment_mix::one && random.one_in(2)) offsets.insert(offsets.end(), 3, last);
  return offsets;
}

column offsets_column(random_source& random, const std::vector<int64_t>& offsets) {
  std::vector<data_type> types = integer_types();
  std::erase_if(types,
                [&](const data_type& type) { return offsets.back() >> (8 * type.row_bytes() - 1) != 0; });
  return column_of(random.pick(types), {offsets.begin(), offsets.end()});
}

std::vector<data_type> payload_types() {
  return {type_id::boolean,
          type_id::int8,
          type_id::float16,
          type_id::float32,
          data_type::timestamp(time_unit::second, "UTC"),
          bytes_type(0),
          data_type::opaque(3),
          bytes_type(6),
          bytes_type(12),
          data_type::opaque(16, "d:38,2"),
          data_type::opaque(40),
          data_type::matrix_row(type_id::float64, 4),
          data_type::matrix_row(type_id::bfloat16, 101)};
}

}  // namespace colwarp::test
