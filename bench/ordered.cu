#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_segmented_reduce.cuh>
#include <cub/device/device_select.cuh>

#include "bench/random.cuh"
#include "bench/trial.hpp"

namespace colwarp::bench {
namespace {

constexpr int rows = two_to(27);

template <class T>
void race_sorts(trial& times, const context& gpu, const device_array<T>& keys) {
  const device_array<T> sorted(rows), expected(rows);
  const column input = keys.view();
  const output out = sorted.view();
  const auto peer = [&] {
    run_with_scratch([&](void* scratch, std::size_t& bytes) {
      return cub::DeviceRadixSort::SortKeys(scratch, bytes, keys.data(), expected.data(), rows, 0,
                                            8 * sizeof(T), stream());
    });
  };
  require_equal("key", times.race([&] { return sort(gpu, input, {}, out); }, peer), rows, expected);
}

void sort_keys_u32(trial& times, const context& gpu) {
  race_sorts(times, gpu, random_values<uint32_t>(rows, 1));
}

void sort_narrow_keys(trial& times, const context& gpu) {
  race_sorts(times, gpu, random_integers(rows, -1'000'000, 1'000'000, 1));
}

// The five high bytes are uniform but equal. So their histograms suggest that they tell the keys apart.
void sort_misleading_keys(trial& times, const context& gpu) {
  const auto keys = tabulate<uint64_t>(rows, [] __device__(int64_t row) {
    const uint64_t bits = random_bits(1, row);
    return (bits >> 56) * 0x0101'0101'0100'0000 | (bits & 0xff'ffff);
  });
  race_sorts(times, gpu, keys);
}

void sort_pairs_u64(trial& times, const context& gpu) {
  const auto keys = random_values<uint64_t>(rows, 1);
  const auto payload = random_values<uint64_t>(rows, 2);
  const device_array<uint64_t> sorted_keys(rows), sorted_values(rows), expected_keys(rows),
      expected_values(rows);
  const column input = keys.view(), values = payload.view();
  const output out_keys = sorted_keys.view(), out_values = sorted_values.view();
  const auto peer = [&] {
    run_with_scratch([&](void* scratch, std::size_t& bytes) {
      return cub::DeviceRadixSort::SortPairs(scratch, bytes, keys.data(), expected_keys.data(),
                                             payload.data(), expected_values.data(), rows, 0, 64, stream());
    });
  };
  const keyed_columns result =
      times.race([&] { return sort_pairs(gpu, input, values, {}, out_keys, out_values); }, peer);
  require_equal("key", result.keys, rows, expected_keys);
  require_equal("value", result.values, rows, expected_values);
}

void scan_integers(trial& times, const context& gpu) {
  constexpr int count = 2 * rows;
  const auto values = random_integers(count, -two_to(32), two_to(32), 1);
  const device_array<int64_t> sums(count), expected(count);
  const column input = values.view();
  const output out = sums.view();
  const auto peer = [&] {
    run_with_scratch([&](void* scratch, std::size_t& bytes) {
      return cub::DeviceScan::InclusiveSum(scratch, bytes, values.data(), expected.data(), count, stream());
    });
  };
  require_equal("sum", times.race([&] { return scan(gpu, input, agg::sum, {}, out); }, peer), count,
                expected);
}

// Both read a byte for each row. Only colwarp's time includes a wait for the number of kept rows.
void filter_half(trial& times, const context& gpu) {
  const auto values = random_values<uint64_t>(rows, 1);
  const auto flags =
      tabulate<uint8_t>(rows, [] __device__(int64_t row) { return random_bits(2, row) >> 63; });
  const device_array<uint64_t> kept(rows), selected(rows);
  const auto count = allocate_pinned<int>();
  const column input = values.view(), mask = flags.view();
  const output out = kept.view();
  const auto peer = [&] {
    run_with_scratch([&](void* scratch, std::size_t& bytes) {
      return cub::DeviceSelect::Flagged(scratch, bytes, values.data(), flags.data(), selected.data(),
                                        count.get(), rows, stream());
    });
  };
  const column result = times.race([&] { return filter(gpu, input, mask, out); }, peer);
  const uint64_t* wanted = selected.data();
  require_equal("value", result, *count,
                tabulate<uint64_t>(*count, [=] __device__(int64_t row) { return wanted[row]; }));
}

// Whole numbers, so that CUB's sums are exact too.
template <int SegmentRows>
void sum_segments(trial& times, const context& gpu) {
  constexpr int segments = rows / SegmentRows;
  const auto values =
      tabulate<double>(rows, [] __device__(int64_t row) { return random_bits(1, row) >> 40; });
  const auto offsets =
      tabulate<int>(segments + 1, [] __device__(int64_t index) { return index * SegmentRows; });
  const device_array<double> expected(segments);
  const column input = values.view(), bounds = offsets.view();
  const auto peer = [&] {
    run_with_scratch([&](void* scratch, std::size_t& bytes) {
      return cub::DeviceSegmentedReduce::Sum(scratch, bytes, values.data(), expected.data(), segments,
                                             offsets.data(), offsets.data() + 1, stream());
    });
  };
  require_equal("sum", times.race([&] { return reduce_segments(gpu, input, bounds, agg::sum); }, peer),
                segments, expected);
}

}  // namespace

std::vector<row> ordered_rows() {
  return {
      {"sort-u32", sort_keys_u32},
      {"sort-pairs-u64", sort_pairs_u64},
      {"sort-i64-narrow", sort_narrow_keys},
      {"sort-u64-misleading", sort_misleading_keys},
      {"scan-i64", scan_integers},
      {"filter-u64", filter_half},
      {"segments-30", sum_segments<30>},
      {"segments-1000", sum_segments<1000>},
      {"segments-10m", sum_segments<10'000'000>},
  };
}

}  // namespace colwarp::bench
