#include "colwarp/user_function.hpp"

#include "backends/common/api/scan_job.hpp"
#include "backends/common/api/window_plan.hpp"
#include "backends/common/compile/program_executor.hpp"
#include "backends/common/compile/program_text.hpp"
#include "backends/common/verify/judges.hpp"
#include "kernels/reduce/plan.hpp"
#include "kernels/rolling/plan.hpp"
#include "kernels/scan/plan.hpp"

namespace colwarp {

using namespace detail;

namespace {

// Kernels write a byte for each boolean, which is packed afterwards.
template <class Run>
column roll_into_result(call& work, window_plan& windows, const data_type& type, bool nullable,
                        const output& out, Run run) {
  row_groups& groups = windows.groups();
  const bool is_packed = is_boolean(type);
  const column result =
      groups.start_result(work, is_packed ? type_id::uint8 : type, nullable, is_packed ? output{} : out);
  run(window_output<u64>{data_of<u64>(result), validity_words(result), nullptr});
  if (is_packed && out) work.take_over(*out);
  return groups.finish(work, is_packed ? work.pack_booleans(result) : result, out);
}

template <class Function>
void call_function(call& work, const loaded_program& program, const std::vector<column_view>& columns,
                   const window_frame& frame, const window_output<u64>& out, const Function& function) {
  using column_stand_in = nth<0, u64>;
  program_executor<window_program<u64, Function, column_stand_in>> device(*work.device(), program);
  roll_whole<u64, Function, column_stand_in>(device, {columns.data(), std::ssize(columns)}, function, frame,
                                             out);
}

}  // namespace

column rolling(const context& on, const table& columns, const window_function& function, const window& frame,
               const output& out) {
  COLWARP_VERIFY_WITH(judge_function, rolling, on, columns, function, frame, out);
  call work(on, "rolling");
  work.add_table("columns", columns);
  const i64 size = columns[0].size();
  std::vector<data_type> types;
  for (const column& each : columns) types.push_back(each.type());

  window_plan windows(work, frame, size);
  work.check_output("out", out, function.result, size);

  windows.resolve();
  const window_frame rows = windows.frame(frame.min_periods);
  constexpr i64 longest_unrolled = 128;
  const i64 length = function.unroll && rows.is_fixed() ? rows.offsets(0).size() : 0;
  const std::string text =
      program_text("rolling", function, types, length > 0 && length <= longest_unrolled ? length : 0);
  const loaded_program& program = load_program("rolling", on, text);
  const bool takes_views = function.signature == window_signature::views;
  std::vector<column_view> inputs;
  bool nullable = false;
  for (const column& each : columns) {
    inputs.push_back(work.plain_numbers(windows.groups().arranged(work, each), frame.nan_as_null));
    nullable = nullable || windows.can_be_null(inputs.back().validity.is_present(), frame.min_periods);
  }
  if (!takes_views && inputs[0].validity.is_present()) {
    work.require_no_null(
        windows.groups().is_grouped() ? work.plain(columns[0], frame.nan_as_null) : inputs[0],
        [](const fault& found) {
          fail(error_kind::value, "rolling", "values is null at row ", found.row(),
               ", and the cudf signature takes no nulls");
        });
  }
  return roll_into_result(work, windows, function.result, nullable, out,
                          [&](const window_output<u64>& results) {
                            const user_parameters parameters = pack_parameters(function.parameters);
                            if (takes_views)
                              return call_function(work, program, inputs, rows, results,
                                                   user_view_function<void, u64>{parameters});
                            fault* too_long = work.add_check([](const fault& found) {
                              fail(error_kind::overflow, "rolling", "a window has ", found.value(),
                                   " rows, and the cudf signature counts them in an int");
                            });
                            call_function(work, program, inputs, rows, results,
                                          user_pointer_function<void, u64>{parameters, too_long});
                          });
}

column rolling(const context& on, const column& values, const window_function& function, const window& frame,
               const output& out) {
  return rolling(on, table{values}, function, frame, out);
}

column rolling(const context& on, const column& values, const user_aggregator& aggregator,
               const window& frame, const output& out) {
  COLWARP_VERIFY_WITH(judge_aggregator, rolling, on, values, aggregator, frame, out);
  call work(on, "rolling", {{"values", values}});
  const std::string slide_text = program_text("rolling", aggregator, values.type(), "slide_program");
  window_plan windows(work, frame, values.size());
  work.check_output("out", out, aggregator.result, values.size());

  windows.resolve();
  const column_view rows = work.plain_numbers(windows.groups().arranged(work, values), frame.nan_as_null);
  const window_frame resolved = windows.frame(frame.min_periods);
  const stand_in_fold fold{pack_parameters(aggregator.parameters)};
  return roll_into_result(
      work, windows, aggregator.result, windows.can_be_null(rows.validity.is_present(), frame.min_periods),
      out, [&](const window_output<u64>& results) {
        if (resolved.is_fixed()) {
          program_executor<slide_program<u64, stand_in_fold>> device(*work.device(),
                                                                     load_program("rolling", on, slide_text));
          const bool state_fits = device.shape_of<slide_windows<u64, stand_in_fold>>().tile() != 0;
          if (state_fits) return roll_fixed<u64>(device, rows, fold, resolved, results);
        }
        const std::string text = program_text("rolling", aggregator, values.type(), "ranges_program");
        program_executor<ranges_program<u64, stand_in_fold>> device(*work.device(),
                                                                    load_program("rolling", on, text));
        fold_ranges<u64>(device, rows, fold, resolved, results);
      });
}

column scan(const context& on, const column& values, const user_aggregator& aggregator,
            const scan_options& options, const output& out) {
  COLWARP_VERIFY_WITH(judge_aggregator, scan, on, values, aggregator, options, out);
  call work(on, "scan", {{"values", values}});
  const std::string text = program_text("scan", aggregator, values.type(), "scan_program");
  check_scan(work, values, options, aggregator.result, out);
  program_executor<scan_program<u64, stand_in_fold>> device(*work.device(), load_program("scan", on, text));
  const scan_job job(work, values, options, aggregator.result, false, out);
  scan_column<u64>(device, job.rows, stand_in_fold{pack_parameters(aggregator.parameters)}, job.rules,
                   data_of<u64>(job.result), nullptr);
  return job.finish(work, aggregator.result, out);
}

pending_scalar reduce(const context& on, const column& values, const user_aggregator& aggregator,
                      aggregate_options options) {
  COLWARP_VERIFY_WITH(judge_aggregator, reduce, on, values, aggregator, options);
  call work(on, "reduce", {{"values", values}});
  const std::string text = program_text("reduce", aggregator, values.type(), "reduce_program");
  program_executor<reduce_program<u64, stand_in_fold>> device(*work.device(),
                                                              load_program("reduce", on, text));
  const stand_in_fold fold{pack_parameters(aggregator.parameters)};
  const column result =
      work.start_result(is_boolean(aggregator.result) ? type_id::uint8 : aggregator.result, 1, true);
  const buffer<counted<stand_in_fold::state>> total(device, 1);
  reduce_column(device, fold_pieces<u64, counting<stand_in_fold>>{{fold}},
                work.plain_numbers(values, options.nan_as_null), total.data());
  launch_each(device, 1,
              finish_nullable_total<stand_in_fold>{{fold, total.data(), data_of<u64>(result)},
                                                   validity_words(result)});
  return pending_scalar([row = work.finish(is_boolean(aggregator.result) ? work.pack_booleans(result)
                                                                         : result)] { return row.at(0); });
}

void precompile(const compile_target& target, const window_function& function,
                const std::vector<data_type>& columns) {
  program_image("precompile", target, program_text("precompile", function, columns));
}

void precompile(const compile_target& target, const user_aggregator& aggregator, const data_type& values) {
  for (const std::string_view program : {"slide_program", "ranges_program", "scan_program", "reduce_program"})
    program_image("precompile", target, program_text("precompile", aggregator, values, program));
}

}  // namespace colwarp
