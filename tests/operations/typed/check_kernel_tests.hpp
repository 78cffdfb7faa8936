// check_kernel runs every backend itself, so only one host program includes this, and those for GPUs.
#pragma once

#include "colwarp/typed/check_kernel.hpp"
#include "tests/operations/typed/kernel_call_tests.hpp"

namespace colwarp::test {

enum class planted_flaw { none, assumes_32_lanes, drops_the_last_tile, throws };

// Each row gets a third of its number.
struct number_thirds {
  static constexpr launch_shape shape{.threads = 64, .items = 1};
  template <block B>
  using shared = no_storage;

  span<double> out;
  planted_flaw flaw;

  template <block B>
  COLWARP_DEVICE void operator()(B block, shared<B>&) const {
    for (int item = 0; item < B::items; ++item) {
      const i64 row = block.index() * B::tile + striped_index(block, item);
      const bool is_lost = flaw == planted_flaw::assumes_32_lanes && block.lane() >= 32;
      if (row < out.size && !is_lost) out[row] = static_cast<double>(row) / 3;
    }
  }
};

class CheckKernel : public KernelCall {
 protected:
  static check_kernel_report check(planted_flaw flaw, double error = 0,
                                   const check_kernel_options& options = {}) {
    const auto run = [=](const context& where, i64 size) {
      if (flaw == planted_flaw::throws && size == 2) throw std::runtime_error("two is too many");
      kernel_call call(where);
      const auto out = call.output<double>(size);
      const bool rounds_down = flaw == planted_flaw::drops_the_last_tile && size > 64;
      call.launch(number_thirds{out.ref(), flaw}, rounds_down ? size / 64 : divide_up(size, 64));
      return call.finish(out);
    };
    const auto loop = [=](i64 size) {
      std::vector<double> thirds;
      for (i64 row = 0; row < size; ++row) thirds.push_back(static_cast<double>(row) / 3 * (1 + error));
      return thirds;
    };
    return check_kernel<number_thirds>([](i64 size) { return size; }, run, loop, options);
  }
};

TEST_F(CheckKernel, NamesEachBackendAsPassedOrSkipped) {
  const check_kernel_report report = check(planted_flaw::none);
  EXPECT_TRUE(report) << report;
  EXPECT_EQ(report.passed.size() + report.skipped.size(), 5U);
  for (const std::string backend : {"cpu", tested_backend})
    EXPECT_NE(text(report).find("passed on " + backend), std::string::npos) << report;
}

TEST_F(CheckKernel, ReportsTheFirstDifference) {
  const check_kernel_report report = check(planted_flaw::drops_the_last_tile);
  EXPECT_FALSE(report);
  EXPECT_TRUE(report.failure.starts_with("size 65: row 64 of the result is 0 on ")) << report;
  EXPECT_TRUE(report.failure.ends_with(", but 21.333333333333332 in the loop")) << report;
  EXPECT_TRUE(check(planted_flaw::throws).failure.ends_with("two is too many"));
#ifdef COLWARP_WITH_EMULATOR
  EXPECT_TRUE(check(planted_flaw::assumes_32_lanes)
                  .failure.starts_with("size 33: row 32 of the result is 0 on emulator64"));
#endif
}

TEST_F(CheckKernel, AllowsFloatsTheirTolerance) {
  EXPECT_FALSE(check(planted_flaw::none, 1e-9, {.sizes = {9}}));
  EXPECT_FALSE(check(planted_flaw::none, 1e-9, {.sizes = {9}, .relative_tolerance = 1e-10}));
  EXPECT_TRUE(check(planted_flaw::none, 1e-9, {.sizes = {9}, .relative_tolerance = 1e-8}));
  EXPECT_TRUE(check(planted_flaw::none, 1e-9, {.sizes = {9}, .absolute_tolerance = 1e-8}));
}

TEST_F(CheckKernel, AllowsEachElementOfAMatrixItsTolerance) {
  const auto check_pairs = [](double last, double tolerance) {
    const std::vector<double> got{9, 9, 1, 2, 3, last}, wanted{1, 2, 3, 4};
    return check_kernel<number_thirds>(
        [](i64 size) { return size; },
        [&](const context&, i64 size) { return column::view(got).as_matrix(2).slice(1, size); },
        [&](i64 size) { return column::view(wanted).as_matrix(2).slice(0, size); },
        {.sizes = {0, 1, 2}, .absolute_tolerance = tolerance});
  };
  EXPECT_TRUE(check_pairs(4, 0));
  EXPECT_TRUE(check_pairs(4.25, 0.5));
  const check_kernel_report report = check_pairs(4.75, 0.5);
  EXPECT_TRUE(report.failure.starts_with("size 2, element 1: row 1 of the result is 4.75 on ")) << report;
}

TEST_F(CheckKernel, ACallRefusesABackendThatItWasNotCompiledFor) {
  using host_only_call = detail::basic_kernel_call<detail::backend_list<detail::host_backend>>;
  EXPECT_TRUE(fails(error_kind::backend, "mine", {tested_backend, "not compiled"},
                    [&] { host_only_call(on, "mine"); }));
}

}  // namespace colwarp::test
