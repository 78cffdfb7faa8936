#include "operations/group_by/grouping.hpp"

#include <algorithm>
#include <bit>

#include "kernels/groups/runs.hpp"
#include "kernels/hash/sample_plan.hpp"

namespace colwarp::detail {
namespace {

// Other keys than a single word become words or slots so many bytes at a time, which bounds the scratch.
constexpr i64 part_bytes = i64{1} << 25;
// Up to this size one launch does what otherwise takes a filter with a wait.
constexpr i64 most_listed_slots = 1 << 16;
constexpr i64 most_unsampled_bytes = i64{8} << 20;

int bytes_for_word(u64 highest) {
  return static_cast<int>(
      std::bit_ceil(static_cast<u64>(divide_up(static_cast<int>(std::bit_width(highest)), 8))));
}

bool is_small_integer_without_nulls(const key_view& key) {
  return key.stored.bytes != 0 && key.stored.bytes <= 4 && key.order.magnitude_mask == 0 &&
         !key.stored.rows.validity.is_present();
}

}  // namespace

// What kernels report to the host, in one download.
class grouping::feedback {
 public:
  struct table_status {
    key_sample sample;
    i64 marked_groups;
    u32 repeats;
    u32 has_fall;
    // The rest is of one try.
    u32 is_full;
    u32 listed_groups;
    u32 lacks_first_row;
  };

  feedback(call& work, word_pool& pool, std::size_t extent_count)
      : extents(extent_count),
        device_(*work.device()),
        bytes_(sizeof(table_status) + extent_count * sizeof(bit_extent)),
        on_device_(data_of<table_status>(work.hold(pool.take(divide_up(std::ssize(bytes_), sizeof(u64)))))) {}

  table_status* status_on_device() const { return on_device_; }
  bit_extent* extents_on_device() const { return reinterpret_cast<bit_extent*>(on_device_ + 1); }

  void download() {
    device_.download(bytes_.data(), on_device_, std::ssize(bytes_));
    std::memcpy(&status, bytes_.data(), sizeof status);
    std::copy(bytes_.begin() + sizeof status, bytes_.end(), reinterpret_cast<u8*>(extents.data()));
  }

  // As of the last download.
  table_status status{};
  std::vector<bit_extent> extents;  // one for each aggregation

 private:
  backend& device_;
  std::vector<u8> bytes_;
  table_status* on_device_;
};

grouping::grouping(call& work, const table& keys, aggregation_list aggregations, group_order order,
                   bitmap kept, bool may_defer_order)
    : work_(work), key_columns_(keys), rows_(keys[0].size()), kept_(kept), pool_(work.device()) {
  load_keys();
  const bool is_sampled = !has_few_rows(aggregations);
  if (is_sampled) choose_packing();
  finds_first_rows_ = order == group_order::first || kept.is_present() || needs_first_rows();
  if (!is_sampled) size_by_rows(aggregations);
  feedback found(work, pool_, aggregations.extent_count());
  aggregations.report_to(found.extents_on_device());
  if (is_sampled) take_samples(aggregations, found);
  do {
    start_table(found);
    run_first_passes(aggregations, found);
    list_groups(found);
  } while (found.status.is_full != 0 || !aggregations.accept(found.extents));

  if (found.status.lacks_first_row != 0)
    run_passes({first_rows_job()}, {strategy_->rows_to_meet_groups(), rows_});
  order_groups(order, may_defer_order);
  run_later_passes(aggregations);
  partials_ = aggregations.collect(work.device(), *slots_);
}

void grouping::load_keys() {
  std::vector<std::vector<column>> texts;
  for (const column& each : key_columns_) {
    const group_key& key = keys_.emplace_back(load_group_key(work_, each));
    if (key.read_as == group_key::form::text) {
      texts.push_back({key.compared});
      continue;
    }
    plain_keys_.push_back(is_plain(key.compared) ? key.compared
                                                 : work_.hold(packed_copy(work_.device(), key.compared)));
    column_view rows = work_.plain(plain_keys_.back());
    if (key.compared.parts().null_count == 0) rows.validity = {};
    key_views_.push_back(key_view_of(rows, format_of(key.compared.type()), {}));
  }
  has_word_keys_ = keys_.size() == 1 && texts.empty();
  if (texts.empty()) return;
  upload_keys();
  int other_bits = 0;
  for (const key_view& each : key_views_) other_bits += packed_fields::bits_for(each);
  texts_.emplace(work_, texts, row_keys_, other_bits);
}

void grouping::upload_keys() {
  if (row_keys_.size != std::ssize(key_views_)) row_keys_ = upload_row_keys(work_, key_views_);
}

void grouping::choose_packing() {
  if (!has_word_keys_ && !texts_) packing_ = key_packing::observe(work_, plain_keys_, true);
  if (packing_) packed_keys_ = packing_->load(work_, plain_keys_);
}

// Samples and the ranges of keys each cost a wait, which is dearer than a small table with room for every
// row.
bool grouping::has_few_rows(const aggregation_list& aggregations) const {
  if (2 * rows_ >= most_listed_slots || texts_ || aggregations.needs_sample()) return false;
  const i64 bytes =
      layout_for_groups(rows_, rows_).capacity * (2 + aggregations.usual_planes()) * i64{sizeof(u64)};
  return bytes <= min(most_unsampled_bytes, work_.piece_bytes());
}

// Any key may be hot then. One allocation and one fill serve the table and all its planes.
void grouping::size_by_rows(aggregation_list& aggregations) {
  strategy_.emplace(group_estimate{{.groups = rows_, .has_hot_keys = true}}, rows_);
  aggregations.expect_usual_floats();
  constexpr i64 report_words = 256;
  const i64 table_words = hash_table_ref<>::words_for(strategy_->layout());
  const i64 planes = aggregations.usual_planes() + (finds_first_rows_ ? 1 : 0);
  pool_.reserve(report_words + table_words +
                (holds_words() ? planes * table_words : planes * rows_ + rows_ / 8));
}

// A numbered key is gathered from a row of its group. A table of words knows no row, and a dictionary's equal
// rows may differ in their indices, or in the sign of a zero.
bool grouping::needs_first_rows() const {
  return std::ranges::any_of(keys_, [&](const group_key& key) {
    return key.read_as == group_key::form::numbered &&
           (holds_words() || key.given.type().id() == type_id::dictionary);
  });
}

void grouping::take_samples(aggregation_list& aggregations, feedback& found) {
  backend& device = *work_.device();
  feedback::table_status* status = found.status_on_device();
  const bool has_few_words = packing_ && packing_->highest_word() < u64{least_slots};
  if (!has_few_words || rows_ > most_sampled_rows) upload_keys();
  if (texts_) {
    texts_->sample(&status->sample);
  } else if (!has_few_words) {
    device.run(key_sample_request{row_keys_, rows_, &status->sample});
  }
  if (!texts_ && rows_ > most_sampled_rows)
    device.run(
        each_bit<sample_runs>{sample_runs::samples, {row_keys_, rows_, &status->repeats, &status->has_fall}});
  aggregations.sample(device);
  found.download();

  const key_sample& sample = found.status.sample;
  const key_estimate estimate = has_few_words
                                    ? key_estimate{static_cast<i64>(packing_->highest_word() + 1), true}
                                    : estimate_keys(sample, rows_);
  strategy_.emplace(group_estimate{estimate, run_length_for(found.status.repeats)}, rows_);
  if (!has_few_words) strategy_->allow_for_long_tail(sample);
  if (texts_) texts_->expect(sample);
  if (has_word_keys_) strategy_->follow_sampled_words(sample);
  // Where neighbouring rows share small groups, slots that follow the rows keep all later steps in order.
  if (strategy_->has_small_groups() && !strategy_->layout().is_direct &&
      found.status.repeats >= sample_runs::samples / 4)
    has_word_keys_ = false;
  if (packing_) strategy_->follow_packed_words(packing_->highest_word());
  // Longer runs are as fast through the cache.
  if (!texts_ && rows_ > most_sampled_rows && found.status.has_fall == 0 && !strategy_->estimate().has_runs())
    follow_sorted_runs();
}

// It changes nothing unless all the keys ascend.
void grouping::follow_sorted_runs() {
  if (std::ranges::any_of(plain_keys_, is_boolean, &column::type)) return;
  call step = work_.part();
  const column starts = step.temporary(type_id::boolean, rows_);
  auto* on_device =
      data_of<group_findings>(step.hold(pool_.take(divide_up(sizeof(group_findings), sizeof(u64)))));
  step.device()->run(
      mark_runs{key_views_[0], row_keys_.slice(1, row_keys_.size - 1), data_of<u32>(starts), on_device});
  group_findings findings{};
  step.device()->download(&findings, on_device, sizeof findings);
  if ((findings.directions & group_findings::falling) != 0) return;

  const kept_rows runs = count_set_bits(work_, {first_row(starts)}, rows_);
  runs_ = runs.marks;
  table_.run_starts = {data_of<i64>(work_.hold(kept_row_numbers(work_, runs, rows_))), runs.count};
  has_word_keys_ = false;
  packing_.reset();
  finds_first_rows_ = kept_.is_present();
}

// An empty table, without the flaw that ended the last try.
void grouping::start_table(const feedback& found) {
  if (table_.is_by_run()) return;
  if (found.status.is_full == group_table::null_word_is_taken) {
    has_word_keys_ = false;
  } else if (found.status.is_full != 0 && !(texts_ && texts_->adapt(found.status.is_full))) {
    strategy_->grow();
  }
  if (!holds_words()) upload_keys();
  u32* is_full = &found.status_on_device()->is_full;
  if (table_words_) work_.device()->fill(is_full, 0, 3 * sizeof(u32));
  table_words_.reset();
  table_words_ = pool_.take(hash_table_ref<>::words_for(strategy_->layout()));
  table_.hashed = hash_table_ref<>::over(data_of<u64>(*table_words_), strategy_->layout());
  table_.hashed.is_full = is_full;
  if (texts_) texts_->start(table_.hashed);
  if (!holds_words() && strategy_->has_small_groups()) {
    claims_ = pool_.take(rows_ / 8 + 1);
    table_.claims = {first_row(*claims_), rows_};
  }
}

void grouping::run_first_passes(aggregation_list& aggregations, const feedback& found) {
  std::vector<column_job> jobs = aggregations.start(
      *work_.device(), pool_,
      {.rows = rows_, .slots = table_.slots(), .groups = strategy_->estimate().groups}, found.extents);
  const i64 leading_rows = kept_.is_present() ? rows_ : strategy_->rows_to_meet_groups();
  if (finds_first_rows_) {
    first_rows_.reset();
    first_rows_ = pool_.take(table_.slots());
    if (leading_rows == rows_) jobs.push_back(first_rows_job());
  }
  if (jobs.empty() && holds_words()) jobs.push_back({numbered_rows(rows_, {}), add_nothing{}});
  run_passes(jobs, {0, rows_});
  if (finds_first_rows_ && leading_rows != rows_) run_passes({first_rows_job()}, {0, leading_rows});
}

column_job grouping::first_rows_job() const {
  return {numbered_rows(rows_, kept_),
          keep_largest{sort_order<u64>({sizeof(u64)}, true), data_of<u64>(*first_rows_)}};
}

void grouping::run_passes(const std::vector<column_job>& jobs, row_range rows) const {
  for_each_part(rows, [&](const keyed_rows& part) { run_jobs(*work_.device(), part, jobs); });
}

// Passes insert words themselves. Other keys are inserted here, and their slots then stand for them.
void grouping::for_each_part(row_range rows, const std::function<void(const keyed_rows&)>& use) const {
  backend& device = *work_.device();
  const auto use_words = [&](row_range part, const word_keys& keys) {
    use({.rows = part,
         .keys = keys,
         .table = holds_words() ? group_table{table_.hashed} : group_table{},
         .slots = table_.slots(),
         .estimate = strategy_->estimate()});
  };
  if (has_word_keys_) return use_words(rows, {slice_of(key_views_[0].stored, rows), key_views_[0].order});

  // Text first gets places in the hash table, even where slots go by row.
  const i64 numbers = max(table_.slots(), texts_ ? table_.hashed.slots() : 0);
  const int bytes = packing_ ? bytes_for_word(packing_->highest_word()) : row_numbers::bytes_for(numbers);
  // A part that is partitioned goes through the whole table, so it should be no smaller.
  const i64 part_rows = max(part_bytes / bytes, packing_ ? table_.slots() : 0);
  const column words =
      allocate_column(work_.device(), data_type::opaque(bytes), min(rows.size(), part_rows), false);
  for (i64 first = rows.begin; first < rows.end; first += part_rows) {
    const row_range part{first, min(first + part_rows, rows.end)};
    if (packing_) {
      const pack_rows pack{
          .keys = *packed_keys_, .rows = part, .words = first_row(words), .word_bytes = bytes};
      if (bytes <= 4 && std::ranges::all_of(key_views_, is_small_integer_without_nulls)) {
        device.run(pack_small_rows{pack});
      } else {
        device.run(pack);
      }
    } else if (texts_) {
      texts_->insert(part, numbers_of(words));
      if (table_.is_by_row()) device.run(each<follow_claim>{part.size(), {table_, first, numbers_of(words)}});
    } else if (table_.is_by_run()) {
      device.run(each<number_run>{part.size(), {runs_, first, numbers_of(words)}});
    } else {
      device.run(each<insert_row_keys>{
          part.size(), {.table = table_, .keys = row_keys_, .first_row = first, .slots = numbers_of(words)}});
    }
    use_words(part, {{{first_row(words), 0, {}, part.size()}, bytes}, {{bytes}, false}});
  }
}

// It also downloads the feedback.
void grouping::list_groups(feedback& found) {
  call step = work_.part();
  backend& device = *step.device();
  const i64 size = table_.slots();
  const group_slots slots{.table = table_,
                          .first_rows = first_rows_ ? data_of<u64>(*first_rows_) : nullptr,
                          .lacks_first_row = &found.status_on_device()->lacks_first_row,
                          .is_filtered = kept_.is_present()};
  slots_.reset();
  if (size <= most_listed_slots && !table_.is_by_run()) {
    const column list = allocate_column(step.device(), type_id::int64, size, false);
    device.run(each_bit<list_group_slot>{
        size, {slots, data_of<i64>(list), &found.status_on_device()->listed_groups}});
    found.download();
    slots_ = list.slice(0, found.status.listed_groups);
    return;
  }
  const column marks = step.temporary(type_id::boolean, size);
  device.run(each_bit<mark_group_slot>{size, {slots, data_of<u32>(marks)}});
  auto* counts =
      data_of<counted_word>(step.temporary(data_type::opaque(sizeof(counted_word)), bit_count_words(size)));
  device.run(bit_counts_request{size, {first_row(marks)}, {}, counts});
  device.run(each<note_group_count>{1, {{counts}, size, &found.status_on_device()->marked_groups}});
  found.download();
  slots_ = kept_row_numbers(step, {{counts}, found.status.marked_groups}, size);
}

void grouping::run_later_passes(aggregation_list& aggregations) {
  if (const auto jobs = aggregations.scaling_jobs(work_.device(), pool_, *slots_); !jobs.empty())
    run_passes(jobs, {0, rows_});
  if (const auto jobs = aggregations.later_jobs(); !jobs.empty()) run_passes(jobs, {0, rows_});
}

}  // namespace colwarp::detail
