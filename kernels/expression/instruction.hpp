// The instructions that expressions are lowered to.
//
// An instruction works on every row of a batch. It reads and writes slots, which hold one of three things for
// each row: a word (a 64-bit integer or a float64), a wide value (a 128-bit integer, or where a text begins
// and ends) or one bit of a mask. Booleans, validity and failures are all masks, so arithmetic knows nothing
// of nulls, and must only be safe on the junk that lies under them.
#pragma once

#include "kernels/device/prelude.hpp"

namespace colwarp::detail::interpreter {

// Each set includes those before it, and has a kernel of its own. Rare instructions then take no registers
// from common ones.
enum class instruction_set { basic, text, all };

enum class opcode : u8 {
  // transfer_instructions.hpp
  stage,
  wait_for_staged,
  load_unsigned,
  load_signed,
  load_float32,
  load_mask,
  store,
  store_float,
  store_mask,
  report,

  // basic_instructions.hpp
  intersect,
  copy,
  select,
  add_integers,
  subtract_integers,
  multiply_integers,
  less_integers,
  equal_integers,
  equal_short_text,
  integer_to_float,
  add_floats,
  subtract_floats,
  multiply_floats,
  divide_floats,
  less_floats,
  equal_floats,
  copy_sign,
  floor,
  ceil,
  sqrt,
  round_to_float32,
  decode_float16,
  encode_float16,

  // text_instructions.hpp
  locate_text,
  less_texts,
  equal_texts,
  find_text,
  like,
  length,
  substring,

  // heavy_instructions.hpp
  widen,
  narrow,
  add_wide,
  subtract_wide,
  multiply_wide,
  divide_wide,
  less_wide,
  equal_wide,
  wide_to_float,
  float_to_wide,
  divide_integers,
  floor_divide_floats,
  power,
  exp,
  log,
  find_integer,
  find_float,
  calendar_field,
  wall_day,
  truncate,
};

COLWARP_DEVICE constexpr instruction_set set_of(opcode code) {
  if (code < opcode::locate_text) return instruction_set::basic;
  return code < opcode::widen ? instruction_set::text : instruction_set::all;
}

// What an instruction keeps of a quotient. `nearest` takes halves away from zero, and `remainder` goes with
// `down`.
enum class rounding : u8 { down, up, nearest, remainder };

// An operand is its slot's offset in bytes, or one of these.
inline constexpr u32 constant_operand = u32{1} << 31;  // the instruction's constant, or a mask of all rows
inline constexpr u32 text_operand = u32{1} << 30;  // above the number of one of the program's text sources
inline constexpr u32 negated_operand = 1;          // added to a mask

struct instruction {
  opcode code;
  u8 bytes = 8;   // of each value that it moves, or of the float type that it computes in
  i8 scale = 0;   // of the decimals that it converts
  u8 option = 0;  // a flag, a small number or an enumerator
  u32 out = 0;
  u32 failed = 0;  // the mask of the rows that have no result, if there can be any
  u32 operands[3] = {};
  u64 address = 0;  // of a column's row 0, or an offset into the program's tables
  bytes16 constant = {};
};

template <class T>
COLWARP_DEVICE T* pointer_to(u64 address) {
  return reinterpret_cast<T*>(address);
}

// The value of one row, which is junk if it has failed.
template <class T>
struct checked {
  T value;
  bool has_failed;
};

}  // namespace colwarp::detail::interpreter
