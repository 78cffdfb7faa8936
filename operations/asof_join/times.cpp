#include "operations/asof_join/times.hpp"

#include "operations/keys/primitive_keys.hpp"

namespace colwarp::detail {
namespace {

constexpr int nanosecond_scale = 9;

bool has_float_side(const data_type& left, const data_type& right) {
  return left.value_type().is_float() || right.value_type().is_float();
}

// A tolerance that is not a double, with times in seconds.
decimal exact_tolerance(const asof_options& options, const data_type& left) {
  if (const auto* given = std::get_if<decimal>(&options.tolerance)) return *given;
  if (const auto* time = std::get_if<time_tolerance>(&options.tolerance))
    return {time->nanoseconds, nanosecond_scale};
  const auto* whole = std::get_if<std::int64_t>(&options.tolerance);
  const i128 count =
      whole != nullptr ? i128{*whole} : std::get<unsigned_tolerance>(options.tolerance).distance;
  const number_unit unit = left.is_temporal() ? unit_of(left) : number_unit{};
  return {count * unit.factor, unit.scale};
}

void check_tolerance(const asof_options& options, const data_type& left, const data_type& right) {
  const bool is_temporal = left.value_type().is_temporal();
  if (const auto* whole = std::get_if<std::int64_t>(&options.tolerance))
    require_not_negative(asof_name, "tolerance", *whole);
  if (const auto* real = std::get_if<double>(&options.tolerance)) {
    if (!has_float_side(left, right)) {
      fail(error_kind::type, asof_name, "tolerance is the float ", *real, ", but left is ", left,
           is_temporal ? "; give a duration" : "; give an integer or a decimal");
    }
    if (!(*real >= 0))
      fail(error_kind::value, asof_name, "tolerance is ", *real, ", but must not be negative or NaN");
  }
  if (const auto* given = std::get_if<decimal>(&options.tolerance)) {
    if (is_temporal)
      fail(error_kind::type, asof_name, "tolerance is the decimal ", *given, ", but left is ", left,
           "; give a duration");
    if (given->unscaled < 0)
      fail(error_kind::value, asof_name, "tolerance is ", *given, ", but must not be negative");
  }
  if (const auto* time = std::get_if<time_tolerance>(&options.tolerance)) {
    if (!is_temporal) fail(error_kind::type, asof_name, "tolerance is a duration, but left is ", left);
    if (time->nanoseconds < 0) {
      fail(error_kind::value, asof_name, "tolerance is ", decimal{time->nanoseconds, nanosecond_scale},
           " seconds, but must not be negative");
    }
  }
}

u128 tolerance_between(const std::vector<column>& sides, const asof_options& options) {
  if (std::holds_alternative<std::monostate>(options.tolerance)) return ~u128{0};
  if (const auto* real = std::get_if<double>(&options.tolerance))
    return bit_cast<u64>(*real + 0.0);  // turns -0.0 into 0.0
  const decimal limit = exact_tolerance(options, sides[0].type());
  if (has_float_side(sides[0].type(), sides[1].type())) return bit_cast<u64>(limit.to_double());
  return count_units(limit.unscaled, limit.scale, common_unit(sides));
}

}  // namespace

bool needs_distances(const asof_options& options) {
  return options.direction == asof_direction::nearest ||
         !std::holds_alternative<std::monostate>(options.tolerance);
}

void check_times(const call& work, const column& left, const column& right, const asof_options& options) {
  const data_type& type = left.type().value_type();
  if (!type.is_integer() && !type.is_float() && !type.is_decimal() && !type.is_temporal())
    fail(error_kind::type, asof_name, "left is ", left.type(), ", not a number or a time");
  require_comparable(work, "right", right, "left", left);
  check_tolerance(options, left.type(), right.type());
  if (needs_distances(options) && has_float_side(left.type(), right.type()) &&
      (type.is_decimal() || right.type().value_type().is_decimal())) {
    fail(error_kind::type, asof_name, "left is ", left.type(), " and right is ", right.type(),
         ", which have no exact distance for \"nearest\" or a tolerance; cast one to the other's type");
  }
}

asof_times load_times(call& work, const column& left, const column& right, const asof_options& options) {
  const std::vector sides{work.on_device(work.decoded(left)), work.on_device(work.decoded(right))};
  const u128 tolerance = tolerance_between(sides, options);
  if (auto converted = as_one_primitive(work, sides)) return {.keys = *converted, .tolerance = tolerance};
  if (!needs_distances(options)) return {.keys = rank_numbers(work, sides, true)};
  const auto wide = has_float_side(left.type(), right.type()) ? std::nullopt : as_wide_integers(work, sides);
  if (!wide) {
    work.throw_any_error();  // an earlier one may be the cause
    refuse_distances(left.type(), right.type());
  }
  return {.keys = rank_numbers(work, *wide, true), .wide = *wide, .tolerance = tolerance};
}

key_view time_view_of(call& work, const column& times) {
  return key_view_of(work.plain(times, time_order.nan_as_null), format_of(times.type()), time_order);
}

void refuse_distances(const data_type& left, const data_type& right) {
  fail(error_kind::overflow, asof_name, "left is ", left, " and right is ", right, ", and ",
       has_float_side(left, right) ? "float64 would round one of the integers"
                                   : "a value passes 38 digits at the finer scale",
       ", so there is no exact distance for \"nearest\" or a tolerance; cast one to the other's type");
}

}  // namespace colwarp::detail
