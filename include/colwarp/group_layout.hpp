#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "colwarp/detail/export.hpp"

namespace colwarp {

// The bytes of a table that a query engine aggregates into, laid out as HeavyDB does. A key starts as the
// signed maximum of its width, a slot as its initial value, and padding as zero.
class COLWARP_API group_layout {
 public:
  enum class form { row_wise, keyless, columnar };

  // A key or a slot: where it lies for entry 0, and what it starts as.
  struct field {
    std::int64_t offset;
    int width;
    std::int64_t initial;
  };

  // Each entry is its keys (all 4 or all 8 bytes wide), padding to 8 bytes, and one word for each initial
  // value.
  static group_layout row_wise(std::int64_t entries, int key_count, int key_width,
                               const std::vector<std::int64_t>& initial_values);
  // `lanes` rows of words for each entry.
  static group_layout keyless(std::int64_t entries, std::int64_t lanes,
                              const std::vector<std::int64_t>& initial_values);
  // Key columns (1, 2, 4 or 8 bytes wide), each padded to 8 bytes, and then slot columns (also 0 bytes wide),
  // each starting at a multiple of 8 if `padded`. A slot column takes the next initial value, unless its
  // width is 0.
  static group_layout columnar(std::int64_t entries, const std::vector<int>& key_widths,
                               const std::vector<int>& slot_widths,
                               const std::vector<std::int64_t>& initial_values, bool padded = true);

  form kind() const { return kind_; }
  std::int64_t entries() const { return entries_; }
  std::int64_t lanes() const { return lanes_; }
  const std::vector<field>& keys() const { return keys_; }
  const std::vector<field>& slots() const { return slots_; }
  std::int64_t size_bytes() const { return size_bytes_; }
  // 0 for a columnar layout.
  std::int64_t row_bytes() const { return row_bytes_; }

  std::int64_t key_offset(int key, std::int64_t entry = 0) const;
  // Nothing for a slot of width 0.
  std::optional<std::int64_t> slot_offset(int slot, std::int64_t entry = 0, std::int64_t lane = 0) const;

 private:
  group_layout(form kind, std::int64_t entries, std::int64_t lanes);
  void add_row_words(const std::vector<std::int64_t>& initial_values);
  std::int64_t offset_of(const field& place, std::int64_t entry, std::int64_t lane) const;

  form kind_;
  std::int64_t entries_;
  std::int64_t lanes_;
  std::int64_t row_bytes_ = 0;
  std::int64_t size_bytes_ = 0;
  std::vector<field> keys_;
  std::vector<field> slots_;
};

}  // namespace colwarp
