// A program as the interpreter reads it, and the interpreter's tuning.
#pragma once

#include "kernels/collective/column_view.hpp"
#include "kernels/collective/text.hpp"
#include "kernels/expression/calendar.hpp"
#include "kernels/expression/instruction.hpp"

namespace colwarp::detail::interpreter {

// The tile is the batch. Wide slots are twice the size, so the sets that have them take half the rows.
COLWARP_DEVICE constexpr launch_shape interpreter_shape(instruction_set set) {
  if (set == instruction_set::basic) return {.threads = 128, .items = 8, .min_resident = 8};
  return {.threads = 128,
          .items = 4,
          .min_resident = set == instruction_set::text ? 8 : 6,
          .copies_in_bulk = true};
}

// What is loaded of each row before anything is computed. Later inputs are loaded where they are used, and so
// hold no slot until then.
inline constexpr int most_early_words = 6;
inline constexpr int most_early_masks = 16;
// How far each staged input is read ahead. Several inputs and the results share the cache.
inline constexpr int input_lead_bytes = 256 << 10;
// With larger slots, too few blocks would share a multiprocessor.
inline constexpr int most_shared_slot_bytes = 72 * 1024;
// The slots in global memory of all the blocks of one launch, unless one block needs more.
inline constexpr i64 most_spilled_bytes = i64{256} << 20;

// A column, a dictionary or a literal: its indices count up, are stored, or stay the same.
struct text_source {
  text_view entries;
  integer_column indices;

  // A null is empty.
  COLWARP_DEVICE text operator[](i64 row) const {
    if (!indices.rows.validity[row]) return {};
    return entries[static_cast<i64>(indices.stored(row))];
  }
};

// What instructions refer to that does not fit in them.
struct program_tables {
  const text_source* texts = nullptr;
  const u8* bytes = nullptr;

  template <class T>
  COLWARP_DEVICE const T* at(u64 offset) const {
    return reinterpret_cast<const T*>(bytes + offset);
  }
};

// The table of an instruction that reads the calendar.
struct calendar_job {
  tick unit;
  calendar_field field = {};
  truncation_step step = {};
  i64 zone = -1;  // the offset of its table, if there is a zone
};

// With the smaller sets, the instructions travel with the launch. That saves a small call an upload, and they
// are decoded faster. A longer program takes the last set, and is uploaded.
inline constexpr int most_inline_instructions = 48;

struct inline_code {
  instruction steps[most_inline_instructions];

  COLWARP_DEVICE const instruction& operator[](int index) const { return steps[index]; }
};

template <instruction_set Set>
using program_code = choose<Set == instruction_set::all, const instruction*, inline_code>;

template <instruction_set Set>
struct device_program {
  program_code<Set> code;
  int size;
  int slot_bytes;
  program_tables tables;
};

struct interpreter_job {
  span<const instruction> code;  // on the host
  instruction_set set;           // whose batch the slots are sized for
  int slot_bytes;
  bool spills;  // its slots to global memory, which only the last set can
  i64 room_for_spills;
  program_tables tables;
  i64 rows;

  template <instruction_set Set>
  device_program<Set> with_code(const program_code<Set>& placed) const {
    return {.code = placed, .size = static_cast<int>(code.size), .slot_bytes = slot_bytes, .tables = tables};
  }
};

}  // namespace colwarp::detail::interpreter
