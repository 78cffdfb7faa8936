// The interpreter of expressions: one precompiled kernel that runs any program in one pass over the rows.
//
// It is vectorised, as those of MonetDB/X100 and DuckDB are. A block takes a batch of rows, and runs each
// instruction on all of them before the next, so that decoding costs little for each row. Values between
// instructions stay in slots of shared storage.
//   1. The first instructions start the copies of the inputs to their slots, all at once, and wait for them.
//   2. The next ones compute, from slots to slots.
//   3. Each result is stored as soon as it is whole, and each failure that counts is reported.
// A program whose slots outgrow shared storage has them in global memory.
#pragma once

#include "kernels/collective/load.hpp"
#include "kernels/expression/basic_instructions.hpp"
#include "kernels/expression/heavy_instructions.hpp"
#include "kernels/expression/program.hpp"
#include "kernels/expression/text_instructions.hpp"
#include "kernels/expression/transfer_instructions.hpp"

namespace colwarp::detail::interpreter {

template <instruction_set Set>
struct interpret_program {
  static constexpr launch_shape shape = interpreter_shape(Set);
  static constexpr int batch_rows = shape.tile();
  static constexpr int serial_tile = 8192;
  static constexpr bool is_compute_bound = Set == instruction_set::basic;
  template <block B>
  using shared = sized_storage;

  device_program<Set> program;
  row_range rows;
  u8* spilled_slots = nullptr;  // for each block of the launch, or null

  int shared_bytes() const { return spilled_slots != nullptr ? sizeof(sized_storage) : program.slot_bytes; }

  template <block B>
  COLWARP_DEVICE void operator()(B block, sized_storage& storage) const {
    u8* slots = storage.at<u8>(0);
    if (Set == instruction_set::all && spilled_slots != nullptr)
      slots = spilled_slots + block.index() * program.slot_bytes;
    for (int done = 0; done < B::tile; done += batch_rows) {
      const i64 first = rows.begin + block.index() * B::tile + done;
      if (first >= rows.end) return;
      const batch<B, batch_rows> current{block, slots, first,
                                         static_cast<int>(min<i64>(batch_rows, rows.end - first))};
      COLWARP_LOOP
      for (int next = 0; next < program.size; ++next) run(current, program.code[next]);
    }
  }

 private:
  // The instruction is a copy, which no store to a slot can change.
  template <class Batch>
  COLWARP_DEVICE void run(const Batch& current, const instruction step) const {
    if (step.code == opcode::stage) read_later_batch(current, step);
    if (step.code < opcode::intersect) return run_transfer<Set>(current, step);
    if constexpr (Set >= instruction_set::text) {
      if (set_of(step.code) == instruction_set::text) return run_text(current, step, program.tables);
    }
    if constexpr (Set == instruction_set::all) {
      if (set_of(step.code) == instruction_set::all) return run_heavy(current, step, program.tables);
    }
    run_basic<Set>(current, step);
  }

  template <class Batch>
  COLWARP_DEVICE void read_later_batch(const Batch& current, const instruction& step) const {
    const column_view input{pointer_to<const u8>(step.address), 0, {}, rows.end};
    read_later_tile(current.block, input, step.bytes, {current.first, current.first + batch_rows},
                    input_lead_bytes);
  }
};

}  // namespace colwarp::detail::interpreter
