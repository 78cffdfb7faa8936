#pragma once

#include "colwarp/out_of_range.hpp"
#include "colwarp/typed/data_errors.hpp"
#include "colwarp/typed/ranges.hpp"
#include "kernels/rows/plan.hpp"

namespace colwarp {

// out[i] is source[indices[i]]. A bad index gives a record of zero bytes, and is an error unless the policy
// is `null`.
template <executor E, device_range Source, device_range Indices, device_range Out>
  requires std::is_integral_v<element_of<Indices>>
[[nodiscard]] data_errors gather(E& device, const Source& source, const Indices& indices, out_of_range policy,
                                 Out&& out) {
  using T = element_of<Source>;
  constexpr bool is_signed = std::is_signed_v<element_of<Indices>>;
  const span<const T> rows = detail::input_span(source);
  auto* results = reinterpret_cast<u8*>(detail::output_pointer<T>("gather", "out", out, std::ssize(indices)));
  data_errors errors(device, detail::bad_index_thrower("gather", is_signed, rows.size));
  const detail::row_choice choice{{detail::view_of(indices), sizeof(element_of<Indices>), is_signed},
                                  policy == out_of_range::wrap,
                                  policy == out_of_range::null ? nullptr : errors.slot()};
  detail::gather_rows(device, {{reinterpret_cast<const u8*>(rows.data), sizeof(T), {}, rows.size},
                               choice,
                               sizeof(T),
                               results,
                               sizeof(T)});
  return errors;
}

}  // namespace colwarp
