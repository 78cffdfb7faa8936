#include "operations/group_by/staged_batches.hpp"

#include <algorithm>

#include "core/ranges_launches.hpp"
#include "operations/group_by/aggregation_list.hpp"

namespace colwarp::detail {
namespace {

i64 most_staged_bytes(const call& work) { return min(work.piece_bytes(), i64{16} << 20); }

// The first column with the same rows.
std::size_t source_of(const table& batch, std::size_t place) {
  std::size_t source = 0;
  while (source != place && !has_same_rows(batch[source], batch[place])) ++source;
  return source;
}

i64 chosen_text_bytes(const std::shared_ptr<backend>& device, const column& text, const row_choice& choice) {
  std::vector<column> held;
  const i64 size = choice.size();
  const i64 tiles = divide_up(size, range_job::shape.tile());
  const column scratch = allocate_column(device, type_id::int64, 2 * size + tiles + 1, false);
  const range_job job{.source = text_of(device, text, held),
                      .choice = choice,
                      .starts = numbers_of(scratch),
                      .lengths = numbers_of(scratch.slice(size, size)),
                      .tile_starts = data_of<i64>(scratch) + 2 * size};
  device->run(measure_ranges_request{job});
  i64 bytes = 0;
  device->download(&bytes, job.tile_starts + tiles, sizeof bytes);
  return bytes;
}

// Views and indices may repeat a long row, so their text is measured before it is copied.
std::optional<column> text_within(const std::shared_ptr<backend>& device, const column& rows,
                                  i64 most_bytes) {
  const bool is_encoded = rows.type().id() == type_id::dictionary;
  if (!is_encoded && layout_of(rows.type()) == layout_kind::offsets) return rows;
  const column& text = is_encoded ? rows.children()[0] : rows;
  row_choice choice = every_row(rows.size());
  if (is_encoded) {
    const column indices = own_rows(rows);
    const number_format format = format_of(indices.type());
    choice = {{view_of(indices), format.bytes, format.is_signed}};
  }
  if (chosen_text_bytes(device, text, choice) > most_bytes) return std::nullopt;
  return gather_text_as(device, text, choice, validity_of(rows).is_present(), large_form_of(text.type()));
}

// The size of the buffer is known without a wait, and does unless the rows are a slice of many more.
i64 spanned_bytes(backend& device, const column& text, i64 most_bytes) {
  const i64 buffer = text.children()[0].size();
  return buffer <= most_bytes && !text.where().is_host() ? buffer : item_range(device, text).size();
}

}  // namespace

std::optional<small_batch> small_batch::of(call& work, const table& batch) {
  const i64 most_bytes = most_staged_bytes(work) / 8;
  const i64 rows = batch.rows();
  if (rows == 0 || rows > most_bytes) return std::nullopt;
  small_batch small;
  for (std::size_t i = 0; i < batch.size(); ++i) {
    if (const std::size_t source = source_of(batch, i); source != i) {
      small.columns.push_back(column(small.columns[source]));
      continue;
    }
    const data_type& type = batch[i].type().value_type();
    if (!type.is_ordered()) return std::nullopt;
    small.bytes += rows * (type.is_text() ? i64{sizeof(i64)} : max<i64>(type.row_bytes(), 1));
    if (small.bytes > most_bytes) return std::nullopt;
    const std::shared_ptr<backend> device = backend_at(work, batch[i]);
    const std::optional<column> plain =
        type.is_text() ? text_within(device, batch[i], most_bytes) : decode_dictionary(device, batch[i]);
    if (!plain) return std::nullopt;
    if (type.is_text()) small.bytes += spanned_bytes(*device, *plain, most_bytes - small.bytes);
    small.columns.push_back(*plain);
  }
  return small.bytes <= most_bytes ? std::optional(std::move(small)) : std::nullopt;
}

i64 staged_batches::size_bytes() const {
  i64 bytes = 0;
  for (const staged_column& each : columns_) bytes += each.rows.size_bytes();
  return bytes;
}

bool staged_batches::has_layout_of(const table& batch) const {
  if (batch.size() != columns_.size()) return false;
  for (std::size_t i = 0; i < batch.size(); ++i) {
    const auto& [source, rows] = columns_[i];
    if (source == i ? large_form_of(batch[i].type()) != rows.type() : !has_same_rows(batch[i], batch[source]))
      return false;
  }
  return true;
}

bool staged_batches::has_room_for(const call& work, const small_batch& batch) const {
  i64 bytes = batch.bytes;
  for (const staged_column& each : columns_) bytes += each.rows.used_bytes();
  // Booleans count as no bytes there.
  return max(bytes, rows()) <= most_staged_bytes(work) && has_layout_of(batch.columns);
}

void staged_batches::append(call& work, const small_batch& batch) {
  const table& more = batch.columns;
  std::vector<staged_column> longer;
  if (has_layout_of(more)) longer = columns_;
  for (std::size_t i = longer.size(); i < more.size(); ++i)
    longer.push_back({source_of(more, i), {work.device(), more[i].type()}});
  for (std::size_t i = 0; i < more.size(); ++i) {
    if (longer[i].source == i) longer[i].rows = longer[i].rows.followed_by(work, more[i]);
  }
  columns_ = std::move(longer);
}

table staged_batches::columns() const {
  table staged;
  for (const staged_column& each : columns_) staged.push_back(columns_[each.source].rows.rows());
  return staged;
}

void staged_batches::clear() {
  for (staged_column& each : columns_) each.rows.clear();
}

}  // namespace colwarp::detail
