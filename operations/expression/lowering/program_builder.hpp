// Collects the steps of a program and the tables that they read. Masks that are the same for all rows never
// become steps, so columns without nulls pay nothing for them.
#pragma once

#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/call.hpp"
#include "kernels/collective/int128.hpp"
#include "kernels/expression/program.hpp"
#include "operations/expression/schedule.hpp"

namespace colwarp::detail::interpreter {

// One bit for each row. Without a value, all rows are set.
struct mask {
  int value = no_value_number;
  bool is_negated = false;

  static mask of(bool is_set) { return {.is_negated = !is_set}; }
  mask operator~() const { return {value, !is_negated}; }
  bool operator==(const mask&) const = default;
};

inline constexpr mask all_rows{};
inline constexpr mask no_rows{.is_negated = true};

// A number or a text for each row: a step's value, a constant, or one of the program's text sources.
struct term {
  slot_kind kind = slot_kind::word;
  int value = no_value_number;
  i128 constant = 0;  // an integer, or a float's bits
  int text_source = -1;
  bool is_unsigned = false;  // a word that may be past int64

  static term integer(i128 number) {
    return {.kind = number == static_cast<i64>(number) ? slot_kind::word : slot_kind::wide,
            .constant = number};
  }
  static term real(double number) { return {.constant = bit_cast<i64>(number)}; }

  bool is_constant() const { return value == no_value_number && text_source < 0; }
  double real_constant() const { return bit_cast<double>(static_cast<i64>(constant)); }
  u8 bytes() const { return kind == slot_kind::wide ? 16 : 8; }
};

struct fallible_term {
  term value;
  mask failed = no_rows;
};

class program_builder {
 public:
  explicit program_builder(call& work) : work_(work) {}
  call& work() const { return work_; }

  // Steps, by what they write.
  term compute(slot_kind kind, const instruction& code, std::initializer_list<term> operands = {});
  fallible_term try_compute(slot_kind kind, const instruction& code, std::initializer_list<term> operands);
  mask test(const instruction& code, std::initializer_list<term> operands);
  void store(const instruction& code, const term& values);
  void store(const instruction& code, mask rows);

  mask load(bitmap bits);
  mask both(mask a, mask b);
  mask either(mask a, mask b) { return ~both(~a, ~b); }
  mask select(mask rows, mask where_set, mask elsewhere);
  // The two are of one kind, and no text sources.
  term select(mask rows, const term& where_set, const term& elsewhere);

  term add_text(const text_source& source);
  term add_text_literal(std::string literal);
  // These two are empty for any other term. The views are those of an input, and aligned.
  std::optional<std::string_view> literal_of(const term& string) const;
  const bytes16* views_of(const term& string) const;
  // The first input's bytes that are one buffer, if there are any.
  span<const u8> first_text_bytes() const;

  // These return the offset among the tables.
  u64 add_table(std::span<const std::byte> bytes);
  template <class T>
  u64 add_table(const std::vector<T>& values) {
    return add_table(std::as_bytes(std::span(values)));
  }
  template <class T>
  u64 add_record(const T& record) {
    return add_table(std::as_bytes(std::span(&record, 1)));
  }

  // Schedules the steps and launches them.
  void run(i64 rows);

 private:
  int add_step(program_step step, std::initializer_list<term> operands);
  void place_text_literals();
  program_tables upload_tables();

  call& work_;
  std::vector<program_step> steps_;
  std::vector<text_source> texts_;
  std::vector<std::string> literals_;
  std::vector<int> literal_sources_;
  std::vector<std::byte> tables_;
};

}  // namespace colwarp::detail::interpreter
