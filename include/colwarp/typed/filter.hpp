// `keeps` is a predicate on one record, or a mask: a bitmap, or a range of bytes in which anything but 0
// keeps its row. These calls wait, since the length of the result depends on the data.
#pragma once

#include "colwarp/typed/data_errors.hpp"
#include "colwarp/typed/ranges.hpp"
#include "kernels/filter/plan.hpp"

namespace colwarp {
namespace detail {

// make_room(count) gives the place for the kept records.
template <executor E, class T, class Keeps, class MakeRoom>
i64 filter_records(E& device, span<const T> records, const Keeps& keeps, MakeRoom make_room) {
  const buffer<counted_word> words(device, bit_count_words(records.size));
  kept_rows kept;
  if constexpr (is_same<Keeps, bitmap>) {
    kept = count_kept(device, {keeps.bytes, keeps.offset, {}, records.size}, false, words.data());
  } else if constexpr (device_range<const Keeps>) {
    static_assert(sizeof(element_of<Keeps>) == 1, "a mask has one byte for each row");
    require_rows("filter", "mask", std::ssize(keeps), records.size);
    kept = count_kept(device, view_of(keeps), true, words.data());
  } else {
    const buffer<u32> mask(device, bitmap_words(records.size));
    launch_each_bit(device, records.size, test_row<T, Keeps>{records, keeps, mask.data()});
    kept = count_kept(device, {mask.data(), 0, {}, records.size}, false, words.data());
  }
  T* out = make_room(kept.count);
  filter_rows(device, rows_of(records), sizeof(T), kept, reinterpret_cast<u8*>(out));
  return kept.count;
}

}  // namespace detail

// Writes the kept records, in their order, to the start of `out`, and returns their number.
template <executor E, device_range R, class Keeps, device_range Out>
i64 filter(E& device, const R& records, const Keeps& keeps, Out&& out) {
  return detail::filter_records(device, detail::input_span(records), keeps, [&](i64 count) {
    detail::require_room_for_kept(std::ssize(out), count);
    return detail::output_pointer<element_of<R>>("filter", "out", out, std::ssize(out), records);
  });
}

template <executor E, device_range R, class Keeps>
buffer<element_of<R>> filter(E& device, const R& records, const Keeps& keeps) {
  buffer<element_of<R>> out;
  detail::filter_records(device, detail::input_span(records), keeps,
                         [&](i64 count) { return (out = {device, count}).data(); });
  return out;
}

}  // namespace colwarp
