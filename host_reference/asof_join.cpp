#include "host_reference/asof_join.hpp"

#include <cmath>

#include "host_reference/key_rows.hpp"

namespace colwarp::detail::reference {
namespace {

key_rows groups_of(const table& by) {
  return key_rows({by, std::vector<ordering>(by.size())}, key_use::equality);
}

// The digits of a value at another scale, rounded towards zero, if they fit.
std::optional<__int128_t> digits_at_scale(decimal value, int scale) {
  for (; value.scale > scale && value.unscaled != 0; --value.scale) value.unscaled /= 10;
  for (; value.scale < scale && value.unscaled != 0; ++value.scale) {
    if (__builtin_mul_overflow(value.unscaled, 10, &value.unscaled)) return std::nullopt;
  }
  return value.unscaled;
}

// What a stored 1 stands for.
decimal step_of(const data_type& type) {
  const column one = column::zeros(type, 1);
  const __int128_t bits = 1;
  write_bytes(one, 0, &bits);
  return exact_value_at(one, 0);
}

// Distances are exact, or where a side has floats rounded to float64. Those are kept as their bits, which
// order the same way.
class distances {
 public:
  distances(const column& left, const column& right)
      : left_(values_of(left)),
        right_(values_of(right)),
        has_floats_(left_.type().is_float() || right_.type().is_float()),
        scale_(has_floats_ ? 0 : std::max(step_of(left_.type()).scale, step_of(right_.type()).scale)) {}

  bool are_exact() const {
    for (const column& side : {left_, right_}) {
      for (std::int64_t row = 0; row < side.size(); ++row) {
        if (is_present(side, row, true) && !is_exact(side, row)) return false;
      }
    }
    return true;
  }

  __uint128_t between(std::int64_t left_row, std::int64_t right_row) const {
    if (has_floats_) {
      const auto a = static_cast<double>(*cell_at(left_, left_row));
      const auto b = static_cast<double>(*cell_at(right_, right_row));
      return a == b ? 0 : float64_bits(std::abs(a - b));  // equal infinities are no distance apart
    }
    const __int128_t a = *digits_at_scale(exact_value_at(left_, left_row), scale_);
    const __int128_t b = *digits_at_scale(exact_value_at(right_, right_row), scale_);
    return static_cast<__uint128_t>(std::max(a, b)) - static_cast<__uint128_t>(std::min(a, b));
  }

  bool is_within(__uint128_t distance, const asof_options& options) const {
    if (const auto* real = std::get_if<double>(&options.tolerance))
      return distance <= float64_bits(*real + 0.0);
    const decimal limit = exact_tolerance(options);
    if (has_floats_) return distance <= float64_bits(limit.to_double());
    if (limit.scale >= scale_) return distance <= static_cast<__uint128_t>(*digits_at_scale(limit, scale_));
    for (int scale = scale_; scale > limit.scale; --scale)
      distance = distance / 10 + (distance % 10 == 0 ? 0 : 1);
    return distance <= static_cast<__uint128_t>(limit.unscaled);
  }

 private:
  bool is_exact(const column& side, std::int64_t row) const {
    if (!has_floats_) return digits_at_scale(exact_value_at(side, row), scale_).has_value();
    return static_cast<double>(*cell_at(side, row)) == *cell_at(side, row);
  }

  decimal exact_tolerance(const asof_options& options) const {
    if (const auto* given = std::get_if<decimal>(&options.tolerance)) return *given;
    if (const auto* time = std::get_if<time_tolerance>(&options.tolerance)) return {time->nanoseconds, 9};
    const auto* whole = std::get_if<std::int64_t>(&options.tolerance);
    const __int128_t count =
        whole != nullptr ? __int128_t{*whole} : std::get<unsigned_tolerance>(options.tolerance).distance;
    const decimal step = left_.type().is_temporal() ? step_of(left_.type()) : decimal{1, 0};
    return {count * step.unscaled, step.scale};
  }

  column left_, right_;
  bool has_floats_;
  int scale_;
};

}  // namespace

bool has_exact_distances(const column& left, const column& right) {
  return distances(left, right).are_exact();
}

column asof_join(const column& left, const column& right, const asof_options& options) {
  const key_rows left_groups = groups_of(options.left_by);
  const key_rows right_groups = groups_of(options.right_by);
  const key_values left_times(left, true);
  const key_values right_times(right, true);
  const distances apart(left, right);
  std::vector<std::int64_t> grouped = right_groups.sorted_rows(right.size());
  std::erase_if(grouped, [&](std::int64_t row) { return !right_times.has_value(row); });
  const auto row_at = [&](std::int64_t place) { return grouped[static_cast<std::size_t>(place)]; };

  const bool has_tolerance = !std::holds_alternative<std::monostate>(options.tolerance);
  column result = column::zeros(type_id::int64, left.size(), true);
  for (std::int64_t row = 0; row < left.size(); ++row) {
    if (!left_times.has_value(row)) continue;

    const auto is_earlier_group = [&](std::int64_t place) {
      return right_groups.precedes(row_at(place), left_groups, row);
    };
    const auto is_later_group = [&](std::int64_t place) {
      return left_groups.precedes(row, right_groups, row_at(place));
    };
    const auto count_before = [&](bool or_equal) {
      return count_leading(std::ssize(grouped), [&](std::int64_t place) {
        if (is_earlier_group(place) || is_later_group(place)) return is_earlier_group(place);
        const std::weak_ordering found = right_times.compare(row_at(place), left_times, row);
        return or_equal ? std::is_lteq(found) : std::is_lt(found);
      });
    };
    const auto match_at = [&](std::int64_t place) -> std::optional<std::int64_t> {
      if (place < 0 || place >= std::ssize(grouped)) return std::nullopt;
      if (is_earlier_group(place) || is_later_group(place)) return std::nullopt;
      return row_at(place);
    };

    std::optional<std::int64_t> best;
    if (options.direction != asof_direction::forward) {
      best = match_at(count_before(options.allow_exact_matches) - 1);
    }
    if (options.direction != asof_direction::backward) {
      const std::optional<std::int64_t> ahead = match_at(count_before(!options.allow_exact_matches));
      if (ahead && (!best || apart.between(row, *ahead) < apart.between(row, *best))) best = ahead;
    }
    if (best && (!has_tolerance || apart.is_within(apart.between(row, *best), options))) {
      write_bits(result, row, static_cast<std::uint64_t>(*best));
    }
  }
  return result;
}

}  // namespace colwarp::detail::reference
