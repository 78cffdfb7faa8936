// The best k rows of each segment, as a tournament. Segments are cut into enough parts to fill the device,
// and the winners of a segment's parts are its rows in the next round. Equal rows stay in their order
// throughout, so their places in a later round break ties as their numbers would.
#pragma once

#include "kernels/device/executor.hpp"
#include "kernels/top_k/stream.hpp"

namespace colwarp::detail {

// A shorter part would cost more in its selects, and in the round after it, than it saves. Winners need
// few selects.
inline i64 shortest_top_k_part(const top_k_segments& input, int k) {
  return max<i64>(input.are_winners() ? 32768 : 8192, 32 * i64{k});
}

// `kernel` has its input, its order and the final out_numbers. It never waits.
template <executor E, class U>
void select_top_k(E& device, select_best_rows<U> kernel) {
  const i64 segments = kernel.input.count;
  const i64 length = kernel.input.length();
  const i64 filling =
      min(device.resident_blocks(kernel) / segments, length / shortest_top_k_part(kernel.input, kernel.k));
  // Half a device is faster than a second round.
  const i64 parts = max(filling > 2 ? filling : 1, divide_up(length, kernel.longest_part));
  if (parts == 1) return device.launch(kernel, segments);

  const i64 winners = segments * parts * kernel.k;
  const buffer<i64> numbers(device, winners);
  const buffer<U> values(device, winners);
  const buffer<u32> validity = kernel.input.rows.validity.is_present()
                                   ? zeroed_buffer<u32>(device, bitmap_words(winners))
                                   : buffer<u32>();
  select_best_rows<U> round = kernel;
  round.parts = parts;
  round.out_numbers = numbers.data();
  round.out_values = values.data();
  round.out_validity = validity.data();
  device.launch(round, segments * parts);

  kernel.input.rows = {values.data(), 0, {reinterpret_cast<const u8*>(validity.data())}, winners};
  kernel.input.numbers = numbers.data();
  select_top_k(device, kernel);
}

}  // namespace colwarp::detail
