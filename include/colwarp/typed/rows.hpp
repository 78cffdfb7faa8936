#pragma once

#include "colwarp/out_of_range.hpp"
#include "colwarp/typed/data_errors.hpp"
#include "colwarp/typed/ranges.hpp"
#include "kernels/rows/scatter_plan.hpp"

namespace colwarp {
namespace detail {

template <class Indices>
row_choice choice_of(const Indices& indices, out_of_range policy, const data_errors& errors) {
  return {integers_of(indices), policy == out_of_range::wrap,
          policy == out_of_range::null ? nullptr : errors.slot()};
}

}  // namespace detail

// out[i] is source[indices[i]]. A bad index gives a record of zero bytes, and is an error unless the policy
// is `null`.
template <executor E, device_range Source, integer_range Indices, device_range Out>
[[nodiscard]] data_errors gather(E& device, const Source& source, const Indices& indices, out_of_range policy,
                                 Out&& out) {
  using T = element_of<Source>;
  auto* results = reinterpret_cast<u8*>(detail::output_pointer<T>("gather", "out", out, std::ssize(indices)));
  data_errors errors(
      device, detail::bad_index_thrower("gather", std::is_signed_v<element_of<Indices>>, std::ssize(source)));
  detail::gather_rows(device, {detail::rows_of(detail::input_span(source)),
                               detail::choice_of(indices, policy, errors), sizeof(T), results, sizeof(T)});
  return errors;
}

// destination[indices[i]] becomes source[i], and of equal indices the last wins. A bad index is skipped under
// the policy `null`. Otherwise it is an error, and nothing is written.
template <executor E, device_range Source, integer_range Indices, device_range Destination>
[[nodiscard]] data_errors scatter(E& device, const Source& source, const Indices& indices,
                                  out_of_range policy, Destination&& destination) {
  using T = element_of<Source>;
  detail::require_rows("scatter", "indices", std::ssize(indices), std::ssize(source));
  T* rows = destination.data();
  data_errors errors(device, detail::bad_index_thrower("scatter", std::is_signed_v<element_of<Indices>>,
                                                       std::ssize(destination)));
  detail::scatter_rows(
      device, {detail::rows_of(detail::input_span(source)), detail::choice_of(indices, policy, errors),
               sizeof(T), reinterpret_cast<u8*>(rows), sizeof(T), std::ssize(destination)});
  return errors;
}

}  // namespace colwarp
