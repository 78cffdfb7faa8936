#include "operations/group_by/partials.hpp"

#include "operations/aggregate/checks.hpp"
#include "operations/aggregate/traits.hpp"
#include "operations/aggregate/values.hpp"

namespace colwarp::detail {
namespace {

finish_partial::result result_wanted(const aggregate_spec& spec) {
  using result = finish_partial::result;
  switch (spec.aggregate) {
    case agg::sum: return spec.input.is_float() ? result::float_total : result::integer_total;
    case agg::mean: return result::mean;
    case agg::any:
    case agg::all:
    case agg::min:
    case agg::max: return result::sortable_value;
    case agg::first:
    case agg::last: return result::bits;
    case agg::argmin:
    case agg::argmax: return result::row;
    case agg::var: return result::variance;
    case agg::std: return result::deviation;
    default: return result::count;
  }
}

}  // namespace

partial_kind partial_kind_of(const aggregate_spec& spec, bool is_exact) {
  switch (spec.aggregate) {
    case agg::count:
    case agg::row_count: return partial_kind::count;
    case agg::sum:
    case agg::mean:
      return is_exact || !spec.input.is_float() ? partial_kind::exact_sum : partial_kind::float_sum;
    case agg::first: return partial_kind::first;
    case agg::last: return partial_kind::last;
    case agg::var:
    case agg::std: return adds_wide_digits(spec) ? partial_kind::exact_sum : partial_kind::variance;
    default: return partial_kind::largest;
  }
}

sort_order<u64> winning_order(const aggregate_spec& spec) {
  const aggregate_traits& traits = traits_of(spec.aggregate);
  const bool descending = traits.compares_values && !traits.prefers_greatest;
  return {spec.input.is_primitive() ? format_of(spec.input) : number_format{}, descending,
          traits.gives_row_number};
}

bool holds_places(const aggregate_spec& spec) { return selects_by_key(spec.aggregate, spec.input); }

bool adds_wide_digits(const aggregate_spec& spec) {
  const aggregate_traits& traits = traits_of(spec.aggregate);
  return spec.input.id() == type_id::decimal128 &&
         (traits.is(aggregate_family::sum) || traits.is(aggregate_family::variance));
}

// These have room for any number of rows, so lasting_window() keeps them.
fixed_window integer_window(const aggregate_spec& spec) {
  if (!adds_wide_digits(spec)) return {};
  const int digits = total_digits + (traits_of(spec.aggregate).uses_ddof ? square_digits : 0);
  return {.unit = 0, .top = 64 * (digits - 1) - 1, .digits = digits};
}

column_view wide_rows_of(call& work, const column& values) {
  const column placed = work.on_device(values);
  const bool is_aligned = address_of(first_row(placed)) % sizeof(bytes16) == 0;
  return view_of(is_aligned && is_plain(placed) ? placed : work.hold(packed_copy(work.device(), placed)));
}

fixed_window lasting_window(const fixed_window& a, const fixed_window& b) {
  constexpr int count_bits = 65;
  const int unit = min(a.unit, b.unit);
  const int top = max(a.top, b.top);
  return {unit, top, static_cast<int>(divide_up(top - unit + count_bits, 64))};
}

group_partials::group_partials(const std::shared_ptr<backend>& device, aggregate_spec spec, partial_kind kind,
                               fixed_window window, i64 groups)
    : spec_(std::move(spec)),
      rows_{kind, window},
      words_(allocate_column(device, type_id::uint64, checked_product("group_by", groups, rows_.width()),
                             false)) {
  rows_.words = data_of<u64>(words_);
}

group_partials::group_partials(aggregate_spec spec, partial_kind kind, fixed_window window,
                               const slot_planes& planes, std::vector<column> held)
    : spec_(std::move(spec)),
      rows_{kind, window},
      words_(held[0].slice(0, 0)),
      planes_(planes),
      held_(std::move(held)) {}

group_partials group_partials::as(aggregate_spec spec) const {
  group_partials other = *this;
  other.spec_ = std::move(spec);
  return other;
}

group_partials group_partials::first(i64 groups) const {
  group_partials shorter = *this;
  shorter.words_ = words_.slice(0, groups * rows_.width());
  return shorter;
}

group_partials group_partials::rebuilt(const std::shared_ptr<backend>& device, i64 groups, i64 capacity,
                                       fixed_window window) const {
  group_partials larger(device, spec_, rows_.kind, window, capacity);
  device->fill(larger.rows_.words, 0, larger.words_.size() * i64{sizeof(u64)});
  device->run(each<merge_partial>{
      groups,
      {.ours = larger.rows_, .later = rows_, .targets = every_row(groups).indices, .rows_before = 0}});
  return larger;
}

group_partials group_partials::without_strays(const std::shared_ptr<backend>& device, i64 groups) const {
  if (!strays_) return *this;
  group_partials wider = rebuilt(device, groups, capacity(), strays_->window);
  device->run(each<take_in_strays>{groups, {wider.rows_, strays_->view()}});
  return wider;
}

column group_partials::chosen_values(const std::shared_ptr<backend>& device, i64 groups,
                                     const data_type& type) const {
  column source = *values_;
  column places = allocate_column(device, type_id::int64, groups, false);
  device->run(each<list_place>{groups, {rows_, data_of<i64>(places)}});
  if (source.type().id() == type_id::dictionary && type.id() != type_id::dictionary) {
    places = gather_column(device, own_rows(source), {{view_of(places)}}, true);
    source = values_->children()[0];
  }
  const number_format format = format_of(places.type());
  const row_choice choice{{view_of(places), format.bytes, format.is_signed}};
  return type.is_text() ? gather_text_as(device, source, choice, true, type)
                        : gather_column(device, source, choice, true);
}

column group_partials::finish(call& work, i64 groups, bool nullable,
                              step_queue<finish_partial>* queue) const {
  call step = work.part();
  const aggregate_traits& traits = traits_of(spec_.aggregate);
  const data_type type = result_type(spec_.aggregate, spec_.input);
  if (values_ && traits.gives_value()) return step.finish(chosen_values(step.device(), groups, type));

  const column result =
      step.start_result(type, groups, rows_.kind != partial_kind::count && (nullable || traits.uses_ddof));
  const auto too_few = static_cast<u64>(traits.uses_ddof ? spec_.ddof : 0);
  fault* overflow = check_overflow(step, spec_.aggregate, type, "of group");
  if (spec_.input.is_decimal() &&
      (traits.is(aggregate_family::sum) || traits.is(aggregate_family::variance))) {
    step.device()->run(each_bit<finish_decimal_partial>{groups,
                                                        {.partials = {rows_, planes_},
                                                         .wanted = result_wanted(spec_),
                                                         .scale = spec_.input.scale(),
                                                         .too_few = too_few,
                                                         .out = output_to(result),
                                                         .overflow = overflow}});
  } else {
    const finish_partial last_step{.partials = {rows_, planes_},
                                   .wanted = result_wanted(spec_),
                                   .order = winning_order(spec_),
                                   .too_few = too_few,
                                   .out = output_to(result),
                                   .overflow = overflow};
    // A check may be read, and strays are added, before the flush.
    if (queue != nullptr && groups <= step_queue<finish_partial>::longest && overflow == nullptr &&
        !strays_) {
      queue->add(round_up(groups, 64), last_step);  // whole warps, for the bits
    } else {
      step.device()->run(each_bit<finish_partial>{groups, last_step});
    }
  }
  if (strays_)
    round_with_strays(step.device(), groups, spec_.aggregate == agg::mean, false, data_of<double>(result));
  return step.finish(result);
}

void group_partials::centre_strays(const std::shared_ptr<backend>& device, double* centres) const {
  if (strays_) round_with_strays(device, capacity(), true, true, centres);
}

void group_partials::round_with_strays(const std::shared_ptr<backend>& device, i64 groups, bool is_mean,
                                       bool is_by_slot, double* out) const {
  const fixed_window& window = strays_->window;
  const column scratch =
      allocate_column(device, type_id::uint64, strays_->values.size() * window.digits, false);
  device->fill(first_row(scratch), 0, scratch.size() * i64{sizeof(u64)});
  device->run(each<finish_with_strays>{groups,
                                       {.sums = rows_,
                                        .strays = strays_->view(),
                                        .window = window,
                                        .scratch = data_of<u64>(scratch),
                                        .is_mean = is_mean,
                                        .is_by_slot = is_by_slot,
                                        .out = out}});
}

}  // namespace colwarp::detail
