// Verify mode: a call runs as usual, and then again on `reference` with copies of its inputs.
#pragma once

#include <tuple>

#include "backends/common/api/context_state.hpp"
#include "backends/common/verify/compare.hpp"
#include "colwarp/colwarp.hpp"

namespace colwarp::detail {

const context& oracle();

// Host copies, which a call that writes in place leaves as they were.
column snapshot(const column& values);
table snapshot(const table& columns);
std::vector<table> snapshot(const std::vector<table>& tables);
aggregation snapshot(aggregation wanted);
std::vector<aggregation> snapshot(std::vector<aggregation> wanted);
window snapshot(window frame);
scan_options snapshot(scan_options options);
ewm_options snapshot(ewm_options options);
asof_options snapshot(asof_options options);
// The reference writes to memory of its own.
inline output snapshot(const output&) { return {}; }
// Options that hold no column.
template <class Options>
Options snapshot(const Options& options) {
  return options;
}

// A finished result on the host. Errors in the data are thrown here.
table settled(const column& result);
table settled(const table& result);
table settled(const keyed_columns& result);
table settled(const grouped_table& result);
table settled(const numbered_groups& result);
table settled(const scalar& result);
table settled(const pending_scalar& result);

// Both sides' results. A bad index or an overflow that only one side finds is a mismatch.
comparison compared(std::string_view operation, const context& on, const std::function<table()>& ours,
                    const std::function<table()>& theirs);

// A state is judged by its result. A total that overflows on both sides may yet come back into range.
void verify_before_storing(const std::function<void()>& read_result);

// `judge` takes the comparison and the copies of the arguments.
template <class Judge, class Call, class... Arguments>
auto verified(std::string_view operation, Judge judge, Call call, const context& on,
              const Arguments&... arguments) {
  on.wait();  // a column from elsewhere is ordered on this stream only
  const std::tuple copies(snapshot(arguments)...);
  const auto repeat = [&] {
    return std::apply([&](const auto&... copy) { return settled(call(oracle(), copy...)); }, copies);
  };
  auto result = call(context_access::unverified(on), arguments...);
  const comparison results = compared(operation, on, [&] { return settled(result); }, repeat);
  std::apply([&](const auto&... copy) { judge(results, copy...); }, copies);
  return result;
}

inline constexpr auto same_bits = [](const comparison& results, const auto&...) { results.require_same(); };

}  // namespace colwarp::detail

// The first line of an operation. The arguments are the operation's own, from the context on.
#define COLWARP_VERIFY_WITH(judge, operation, on, ...)       \
  if ((on).verifies())                                       \
  return ::colwarp::detail::verified(                        \
      #operation, [](const auto&... all) { judge(all...); }, \
      [](const auto&... all) { return ::colwarp::operation(all...); }, on, __VA_ARGS__)

#define COLWARP_VERIFY(operation, ...) \
  COLWARP_VERIFY_WITH(::colwarp::detail::same_bits, operation, __VA_ARGS__)
