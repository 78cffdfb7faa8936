#include "operations/expression/lowering/program_builder.hpp"

#include <algorithm>

#include "operations/expression/launches.hpp"

namespace colwarp::detail::interpreter {
namespace {

void read_mask_at(program_step& step, int place, mask rows) {
  step.reads[place] = rows.value;
  step.code.operands[place] =
      (rows.value == no_value_number ? constant_operand : 0) + (rows.is_negated ? negated_operand : 0);
}

}  // namespace

// Returns its value's number.
int program_builder::add_step(program_step step, std::initializer_list<term> operands) {
  int place = 0;
  for (term each : operands) {
    // An instruction has room for one constant.
    if (each.is_constant() && step.code.operands[0] == constant_operand)
      each = compute(each.kind, {.code = opcode::copy, .bytes = each.bytes()}, {each});
    if (each.is_constant()) {
      step.code.operands[place] = constant_operand;
      step.code.constant = bit_cast<bytes16>(each.constant);
    } else if (each.text_source >= 0) {
      step.code.operands[place] = text_operand + each.text_source;
    }
    step.reads[place++] = each.value;
  }
  steps_.push_back(step);
  return 2 * static_cast<int>(steps_.size() - 1);
}

term program_builder::compute(slot_kind kind, const instruction& code, std::initializer_list<term> operands) {
  return {.kind = kind, .value = add_step({.code = code, .out = kind}, operands)};
}

fallible_term program_builder::try_compute(slot_kind kind, const instruction& code,
                                           std::initializer_list<term> operands) {
  const int value = add_step({.code = code, .out = kind, .can_fail = true}, operands);
  return {.value = {.kind = kind, .value = value}, .failed = {value + 1}};
}

mask program_builder::test(const instruction& code, std::initializer_list<term> operands) {
  return {add_step({.code = code, .out = slot_kind::mask}, operands)};
}

void program_builder::store(const instruction& code, const term& values) {
  add_step({.code = code, .out = slot_kind::none}, {values});
}

void program_builder::store(const instruction& code, mask rows) {
  program_step step{.code = code, .out = slot_kind::none};
  read_mask_at(step, 0, rows);
  add_step(step, {});
}

mask program_builder::load(bitmap bits) {
  if (!bits.is_present()) return all_rows;
  return test({.code = opcode::load_mask,
               .bytes = 0,
               .option = static_cast<u8>(bits.offset % 8),
               .address = address_of(bits.bytes + bits.offset / 8)},
              {});
}

mask program_builder::both(mask a, mask b) {
  if (a == no_rows || b == no_rows || a == ~b) return no_rows;
  if (a == all_rows || a == b) return b;
  if (b == all_rows) return a;
  program_step step{.code = {.code = opcode::intersect}, .out = slot_kind::mask};
  read_mask_at(step, 0, a);
  read_mask_at(step, 1, b);
  return {add_step(step, {})};
}

mask program_builder::select(mask rows, mask where_set, mask elsewhere) {
  return where_set == elsewhere ? where_set : either(both(rows, where_set), both(~rows, elsewhere));
}

term program_builder::select(mask rows, const term& where_set, const term& elsewhere) {
  if (rows.value == no_value_number) return rows == all_rows ? where_set : elsewhere;
  program_step step{.code = {.code = opcode::select, .bytes = where_set.bytes()}, .out = where_set.kind};
  read_mask_at(step, 2, rows);
  return {.kind = where_set.kind,
          .value = add_step(step, {where_set, elsewhere}),
          .is_unsigned = where_set.is_unsigned};
}

term program_builder::add_text(const text_source& source) {
  texts_.push_back(source);
  return {.kind = slot_kind::wide, .text_source = static_cast<int>(texts_.size() - 1)};
}

term program_builder::add_text_literal(std::string literal) {
  const term added = add_text({.indices = {.first = std::ssize(literals_)}});
  literals_.push_back(std::move(literal));
  literal_sources_.push_back(added.text_source);
  return added;
}

std::optional<std::string_view> program_builder::literal_of(const term& string) const {
  const auto found = std::ranges::find(literal_sources_, string.text_source);
  if (found == literal_sources_.end()) return std::nullopt;
  return literals_[found - literal_sources_.begin()];
}

const bytes16* program_builder::views_of(const term& string) const {
  if (string.text_source < 0) return nullptr;
  const auto& [entries, indices] = texts_[string.text_source];
  const bool is_usable =
      entries.has_views() && indices.step == 1 && address_of(entries.rows) % sizeof(bytes16) == 0;
  return is_usable ? static_cast<const bytes16*>(entries.rows) : nullptr;
}

span<const u8> program_builder::first_text_bytes() const {
  const auto found =
      std::ranges::find_if(texts_, [](const text_source& each) { return each.entries.bytes.size > 0; });
  return found == texts_.end() ? span<const u8>{} : found->entries.bytes;
}

u64 program_builder::add_table(std::span<const std::byte> bytes) {
  const i64 offset = round_up(std::ssize(tables_), alignof(bytes16));
  tables_.resize(offset);
  tables_.insert(tables_.end(), bytes.begin(), bytes.end());
  return offset;
}

// All literals are the entries of one column.
void program_builder::place_text_literals() {
  if (literals_.empty()) return;
  const column all = column::of_text({literals_.begin(), literals_.end()}, type_id::large_binary);
  const text_view entries = work_.text(work_.hold(all));
  for (const int source : literal_sources_) texts_[source].entries = entries;
}

// The sources of text go as one more table, since each upload delays the launch.
program_tables program_builder::upload_tables() {
  const u64 texts_at = add_table(std::as_bytes(std::span(texts_)));
  if (tables_.empty()) return {};
  u8* bytes = first_row(work_.temporary(type_id::uint8, std::ssize(tables_)));
  work_.device()->upload(bytes, tables_.data(), std::ssize(tables_));
  return {.texts = reinterpret_cast<const text_source*>(bytes + texts_at), .bytes = bytes};
}

void program_builder::run(i64 rows) {
  if (rows == 0) return;
  const scheduled_program scheduled =
      schedule(steps_, std::min(most_shared_slot_bytes, work_.device()->most_shared_bytes()));
  const auto reads_text = [](const instruction& step) { return set_of(step.code) == instruction_set::text; };
  if (std::ranges::any_of(scheduled.code, reads_text)) {
    place_text_literals();
  } else {
    texts_.clear();
  }
  work_.device()->run(interpret_request{{.code = {scheduled.code.data(), std::ssize(scheduled.code)},
                                         .set = scheduled.set,
                                         .slot_bytes = static_cast<int>(scheduled.slot_bytes),
                                         .spills = scheduled.spills,
                                         .room_for_spills = std::min(most_spilled_bytes, work_.piece_bytes()),
                                         .tables = upload_tables(),
                                         .rows = rows}});
}

}  // namespace colwarp::detail::interpreter
