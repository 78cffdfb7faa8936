#include <algorithm>
#include <cmath>
#include <set>

#include "colwarp/typed/check_kernel_report.hpp"
#include "core/verify/compare.hpp"
#include "host_reference/cells.hpp"

namespace colwarp {
namespace detail {
namespace {

// The last has more tiles than look-back sees at once in a wave of 64.
std::vector<i64> awkward_sizes(const launch_shape& shape) {
  const i64 tile = shape.tile();
  std::set<i64> sizes{7 * tile + 13, 66 * tile + 5};
  for (const i64 edge : {i64{1}, i64{32}, i64{64}, i64{shape.threads}, tile, 2 * tile})
    sizes.insert({edge - 1, edge, edge + 1});
  return {sizes.begin(), sizes.end()};
}

std::vector<context> backends_at_hand(bool (*is_compiled_for)(std::string_view),
                                      check_kernel_report& report) {
  std::vector<context> opened;
  // The emulators come first, since they report a fault that would crash another backend.
  for (const std::string name : {"emulator32", "emulator64", "cpu", "cuda", "hip"}) {
    try {
      if (is_compiled_for(name)) {
        opened.push_back(context::open(name));
      } else {
        report.skipped.push_back(name + ": " + std::string(how_to_compile_for(name)));
      }
    } catch (const error& refusal) {
      if (refusal.kind() != error_kind::backend) throw;
      const std::string reason = refusal.what();
      report.skipped.push_back(reason.starts_with(name + ": ") ? reason : name + ": " + reason);
    }
  }
  return opened;
}

table on_host_for_check(const table& rows) {
  std::vector<column> columns;
  for (std::size_t place = 0; place < rows.size(); ++place) columns.push_back(rows[place].to_host());
  return table(std::move(columns));
}

bool has_float_elements(const column& rows) {
  const data_type& type = rows.type();
  return type.is_matrix() && type.element().is_float() && type.columns() > 0 && rows.size() > 0;
}

// The same element of every row of a matrix.
column matrix_column(const column& matrix, i64 index) {
  column_parts parts = matrix.parts();
  parts.type = matrix.type().element();
  parts.values = static_cast<const std::byte*>(parts.values) + index * parts.type.row_bytes();
  parts.stride = matrix.stride();
  return column(std::move(parts));
}

void require_within_tolerance(const comparison& results, std::size_t place,
                              const check_kernel_options& options) {
  const column& expected = results.expected[place];
  results.require_close(place, [&](i64 row) -> long double {
    const long double size = std::abs(*reference::cell_at(expected, row));
    return std::isfinite(size) ? options.absolute_tolerance + options.relative_tolerance * size : 0;
  });
}

// Whole rows would compare as bytes, with no tolerance.
void require_each_element(const comparison& results, std::size_t place, const check_kernel_options& options) {
  for (i64 index = 0; index < results.expected[place].type().columns(); ++index) {
    const auto narrowed = [&](const table& rows) {
      return table(std::vector<column>(rows.size(), matrix_column(rows[place], index)));  // keeps `place`
    };
    const std::string label = std::string(results.operation) + ", element " + std::to_string(index);
    require_within_tolerance(
        {label, results.backend, narrowed(results.actual), narrowed(results.expected), results.oracle}, place,
        options);
  }
}

void require_as_in_loop(const comparison& results, const check_kernel_options& options) {
  if (results.actual.size() != results.expected.size()) {
    fail(error_kind::mismatch, results.operation, "the result has ", results.actual.size(), " columns, but ",
         results.expected.size(), ' ', results.oracle);
  }
  for (std::size_t place = 0; place < results.expected.size(); ++place) {
    const column& expected = results.expected[place];
    if (results.actual[place].type() != expected.type()) {
      fail(error_kind::mismatch, results.operation, "the result is ", results.actual[place].type(), ", but ",
           expected.type(), ' ', results.oracle);
    }
    if (has_float_elements(expected) && has_float_elements(results.actual[place])) {
      require_each_element(results, place, options);
    } else {
      require_within_tolerance(results, place, options);
    }
  }
}

// Empty if the kernel agrees with the loop.
std::string failure_of(const check_case& trial, const context& on, i64 size,
                       const check_kernel_options& options) {
  const std::string label = "size " + std::to_string(size);
  table actual;
  try {
    actual = on_host_for_check(trial.run(on));
  } catch (const std::exception& thrown) {
    return label + " on " + on.backend() + ": " + thrown.what();
  }
  try {
    require_as_in_loop({label, on.backend(), actual, on_host_for_check(trial.expected), "in the loop"},
                       options);
  } catch (const error& difference) {
    return difference.what();
  }
  return {};
}

}  // namespace

check_kernel_report check_cases(const std::function<check_case(i64 size)>& make,
                                bool (*is_compiled_for)(std::string_view backend), const launch_shape& shape,
                                const check_kernel_options& options) {
  check_kernel_report report;
  const std::vector<context> opened = backends_at_hand(is_compiled_for, report);
  for (const i64 size : options.sizes.empty() ? awkward_sizes(shape) : options.sizes) {
    require_not_negative("check_kernel", "a size", size);
    const check_case trial = make(size);
    for (const context& on : opened) {
      report.failure = failure_of(trial, on, size, options);
      if (!report) return report;
    }
  }
  for (const context& on : opened) report.passed.push_back(on.backend());
  return report;
}

}  // namespace detail

std::ostream& operator<<(std::ostream& stream, const check_kernel_report& report) {
  for (const std::string& backend : report.passed) stream << "passed on " << backend << '\n';
  for (const std::string& reason : report.skipped) stream << "skipped " << reason << '\n';
  return report ? stream : stream << "failed at " << report.failure << '\n';
}

}  // namespace colwarp
