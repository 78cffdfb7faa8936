// Dates, timestamps and durations. All but the calendar is arithmetic on their stored numbers.
#include <algorithm>

#include "colwarp/detail/time_zone.hpp"
#include "colwarp/window.hpp"
#include "operations/expression/typing/rules.hpp"

namespace colwarp::detail::typing {
namespace {

term with_constant(graph_builder& graph, operator_id id, const term& value, i64 constant,
                   const data_type& type = type_id::int64) {
  const term operand = graph.literal(scalar_of_number(constant));
  return graph.convert(graph.apply(id, type.row_bytes() == 8 ? type : type_id::int64, {value, operand}),
                       type);
}

// Whether it is a literal that is a whole number of such steps.
bool is_whole_literal(const graph_builder& graph, const term& time, i64 nanoseconds) {
  const std::optional<scalar>& known = graph.literal_of(time);
  return known &&
         (known->is_null() || known->as<__int128_t>() * nanoseconds_per_step(time.type) % nanoseconds == 0);
}

time_unit unit_of(const data_type& type) {
  return type.id() == type_id::date32   ? time_unit::second
         : type.id() == type_id::date64 ? time_unit::millisecond
                                        : type.unit();
}

// The finer unit, but that of a literal counts only if its value needs it.
data_type shared_duration(const graph_builder& graph, const term& left, const term& right) {
  for (const auto& [one, other] : {std::tie(left, right), std::tie(right, left)}) {
    const data_type length = data_type::duration(unit_of(other.type));
    if (one.adapts && !other.adapts && is_whole_literal(graph, one, nanoseconds_per_step(length)))
      return length;
  }
  return data_type::duration(std::max(unit_of(left.type), unit_of(right.type)));
}

term whole_days(graph_builder& graph, const term& length) {
  if (length.type.is_integer()) return graph.convert(length, type_id::int64);
  const i64 per_day = steps_per_day(length.type);
  if (const std::optional<scalar> known = graph.literal_of(length)) {
    if (!is_whole_literal(graph, length, nanoseconds_per_day))
      graph.refuse(error_kind::value, "a date moves by whole days; cast it to a timestamp first");
    return graph.literal(known->is_null() ? scalar{type_id::int64}
                                          : scalar_of_number(known->as<i64>() / per_day));
  }
  // The part of a day that is left over is 0, or else the cast refuses it.
  const term left_over =
      arithmetic(graph, operator_id::divide, with_constant(graph, operator_id::modulo, length, per_day),
                 graph.literal(scalar_of_number(per_day)));
  return graph.apply(operator_id::add, type_id::int64,
                     {with_constant(graph, operator_id::floor_divide, length, per_day),
                      graph.convert(left_over, type_id::int64)});
}

term move_date(graph_builder& graph, operator_id id, const term& date, const term& length) {
  const term days =
      length.type.id() == type_id::int64 ? length : graph.null_beside_null(whole_days(graph, length), date);
  if (date.type.id() == type_id::date32)
    return graph.convert(graph.apply(id, type_id::int64, {date, days}), date.type);
  const i64 per_day = steps_per_day(date.type);
  return graph.apply(id, date.type, {date, with_constant(graph, operator_id::multiply, days, per_day)});
}

std::optional<term> combine_times(graph_builder& graph, operator_id id, const term& left, const term& right) {
  const data_type length = shared_duration(graph, left, right);
  const auto count = [&](const term& time) {
    if (nanoseconds_per_step(time.type) == nanoseconds_per_step(length)) return time;
    return graph.null_beside_null(in_unit_of(graph, time, length), &time == &left ? right : left);
  };
  const auto giving = [&](const data_type& type) {
    return graph.apply(id, type, {count(left), count(right)});
  };
  const bool are_lengths = is_duration(left.type) && is_duration(right.type);
  if (id == operator_id::subtract && are_times_alike(left.type, right.type)) return giving(length);
  if (are_lengths && (id == operator_id::add || id == operator_id::modulo)) return giving(length);
  if (are_lengths && id == operator_id::floor_divide) return giving(type_id::int64);
  if (are_lengths && id == operator_id::divide) {
    return graph.apply(
        id, type_id::float64,
        {graph.convert(count(left), type_id::float64), graph.convert(count(right), type_id::float64)});
  }
  if (is_timestamp(left.type) && is_duration(right.type) &&
      (id == operator_id::add || id == operator_id::subtract))
    return giving(data_type::timestamp(length.unit(), left.type.zone()));
  return std::nullopt;
}

const char* advice_for_times(const data_type& left, const data_type& right) {
  if (left.is_integer() || right.is_integer()) return "; an integer has no unit of time, so give a duration";
  const bool are_instants = (is_timestamp(left) || is_date(left)) && (is_timestamp(right) || is_date(right));
  return are_instants && !are_times_alike(left, right) ? ", as only one has a zone" : "";
}

// Refuses a zone whose rules are not at hand.
void require_zone(graph_builder& graph, const data_type& type) {
  time_zone::named(graph.work().operation(), type.zone());
}

truncation read_truncation(graph_builder& graph, const written_step& step) {
  using enum truncation::period;
  for (const auto& [name, every] : {std::pair{"1w", week}, {"1mo", month}, {"1q", quarter}, {"1y", year}}) {
    if (step.text == name) return {.every = every};
  }
  const auto refuse_text = [&] {
    graph.refuse(
        error_kind::value,
        R"(the period must be "1w", "1mo", "1q", "1y", or a length of up to 292 years in d, h, m, s, ms, us and ns)");
  };
  // Several weeks would not start on a Monday.
  if (step.text.find_first_of("wW") != std::string::npos) refuse_text();
  truncation wanted;
  try {
    wanted.nanoseconds = step.values.empty() ? parse_duration(step.text).count() : step.values[0].as<i64>();
  } catch (const error&) {
    refuse_text();
  }
  if (wanted.nanoseconds <= 0) graph.refuse(error_kind::value, "the period must be longer than zero");
  return wanted;
}

}  // namespace

term in_unit_of(graph_builder& graph, const term& time, const data_type& type) {
  const i64 from = nanoseconds_per_step(time.type);
  const i64 to = nanoseconds_per_step(type);
  if (is_whole_literal(graph, time, to)) {
    const scalar known = graph.literal_of(time).value();
    if (known.is_null()) return graph.literal({type});
    const decimal ticks(known.as<__int128_t>() * from / to);
    if (const auto stored = held_exactly(decimal_literal(ticks), type.storage()))
      return graph.literal({type, stored->value});
  }
  if (from == to) return graph.convert(time, type);
  return from > to ? with_constant(graph, operator_id::multiply, time, from / to, type)
                   : with_constant(graph, operator_id::floor_divide, time, to / from, type);
}

term cast_time(graph_builder& graph, const term& time, const data_type& type) {
  if (is_timestamp(time.type) && is_date(type)) {
    require_zone(graph, time.type);
    const term date =
        graph.convert(graph.apply(operator_id::wall_day, type_id::int64, {time}), type_id::date32);
    return in_unit_of(graph, date, type);
  }
  if (!are_times_alike(time.type, type))
    graph.refuse(error_kind::type, "there is no cast from ", time.declared, " to ", type,
                 advice_for_times(time.type, type));
  return in_unit_of(graph, time, type);
}

term time_of_count(graph_builder& graph, const term& count, const data_type& type) {
  if (type.id() != type_id::date64) return graph.convert(count, type);
  const term days = whole_days(graph, graph.convert(count, data_type::duration(time_unit::millisecond)));
  return with_constant(graph, operator_id::multiply, days, steps_per_day(type), type);
}

term time_arithmetic(graph_builder& graph, operator_id id, term left, term right) {
  const data_type first = left.declared;
  const data_type second = right.declared;
  const data_type for_null =
      id == operator_id::multiply ? type_id::int64 : data_type::duration(time_unit::second);
  left = graph.typed_if_null(left, id == operator_id::subtract ? right.type : for_null);
  right = graph.typed_if_null(right, for_null);
  const bool commutes = id == operator_id::add || id == operator_id::multiply;
  if (commutes && (left.type.is_integer() || (is_duration(left.type) && right.type.is_temporal())))
    std::swap(left, right);

  const bool moves = id == operator_id::add || id == operator_id::subtract;
  if (moves && is_date(left.type) && (is_duration(right.type) || right.type.is_integer()))
    return move_date(graph, id, left, right);
  const bool scales = id == operator_id::multiply || id == operator_id::floor_divide;
  if (scales && is_duration(left.type) && right.type.is_integer())
    return graph.apply(id, left.type, {left, graph.convert(right, type_id::int64)});
  if (left.type.is_temporal() && right.type.is_temporal()) {
    if (const std::optional<term> combined = combine_times(graph, id, left, right)) return *combined;
  }
  graph.refuse(error_kind::type, "the left side is ", first, " and the right is ", second,
               ", which this operator does not take", moves ? advice_for_times(left.type, right.type) : "");
}

term calendar_field(graph_builder& graph, operator_id id, const term& given) {
  const term time = graph.typed_if_null(given, type_id::timestamp);
  const bool is_of_clock = id == operator_id::hour || id == operator_id::minute || id == operator_id::second;
  if (is_of_clock && is_time_of_day(time.type)) {
    const i64 seconds = id == operator_id::hour ? 3600 : id == operator_id::minute ? 60 : 1;
    const term count = with_constant(graph, operator_id::floor_divide, time,
                                     seconds * nanoseconds_per_second / nanoseconds_per_step(time.type));
    return with_constant(graph, operator_id::modulo, count, id == operator_id::hour ? 24 : 60);
  }
  if (!is_timestamp(time.type) && (is_of_clock || !is_date(time.type))) {
    graph.refuse(error_kind::type, "the value is ", time.declared, ", not a timestamp or a ",
                 is_of_clock ? "time of day" : "date");
  }
  require_zone(graph, time.type);
  const bool is_date64 = time.type.id() == type_id::date64;
  return graph.apply(id, type_id::int64,
                     {is_date64 ? graph.convert(time, data_type::timestamp(time_unit::millisecond)) : time});
}

term truncate(graph_builder& graph, const term& given, const written_step& step) {
  const term time = graph.typed_if_null(given, type_id::timestamp);
  if (!time.type.is_temporal())
    graph.refuse(error_kind::type, "the value is ", time.declared, ", not a time");
  const truncation wanted = read_truncation(graph, step);
  const bool is_fixed = wanted.every == truncation::period::fixed;
  const i64 tick = is_date(time.type) ? nanoseconds_per_day : nanoseconds_per_step(time.type);
  require_zone(graph, time.type);
  if (is_fixed && tick % wanted.nanoseconds == 0) return graph.convert(time, time.type);
  if (is_fixed && wanted.nanoseconds % tick != 0)
    graph.refuse(error_kind::value, "the period is not a whole number of the unit of ", time.declared);

  if (is_duration(time.type) || is_time_of_day(time.type)) {
    if (!is_fixed)
      graph.refuse(error_kind::type, "the value is ", time.declared,
                   ", which has no weeks, months or years; pass a fixed length such as \"1h\"");
    const i64 ticks = wanted.nanoseconds / tick;
    return with_constant(graph, operator_id::multiply,
                         with_constant(graph, operator_id::floor_divide, time, ticks), ticks, time.type);
  }
  const term instant = in_unit_of(graph, time, data_type::timestamp(unit_of(time.type), time.type.zone()));
  const term start = graph.add(
      {.id = operator_id::truncate, .type = instant.type, .operands = {instant.node}, .truncate = wanted});
  return in_unit_of(graph, start, time.type);
}

}  // namespace colwarp::detail::typing
