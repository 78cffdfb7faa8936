#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>

#include "bench/random.cuh"
#include "bench/trial.hpp"

namespace colwarp::bench {
namespace {

constexpr int group_rows = two_to(27);

// Group n has a key of 64 random bits, which is never 0.
template <class GroupOf>
device_array<int64_t> sparse_keys(GroupOf group_of) {
  return tabulate<int64_t>(group_rows, [=] __device__(int64_t row) { return random_bits(7, group_of(row)); });
}

device_array<int64_t> uniform_keys(int64_t groups) {
  return sparse_keys([=] __device__(int64_t row) { return random_bits(2, row) % groups; });
}

// From the inverse of the integral of x^-1.1, where group n has the stretch around n + 1.
device_array<int64_t> zipf_keys(int64_t groups) {
  const double first = std::pow(0.5, -0.1);
  const double last = std::pow(static_cast<double>(groups) + 0.5, -0.1);
  return sparse_keys([=] __device__(int64_t row) {
    return static_cast<int64_t>(
        pow(first + (last - first) * (static_cast<double>(random_bits(2, row) >> 11) * 0x1p-53), -10.0) -
        0.5);
  });
}

struct group_input {
  device_array<int64_t> keys;
  device_array<double> values = random_floats<double>(group_rows, 1);

  grouped_table sum_by_key(const context& gpu, bool exact = true) const {
    return group_by(gpu, {keys.view()}, {{values.view(), agg::sum}},
                    {.order = group_order::any, .exact = exact});
  }
};

struct sorted_sums {
  device_array<int64_t> sorted_keys{group_rows}, keys{group_rows};
  device_array<double> sorted_values{group_rows}, sums{group_rows};
  pinned_value<int> count = allocate_pinned<int>();

  void start(const group_input& input) const {
    run_with_scratch([&](void* scratch, std::size_t& bytes) {
      return cub::DeviceRadixSort::SortPairs(scratch, bytes, input.keys.data(), sorted_keys.data(),
                                             input.values.data(), sorted_values.data(), group_rows, 0, 64,
                                             stream());
    });
    run_with_scratch([&](void* scratch, std::size_t& bytes) {
      return cub::DeviceReduce::ReduceByKey(scratch, bytes, sorted_keys.data(), keys.data(),
                                            sorted_values.data(), sums.data(), count.get(),
                                            cuda::std::plus<>{}, group_rows, stream());
    });
  }
};

// A lost or repeated row would move a sum by far more than CUB's rounding does.
void require_sums(const context& gpu, const group_input& input, const grouped_table& result) {
  const sorted_sums expected;
  expected.start(input);
  const keyed_columns sorted = sort_pairs(gpu, result.keys[0], result.aggregates[0]);
  const device_rows<int64_t> keys(sorted.keys);
  const device_rows<double> sums(sorted.values);
  wait_for_stream();
  detail::require_rows("check", "the result", sorted.keys.size(), *expected.count);
  const int64_t* wanted_keys = expected.keys.data();
  const double* wanted_sums = expected.sums.data();
  require_all("group", *expected.count, [=] __device__(int64_t group) {
    return keys[group] == wanted_keys[group] && fabs(sums[group] - wanted_sums[group]) < 1e-5;
  });
}

void race_groups(trial& times, const context& gpu, const group_input& input, bool exact,
                 const std::function<void()>& peer) {
  require_sums(gpu, input, times.race([&] { return input.sum_by_key(gpu, exact); }, peer));
}

void beside_a_plain_sum(trial& times, const context& gpu, int64_t groups) {
  const group_input input{uniform_keys(groups)};
  const auto same_bytes = random_floats<double>(2 * int64_t{group_rows}, 1);
  const auto total = allocate_pinned<double>();
  race_groups(times, gpu, input, true, [&] {
    run_with_scratch([&](void* scratch, std::size_t& bytes) {
      return cub::DeviceReduce::Sum(scratch, bytes, same_bytes.data(), total.get(), 2 * group_rows, stream());
    });
  });
}

struct alignas(16) hash_slot {
  unsigned long long key;
  double sum;
};

// The peer knows the number of groups, reserves the key 0, and leaves its result in the table.
void beside_a_hash_table(trial& times, const context& gpu, int64_t groups, bool exact) {
  const group_input input{uniform_keys(groups)};
  const int bits = static_cast<int>(std::bit_width(static_cast<uint64_t>(2 * groups - 1)));
  const device_array<hash_slot> table(two_to(bits));
  hash_slot* slots = table.data();
  const int64_t* keys = input.keys.data();
  const double* values = input.values.data();
  const auto add_row = [=] __device__(int64_t row) {
    const auto key = static_cast<unsigned long long>(__ldcs(keys + row));
    const double value = __ldcs(values + row);
    uint64_t slot = key * 0x9e3779b97f4a7c15 >> (64 - bits);
    for (;; slot = (slot + 1) & ((uint64_t{1} << bits) - 1)) {
      unsigned long long held = slots[slot].key;
      if (held == 0) held = atomicCAS(&slots[slot].key, 0, key);
      if (held == 0 || held == key) break;
    }
    __syncwarp();
    atomicAdd(&slots[slot].sum, value);
  };
  race_groups(times, gpu, input, exact, [&] {
    check(cudaMemsetAsync(slots, 0, table.bytes(), stream()));
    for_each_index(group_rows, add_row);
  });
}

void beside_a_sort(trial& times, const context& gpu) {
  const group_input input{uniform_keys(two_to(26))};
  const sorted_sums peer;
  race_groups(times, gpu, input, true, [&] { peer.start(input); });
}

void skewed_beside_uniform(trial& times, const context& gpu) {
  const group_input skewed{zipf_keys(1'000'000)}, uniform{uniform_keys(1'000'000)};
  race_groups(times, gpu, skewed, true, [&] { uniform.sum_by_key(gpu); });
}

}  // namespace

std::vector<row> group_by_rows() {
  using namespace std::placeholders;
  std::vector<row> rows{
      {"group-4", std::bind(beside_a_plain_sum, _1, _2, 4)},
      {"group-100", std::bind(beside_a_plain_sum, _1, _2, 100)},
      {"group-1k", std::bind(beside_a_plain_sum, _1, _2, 1000)},
      {"group-10k", std::bind(beside_a_hash_table, _1, _2, 10'000, true)},
      {"group-1m", std::bind(beside_a_hash_table, _1, _2, 1'000'000, true)},
      {"group-1m-fast", std::bind(beside_a_hash_table, _1, _2, 1'000'000, false)},
      {"group-64m", beside_a_sort},
      {"group-zipf", skewed_beside_uniform},
  };
  for (int bits = 0; bits <= 27; ++bits)
    rows.push_back(
        {"sweep-groups-" + std::to_string(bits), std::bind(beside_a_plain_sum, _1, _2, two_to(bits))});
  return rows;
}

}  // namespace colwarp::bench
