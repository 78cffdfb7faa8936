#include "colwarp/filter.hpp"

#include <optional>
#include <vector>

#include "colwarp/rows.hpp"
#include "core/gather_text.hpp"
#include "core/invoke.hpp"
#include "host_reference/filter.hpp"
#include "operations/filter/keep_rows.hpp"
#include "operations/filter/set_bits.hpp"

namespace colwarp {

using namespace detail;

namespace {

void check_mask(const column& mask, i64 rows) {
  const data_type type = mask.type().without_extension();
  if (type != type_id::boolean && type != type_id::int8 && type != type_id::uint8) {
    fail(error_kind::type, "filter", "mask is ", type, ", not bool, int8 or uint8");
  }
  require_rows("filter", "mask", mask.size(), rows);
}

output start_of(const output& out, i64 rows) {
  if (!out) return {};
  require_room_for_kept(out->size(), rows);
  return out->slice(0, rows);
}

struct kept_rows_and_text {
  kept_rows rows;
  std::vector<i64> text_bytes;  // of each column
};

// The totals lie right after the mask's words, so that one download brings them and the count.
kept_rows_and_text read_mask(call& work, const column& mask, const std::vector<column>& texts = {}) {
  constexpr i64 word_size = sizeof(counted_word) / sizeof(i64);
  const i64 words = bit_count_words(mask.size());
  const column memory = work.temporary(type_id::int64, words * word_size + std::ssize(texts));
  auto* marks = data_of<counted_word>(memory);
  auto* totals = reinterpret_cast<u64*>(marks + words);
  work.device()->run(mark_kept_request{work.plain(mask), !is_boolean(mask.type()), marks});
  if (!texts.empty()) work.device()->fill(totals, 0, std::ssize(texts) * i64{sizeof(u64)});
  for (const column& each : texts) work.device()->run(sum_kept_bytes{work.text(each), marks, totals++});

  std::vector<i64> read(word_size + texts.size());
  work.device()->download(read.data(), marks + words - 1, std::ssize(read) * i64{sizeof(i64)});
  const counted_word last{.bits = static_cast<u64>(read[0]), .ones_before = read[1]};
  return {kept_rows_of(marks, last), {read.begin() + word_size, read.end()}};
}

// Rows that have children follow their numbers.
column keep_by_number(call& work, const column& values, const kept_rows& kept) {
  call step = work.part();
  return step.reorder(values, kept_row_numbers(step, kept, values.size()));
}

column keep(call& work, const column& values, const kept_rows& kept, const output& out) {
  if (values.type().has_children()) return keep_by_number(work, values, kept);
  const column source = work.on_device(values);
  const column result = work.start_result(source.type(), kept.count, source.parts().validity != nullptr, out);
  work.device()->run(filter_request{.kept = kept,
                                    .source = rows_of(source),
                                    .row_bytes = source.type().row_bytes(),
                                    .booleans = is_boolean(source.type()) ? view_of(source).bits() : bitmap{},
                                    .out = first_row(result),
                                    .out_validity = validity_words(result)});
  return work.finish(result, out);
}

// One launch then moves them all, and it reads no more of the mask.
bool moves_all_by_number(const table& rows, const kept_rows& kept) {
  constexpr i64 most_rows_in_a_launch_time = 1 << 18;
  return rows.rows() <= most_rows_in_a_launch_time ? rows.size() > 2 : kept.are_few_of(rows.rows());
}

struct filter_operation {
  static constexpr std::string_view name = "filter";
  column values, mask;
  output out;

  void check(call& work) const {
    work.add_inputs({{"values", values}, {"mask", mask}});
    check_mask(mask, values.size());
    work.add_output("out", out, values.type());
  }

  column reference() const {
    const column result = reference::filter(values, mask);
    if (out) require_room_for_kept(out->size(), result.size());
    return result;
  }

  column run(call& work) const {
    const kept_rows kept = read_mask(work, mask).rows;
    return keep(work, values, kept, start_of(out, kept.count));
  }
};

struct filter_table_operation {
  static constexpr std::string_view name = "filter";
  table rows;
  column mask;

  void check(call& work) const {
    work.add_input({"mask", mask});
    work.add_table("rows", rows);
    check_mask(mask, rows[0].size());
  }

  table reference() const {
    return map_columns(rows, [&](const column& each) { return reference::filter(each, mask); });
  }

  table run(call& work) const { return keep_rows(work, rows, mask); }
};

}  // namespace

table detail::keep_rows(call& work, const table& rows, const column& mask) {
  std::vector<column> texts;
  for (const column& each : rows) {
    if (may_copy_text(each)) texts.push_back(work.on_device(each));
  }
  const kept_rows_and_text kept = read_mask(work, mask, texts);
  const auto goes_by_number = [&, all = moves_all_by_number(rows, kept.rows)](const column& each) {
    return !may_copy_text(each) && (all || each.type().has_children());
  };
  table numbered;
  for (const column& each : rows) {
    if (goes_by_number(each)) numbered.push_back(each);
  }
  std::optional<column> numbers;
  if (!numbered.empty() || !texts.empty()) {
    numbers = kept_row_numbers(work, kept.rows, mask.size());
    numbered = work.reorder(numbered, *numbers, call::spread::ascending);
  }
  std::size_t next_numbered = 0;
  std::size_t next_text = 0;
  return map_columns(rows, [&](const column& each) {
    if (goes_by_number(each)) return numbered[next_numbered++];
    if (!may_copy_text(each)) return keep(work, each, kept.rows, {});
    const std::size_t place = next_text++;
    return work.finish(
        gather_measured_text(work.device(), texts[place], {{view_of(*numbers)}}, kept.text_bytes[place]));
  });
}

column filter(const context& on, const column& values, const column& mask, const output& out) {
  return invoke(on, filter_operation{values, decode(on, mask), out});
}

table filter(const context& on, const table& rows, const column& mask) {
  return invoke(on, filter_table_operation{rows, decode(on, mask)});
}

}  // namespace colwarp
