#include "operations/rolling/window_plan.hpp"

#include <array>

#include "colwarp/detail/option_check.hpp"

namespace colwarp::detail {
namespace {

i64 tick_nanoseconds(const data_type& time) {
  if (time.id() == type_id::date32) return 86'400'000'000'000;
  if (time.id() == type_id::date64) return 1'000'000;
  constexpr std::array<i64, 4> ticks{1'000'000'000, 1'000'000, 1'000, 1};
  return ticks[static_cast<std::size_t>(time.unit())];
}

i128 divide_down(i128 value, i128 divisor) { return value / divisor - (value % divisor < 0 ? 1 : 0); }

i64 within_rows(i128 offset, i64 size) { return static_cast<i64>(clamp<i128>(offset, -size, size)); }

void check_bound(call& work, const window& frame, i64 size, std::string_view name,
                 const window_bound& bound) {
  const std::string_view operation = work.operation();
  if (std::holds_alternative<std::monostate>(bound)) fail(error_kind::value, operation, name, " is missing");
  const auto* per_row = std::get_if<column>(&bound);
  const bool has_durations =
      per_row != nullptr && per_row->type().is_temporal() && per_row->type().id() == type_id::duration;
  if (has_durations || std::holds_alternative<std::chrono::nanoseconds>(bound)) {
    if (!frame.on)
      fail(error_kind::type, operation, name, " is a duration, which needs a time column: pass on");
    if (!frame.on->type().value_type().is_temporal())
      fail(error_kind::type, operation, name, " is a duration, but on is ", frame.on->type());
  }
  if (per_row == nullptr) return;
  work.add_input({name, *per_row});
  require_rows(operation, name, per_row->size(), size);
  if (!has_durations) return work.require_integers(name, *per_row);
  if (tick_nanoseconds(per_row->type()) != tick_nanoseconds(frame.on->type().value_type())) {
    fail(error_kind::type, operation, name, " is ", per_row->type(), ", but on is ", frame.on->type(),
         "; cast them to the same unit");
  }
}

}  // namespace

void check_window(call& work, const window& frame, i64 size) {
  check_by(work, frame.by, size);
  const std::string_view operation = work.operation();
  if (frame.on) {
    work.add_input({"on", *frame.on});
    if (!frame.on->type().value_type().is_integer() && !frame.on->type().value_type().is_temporal())
      fail(error_kind::type, operation, "on is ", frame.on->type(), ", not an integer or a time");
    require_rows(operation, "on", frame.on->size(), size);
  }
  require_option(operation, "closed", frame.closed, closed_ends::neither);
  if (!frame.on && frame.closed != closed_ends::right) {
    const char* closed = frame.closed == closed_ends::left   ? "left"
                         : frame.closed == closed_ends::both ? "both"
                                                             : "neither";
    fail(error_kind::value, operation, "closed=\"", closed, "\" needs a time column: pass on");
  }
  check_bound(work, frame, size, "preceding", frame.preceding);
  check_bound(work, frame, size, "following", frame.following);
  const auto* following = std::get_if<std::int64_t>(&frame.following);
  if (frame.center && (following == nullptr || *following != 0))
    fail(error_kind::value, operation,
         "center and following are both given; leave following out, and pass the whole width as preceding");
  require_not_negative(operation, "min_periods", frame.min_periods);
}

// The edge lies at the first position that reaches the row's own plus direction * bound, or with `is_past` at
// the first that exceeds it.
window_edge window_plan::load_edge(std::string_view name, const window_bound& bound, int direction,
                                   bool is_past) {
  const int halvings = frame_.center ? 1 : 0;
  if (const auto* per_row = std::get_if<column>(&bound)) {
    const integer_column rows = work_.integers(*per_row);
    work_.require_no_null(rows.rows, [name, operation = work_.operation()](const fault& found) {
      fail(error_kind::value, operation, name, " is null at row ", found.row());
    });
    return {halvings + (is_past ? 1 : 0), rows, direction, halvings};
  }
  i128 distance = i128{1} << 66;  // farther than any two positions, also when halved
  i128 unit = i128{1} << halvings;
  if (const auto* whole = std::get_if<std::int64_t>(&bound)) distance = *whole;
  if (const auto* time = std::get_if<std::chrono::nanoseconds>(&bound)) {
    distance = time->count();
    unit *= tick_nanoseconds(frame_.on->type().value_type());
  }
  return {divide_down(direction * distance + (is_past ? unit : unit - 1), unit)};
}

column window_plan::load_times(const column& on) {
  call& step = times_.emplace(work_).step;
  column times = step.on_device(step.decoded(on));
  search_.times = groups_.view(step, times);
  search_.sign = format_of(times.type()).sign_bit();
  return times;
}

void window_plan::check_times(const column& times) {
  const std::string_view operation = work_.operation();
  work_.require_no_null(view_of(times), [operation](const fault& found) {
    fail(error_kind::value, operation, "on is null at row ", found.row());
  });
  search_.unsorted = work_.add_check([operation](const fault& found) {
    fail(error_kind::value, operation, "on is not sorted: row ", found.row(),
         " belongs before an earlier row; sort the rows by on first");
  });
}

window_plan::window_plan(call& work, const window& frame, i64 size)
    : work_(work), frame_(frame), size_(size), groups_(work, frame.by, size) {
  if (frame_.on) check_times(load_times(*frame_.on));

  // A centred window of an even number of rows has its extra row at the start.
  const closed_ends closed = frame_.center && !frame_.on ? closed_ends::left : frame_.closed;
  search_.begin = load_edge("preceding", frame_.preceding, -1,
                            closed == closed_ends::right || closed == closed_ends::neither);
  search_.end = load_edge(frame_.center ? "preceding" : "following",
                          frame_.center ? frame_.preceding : frame_.following, 1,
                          closed == closed_ends::right || closed == closed_ends::both);

  if (!frame_.on && !groups_.is_grouped() && (has_fixed_edges() || !frame_.center)) {
    preceding_ = search_.begin.factor != 0
                     ? search_.begin.per_row
                     : integer_column{.first = within_rows(1 - search_.begin.constant, size_)};
    following_ = search_.end.factor != 0
                     ? search_.end.per_row
                     : integer_column{.first = within_rows(search_.end.constant - 1, size_)};
    has_bounds_ = true;
  } else if (frame_.on || !has_fixed_edges()) {
    search_.input_rows = groups_.order();
  }
  search_.groups = {size_};
}

void window_plan::write_bounds(condition when) {
  if (search_.preceding.data == nullptr) {
    const column preceding = allocate_row_numbers(work_, size_);
    const column following = allocate_row_numbers(work_, size_);
    preceding_ = work_.integers(preceding);
    following_ = work_.integers(following);
    search_.preceding = numbers_of(preceding);
    search_.following = numbers_of(following);
  }
  search_.when = when;
  work_.device()->run(window_bounds_request{search_, groups_.start_words()});
  has_bounds_ = when.word == nullptr;
}

window_frame window_plan::frame(i64 min_periods) {
  if (!has_bounds_) {
    write_bounds({});
    times_.reset();  // to make room for the caller's scratch
  }
  return {preceding_, following_, size_, min_periods};
}

std::optional<tile_frame> window_plan::sliding(int longest) {
  if (!has_fixed_edges()) return {};
  if (frame_.on) {
    if (!times_) load_times(*frame_.on);
    return tile_frame{{size_}, search_.over_time(groups_.start_words())};
  }
  const i64 begin = reach().begin;
  const i64 end = max(reach().end, begin);
  if (max<i64>(end, 1) - min<i64>(begin, 0) > longest) return {};
  return tile_frame{{.size = size_,
                     .begin = static_cast<int>(begin),
                     .end = static_cast<int>(end),
                     .groups = {groups_.start_words(), size_}}};
}

window_frame window_plan::frame_if(call& step, condition when, const tile_frame& windows, i64 min_periods) {
  if (has_bounds_) return frame(min_periods);
  if (frame_.on) {
    const bool is_first = demand_ == nullptr;
    if (is_first)
      demand_ = data_of<bounds_demand>(work_.temporary(data_type::opaque(sizeof(bounds_demand)), 1));
    work_.device()->run(each<note_demand>{1, {when, demand_, is_first}});
    write_bounds({&demand_->is_due});
    return {preceding_, following_, size_, min_periods};
  }
  const column preceding = allocate_row_numbers(step, size_);
  const column following = allocate_row_numbers(step, size_);
  step.device()->run(
      group_bounds_request{when, {windows.fixed, numbers_of(preceding), numbers_of(following)}});
  return {step.integers(preceding), step.integers(following), size_, min_periods};
}

row_range window_plan::reach() const {
  if (frame_.on || !has_fixed_edges()) return {-size_, size_};
  return {within_rows(search_.begin.constant, size_), within_rows(search_.end.constant, size_)};
}

bool window_plan::can_be_null(bool has_nulls, i64 min_periods) const {
  if (min_periods == 0) return false;
  const bool holds_own_row = has_fixed_edges() && search_.begin.constant <= 0 && search_.end.constant > 0;
  return has_nulls || min_periods > 1 || !holds_own_row;
}

}  // namespace colwarp::detail
