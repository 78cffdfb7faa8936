#pragma once

#include "kernels/device/each_index.hpp"
#include "kernels/text/tails.hpp"

namespace colwarp::detail {

// Runs a job of tails.hpp on so many items, and returns whether any was open. It waits for each tier.
template <executor E, class Job>
bool work_on_tails(E& device, const Job& job, i64 count) {
  constexpr int tier_bits = 4;
  const int width = row_numbers::bytes_for(count);
  buffer<u8> items;
  i64 byte = head_bytes;
  for (int piece_bits = 0;; piece_bits += tier_bits) {
    const auto found = zeroed_buffer<u64>(device, 1);
    buffer<u8> open(device, count * width);
    launch_each(device, count,
                list_open_item<Job>{.job = job,
                                    .byte = byte,
                                    .items = {items.data(), width},
                                    .open = {open.data(), width},
                                    .count = found.data()});
    device.download(&count, found.data(), sizeof count);
    if (count == 0) return piece_bits != 0;
    items = static_cast<buffer<u8>&&>(open);
    launch_each(device, (count << piece_bits) * tail_piece_threads,
                work_on_tail<Job>{
                    .job = job, .byte = byte, .piece_bits = piece_bits, .items = {items.data(), width}});
    byte = tail_piece_bytes << piece_bits;
  }
}

}  // namespace colwarp::detail
