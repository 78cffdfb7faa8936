// The options and the report of check_kernel, and the part of it that is compiled into the library.
#pragma once

#include <functional>
#include <ostream>
#include <string>
#include <vector>

#include "colwarp/table.hpp"
#include "colwarp/typed/detail/context_executor.hpp"

namespace colwarp {

struct check_kernel_options {
  // By default they lie around the ends of a warp, a block and a tile.
  std::vector<i64> sizes = {};
  // A float may be off by absolute + relative * |expected|. All NaNs are equal.
  double relative_tolerance = 0;
  double absolute_tolerance = 0;
};

struct check_kernel_report {
  std::vector<std::string> passed;   // backends
  std::vector<std::string> skipped;  // each with its reason
  std::string failure;               // the first difference or error, if there was one

  explicit operator bool() const { return failure.empty(); }
};

// A line for each backend.
COLWARP_API std::ostream& operator<<(std::ostream& stream, const check_kernel_report& report);

namespace detail {

// One input: what the loop made of it, and how to run the kernel on it.
struct check_case {
  table expected;
  std::function<table(const context&)> run;
};

COLWARP_API check_kernel_report check_cases(const std::function<check_case(i64 size)>& make,
                                            bool (*is_compiled_for)(std::string_view backend),
                                            const launch_shape& shape, const check_kernel_options& options);

}  // namespace detail
}  // namespace colwarp
