#include "operations/filter/set_bits.hpp"

namespace colwarp::detail {

kept_rows count_set_bits(call& work, bitmap bits, i64 size) {
  kept_rows kept;
  const column counts = work.temporary(data_type::opaque(sizeof(counted_word)), bit_count_words(size));
  work.device()->run(
      count_kept_request{{bits.bytes, bits.offset, {}, size}, false, data_of<counted_word>(counts), &kept});
  return kept;
}

column kept_row_numbers(call& work, const kept_rows& kept, i64 size) {
  column numbers = allocate_column(work.device(), type_id::int64, kept.count, false);
  if (kept.are_few_of(size)) {
    work.device()->run(each<list_set_bits>{divide_up(size, 64), {kept.marks, numbers_of(numbers)}});
  } else {
    work.device()->run(filter_request{.kept = kept,
                                      .source = {.stride = sizeof(i64), .size = size},
                                      .row_bytes = sizeof(i64),
                                      .out = first_row(numbers)});
  }
  return numbers;
}

column set_bit_numbers(call& work, bitmap bits, i64 size) {
  call step = work.part();
  return kept_row_numbers(step, count_set_bits(step, bits, size), size);
}

}  // namespace colwarp::detail
