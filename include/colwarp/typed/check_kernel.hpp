// Tests a user's kernel against their own loop, on every backend at hand. It needs no test framework.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "colwarp/typed/check_kernel_report.hpp"
#include "colwarp/typed/kernel_call.hpp"

namespace colwarp {
namespace detail {

inline table checked_rows(const table& result) { return result; }
inline table checked_rows(const column& result) { return {result}; }
template <class T>
table checked_rows(const std::vector<std::optional<T>>& result) {
  return {column::of(result)};
}
template <class T>
table checked_rows(const std::vector<T>& result) {
  return checked_rows(std::vector<std::optional<T>>(result.begin(), result.end()));
}

}  // namespace detail

// For each size, from the smallest, it compares run(context, input) with loop(input), where the input is
// make(size). Each of the two returns a column, a table or a std::vector, with std::optional for nulls. It
// stops at the first difference, or at an exception from `run`. `Kernel` gives the tile, and may be a step.
template <class Kernel, class Make, class Run, class Loop>
[[nodiscard]] check_kernel_report check_kernel(Make make, Run run, Loop loop,
                                               const check_kernel_options& options = {}) {
  launch_shape shape = detail::each_index<Kernel>::shape;
  if constexpr (requires { Kernel::shape; }) shape = Kernel::shape;
  const auto make_case = [&](i64 size) -> detail::check_case {
    const auto input = std::make_shared<const decltype(make(size))>(make(size));
    return {detail::checked_rows(loop(*input)),
            [&run, input](const context& on) { return detail::checked_rows(run(on, *input)); }};
  };
  return detail::check_cases(make_case, detail::compiled_backends::has, shape, options);
}

}  // namespace colwarp
