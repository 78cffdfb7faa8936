#pragma once

#include <forward_list>
#include <initializer_list>

#include "colwarp/table.hpp"
#include "core/context_state.hpp"
#include "core/layout.hpp"

namespace colwarp::detail {

// Shows an operation in a profiler, as "colwarp::sort".
class profiler_range {
 public:
  profiler_range(backend& device, std::string_view operation);
  profiler_range(const profiler_range&) = delete;
  profiler_range& operator=(const profiler_range&) = delete;
  ~profiler_range() { device_.end_range(); }

 private:
  backend& device_;
};

// One call of the column API: it checks where its columns lie, brings them into the form that kernels read,
// and hands back results that carry every error in the data so far.
class call {
 public:
  struct input {
    std::string_view name;
    const column& values;
  };

  call(const context& on, std::string_view operation, std::initializer_list<input> inputs = {});
  call(const call&) = delete;
  call& operator=(const call&) = delete;
  ~call();

  // A call for one step of this one, whose temporaries are freed sooner. It starts with the checks so far.
  call part() const { return {state_, operation_, checks_}; }

  // Checks. They all come before any work.
  void add_input(input next);
  void add_inputs(std::initializer_list<input> inputs);
  void add_table(std::string_view name, const table& rows);
  void require_type(std::string_view name, const column& values, const data_type& expected) const;
  void require_ordered(std::string_view name, const column& values) const;
  void require_integers(std::string_view name, const column& values) const;
  void require_writable(std::string_view name, const column& values) const;
  void require_room_for_type(std::string_view name, const column& destination, const data_type& type) const;
  void check_destination(std::string_view name, const column& destination, const data_type& type,
                         i64 size) const;
  // For each result in turn, after the inputs.
  void add_output(std::string_view name, const output& out, const data_type& type, i64 size);
  // The same for an `out` of any length, whose start the result takes.
  void add_output(std::string_view name, const output& out, const data_type& type);
  void require_apart(const output& out_keys, const output& out_values) const;
  // Waits if it must count the nulls, so that the destination is still whole when the call is refused.
  void require_room_for_nulls(const column& source, const column& destination) const;

  // The very objects that were added.
  const std::vector<input>& inputs() const { return inputs_; }
  const std::vector<const output*>& outputs() const { return outputs_; }

  std::string_view operation() const { return operation_; }
  context_state& state() const { return state_; }
  bool is_reference() const { return state_.is_reference; }
  const std::shared_ptr<backend>& device() const { return state_.device; }
  i64 piece_bytes() const { return state_.piece_bytes; }

  // The backend for work on a column where it lies.
  std::shared_ptr<backend> reader(const column& values) const;
  // An input on the device, with any stride.
  column on_device(const column& values);
  // An input on the device that is_plain(), as kernels read it. It lasts as long as the call.
  column_view plain(const column& values, bool nan_as_null = false);
  text_view text(const column& values);
  // A dictionary's values on the device, which last as long as the call. Any other column is returned as it
  // is.
  column decoded(const column& values);
  // As plain(), with a byte for each boolean.
  column_view plain_numbers(const column& values, bool nan_as_null = false);
  // The reverse, for a result: true where the bytes are not 0.
  column pack_booleans(const column& bytes);
  integer_column integers(const column& values);
  // The rows that are set in both.
  bitmap intersect(bitmap first, bitmap second, i64 size);
  // Device memory that lasts as long as the call.
  column temporary(const data_type& type, i64 size);
  column hold(column made) { return temporaries_.emplace_back(std::move(made)); }

  // A place for kernels to record bad data, which the results will carry.
  fault* add_check(fault_thrower thrower);
  void require_no_null(const column_view& rows, fault_thrower thrower);
  // Waits for every check so far.
  void throw_any_error();

  // Orders the call after the last writer of a column that it will write, and becomes that writer.
  void take_over(const column& destination);

  enum class layout { plain, any_stride };
  // Memory for a result, which is that of `out` where kernels can write there.
  column start_result(const data_type& type, i64 size, bool nullable, const output& out = {},
                      layout accepted = layout::plain);
  // Moves to `out` whatever of a result is not there yet. Messages number its rows from `first_row`.
  column finish(column result, const output& out = {}, i64 first_row = 0);

  // A finished result of chosen rows.
  column take_rows(const column& source, const row_choice& choice, bool adds_nulls, const output& out = {});
  // The same for row numbers that are in range or null.
  column reorder(const column& source, const column& numbers, const output& out = {});
  // Numbers that ascend let more columns share a launch.
  enum class spread { any, ascending };
  table reorder(const table& source, const column& numbers, spread order = spread::any);

 private:
  call(context_state& state, std::string_view operation, data_checks checks)
      : state_(state), operation_(operation), checks_(std::move(checks)) {}
  void require_reachable(std::string_view name, const column& values) const;
  void order_after_writer(const column& values);

  inside_call inside_;
  context_state& state_;
  std::string_view operation_;
  std::optional<profiler_range> range_;
  std::vector<input> inputs_;
  std::vector<const output*> outputs_;
  std::forward_list<std::string> names_;
  data_checks checks_;
  std::vector<column> temporaries_;
  std::vector<std::shared_ptr<const void>> borrowed_;
};

// Finishes the reference's result column number `place`, in the start of its `out` if it has one.
column deliver(call& work, const column& result, std::size_t place);

// `values` where kernels can read it, with the memory of anything that had to be made for that added to
// `held`.
column_view make_plain(const std::shared_ptr<backend>& device, const column& values, bool nan_as_null,
                       std::vector<column>& held);

inline std::string column_name(std::string_view table_name, std::size_t index) {
  return std::string(table_name).append("[").append(std::to_string(index)).append("]");
}

inline u32* validity_words(const column& result) {
  return static_cast<u32*>(const_cast<void*>(result.parts().validity));
}

}  // namespace colwarp::detail
