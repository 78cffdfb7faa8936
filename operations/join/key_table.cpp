#include "operations/join/key_table.hpp"

#include <algorithm>
#include <utility>

#include "kernels/join/find_words.hpp"

namespace colwarp::detail {
namespace {

// A large table has few slots, so that more of it stays in the caches. A small one has more, since a warp
// waits for its longest search.
constexpr i64 percent_full = 50;
constexpr i64 most_slots_per_row = 8;
constexpr i64 most_roomy_slots = 1 << 19;

// An array then takes no more memory than a hash table.
constexpr u64 most_direct_entries_per_row = 8;
constexpr u64 always_direct_entries = 1 << 16;

// A bitmap and its starts take a quarter of a byte for each word of the range. A longer one would miss the
// caches.
constexpr u64 most_ranked_words_per_search = 8;
constexpr u64 most_ranked_words_per_row = 64;
constexpr u64 most_ranked_words = 1 << 26;

// A larger filter would miss the caches as the table does.
constexpr i64 most_filtered_rows = 1 << 24;
constexpr i64 rows_per_filter_word = 2;

i64 join_capacity(i64 rows) {
  return max(rows * 100 / percent_full, min(most_slots_per_row * (rows + 1), most_roomy_slots));
}

bool is_text_key(const column& key) { return key.type().is_text(); }

// What had to be made is added to `held`.
wide_keys load_wide_keys(const std::shared_ptr<backend>& device, const table& keys,
                         std::vector<column>& held) {
  std::vector<text_view> texts;
  std::vector<key_view> others;
  for (const column& key : keys) {
    if (is_text_key(key)) {
      texts.push_back(text_of(device, key, held));
    } else {
      others.push_back(key_view_of(make_plain(device, key, false, held), format_of(key.type()), {}));
    }
  }
  const auto uploaded = [&]<class T>(const std::vector<T>& views) -> span<const T> {
    if (views.empty()) return {};
    return {data_of<T>(held.emplace_back(upload_records<T>(device, views))), std::ssize(views)};
  };
  return {.texts = uploaded(texts), .others = uploaded(others)};
}

}  // namespace

key_table::key_table(call& work, table keys, bool nulls_equal, i64 searches)
    : keys_(std::move(keys)), nulls_equal_(nulls_equal) {
  call step = work.part();
  if (std::ranges::none_of(keys_, is_text_key) && join_capacity(rows()) < no_row)
    packing_ = key_packing::observe(step, keys_, nulls_equal);
  if (packing_ && packing_->highest_word() > hashed_words::highest_word) packing_.reset();
  packing_ ? insert_words(step, searches) : insert_wide_rows(step);
}

// The flag shares the allocation and the fill of the table's first part.
template <class T>
T* key_table::zeros(call& work, i64 size) {
  const i64 bytes = round_up(size * i64{sizeof(T)}, sizeof(u32));
  const column& memory =
      memory_.emplace_back(allocate_column(work.device(), type_id::uint8, bytes + sizeof(u32), false));
  work.device()->fill(first_row(memory), 0, memory.size());
  if (has_duplicates_ == nullptr) has_duplicates_ = reinterpret_cast<u32*>(first_row(memory) + bytes);
  return data_of<T>(memory);
}

template <int SlotWords>
hash_table_ref<SlotWords> key_table::empty_slots(call& work) {
  using slots = hash_table_ref<SlotWords>;
  const hash_layout layout{.capacity = join_capacity(rows())};
  return slots::over(zeros<u64>(work, slots::words_for(layout)), layout);
}

template <class Table>
void key_table::fill(call& work, const packed_keys& words, const Table& empty) {
  table_ = empty;
  work.device()->run(each<insert_word<Table>>{rows(), {words, empty, has_duplicates_}});
}

void key_table::insert_words(call& work, i64 searches) {
  const packed_keys words = packing_->load(work, keys_);
  const u64 highest = packing_->highest_word();
  if (highest < max(most_direct_entries_per_row * rows(), always_direct_entries))
    return fill(work, words, direct_words{zeros<u32>(work, static_cast<i64>(highest) + 1)});
  if (highest <
      min(most_ranked_words_per_search * searches + most_ranked_words_per_row * rows(), most_ranked_words))
    return insert_ranked_words(work, words);

  bloom_filter filter;
  if (rows() <= most_filtered_rows) {
    filter.size = static_cast<u32>(rows() / rows_per_filter_word + 1);
    filter.words = zeros<u32>(work, filter.size);
  }
  fill(work, words, hashed_words{empty_slots<2>(work), filter});
}

void key_table::insert_ranked_words(call& work, const packed_keys& words) {
  const i64 size = bitmap_words(static_cast<i64>(packing_->highest_word()) + 1);
  u32* bits = zeros<u32>(work, size + 1);
  auto* starts = data_of<u32>(
      memory_.emplace_back(allocate_column(work.device(), type_id::uint32, size + rows(), false)));
  const ranked_words ranked{.bits = bits, .starts = starts, .rows = starts + size};
  fill(work, words, ranked);
  work.device()->run(allot_rows{.table = ranked, .size = size, .allotted = bits + size});
  work.device()->run(each<place_row>{rows(), {words, ranked}});
}

void key_table::insert_wide_rows(call& work) {
  const auto fill_wide = [&]<class Keys>(const Keys& inserted) {
    const wide_table<Keys> empty{empty_slots<1>(work), inserted};
    table_ = empty;
    work.device()->run(
        each<insert_wide_row<Keys>>{rows(), {empty, usable_rows(work, {keys_}), has_duplicates_}});
  };
  if (keys_.size() > 1 || !is_text_key(keys_[0]))
    return fill_wide(load_wide_keys(work.device(), keys_, memory_));
  const column fingerprints = allocate_column(work.device(), type_of<bytes16>(), rows(), false);
  memory_.push_back(fingerprints);
  fill_wide(lone_text{text_of(work.device(), keys_[0], memory_), data_of<bytes16>(fingerprints)});
}

bitmap key_table::usable_rows(call& work, const probe_keys& wanted) const {
  bitmap usable = wanted.usable;
  if (nulls_equal_) return usable;
  for (const column& key : wanted.columns) usable = work.intersect(usable, validity_of(key), key.size());
  return usable;
}

bool key_table::has_duplicates(call& work) const {
  u32 flag = 0;
  work.device()->download(&flag, has_duplicates_, sizeof flag);
  return flag != 0;
}

column key_table::find(call& work, const probe_keys& wanted, const data_type& type) const {
  column found = allocate_column(work.device(), type, wanted.columns.rows(), true);
  search(work, wanted, validity_words(found), numbers_of(found));
  return found;
}

int key_table::search(call& work, const probe_keys& wanted, u32* bits, row_numbers rows,
                      bool may_pack) const {
  call step = work.part();
  const i64 size = wanted.columns.rows();
  const int stretch = stretch_for(size);
  const found_rows out{.bits = bits, .rows = rows, .packed_stretch = may_pack && packing_ ? stretch : 1};

  const auto among_words = [&]<class Table>(const Table& words) {
    step.device()->run(find_words<Table>{.keys = packing_->load(step, wanted.columns, wanted.usable),
                                         .table = words,
                                         .out = out,
                                         .stretch = stretch});
  };
  const auto among_rows = [&]<class Keys>(const wide_table<Keys>& wide, const Keys& keys) {
    step.device()->run(each_bit<find_wide_row<Keys>>{
        size, {.table = wide, .keys = keys, .usable = usable_rows(step, wanted), .size = size, .out = out}});
  };
  std::vector<column> held;
  if (const auto* direct = std::get_if<direct_words>(&table_)) {
    among_words(*direct);
  } else if (const auto* ranked = std::get_if<ranked_words>(&table_)) {
    among_words(ranked_words{ranked->bits, ranked->starts, rows.data == nullptr ? nullptr : ranked->rows});
  } else if (const auto* hashed = std::get_if<hashed_words>(&table_)) {
    among_words(*hashed);
  } else if (const auto* texts = std::get_if<wide_table<lone_text>>(&table_)) {
    among_rows(*texts, lone_text{step.text(wanted.columns[0])});
  } else {
    among_rows(std::get<wide_table<wide_keys>>(table_), load_wide_keys(step.device(), wanted.columns, held));
  }
  return out.packed_stretch;
}

}  // namespace colwarp::detail
