// The instructions on masks and words that take only a few machine instructions for each row.
#pragma once

#include "kernels/expression/batch.hpp"
#include "kernels/expression/float_math.hpp"
#include "kernels/expression/integer_math.hpp"

namespace colwarp::detail::interpreter {

// Since its operands may be negated, this is all the logic that masks need.
template <class Batch>
COLWARP_DEVICE void intersect_masks(const Batch& rows, const instruction& step) {
  for (int run = 0; run < rows.runs(); ++run)
    rows.write_mask(step.out, run,
                    rows.read_mask(step.operands[0], run) & rows.read_mask(step.operands[1], run));
}

// The first operand where the third is set, and the second elsewhere.
template <class T, class Batch>
COLWARP_DEVICE void select_values(const Batch& rows, const instruction& step) {
  const operand<T> where_set = rows.template read<T>(step, 0);
  const operand<T> elsewhere = rows.template read<T>(step, 1);
  for (int run = 0; run < rows.runs(); ++run) {
    const auto marked = rows.read_mask(step.operands[2], run);
    rows.write_run(rows.template slot<T>(step.out), run, [&](int row, typename Batch::bits bit) {
      const T first = where_set[row];
      const T second = elsewhere[row];
      return (marked >> bit & 1) != 0 ? first : second;
    });
  }
}

// Compares the aligned views at `address` with the constant, which is the view of a string that lies in it.
template <class Batch>
COLWARP_DEVICE void find_short_text(const Batch& rows, const instruction& step) {
  const bytes16 wanted = step.constant;
  const auto bits = static_cast<int>(8 * (sizeof(i32) + static_cast<u32>(wanted.low)));
  const bytes16 used{bits >= 64 ? ~u64{0} : ~u64{0} >> (64 - bits), bits <= 64 ? 0 : ~u64{0} >> (128 - bits)};
  const bytes16* views = pointer_to<const bytes16>(step.address) + rows.first;
  compute<loop::unrolled>(rows, step, [&](int row) {
    const bytes16 view = views[min(row, rows.size - 1)];
    return (((view.low ^ wanted.low) & used.low) | ((view.high ^ wanted.high) & used.high)) == 0;
  });
}

template <instruction_set Set, class Batch>
COLWARP_DEVICE void run_basic(const Batch& rows, const instruction& step) {
  const bool is_wide = Set != instruction_set::basic && step.bytes == sizeof(u128);
  const auto unchanged = [](auto value) { return value; };
  switch (step.code) {
    case opcode::intersect: return intersect_masks(rows, step);
    case opcode::copy:
      return is_wide ? unary<u128>(rows, step, unchanged) : unary<u64>(rows, step, unchanged);
    case opcode::select: return is_wide ? select_values<u128>(rows, step) : select_values<u64>(rows, step);

    case opcode::add_integers: return binary<i64>(rows, step, [](i64 a, i64 b) { return checked_add(a, b); });
    case opcode::subtract_integers:
      return binary<i64>(rows, step, [](i64 a, i64 b) { return checked_subtract(a, b); });
    case opcode::multiply_integers:
      return binary<i64>(rows, step, [](i64 a, i64 b) { return checked_multiply(a, b); });
    case opcode::less_integers: return binary<i64>(rows, step, [](i64 a, i64 b) { return a < b; });
    case opcode::equal_integers: return binary<i64>(rows, step, [](i64 a, i64 b) { return a == b; });
    case opcode::equal_short_text: return find_short_text(rows, step);
    case opcode::integer_to_float:
      return unary<i64>(rows, step, [](i64 a) { return static_cast<double>(a); });

    case opcode::add_floats: return binary<double>(rows, step, [](double x, double y) { return x + y; });
    case opcode::subtract_floats: return binary<double>(rows, step, [](double x, double y) { return x - y; });
    case opcode::multiply_floats: return binary<double>(rows, step, [](double x, double y) { return x * y; });
    case opcode::divide_floats: return binary<double>(rows, step, [](double x, double y) { return x / y; });
    case opcode::less_floats:
      return binary<double>(rows, step, [](double x, double y) { return is_less_float(x, y); });
    case opcode::equal_floats:
      return binary<double>(rows, step, [](double x, double y) { return is_equal_float(x, y); });
    case opcode::copy_sign:
      return binary<double>(rows, step, [](double x, double y) { return copy_sign(x, y); });
    case opcode::floor: return unary<double>(rows, step, [](double x) { return COLWARP_MATH(floor)(x); });
    case opcode::ceil: return unary<double>(rows, step, [](double x) { return COLWARP_MATH(ceil)(x); });
    case opcode::sqrt:
      return unary<double, loop::rolled>(rows, step, [](double x) { return COLWARP_MATH(sqrt)(x); });

    // Floats of every width are held as float64. It has more than twice the bits of float32, so to round
    // twice gives float32's own + - * / and square root.
    case opcode::round_to_float32:
      return unary<double>(rows, step, [](double x) { return nearest_float32(x); });
    case opcode::decode_float16: {
      const float_reader<u16> decode(number_format{.mantissa_bits = step.option});
      return unary<u64, loop::rolled>(rows, step, [&](u64 bits) { return decode(static_cast<u16>(bits)); });
    }
    default:
      return unary<double, loop::rolled>(rows, step,
                                         [&](double x) { return encode_float16(x, step.option); });
  }
}

}  // namespace colwarp::detail::interpreter
