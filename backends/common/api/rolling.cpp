#include "colwarp/rolling.hpp"

#include "backends/common/api/call.hpp"
#include "host_reference/reference.hpp"

namespace colwarp {

using namespace detail;

namespace {

constexpr std::string_view operation = "rolling";

void check_bound(call& work, std::string_view name, const window_bound& bound, i64 size) {
  if (std::holds_alternative<std::monostate>(bound)) fail(error_kind::value, operation, name, " is missing");
  if (const auto* per_row = std::get_if<column>(&bound)) {
    work.add_input({name, *per_row});
    work.require_integers(name, *per_row);
    require_rows(operation, name, per_row->size(), size);
  }
}

integer_column load_bound(call& work, std::string_view name, const window_bound& bound) {
  const auto* per_row = std::get_if<column>(&bound);
  if (per_row == nullptr) return {.first = std::get<std::int64_t>(bound)};
  const integer_column rows = work.integers(*per_row);
  if (rows.rows.validity.is_present()) {
    work.device()->run(
        find_null{rows.rows.validity, rows.rows.size, work.add_check([name](const fault& found) {
                    fail(error_kind::value, operation, name, " is null at row ", found.row());
                  })});
  }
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
  call work(on, operation, {{"values", values}});
  const data_type type = result_type(aggregate, values.type());
  if (aggregate > agg::max) {
    fail(error_kind::value, operation, "the aggregate is ", name_of(aggregate),
         ", not count, sum, mean, min or max");
  }
  check_bound(work, "preceding", frame.preceding, values.size());
  check_bound(work, "following", frame.following, values.size());
  require_not_negative(operation, "min_periods", frame.min_periods);
  work.check_output("out", out, type, values.size());
  if (work.is_reference()) return work.finish(reference::rolling(values, aggregate, frame), out);

  const column_view rows = work.plain(values, frame.nan_as_null);
  const i64 min_periods = aggregate <= agg::sum ? frame.min_periods : max<i64>(frame.min_periods, 1);
  const window_frame windows{load_bound(work, "preceding", frame.preceding),
                             load_bound(work, "following", frame.following), rows.size, min_periods};
  const number_format format = format_of(values.type());
  fault* overflow = nullptr;
  if (aggregate == agg::sum && !format.is_float()) {
    overflow = work.add_check([type](const fault& found) {
      fail(error_kind::overflow, operation, "the sum at row ", found.row(), " overflows ", type);
    });
  }
  const column result = work.start_result(type, rows.size, can_be_null(rows, windows), out);
  work.device()->run(
      rolling_request{aggregate, format, rows, windows, first_row(result), validity_words(result), overflow});
  return work.finish(result, out);
}

}  // namespace colwarp
