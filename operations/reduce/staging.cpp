#include "operations/reduce/staging.hpp"

#include <algorithm>
#include <cstring>

#include "core/host/streaming_copy.hpp"
#include "operations/aggregate/values.hpp"
#include "operations/reduce/selection.hpp"

namespace colwarp::detail {

staging::~staging() {
  if (buffers_[0].memory == nullptr) return;
  wait_quietly(*device_);
  device_->deallocate_mapped(buffers_[0].memory);
}

bool staging::entry::try_append(const entry& next) {
  const bool is_alike = !is_launched && target == next.target && retracting == next.retracting &&
                        reducer.format.bytes != 0 && !rows.validity.is_present() &&
                        !next.rows.validity.is_present();
  if (!is_alike || rows.size >= 4 * piece_rows ||
      rows.data<u8>() + rows.size * reducer.format.bytes != next.rows.values)
    return false;
  rows.size += next.rows.size;
  return true;
}

void staging::add_from_host(const std::shared_ptr<accumulator_state>& target, const column_view& rows,
                            bool retracting) {
  const reduction reducer = target->reducer();
  const bool is_read_by_host = device_->where().is_host();
  device_->require_live_runtime();
  const std::lock_guard lock(mutex_);
  for (i64 first = 0; first < rows.size; first += piece_rows) {
    column_view piece = rows.slice({first, min(first + piece_rows, rows.size)});
    const i64 value_bytes = piece.size * reducer.format.bytes;
    staging_buffer& current = buffer_with_room(value_bytes + 2 * (piece.size / 8 + 2 + 64));

    const auto put = [&](const u8* bytes, i64 count) {
      u8* place = current.memory->bytes.data() + current.bytes_used;
      current.bytes_used += round_up(count, 64);
      if (is_read_by_host) {
        std::memcpy(place, bytes, count);
      } else {
        streaming_copy(place, bytes, count);
      }
      return place;
    };
    const auto put_bits = [&](bitmap bits) {
      return bitmap{put(bits.bytes + bits.offset / 8, divide_up(bits.offset % 8 + piece.size, 8)),
                    bits.offset % 8};
    };
    if (piece.validity.is_present()) piece.validity = put_bits(piece.validity);
    const bitmap values =
        reducer.format.bytes == 0
            ? put_bits(piece.bits())
            : bitmap{put(static_cast<const u8*>(piece.values) + piece.offset * reducer.format.bytes,
                         value_bytes)};
    const entry added{
        target, reducer, {values.bytes, values.offset, piece.validity, piece.size}, retracting, false};
    if (!current.entries.empty() && current.entries.back().try_append(added)) continue;
    current.entries.push_back(added);
    ++target->batches_in_flight;
  }
}

void staging::add_from_device(const std::shared_ptr<accumulator_state>& target, const column_view& rows,
                              bool retracting) {
  const reduction reducer = target->reducer();
  const std::lock_guard lock(mutex_);
  staging_buffer& current = buffer_with_room(0);
  device_->run(reduce_request{reducer, {rows, &current.memory->partials[current.entries.size()]}});
  current.entries.push_back({target, reducer, rows, retracting, true});
  ++target->batches_in_flight;
}

void staging::add_summary(accumulator_state& target, const summary& later, bool retracting) {
  const std::lock_guard lock(mutex_);
  // Only a choice of row depends on the order of the batches.
  if (target.reducer().kind() == reduction::method::arg_select) settle(target);
  require_countable(target.total, later, retracting);
  if (selects_by_key(target.aggregate, target.input)) return absorb_selection(target, later);
  absorb(target.reducer(), target.total, later, retracting);
}

accumulator_state staging::settled(const accumulator_state& target) {
  const std::lock_guard lock(mutex_);
  settle(target);
  return target;
}

i64 staging::held_bytes(const accumulator_state& target) {
  const std::lock_guard lock(mutex_);
  return std::ssize(target.total.selected_bytes) + std::ssize(target.total.categories);
}

staging::staging_buffer& staging::buffer_with_room(i64 bytes) {
  if (buffers_[0].memory == nullptr) {
    for (staging_buffer& each : buffers_) each.entries.reserve(buffer_batches);
    auto* memory = static_cast<buffer_memory*>(
        device_->allocate_mapped(std::ssize(buffers_) * i64{sizeof(buffer_memory)}));
    for (staging_buffer& each : buffers_) each.memory = memory++;
  }
  staging_buffer& full = buffers_[current_];
  if (full.bytes_used + bytes <= buffer_bytes && std::ssize(full.entries) < buffer_batches) return full;
  launch(full);
  full.ended = device_->record();

  staging_buffer& oldest = buffers_[(current_ + 1) % buffers_.size()];
  if (oldest.ended) oldest.ended->wait();
  absorb_partials(oldest);
  current_ = (current_ + 1) % buffers_.size();
  return oldest;
}

void staging::launch(staging_buffer& loaded) {
  std::vector<entry>& entries = loaded.entries;
  batch* list = loaded.memory->launch_lists.data() + std::ranges::count(entries, true, &entry::is_launched);
  for (std::size_t first = 0; first < entries.size(); ++first) {
    if (entries[first].is_launched) continue;
    const reduction reducer = entries[first].reducer;
    const auto goes_now = [&](const entry& each) { return !each.is_launched && each.reducer == reducer; };
    i64 count = 0;
    for (std::size_t i = first; i < entries.size(); ++i) {
      if (goes_now(entries[i])) list[count++] = {entries[i].rows, &loaded.memory->partials[i]};
    }
    device_->run(reduce_request{.reducer = reducer, .batches = {list, count}});
    for (entry& each : entries) each.is_launched = each.is_launched || goes_now(each);
    list += count;
  }
}

void staging::absorb_partials(staging_buffer& finished) {
  const partial_slot* partial = finished.memory->partials.data();
  for (const entry& each : finished.entries) {
    absorb(each.reducer, each.target->total, summary_of(each.reducer, *partial++, each.rows.size),
           each.retracting);
    --each.target->batches_in_flight;
  }
  finished.entries.clear();
  finished.bytes_used = 0;
  finished.ended.reset();
}

void staging::settle(const accumulator_state& target) {
  if (target.batches_in_flight == 0) return;
  launch(buffers_[current_]);
  device_->wait();
  for (std::size_t age = 1; age <= buffers_.size(); ++age)
    absorb_partials(buffers_[(current_ + age) % buffers_.size()]);
}

}  // namespace colwarp::detail
