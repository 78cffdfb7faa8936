// The instructions that read text. No text is copied: a computed one is a part of an input or a literal, and
// its slot holds the addresses at which it begins and ends.
#pragma once

#include "kernels/collective/partition_point.hpp"
#include "kernels/expression/batch.hpp"
#include "kernels/expression/code_points.hpp"
#include "kernels/expression/like.hpp"
#include "kernels/expression/program.hpp"

namespace colwarp::detail::interpreter {

// The beginning is the low half.
COLWARP_DEVICE u128 bounds_of(const text& string, u64 origin = 0) {
  const u64 begin = address_of(string.bytes) - origin;
  return u128{begin + string.size} << 64 | begin;
}

// Negative, zero or positive, by unsigned bytes.
COLWARP_DEVICE int compare_texts(const text& a, const text& b) {
  const i64 common = min(a.size, b.size);
  COLWARP_LOOP
  for (i64 at = 0; at < common; at += 8) {
    const int count = static_cast<int>(min<i64>(common - at, 8));
    u64 left = a.load(at, count);
    u64 right = b.load(at, count);
    if (left == right) continue;
    COLWARP_LOOP
    for (; static_cast<u8>(left ^ right) == 0; left >>= 8) right >>= 8;
    return static_cast<u8>(left) - static_cast<u8>(right);
  }
  return a.size < b.size ? -1 : a.size == b.size ? 0 : 1;
}

COLWARP_DEVICE bool is_among(const text& string, const text_view& sorted) {
  bool is_found = false;
  partition_point(i64{0}, sorted.size, [&](i64 entry) {
    const int order = compare_texts(sorted[entry], string);
    is_found = is_found || order == 0;
    return order < 0;
  });
  return is_found;
}

// A thread takes its rows in turn, and would wait for memory twice at each.
template <class Batch>
COLWARP_DEVICE void read_text_ahead(const Batch& rows, const text_source& source) {
  constexpr i64 most_bytes = 1 << 16;
  const text_view& column = source.entries;
  const bool is_one_stretch =
      !column.has_views() && source.indices.rows.values == nullptr && source.indices.step == 1;
  if (rows.block.thread() != Batch::threads - 1 || !is_one_stretch) return;
  const auto first = static_cast<i64>(source.indices.stored(rows.first));
  rows.block.read_ahead(static_cast<const u8*>(column.rows) + first * column.row_bytes,
                        rows.size * column.row_bytes);
  const i64 begin = column.offset(first), end = column.offset(first + rows.size);
  rows.block.read_ahead(column.bytes.data + begin, static_cast<int>(min(end - begin, most_bytes)));
}

// A thread searches its rows that pass the screen last, so that a warp's few such rows go together.
template <class Batch, class TextAt>
COLWARP_DEVICE void run_like(const Batch& rows, const instruction& step, like_pattern pattern,
                             TextAt text_at) {
  using bits = typename Batch::bits;
  for (int run = 0; run < rows.runs(); ++run) {
    bits matches = 0;
    COLWARP_LOOP
    for (int item = 0; item < rows.rows_in(run); ++item)
      matches |= bits{pattern.screen(text_at(rows.row(run, item)))} << item;
    COLWARP_LOOP
    for (bits open = pattern.needs_search() ? matches : 0; open != 0; open &= open - 1) {
      const int item = rows.block.count_ones(~open & (open - 1));
      if (!pattern.search(text_at(rows.row(run, item)))) matches ^= bits{1} << item;
    }
    rows.write_mask(step.out, run, matches);
  }
}

// For length and substring, `option` says that the text is binary.
template <class Batch>
COLWARP_DEVICE void run_text(const Batch& rows, const instruction& step, const program_tables& tables) {
  const auto text_at = [&](u32 place, int row) -> text {
    if ((place & text_operand) != 0) return tables.texts[place - text_operand][rows.first + row];
    const u128 bounds = rows.template slot<u128>(place)[row];
    const auto begin = static_cast<u64>(bounds);
    const span<const u8> own{pointer_to<const u8>(begin),
                             static_cast<i64>(static_cast<u64>(bounds >> 64) - begin)};
    return {own.data, own.size, own};
  };
  const auto each_text = [&](auto function) {
    compute<loop::rolled>(rows, step, [&](int row) { return function(text_at(step.operands[0], row), row); });
  };
  switch (step.code) {
    case opcode::locate_text:
      return each_text([&](const text& string, int) { return bounds_of(string, step.address); });
    case opcode::less_texts:
    case opcode::equal_texts:
      return each_text([&](const text& left, int row) {
        const text right = text_at(step.operands[1], row);
        const bool wants_equal = step.code == opcode::equal_texts;
        if (wants_equal && left.size != right.size) return false;
        const int order = compare_texts(left, right);
        return wants_equal ? order == 0 : order < 0;
      });
    case opcode::find_text:
      return each_text(
          [&](const text& string, int) { return is_among(string, *tables.at<text_view>(step.address)); });
    case opcode::like: {
      const like_pattern pattern{tables.at<u32>(step.address)};
      const u32 place = step.operands[0];
      if (pattern.needs_search() && (place & text_operand) != 0)
        read_text_ahead(rows, tables.texts[place - text_operand]);
      return run_like(rows, step, pattern, [&](int row) { return text_at(place, row); });
    }
    case opcode::length:
      return each_text([&](const text& string, int) { return text_length(string, step.option != 0); });
    default:
      return each_text([&](const text& string, int) {
        const auto start = static_cast<i64>(step.constant.low);
        return bounds_of(substring(string, start, static_cast<i64>(step.constant.high), step.option != 0));
      });
  }
}

}  // namespace colwarp::detail::interpreter
