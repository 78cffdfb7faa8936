// The table of a join. It maps keys to one of the rows that have them, the key's representative. Which row
// that is may differ from run to run, so results must not depend on it.
#pragma once

#include <variant>

#include "kernels/join/wide_keys.hpp"
#include "kernels/join/word_tables.hpp"
#include "operations/keys/key_packing.hpp"

namespace colwarp::detail {

// Keys to search for, on the device and of the types of the table's, but for the layout of text.
struct probe_keys {
  table columns;
  bitmap usable = {};  // other rows match nothing
};

// It owns its memory, so it may outlive a call, and any number of calls may search it at once.
class key_table {
 public:
  // The keys are on the device, and each is text or primitive; see alike_keys. They must not change while
  // the table is in use. It waits if none is text. The more rows are sure to be searched for, the more memory
  // it may take to find them.
  key_table(call& work, table keys, bool nulls_equal, i64 searches = 0);

  const table& keys() const { return keys_; }
  i64 rows() const { return keys_.rows(); }
  // All but the keys.
  const std::vector<column>& memory() const { return memory_; }
  // Waits.
  bool has_duplicates(call& work) const;

  // For each row the representative of its keys, as int32 or int64, or null.
  column find(call& work, const probe_keys& wanted, const data_type& type) const;
  // The general form. It may pack `rows`, and returns their packed_stretch; see found_rows.
  int search(call& work, const probe_keys& wanted, u32* bits, row_numbers rows = {},
             bool may_pack = false) const;

 private:
  template <class T>
  T* zeros(call& work, i64 size);
  template <int SlotWords>
  hash_table_ref<SlotWords> empty_slots(call& work);
  template <class Table>
  void fill(call& work, const packed_keys& words, const Table& empty);
  void insert_words(call& work, i64 searches);
  void insert_ranked_words(call& work, const packed_keys& words);
  void insert_wide_rows(call& work);
  bitmap usable_rows(call& work, const probe_keys& wanted) const;

  table keys_;
  bool nulls_equal_;
  std::vector<column> memory_;
  u32* has_duplicates_ = nullptr;
  std::optional<key_packing> packing_;
  std::variant<direct_words, ranked_words, hashed_words, wide_table<lone_text>, wide_table<wide_keys>> table_;
};

}  // namespace colwarp::detail
