// The column API on a Kokkos execution space. Contexts and their results must be gone before
// Kokkos::finalize, as Views must.
#pragma once

#include "backends/kokkos/space.hpp"
#include "colwarp/colwarp.hpp"

namespace colwarp::kokkos {

// On a host space, the backend `kokkos`, which runs teams there and allocates in its memory space. On Cuda or
// HIP, that native backend on the instance's stream.
template <class Space = Kokkos::DefaultExecutionSpace>
context open(const Space& space = detail::default_kokkos_space<Space>(), context_options options = {}) {
  if (options.device || options.stream || options.allocator)
    detail::fail(error_kind::value, "open",
                 "a device, a stream or an allocator was given, but the space decides those");
  if constexpr (detail::kokkos_gpu_space<Space>) {
    using gpu = detail::kokkos_gpu<Space>;
    options.device = gpu::device(space);
    options.stream = gpu::stream(space);
    options.stream_owner = std::make_shared<Space>(space);
    return context::open(gpu::backend, options);
  } else {
    return detail::open_in("kokkos", std::make_shared<detail::kokkos_teams<Space>>(space), options);
  }
}

// The View's own memory, which the column keeps alive: rank 1 with any stride, or rank 2 as a matrix whose
// rows are each contiguous. It is writable unless the elements are const. Fence any other instance that
// writes the View first.
template <class... Properties>
column column_of(const Kokkos::View<Properties...>& values) {
  using view = Kokkos::View<Properties...>;
  using element = typename view::non_const_value_type;
  constexpr int rank = view::traits::rank;
  static_assert(rank == 1 || rank == 2, "a column has one dimension, and a matrix two");

  data_type type = type_of<element>();
  if constexpr (rank == 2) {
    if (values.size() != 0 && values.extent(1) > 1 && values.stride(1) != 1) {
      detail::fail(error_kind::value, "column_of", "the elements of a row of \"", values.label(), "\" are ",
                   values.stride(1), " apart, not next to each other; use LayoutRight");
    }
    type = data_type::matrix_row(type, static_cast<std::int64_t>(values.extent(1)));
  }
  column_parts parts{.type = type,
                     .size = static_cast<std::int64_t>(values.extent(0)),
                     .values = values.data(),
                     .writable = !std::is_const_v<typename view::value_type>,
                     .owner = std::make_shared<view>(values)};
  if (values.extent(0) > 1 && values.size() != 0) parts.stride = values.stride(0) * sizeof(element);
  using space = typename view::execution_space;
  static_assert(detail::kokkos_known_space<space>);
  if constexpr (detail::kokkos_gpu_space<space>)
    parts.where = {detail::kokkos_gpu<space>::kind, detail::kokkos_gpu<space>::device(space())};
  return column(std::move(parts));
}

// An unmanaged View of a packed column without nulls, which must outlive it. `Data` is `const T*`, or `const
// T**` for a matrix, and without the const for a writable column. It waits, and throws any error in the data.
template <class Data, class Space = Kokkos::DefaultExecutionSpace>
auto view_of(const column& values) {
  using view = Kokkos::View<Data, Kokkos::LayoutRight, Space, Kokkos::MemoryUnmanaged>;
  using element = typename view::value_type;
  constexpr int rank = view::traits::rank;
  static_assert(rank == 1 || rank == 2, "a column has one dimension, and a matrix two");
  const auto refuse = [](error_kind kind, const auto&... why) { detail::fail(kind, "view_of", why...); };

  const data_type& type = values.type();
  const data_type wanted = type_of<typename view::non_const_value_type>();
  if (type.element().storage() != wanted.storage() || type.element_bytes() != wanted.element_bytes() ||
      type.is_matrix() != (rank == 2))
    refuse(error_kind::type, "the column is ", type, ", but the View has rank ", rank, " and holds ", wanted);
  device_kind kind = device_kind::host;
  using space = typename view::execution_space;
  static_assert(detail::kokkos_known_space<space>);
  if constexpr (detail::kokkos_gpu_space<space>) kind = detail::kokkos_gpu<space>::kind;
  if (values.where().kind != kind)
    refuse(error_kind::value, "the column is on ", values.where(), ", not in ", view::memory_space::name());
  if (!std::is_const_v<element> && !values.parts().writable)
    refuse(error_kind::value, "the column is read-only, so the View's elements must be const");
  auto* first = reinterpret_cast<element*>(const_cast<std::byte*>(values.row_address(0)));
  if ((values.size() > 1 && values.stride() != type.row_bytes()) ||
      reinterpret_cast<std::uintptr_t>(first) % alignof(element) != 0)
    refuse(error_kind::value, "the column is strided or unaligned; copy() packs it");
  if (const std::int64_t nulls = values.null_count(); nulls != 0)
    refuse(error_kind::value, "the column has ", nulls, " nulls, which a View cannot hold");

  if constexpr (rank == 2) {
    return view(first, values.size(), type.columns());
  } else {
    return view(first, values.size());
  }
}

}  // namespace colwarp::kokkos
