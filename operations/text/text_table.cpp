#include "operations/text/text_table.hpp"

namespace colwarp::detail {
namespace {

// Bounds the scratch for tails, which is 16 bytes a row.
constexpr i64 most_rows_with_tails = i64{1} << 20;

row_numbers numbers_from(row_numbers numbers, i64 first) {
  return {static_cast<u8*>(numbers.data) + first * numbers.bytes, numbers.bytes};
}

}  // namespace

text_table::text_table(call& work, const std::vector<std::vector<column>>& texts, row_keys others,
                       int other_bits)
    : device_(work.device()) {
  for (const std::vector<column>& key : texts) {
    rows_ = 0;
    for (const column& part : key) {
      parts_.push_back({work.text(part), rows_});
      if (part.parts().null_count == 0) parts_.back().rows.validity = {};
      rows_ += part.size();
    }
  }
  const column uploaded = work.temporary(data_type::opaque(sizeof(text_part)), std::ssize(parts_));
  device_->upload(first_row(uploaded), parts_.data(), packed_bytes(uploaded));
  keys_ = {.texts = {.parts = data_of<text_part>(uploaded),
                     .count = static_cast<int>(texts.size()),
                     .parts_of_each = static_cast<int>(texts[0].size())},
           .others = others};
  if (keys_.is_lone_text()) return;
  const int bits = (packed_fields::most_bits - other_bits) / keys_.texts.count - packed_fields::length_bits;
  longest_packed_ =
      bits < 0 || keys_.texts.parts_of_each != 1 ? -1 : min(bits / 8, int{packed_fields::longest_text});
}

void text_table::sample(key_sample* on_device) const {
  device_->run(text_sample_request{keys_, rows_, on_device});
}

void text_table::expect(const key_sample& sample) {
  const auto longest = static_cast<i64>(sample.highest_word);
  reach_ = longest > head_bytes ? reach::tails : longest > longest_packed_ ? reach::heads : reach::packed;
}

bool text_table::adapt(u32 flaw) {
  switch (flaw) {
    case fingerprint_table::has_collision: ++keys_.seed; return true;
    case fingerprint_table::needs_heads: reach_ = reach::heads; return true;
    case fingerprint_table::needs_tails: reach_ = reach::tails; return true;
    default: return false;
  }
}

void text_table::start(const hash_table_ref<>& rows) {
  stop();
  fingerprints_ = allocate_column(device_, data_type::opaque(sizeof(bytes16)), rows.capacity, false);
  device_->fill(first_row(*fingerprints_), 0, rows.capacity * i64{sizeof(bytes16)});
  table_ = {.hashed = {.words = data_of<u64>(*fingerprints_),
                       .capacity = rows.capacity,
                       .most_probes = rows.most_probes,
                       .is_full = rows.is_full},
            .rows = rows.words};
}

void text_table::insert(row_range rows, row_numbers slots) const {
  if (reach_ == reach::packed && !keys_.is_lone_text()) {
    return device_->run(each<insert_short_keys>{
        rows.size(), {table_, keys_, static_cast<int>(longest_packed_), rows.begin, slots}});
  }
  if (reach_ == reach::packed) {
    for (const text_part& part : parts_) {
      const row_range own{max(rows.begin, part.first_row), min(rows.end, part.first_row + part.rows.size)};
      if (own.size() <= 0) continue;
      device_->run(each<insert_short_text>{own.size(),
                                           {.table = table_,
                                            .part = part,
                                            .first = own.begin - part.first_row,
                                            .slots = numbers_from(slots, own.begin - rows.begin)}});
    }
    return;
  }

  const bool has_tails = reach_ == reach::tails;
  const i64 at_once = has_tails ? min(rows.size(), most_rows_with_tails) : rows.size();
  const column tail_hashes = allocate_column(device_, type_id::uint64, has_tails ? at_once : 0, false);
  for (i64 first = rows.begin; first < rows.end; first += at_once) {
    device_->run(insert_mixed_request{{.table = table_,
                                       .keys = keys_,
                                       .first_row = first,
                                       .slots = numbers_from(slots, first - rows.begin),
                                       .tail_hashes = has_tails ? data_of<u64>(tail_hashes) : nullptr},
                                      min(at_once, rows.end - first)});
  }
}

column filled_slots(call& work, const hash_table_ref<>& table) {
  call step = work.part();
  const i64 size = table.slots();
  const column filled = step.temporary(type_id::boolean, size);
  step.device()->run(each_bit<mark_filled_slot>{size, {table, data_of<u32>(filled)}});
  return set_bit_numbers(step, {first_row(filled)}, size);
}

}  // namespace colwarp::detail
