// Values on the host, and how they take the type of what is beside them.
#pragma once

#include <bit>
#include <compare>
#include <optional>
#include <vector>

#include "colwarp/column.hpp"

namespace colwarp::detail {

inline constexpr int most_decimal_digits = 38;
inline constexpr std::int64_t nanoseconds_per_second = 1'000'000'000;
inline constexpr std::int64_t nanoseconds_per_day = 86'400 * nanoseconds_per_second;

inline bool is_number(const data_type& type) {
  return type.is_integer() || type.is_float() || type.is_decimal();
}
inline bool is_date(const data_type& type) {
  return type.is_temporal() && (type.id() == type_id::date32 || type.id() == type_id::date64);
}
inline bool is_timestamp(const data_type& type) {
  return type.is_temporal() && type.id() == type_id::timestamp;
}
inline bool is_duration(const data_type& type) {
  return type.is_temporal() && type.id() == type_id::duration;
}
inline bool is_time_of_day(const data_type& type) {
  return type.is_temporal() && (type.id() == type_id::time32 || type.id() == type_id::time64);
}
// All that the kernels' conversions ask of a block, so that the host can convert constants as they would.
struct constant_folder {
  static int leading_zeros(std::uint64_t bits) { return std::countl_zero(bits); }
};

// What one step of a time's stored number means.
std::int64_t nanoseconds_per_step(const data_type& type);
inline std::int64_t steps_per_day(const data_type& type) {
  return nanoseconds_per_day / nanoseconds_per_step(type);
}
// Whether a cast could take one time type to the other by its unit alone.
bool are_times_alike(const data_type& a, const data_type& b);

// The value in the form that column::at gives. A float is rounded to its type, and any other must fit it.
scalar checked_literal(const scalar& value);
// With no more digits than it needs.
scalar decimal_literal(decimal value);
// For lit(value, type). Only floats are rounded, and an integer may stand for a time's stored number.
scalar literal_of_type(const scalar& value, const data_type& type);

// The same value in `type`, if that holds it exactly.
std::optional<scalar> held_exactly(const scalar& value, const data_type& type);
// A float as it was likely meant beside `other`: rounded to a narrower float whose range it is in, or as the
// decimal of its shortest spelling if that has at most 38 digits. All else stays as it is.
scalar as_meant_beside(const scalar& value, const data_type& other);
// The nearest value of a float type, which may be infinite.
scalar nearest_float(const scalar& number, const data_type& type);

// Of two values of one type. It tells -0.0 from 0.0.
bool is_same_literal(const scalar& a, const scalar& b);

// Waits. The rows that are not null.
std::vector<scalar> scalars_in(const column& values);
// Values of one type that are not null, ascending and each once.
std::vector<scalar> sorted_set(std::vector<scalar> values);
column column_of_scalars(const std::vector<scalar>& values, const data_type& type);

}  // namespace colwarp::detail
