#include "bench/loops.cuh"
#include "bench/trial.hpp"

namespace colwarp::bench {
namespace {

constexpr int64_t empty_key = std::numeric_limits<int64_t>::max();
// No two bytes are equal, so that none can be misplaced unseen.
constexpr int64_t initial[] = {0x0102030405060708, 0x1112131415161718, 0x2122232425262728,
                               0x3132333435363738};

void race_memset(trial& times, const context& gpu, const group_layout& layout,
                 const device_array<uint8_t>& buffer) {
  const device_array<uint8_t> peer_buffer(buffer.size());
  const output out = buffer.view();
  const column result =
      times.race([&] { return init_group_buffer(gpu, layout, out); },
                 [&] { check(cudaMemsetAsync(peer_buffer.data(), 0, peer_buffer.bytes(), stream())); });
  detail::require_rows("check", "the result", result.wait().size(), buffer.size());
}

// Each of `count` fields, `stride` bytes apart, holds the low `width` bytes of `value`.
void require_fields(const uint8_t* first, int64_t count, int64_t stride, int width, int64_t value) {
  require_all("entry", count, [=] __device__(int64_t entry) {
    bool equal = true;
    for (int byte = 0; byte < width; ++byte) {
      equal &= first[entry * stride + byte] == static_cast<uint8_t>(value >> (8 * byte));
    }
    return equal;
  });
}

void race_rows_of_words(trial& times, const context& gpu, const group_layout& layout, int64_t rows,
                        const std::vector<int64_t>& words) {
  const int64_t row_bytes = 8 * std::ssize(words);
  const device_array<uint8_t> buffer(rows * row_bytes);
  race_memset(times, gpu, layout, buffer);
  for (std::size_t word = 0; word < words.size(); ++word) {
    require_fields(buffer.data() + 8 * word, rows, row_bytes, 8, words[word]);
  }
}

void row_wise(trial& times, const context& gpu) {
  const int64_t entries = two_to(25);
  const auto layout = group_layout::row_wise(entries, 1, 8, {initial[0], initial[1], initial[2], initial[3]});
  race_rows_of_words(times, gpu, layout, entries,
                     {empty_key, initial[0], initial[1], initial[2], initial[3]});
}

void keyless(trial& times, const context& gpu) {
  const int64_t entries = two_to(20), lanes = 32;
  const std::vector<int64_t> words{initial[0], initial[1], initial[2]};
  race_rows_of_words(times, gpu, group_layout::keyless(entries, lanes, words), entries * lanes, words);
}

void columnar(trial& times, const context& gpu) {
  const int64_t entries = two_to(25);
  const std::vector<int> widths{8, 4, 2, 1};
  const auto layout = group_layout::columnar(entries, {8}, widths, {std::begin(initial), std::end(initial)});
  const device_array<uint8_t> buffer(entries * (8 + 8 + 4 + 2 + 1));
  race_memset(times, gpu, layout, buffer);

  require_fields(buffer.data(), entries, 8, 8, empty_key);
  const uint8_t* slots = buffer.data() + entries * 8;
  for (std::size_t slot = 0; slot < widths.size(); ++slot) {
    require_fields(slots, entries, widths[slot], widths[slot], initial[slot]);
    slots += entries * widths[slot];
  }
}

}  // namespace

std::vector<row> group_buffer_rows() {
  return {{"init-rows", row_wise}, {"init-keyless", keyless}, {"init-columns", columnar}};
}

}  // namespace colwarp::bench
