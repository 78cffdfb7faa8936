#include <algorithm>
#include <span>
#include <vector>

#include "host_reference/cells.hpp"
#include "host_reference/reference.hpp"

namespace colwarp::detail::reference {
namespace {

using cells = std::span<const cell>;

std::int64_t bound_at(const window_bound& bound, std::string_view argument, std::int64_t row) {
  if (const auto* fixed = std::get_if<std::int64_t>(&bound)) return *fixed;
  const cell value = cell_at(std::get<column>(bound), row);
  if (!value) fail(error_kind::value, "rolling", argument, " is null at row ", row);
  return static_cast<std::int64_t>(std::min<number>(*value, std::numeric_limits<std::int64_t>::max()));
}

cells window_of(cells all, const window& frame, std::int64_t row) {
  const __int128_t next = row + 1;
  const __int128_t size = all.size();
  const auto first = std::clamp<__int128_t>(next - bound_at(frame.preceding, "preceding", row), 0, size);
  const auto end = std::clamp<__int128_t>(next + bound_at(frame.following, "following", row), first, size);
  return all.subspan(static_cast<std::size_t>(first), static_cast<std::size_t>(end - first));
}

number float_total(cells inside) {
  number total = 0;
  for (const cell& value : inside) total += value.value_or(0);
  return total;
}

// A partial total may need more bits than a number has.
__int128_t integer_total(cells inside) {
  __int128_t total = 0;
  for (const cell& value : inside) total += integer_of(value.value_or(0));
  return total;
}

const cell* extreme(cells inside, agg aggregate) {
  const cell* best = nullptr;
  for (const cell& value : inside) {
    if (value && (best == nullptr || replaces(aggregate, *value, **best))) best = &value;
  }
  return best;
}

// Count takes types that have no number, so for it every value is 1.
std::vector<cell> cells_of(const column& values, agg aggregate, bool nan_as_null) {
  std::vector<cell> all;
  for (std::int64_t row = 0; row < values.size(); ++row) {
    if (aggregate == agg::count) {
      all.push_back(is_present(values, row, nan_as_null) ? cell{1} : std::nullopt);
    } else {
      all.push_back(cell_at(values, row, nan_as_null));
    }
  }
  return all;
}

}  // namespace

column rolling(const column& values, agg aggregate, const window& frame) {
  const std::vector<cell> all = cells_of(values, aggregate, frame.nan_as_null);
  column result = column::zeros(result_type(aggregate, values.type()), values.size(), true);

  for (std::int64_t row = 0; row < values.size(); ++row) {
    const cells inside = window_of(all, frame, row);
    const std::int64_t count =
        std::ranges::count_if(inside, [](const cell& value) { return value.has_value(); });
    if (count < frame.min_periods) continue;

    if (aggregate == agg::count || count == 0) {
      const bool has_answer = aggregate == agg::count || aggregate == agg::sum;
      if (has_answer) write_bits(result, row, static_cast<std::uint64_t>(count));
    } else if (aggregate == agg::min || aggregate == agg::max) {
      write_bits(result, row, picked_bits(values, extreme(inside, aggregate) - all.data(), aggregate));
    } else if (result.type().is_float()) {
      const number total =
          values.type().is_float() ? float_total(inside) : static_cast<number>(integer_total(inside));
      write_bits(result, row, float64_bits(aggregate == agg::mean ? total / count : total));
    } else {
      const __int128_t total = integer_total(inside);
      if (!fits(result.type(), static_cast<number>(total))) {
        fail(error_kind::overflow, "rolling", "the sum at row ", row, " overflows ", result.type());
      }
      write_bits(result, row, static_cast<std::uint64_t>(total));
    }
  }
  return result;
}

}  // namespace colwarp::detail::reference
