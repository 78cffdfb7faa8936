#pragma once

#include "core/call.hpp"
#include "operations/filter/set_bits.hpp"
#include "operations/text/launches.hpp"

namespace colwarp::detail {

// Gives slots to the rows of keys that include text; see kernels/text/insert.hpp. Its user samples the keys,
// and then starts a table and inserts the rows until a try leaves the table's `is_full` at 0.
class text_table {
 public:
  // Each text key comes in the same number of parts. It reads them for as long as `work` lasts. The other
  // keys take `other_bits` as packed_fields.
  text_table(call& work, const std::vector<std::vector<column>>& texts, row_keys others = {},
             int other_bits = 0);

  text_key key(int place) const { return keys_.texts[place]; }

  void sample(key_sample* on_device) const;
  void expect(const key_sample& sample);
  // `rows` is empty. Each slot that fills gets the word of a row_key there.
  void start(const hash_table_ref<>& rows);
  // It waits if strings are long.
  void insert(row_range rows, row_numbers slots) const;
  // Prepares the try after one that ended with this `is_full`. Returns false if only a larger table helps.
  bool adapt(u32 flaw);
  // Ends a try, and frees its memory.
  void stop() { fingerprints_.reset(); }

 private:
  enum class reach { packed, heads, tails };

  std::shared_ptr<backend> device_;
  std::vector<text_part> parts_;
  i64 rows_ = 0;
  mixed_keys keys_;
  i64 longest_packed_ = most_packed_bytes;  // of a string; below 0 if the keys never pack
  reach reach_ = reach::packed;
  std::optional<column> fingerprints_;
  fingerprint_table table_{};
};

// The numbers of a table's filled slots, in order, as int64. It waits.
column filled_slots(call& work, const hash_table_ref<>& table);

}  // namespace colwarp::detail
