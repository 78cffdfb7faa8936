#pragma once

#include <cstring>
#include <numeric>
#include <vector>

#include "kernels/device/executor.hpp"
#include "kernels/fill/kernels.hpp"

namespace colwarp::detail {

// `bytes` bytes that repeat `pattern`.
struct repetition {
  i64 bytes;
  std::vector<u8> pattern;
};

// Writes the repetitions one after another, at any address, in one launch.
template <executor E>
void fill_repetitions(E& device, u8* out, const std::vector<repetition>& repetitions) {
  constexpr i64 width = sizeof(bytes16);
  const auto lead = static_cast<i64>(address_of(out) % width);
  std::vector<pattern_region> regions;
  std::vector<u8> table;  // the patterns, and then the regions
  i64 end = lead;
  for (const auto& [bytes, pattern] : repetitions) {
    if (bytes == 0) continue;
    const i64 length = std::ssize(pattern);
    const i64 period = std::lcm(length, width);
    regions.push_back({{end, end + bytes}, std::ssize(table) / width, period / width});
    for (i64 i = 0; i < period; ++i) table.push_back(pattern[(i + period - end % width) % length]);
    end += bytes;
  }
  if (regions.empty()) return;

  const i64 pattern_bytes = std::ssize(table);
  table.resize(table.size() + regions.size() * sizeof(pattern_region));
  std::memcpy(table.data() + pattern_bytes, regions.data(), regions.size() * sizeof(pattern_region));
  const buffer<u8> uploaded(device, std::ssize(table));
  device.upload(uploaded.data(), table.data(), uploaded.size());
  const fill_patterns kernel{
      out - lead,
      {reinterpret_cast<const pattern_region*>(uploaded.data() + pattern_bytes), std::ssize(regions)},
      reinterpret_cast<const bytes16*>(uploaded.data())};
  launch_over(device, kernel, divide_up(end, width));
}

}  // namespace colwarp::detail
