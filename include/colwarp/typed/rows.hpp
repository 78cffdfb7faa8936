#pragma once

#include <span>

#include "colwarp/detail/option_check.hpp"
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
  detail::require_option("gather", "policy", policy, out_of_range::wrap);
  auto* results = reinterpret_cast<u8*>(
      detail::output_pointer<T>("gather", "out", out, std::ssize(indices), source, indices));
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
                                  Destination&& destination, out_of_range policy = out_of_range::error) {
  using T = element_of<Source>;
  detail::require_option("scatter", "policy", policy, out_of_range::wrap);
  detail::require_rows("scatter", "indices", std::ssize(indices), std::ssize(source));
  T* rows = detail::output_pointer<T>("scatter", "destination", destination, std::ssize(destination), source,
                                      indices);
  data_errors errors(device, detail::bad_index_thrower("scatter", std::is_signed_v<element_of<Indices>>,
                                                       std::ssize(destination)));
  detail::scatter_rows(
      device, {detail::rows_of(detail::input_span(source)), detail::choice_of(indices, policy, errors),
               sizeof(T), reinterpret_cast<u8*>(rows), sizeof(T), std::ssize(destination)});
  return errors;
}

// The two may overlap, as with memmove.
template <executor E, device_range Source, device_range Destination>
void copy_rows(E& device, const Source& source, Destination&& destination, i64 source_start,
               i64 destination_start, i64 count) {
  using T = element_of<Source>;
  const auto part = [&](std::string_view name, auto* rows, i64 size, i64 start) {
    if (count < 0 || start < 0 || start > size - count)
      detail::fail(error_kind::index, "copy_rows", count, " rows from ", start, " do not lie in the ", size,
                   " of ", name);
    return std::span(rows + start, static_cast<std::size_t>(count));
  };
  const std::span<const T> from =
      part("source", detail::input_span(source).data, std::ssize(source), source_start);
  const std::span<T> to = part("destination", destination.data(), std::ssize(destination), destination_start);
  const auto bytes = static_cast<i64>(from.size_bytes());
  if (!detail::ranges_overlap(from, to)) return device.copy(to.data(), from.data(), bytes);
  const buffer<T> between(device, count);
  device.copy(between.data(), from.data(), bytes);
  device.copy(to.data(), between.data(), bytes);
}

template <executor E, device_range Source>
buffer<element_of<Source>> select_row(E& device, const Source& source, i64 row) {
  buffer<element_of<Source>> out(device, 1);
  copy_rows(device, source, out, row, 0, 1);
  return out;
}

}  // namespace colwarp
