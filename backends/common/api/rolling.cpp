#include "colwarp/rolling.hpp"

#include "backends/common/api/aggregate_checks.hpp"
#include "host_reference/reference.hpp"

namespace colwarp {

using namespace detail;

namespace {

constexpr std::string_view rolling_name = "rolling";

void check_bound(call& work, std::string_view name, const window_bound& bound, i64 size) {
  if (std::holds_alternative<std::monostate>(bound))
    fail(error_kind::value, rolling_name, name, " is missing");
  if (const auto* per_row = std::get_if<column>(&bound)) {
    work.add_input({name, *per_row});
    work.require_integers(name, *per_row);
    require_rows(rolling_name, name, per_row->size(), size);
  }
}

integer_column load_bound(call& work, std::string_view name, const window_bound& bound) {
  const auto* per_row = std::get_if<column>(&bound);
  if (per_row == nullptr) return {.first = std::get<std::int64_t>(bound)};
  const integer_column rows = work.integers(*per_row);
  work.require_no_null(rows.rows, [name](const fault& found) {
    fail(error_kind::value, rolling_name, name, " is null at row ", found.row());
  });
  return rows;
}

bool can_be_null(const column_view& rows, const window_frame& frame) {
  if (frame.min_periods == 0) return false;
  const bool holds_own_row = frame.is_fixed() && frame.preceding.first >= 1 && frame.following.first >= 0;
  return rows.validity.is_present() || frame.min_periods > 1 || !holds_own_row;
}

}  // namespace

column rolling(const context& on, const column& values, agg aggregate, const window& frame,
               const output& out) {
  call work(on, rolling_name, {{"values", values}});
  const data_type type = running_result_type(rolling_name, aggregate, values.type());
  check_bound(work, "preceding", frame.preceding, values.size());
  check_bound(work, "following", frame.following, values.size());
  require_not_negative(rolling_name, "min_periods", frame.min_periods);
  work.check_output("out", out, type, values.size());
  if (work.is_reference()) return work.finish(reference::rolling(values, aggregate, frame), out);

  const column_view rows = work.plain(values, frame.nan_as_null);
  const i64 min_periods = aggregate <= agg::sum ? frame.min_periods : max<i64>(frame.min_periods, 1);
  const window_frame windows{load_bound(work, "preceding", frame.preceding),
                             load_bound(work, "following", frame.following), rows.size, min_periods};
  fault* overflow = check_overflow(work, aggregate, type, "at row");
  const column result = work.start_result(type, rows.size, can_be_null(rows, windows), out);
  work.device()->run(rolling_request{aggregate, format_of(values.type()), rows, windows, first_row(result),
                                     validity_words(result), overflow});
  return work.finish(result, out);
}

}  // namespace colwarp
