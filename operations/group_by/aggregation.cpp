#include "operations/group_by/aggregation.hpp"

#include <bit>
#include <cmath>

namespace colwarp::detail {
namespace {

// Where a sample spans more binary exponents, too many values would miss a cell of add_exactly.
constexpr int widest_narrow_span = 80;
// With fewer rows to a group, some group's values are likely to be too close together for squares.
constexpr i64 fewest_rows_for_squares = 32;
// Without a sample, three digits take every double from 2^-39 to past 2^80, and rounder ones below that.
constexpr bit_extent usual_floats{
    .above_top = bit_extent::bias + 32, .below_lowest = bit_extent::bias + 91, .misses = 0};

// The digits for sums of `rows` floats. An extent that is not complete is a sample's, and gets a margin.
fixed_window window_for(const bit_extent& extent, i64 rows, bool is_complete) {
  const bool spans_exponents = extent.top() - extent.lowest() > aligned_bits;
  const int lowest = extent.lowest() - (spans_exponents && !is_complete ? 20 : 0);
  int unit = extent.top() - aligned_bits;
  unit = max(unit - 64 * static_cast<int>(divide_up(max(unit - lowest, 0), 64)), float_unit_exponent);

  constexpr int highest_top = 1024;
  const int count_bits = static_cast<int>(std::bit_width(static_cast<u64>(rows))) + 2;
  const int top = min(extent.top() + 8, highest_top);
  const int digits = max(static_cast<int>(divide_up(top - unit + count_bits, 64)), 2);
  return {unit, min(unit + 64 * digits - count_bits, highest_top), digits};
}

// For floats that are mostly just below 2^top.
void set_fast_paths(add_exactly& update, int top) {
  const fixed_window& window = update.window;
  constexpr int highest_unit = 900;  // the constants that split a value would overflow above it
  update.cell_unit = max(top + 2 - add_exactly::cell_value_bits, window.unit);
  if (update.cell_unit <= highest_unit) {
    update.cell_limit = std::ldexp(1, min(update.cell_unit + add_exactly::cell_value_bits, window.top));
    update.fine_offset = std::ldexp(1.5, update.cell_unit + 52);
    update.coarse_offset = std::ldexp(update.fine_offset, 32);
  }
  update.main_digit = max(top - aligned_bits - window.unit, 0) / 64;
  const double scale = std::ldexp(1, -(window.unit + 64 * update.main_digit));
  update.main_scale = std::isfinite(scale) ? scale : 0;
}

// The exponent of the unit in which squares have room for values well above those seen, if that suits
// doubles.
std::optional<int> square_unit_for(const bit_extent& extent, bool is_float) {
  const int top = extent.top() + 3;
  if (top > (is_float ? highest_plain_exponent : 53) || top < lowest_plain_exponent) return std::nullopt;
  return 2 * top - add_squares::bits;
}

// That of a decimal128 is one digit's.
number_format format_read_by(const aggregate_spec& spec) {
  if (traits_of(spec.aggregate).is(aggregate_family::count)) return {};
  return format_of(adds_wide_digits(spec) ? type_id::int64 : spec.input);
}

integer_column wide_column(const column_view& rows) { return {rows, sizeof(bytes16)}; }

}  // namespace

group_aggregation::group_aggregation(aggregate_spec spec, const column_view& rows, bool is_exact,
                                     bool will_merge, std::optional<column> selected)
    : spec_(std::move(spec)),
      kind_(partial_kind_of(spec_, is_exact)),
      values_(numbers_in(rows, format_read_by(spec_))),
      is_counted_(will_merge || validity().is_present() || kind_ == partial_kind::count ||
                  traits_of(spec_.aggregate).uses_ddof || spec_.aggregate == agg::mean),
      will_merge_(will_merge),
      selected_(std::move(selected)) {}

bool group_aggregation::take_on(const group_aggregation& other) {
  if (kind_ == partial_kind::count)
    return other.kind_ == kind_ && is_same_bitmap(validity(), other.validity());
  if (selected_ || other.selected_ || spec_.input != other.spec_.input ||
      !is_same_column(values_.stored, other.values_.stored))
    return false;
  const auto has_sum = [](partial_kind kind) {
    return kind == partial_kind::exact_sum || kind == partial_kind::variance;
  };
  if (has_sum(kind_) && has_sum(other.kind_)) {
    if (integer_window(spec_).digits != integer_window(other.spec_).digits) return false;
    if (other.kind_ == partial_kind::variance) kind_ = other.kind_;
  } else if (kind_ != other.kind_ ||
             (kind_ == partial_kind::largest && spec_.aggregate != other.spec_.aggregate)) {
    return false;
  }
  is_counted_ = is_counted_ || other.is_counted_;
  return true;
}

bool group_aggregation::adds_floats_exactly() const {
  return spec_.input.is_float() && (kind_ == partial_kind::exact_sum || kind_ == partial_kind::variance);
}

// Squares need the largest value, and an accumulator would keep the spare digits of a guess.
bool group_aggregation::needs_sample() const {
  return kind_ == partial_kind::variance || (will_merge_ && adds_floats_exactly());
}

int group_aggregation::usual_planes() const {
  const int counts = is_counted_ ? 1 : 0;
  if (kind_ != partial_kind::exact_sum)
    return counts + (kind_ == partial_kind::count ? 0 : wants_row() ? 2 : 1);
  const i64 rows = values_.stored.rows.size;
  return counts + 1 +
         (adds_floats_exactly() ? window_for(usual_floats, rows, true) : integer_window(spec_)).digits;
}

void group_aggregation::expect_usual_floats() {
  if (adds_floats_exactly()) expected_ = usual_floats;
}

void group_aggregation::sample(backend& device) const {
  if (kind_ == partial_kind::variance || adds_floats_exactly())
    device.run(sample_exponents{values_, extent_});
}

void group_aggregation::allocate_planes(word_pool& pool, int count) {
  planes_.reset();
  planes_ = pool.take(checked_product("group_by", count, slots_));
}

// The values that missed a window are in the extent, and those that fitted are in the window.
void group_aggregation::choose_window(const bit_extent& extent) {
  const i64 rows = values_.stored.rows.size;
  bit_extent known = extent;
  if (window_) {
    known.above_top = max<u32>(known.above_top, bit_extent::bias + window_->top);
    known.below_lowest = max<u32>(known.below_lowest, bit_extent::bias - window_->unit);
  }
  if (!adds_floats_exactly()) {
    window_ = integer_window(spec_);
  } else if (!window_ || extent.misses != 0) {
    window_ = window_for(known, rows, window_ || rows <= most_sampled_rows);
  }
}

std::vector<column_job> group_aggregation::start(backend& device, word_pool& pool, const group_sizes& sizes,
                                                 bit_extent extent) {
  extent.above_top = max(extent.above_top, expected_.above_top);
  extent.below_lowest = max(extent.below_lowest, expected_.below_lowest);
  // Plain adds could overflow on the way. The exact sum's own misses then widen its window.
  if (kind_ == partial_kind::float_sum && extent.misses != 0) kind_ = partial_kind::exact_sum;
  if (extent.misses != 0) device.fill(&extent_->misses, 0, sizeof(u32));
  slots_ = sizes.slots;
  counts_.reset();
  choose_window(extent);

  if (adds_wide_digits(spec_)) return {start_wide_sum(pool)};
  if (kind_ == partial_kind::exact_sum || kind_ == partial_kind::variance)
    return start_exact_sum(pool, sizes, extent);
  allocate_planes(pool, kind_ == partial_kind::count ? 0 : wants_row() ? 2 : 1);
  u64* first_plane = data_of<u64>(*planes_);
  switch (kind_) {
    case partial_kind::count: return {};
    case partial_kind::float_sum:
      return {{values_.stored,
               add_floats{.values = values_,
                          .sums = data_of<double>(*planes_),
                          .has_huge_value = values_.format.bytes == 8 ? &extent_->misses : nullptr}}};
    case partial_kind::largest: return {{values_.stored, keep_largest{winning_order(spec_), first_plane}}};
    default:
      return {{numbered_rows(sizes.rows, validity()),
               keep_largest{sort_order<u64>({sizeof(u64)}, kind_ == partial_kind::first), first_plane}}};
  }
}

std::vector<column_job> group_aggregation::start_exact_sum(word_pool& pool, const group_sizes& sizes,
                                                           const bit_extent& extent) {
  const bool is_float = adds_floats_exactly();
  // A table too large for the list of updates has neither their kernel nor any use for a cache.
  const bool can_list = slots_ <= aggregate_columns::most_slots;
  const bool is_wide = can_list && is_float && extent.top() - extent.lowest() > widest_narrow_span;
  square_unit_.reset();
  if (kind_ == partial_kind::variance && can_list && sizes.rows >= fewest_rows_for_squares * sizes.groups)
    square_unit_ = square_unit_for(extent, is_float);

  const int digits = window_->digits;
  allocate_planes(pool, 1 + digits + (square_unit_ ? 2 : 0));
  add_exactly sum{.values = values_,
                  .window = *window_,
                  .planes = data_of<u64>(*planes_),
                  .plane_size = slots_,
                  .extent = extent_};
  if (is_float) set_fast_paths(sum, extent.top());
  if (is_float && sizes.rows > most_sampled_rows) {
    strays_ = pool.allocate(data_type::opaque(sizeof(stray_value)), most_strays);
    sum.strays = data_of<stray_value>(*strays_);
  }
  std::vector<column_job> jobs{{values_.stored, sum}};
  if (is_wide) jobs[0].update = add_widely{sum};
  if (!is_float && values_.format.bytes <= 4 && sizes.rows <= add_small_integers::most_rows)
    jobs[0].update = add_small_integers{sum};
  if (!square_unit_) return jobs;
  squares_flag_ = pool.take(1);
  jobs.push_back({values_.stored, add_squares{add_at_digit(digits, digits + 2, true), values_,
                                              std::ldexp(1, -*square_unit_), data_of<u32>(*squares_flag_)}});
  return jobs;
}

bool group_aggregation::accept(const bit_extent& extent) {
  missed_ = extent;
  return extent.misses <= (strays_ ? most_strays : 0);
}

// For integers that count units of digit `first`, in a total that ends before digit `end`.
add_digits group_aggregation::add_at_digit(int first, int end, bool is_signed) const {
  return {.values = numbers_in(values_.stored.rows, {sizeof(u64), is_signed}),
          .window = {.digits = end - first},
          .planes = data_of<u64>(plane(first)),
          .plane_size = slots_,
          .extent = nullptr};
}

column_job group_aggregation::start_wide_sum(word_pool& pool) {
  allocate_planes(pool, 1 + window_->digits);
  return {wide_column(values_.stored.rows),
          add_lowest_digit{add_at_digit(0, total_digits, true), &extent_->above_top}};
}

std::vector<column_job> group_aggregation::other_digit_jobs() const {
  const integer_column rows = wide_column(values_.stored.rows);
  const u32 other_digits = missed_.above_top;
  std::vector<column_job> jobs;
  for (int digit = 1; digit <= static_cast<int>(std::bit_width(other_digits)); ++digit)
    jobs.push_back({rows, add_other_digit{add_at_digit(digit, total_digits, true), digit, false}});
  const int digits_of_squares = !traits_of(spec_.aggregate).uses_ddof ? 0 : other_digits == 0 ? 2 : 4;
  for (int digit = 0; digit < digits_of_squares; ++digit)
    jobs.push_back(
        {rows, add_other_digit{add_at_digit(total_digits + digit, window_->digits, false), digit, true}});
  return jobs;
}

// Whether they gave the variances.
bool group_aggregation::try_squares(const std::shared_ptr<backend>& device, const column& slots) {
  slot_planes squares = planes_for(slots);
  squares.words = data_of<u64>(plane(1 + window_->digits));
  partials_.emplace(device, spec_, kind_, fixed_window{}, slots.size());
  device->run(each<variance_from_squares>{slots.size(),
                                          {.sums = sums_->rows(),
                                           .squares = squares,
                                           .unit = std::ldexp(1, *square_unit_),
                                           .out = partials_->rows(),
                                           .is_unsure = data_of<u32>(*squares_flag_)}});
  u32 is_unsure = 0;
  device->download(&is_unsure, first_row(*squares_flag_), sizeof is_unsure);
  if (is_unsure != 0) partials_.reset();
  return partials_.has_value();
}

// It holds every value.
fixed_window group_aggregation::window_with_strays() const {
  return missed_.misses == 0 ? *window_ : lasting_window(*window_, {missed_.lowest(), missed_.top()});
}

bool group_aggregation::needs_scales() const {
  const fixed_window window = window_with_strays();
  return spec_.input.id() == type_id::float64 &&
         (window.unit < lowest_plain_exponent || window.top > highest_plain_exponent);
}

std::vector<column_job> group_aggregation::scaling_jobs(const std::shared_ptr<backend>& device,
                                                        word_pool& pool, const column& slots) {
  if (kind_ != partial_kind::variance) return {};
  sums_ = collect_as(partial_kind::exact_sum, device, slots);
  if (square_unit_ && missed_.misses == 0 && try_squares(device, slots)) return {};
  allocate_planes(pool, needs_scales() ? 5 : 4);
  device->run(each<find_centre>{slots.size(),
                                {.sums = sums_->rows(),
                                 .is_float = spec_.input.is_float(),
                                 .slots = data_of<i64>(slots),
                                 .centres = data_of<u64>(plane(0))}});
  sums_->centre_strays(device, data_of<double>(plane(0)));
  if (!needs_scales()) return {};
  return {{values_.stored, keep_largest{.order = sort_order<u64>({sizeof(u64)}, false),
                                        .largest = data_of<u64>(plane(4)),
                                        .kept_bits = ~values_.format.sign_bit()}}};
}

std::vector<column_job> group_aggregation::later_jobs() const {
  if (adds_wide_digits(spec_)) return other_digit_jobs();
  if (wants_row())
    return {{values_.stored, keep_largest{.order = winning_order(spec_),
                                          .largest = data_of<u64>(plane(1)),
                                          .wanted = data_of<u64>(plane(0))}}};
  if (kind_ != partial_kind::variance || partials_) return {};
  const add_floats distances{.values = values_,
                             .sums = data_of<double>(plane(1)),
                             .centres = data_of<u64>(plane(0)),
                             .magnitudes = needs_scales() ? data_of<double>(plane(4)) : nullptr};
  add_floats squares = distances;
  squares.sums = data_of<double>(plane(2));
  squares.square_errors = data_of<double>(plane(3));
  return {{values_.stored, distances}, {values_.stored, squares}};
}

slot_planes group_aggregation::planes_for(const column& slots) const {
  return {.slots = data_of<i64>(slots),
          .counts = counts_ ? data_of<u64>(*counts_) : nullptr,
          .words = data_of<u64>(*planes_),
          .count = static_cast<int>(planes_->size() / slots_),
          .size = slots_};
}

bool group_aggregation::is_as_in_planes(partial_kind kind) const {
  return kind == partial_kind::count || kind == partial_kind::exact_sum || kind == partial_kind::float_sum ||
         (kind == partial_kind::largest && !wants_row());
}

group_partials group_aggregation::collect_as(partial_kind kind, const std::shared_ptr<backend>& device,
                                             const column& slots, step_queue<collect_word>* queue) const {
  group_partials partials(device, spec_, kind, kind == partial_kind::exact_sum ? *window_ : fixed_window{},
                          slots.size());
  if (selected_) partials.set_values(*selected_);
  if (kind == partial_kind::exact_sum && missed_.misses != 0)
    partials.set_strays({strays_->slice(0, missed_.misses), slots, window_with_strays()});
  const slot_planes planes = planes_for(slots);
  const bool is_complete = is_as_in_planes(kind);
  if (queue != nullptr && is_complete) {
    queue->add(partials.words().size(), {partials.rows(), planes});
    return partials;
  }
  device->run(each<collect_word>{partials.words().size(), {partials.rows(), planes}});
  if (!is_complete)
    device->run(
        each<complete_partial>{slots.size(), {partials.rows(), planes, values_, selected_.has_value()}});
  return partials;
}

group_partials group_aggregation::collect(const std::shared_ptr<backend>& device, const column& slots,
                                          const aggregate_spec& spec, step_queue<collect_word>& queue) {
  if (!partials_ && !will_merge_ && !selected_ && missed_.misses == 0 && is_as_in_planes(kind_))
    partials_.emplace(spec_, kind_, *window_, planes_for(slots),
                      std::vector{*planes_, slots, counts_.value_or(slots)});
  // Large planes go at once, which makes room for the next partials.
  const bool is_small = planes_ && slots_ + planes_->size() <= step_queue<collect_word>::longest;
  if (!partials_) partials_ = collect_as(kind_, device, slots, is_small ? &queue : nullptr);
  if (!is_small) planes_.reset();
  return (sums_ && !traits_of(spec.aggregate).uses_ddof ? sums_ : partials_)->as(spec);
}

}  // namespace colwarp::detail
