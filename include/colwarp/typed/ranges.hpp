// The arguments and results of the typed API. All of them lie in the memory of the executor's device.
#pragma once

#include <algorithm>
#include <iterator>
#include <type_traits>
#include <vector>

#include "colwarp/error.hpp"
#include "kernels/device/executor.hpp"
#include "kernels/rows/kernels.hpp"

namespace colwarp {

namespace detail {

// A Kokkos View whose data() and size() need not describe its rows.
template <class R>
concept view_with_gaps = (int{R::traits::rank} != 1) || (!R::traits::array_layout::is_extent_constructible);

}  // namespace detail

// Anything with data() and size() whose elements are trivially copyable: a buffer, a std::span and so on. A
// std::vector is in the device's memory only for an executor on the host.
template <class R>
concept device_range = !detail::view_with_gaps<std::remove_cvref_t<R>> && requires(R& range) {
  range.size();
  requires std::is_trivially_copyable_v<std::remove_pointer_t<decltype(range.data())>>;
};

template <device_range R>
using element_of = std::remove_cv_t<std::remove_pointer_t<decltype(std::declval<R&>().data())>>;

template <class R>
concept integer_range = device_range<R> && std::is_integral_v<element_of<R>>;

template <class Key, class Value>
struct keyed_buffers {
  buffer<Key> keys;
  buffer<Value> values;
};

// A range of values with a validity bitmap, for the operations that aggregate.
template <class T>
class nullable_span {
 public:
  template <device_range R>
  nullable_span(const R& values, bitmap validity)
      : data_(values.data()), size_(static_cast<i64>(values.size())), validity_(validity) {}

  const T* data() const { return data_; }
  i64 size() const { return size_; }
  bitmap validity() const { return validity_; }

 private:
  const T* data_;
  i64 size_;
  bitmap validity_;
};

template <device_range R>
nullable_span(const R&, bitmap) -> nullable_span<element_of<R>>;

// A result that may hold nulls, with T{} under them.
template <class T>
struct nullable_buffer {
  buffer<T> values;
  buffer<u32> validity_words;  // row i is bit i % 32 of word i / 32

  const T* data() const { return values.data(); }
  i64 size() const { return values.size(); }
  bitmap validity() const { return {reinterpret_cast<const u8*>(validity_words.data())}; }
};

namespace detail {

template <class R>
concept has_nulls = requires(const R& range) { range.validity(); };

}  // namespace detail

// Copies from the host, whose memory may be reused on return.
template <executor E, device_range R>
buffer<element_of<R>> to_device(E& device, const R& host) {
  buffer<element_of<R>> copy(device, static_cast<i64>(host.size()));
  device.upload(copy.data(), host.data(), copy.size() * static_cast<i64>(sizeof(element_of<R>)));
  return copy;
}

// Waits.
template <executor E, device_range R>
std::vector<element_of<R>> to_host(E& device, const R& values) {
  static_assert(!detail::has_nulls<R>, "this would lose the nulls: read the values and the validity apart");
  std::vector<element_of<R>> copy(values.size());
  device.download(copy.data(), values.data(), static_cast<i64>(copy.size() * sizeof(element_of<R>)));
  return copy;
}

namespace detail {

template <device_range R>
span<const element_of<R>> input_span(const R& range) {
  static_assert(!has_nulls<R>,
                "this operation takes no nulls: order them in the records, or use the column API");
  return {range.data(), static_cast<i64>(range.size())};
}

template <device_range R>
column_view view_of(const R& range) {
  column_view rows{.values = range.data(), .size = static_cast<i64>(range.size())};
  if constexpr (has_nulls<R>) rows.validity = range.validity();
  return rows;
}

template <integer_range R>
integer_column integers_of(const R& range) {
  return {view_of(range), sizeof(element_of<R>), std::is_signed_v<element_of<R>>};
}

template <class T>
source_rows rows_of(span<const T> records) {
  return {reinterpret_cast<const u8*>(records.data), sizeof(T), {}, records.size};
}

template <class A, class B>
bool ranges_overlap(const A& a, const B& b) {
  const auto end = [](const auto& range) { return address_of(range.data() + range.size()); };
  return max(address_of(a.data()), address_of(b.data())) < min(end(a), end(b));
}

template <class T, class R, class... Inputs>
T* output_pointer(std::string_view operation, std::string_view argument, R& out, i64 size,
                  const Inputs&... inputs) {
  require_rows(operation, argument, static_cast<i64>(out.size()), size);
  if ((ranges_overlap(out, inputs) || ...))
    fail(error_kind::value, operation, argument, " overlaps an input");
  return out.data();
}

}  // namespace detail
}  // namespace colwarp
