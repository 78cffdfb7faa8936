#include "operations/join/match_list.hpp"

#include "colwarp/detail/result_rows.hpp"
#include "kernels/join/find_words.hpp"
#include "kernels/join/matches.hpp"
#include "operations/filter/set_bits.hpp"

namespace colwarp::detail {
namespace {

static_assert(shortest_stretch % list_found_rows::chunk_rows == 0);

column allocate_list(call& work, const data_type& type, i64 size, list_use use) {
  const auto allocate = [&] { return allocate_column(work.device(), type, size, false); };
  return use == list_use::result ? make_result_of(work.operation(), size, allocate) : allocate();
}

void write_list(call& work, const kept_rows& kept, const list_found_rows& job) {
  if (!kept.are_few_of(job.size)) return work.device()->run(job);
  work.device()->run(each<list_set_bits>{divide_up(job.size, 64), {job.kept, job.out_rows}});
  if (job.found.data != nullptr) work.device()->run(each<take_found_row>{kept.count, {job}});
}

}  // namespace

data_type row_number_type(list_use use, i64 rows) {
  return use == list_use::result ? type_id::int64 : type_for_numbers(rows);
}

match_list list_matches(call& work, const key_table& hashed, const probe_keys& wanted, list_use use,
                        const column& has_match) {
  const column found =
      allocate_column(work.device(), row_number_type(use, hashed.rows()), has_match.size(), false);
  const int stretch = hashed.search(work, wanted, data_of<u32>(has_match), numbers_of(found), true);
  return list_set_rows(work, has_match, found, use, stretch);
}

match_list list_set_rows(call& work, const column& bits, const column& found, list_use use,
                         int packed_stretch) {
  call step = work.part();
  const kept_rows kept = count_set_bits(step, {first_row(bits)}, bits.size());
  if (kept.count == bits.size()) return {std::nullopt, found};

  match_list list{allocate_list(step, row_number_type(use, bits.size()), kept.count, use),
                  allocate_list(step, found.type(), kept.count, use)};
  write_list(step, kept,
             {.bits = data_of<u32>(bits),
              .size = bits.size(),
              .kept = kept.marks,
              .out_rows = numbers_of(*list.rows),
              .found = numbers_of(found),
              .out_found = numbers_of(list.found),
              .packed_stretch = packed_stretch});
  return list;
}

std::optional<column> only_partners(call& work, const key_table& left, const match_list& right) {
  if (right.found.size() > left.rows()) return std::nullopt;
  call step = work.part();
  const column memory = step.temporary(type_id::uint64, left.rows() + 1);
  auto* partners = data_of<u64>(memory);
  auto* flag = reinterpret_cast<u32*>(partners + left.rows());
  step.device()->fill(partners, 0, packed_bytes(memory));
  step.device()->run(each<note_partner>{
      right.found.size(),
      {right.rows ? numbers_of(*right.rows) : row_numbers{}, numbers_of(right.found), partners, flag}});
  u32 has_several = 0;
  step.device()->download(&has_several, flag, sizeof has_several);
  if (has_several != 0) return std::nullopt;

  const column representatives = left.find(step, {left.keys()}, type_for_numbers(left.rows()));
  column found = allocate_column(step.device(), type_id::int64, left.rows(), true);
  step.device()->run(each_bit<read_partner>{
      left.rows(), {step.integers(representatives), partners, data_of<i64>(found), validity_words(found)}});
  return found;
}

match_list list_valid_rows(call& work, column found) {
  const column bits({.type = type_id::boolean,
                     .size = found.size(),
                     .values = found.parts().validity,
                     .where = found.where()});
  column_access::parts(found).validity = nullptr;
  column_access::parts(found).null_count = 0;
  return list_set_rows(work, bits, found, list_use::result);
}

column rows_where(call& work, const column& bits, bool wanted) {
  call step = work.part();
  const i64 size = bits.size();
  const column chosen = wanted ? bits : allocate_bits(step, size);
  if (!wanted)
    step.device()->run(
        each<copy_marks>{bitmap_words(size), {data_of<u32>(bits), ~u32{0}, data_of<u32>(chosen)}});
  const kept_rows kept = count_set_bits(step, {first_row(chosen)}, size);
  column rows = allocate_list(step, type_id::int64, kept.count, list_use::result);
  write_list(step, kept,
             {.bits = data_of<u32>(chosen), .size = size, .kept = kept.marks, .out_rows = numbers_of(rows)});
  return rows;
}

column every_row_number(call& work, i64 size) {
  column rows = allocate_list(work, type_id::int64, size, list_use::result);
  work.device()->run(count_up{{data_of<i64>(rows), size}});
  return rows;
}

column allocate_bits(call& work, i64 size) {
  return allocate_column(work.device(), type_id::boolean, size, false);
}

column no_marks(call& work, i64 size) {
  column marks = allocate_bits(work, size);
  work.device()->fill(first_row(marks), 0, bitmap_words(size) * i64{sizeof(u32)});
  return marks;
}

void mark_rows(call& work, const column& rows, const column& marks) {
  work.device()->run(each<mark_row>{rows.size(), {work.integers(rows), data_of<u32>(marks), marks.size()}});
}

column marks_of(call& work, const column& rows, i64 size) {
  column marks = no_marks(work, size);
  mark_rows(work, rows, marks);
  return marks;
}

column read_marks(call& work, const column& rows, const column& marks) {
  column bits = allocate_bits(work, rows.size());
  work.device()->run(
      each_bit<read_mark>{rows.size(), {work.integers(rows), {first_row(marks)}, data_of<u32>(bits)}});
  return bits;
}

column marks_of_equal_rows(call& work, const key_table& hashed, const column& marks) {
  return read_marks(work, hashed.find(work, {hashed.keys()}, type_for_numbers(hashed.rows())), marks);
}

}  // namespace colwarp::detail
