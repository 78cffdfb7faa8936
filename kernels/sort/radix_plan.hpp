#pragma once

#include "kernels/bitmap/plan.hpp"
#include "kernels/sort/radix_pass.hpp"

namespace colwarp::detail {

struct radix_job {
  column_view keys;
  bool nulls_first = false;
  void* out_keys = nullptr;  // may be null if there are values
  u32* out_validity = nullptr;
  int value_bytes = 0;           // 0, 1, 2, 4 or 8
  const void* values = nullptr;  // without them, a row's value is its number
  void* out_values = nullptr;
  // A flag on the device. If it is there and 0, all keys count as equal, and only nulls move.
  const u32* is_needed = nullptr;
};

template <bool Carries, class U, executor E, class Order>
void run_radix_passes(E& device, const sort_arrays& arrays, const Order& order, i64 size,
                      const radix_route* route, i64* starts) {
  using kernel = sort_digit<U, Order, Carries>;
  constexpr i64 tile = kernel::shape.tile();
  constexpr i64 portion_starts = most_digits * digit_values;
  const i64 tiles = divide_up(size, tile);
  const buffer<u32> words(device,
                          digit_values * (1 + min(tiles, portion_tiles)));  // the first holds the tickets
  for (int digit = 0; digit < radix_digits<U, Order>; ++digit) {
    for (i64 portion = 0; portion * portion_tiles < tiles; ++portion) {
      const i64 blocks = min(tiles - portion * portion_tiles, portion_tiles);
      device.fill(words.data(), 0, digit_values * (1 + blocks) * i64{sizeof(u32)});
      const auto starts_of = [&](i64 n) {
        return starts + n % 2 * portion_starts + i64{digit} * digit_values;
      };
      device.launch(kernel{arrays,
                           order,
                           digit,
                           route,
                           portion * portion_tiles * tile,
                           starts_of(portion),
                           starts_of(portion + 1),
                           {words.data() + digit_values},
                           words.data()},
                    blocks);
    }
  }
}

// Sorts by order.rank(key). It never waits: a pass that turns out to be needless is launched, and returns at
// once.
template <class U, bool Carries, executor E, class Order>
void radix_sort(E& device, const radix_job& job, const Order& order) {
  const i64 size = job.keys.size;
  if (size == 0) return;
  const i64 spare_rows = radix_digits<U, Order> > 1 || job.keys.validity.is_present() ? size : 0;
  const buffer<U> spare_keys(device, spare_rows);
  const buffer<U> unwanted_keys(device, job.out_keys == nullptr ? size : 0);
  const buffer<u8> spare_values(device, spare_rows * job.value_bytes);
  const sort_arrays arrays{{const_cast<U*>(job.keys.data<U>()),
                            job.out_keys == nullptr ? unwanted_keys.data() : job.out_keys, spare_keys.data()},
                           {const_cast<void*>(job.values), job.out_values, spare_values.data()},
                           job.value_bytes,
                           job.out_keys != nullptr};

  const auto census = zeroed_buffer<digit_census>(device, 1);
  const buffer<i64> starts(device, 2 * most_digits * digit_values);
  const buffer<radix_route> route(device, 1);
  const bitmap validity = job.keys.validity;
  const i64 share = resident_share<count_digits<U, Order>>(device, size);
  device.launch(count_digits<U, Order>{job.keys, order, job.is_needed, share, census.data()},
                divide_up(size, share));
  device.launch(lay_route{census.data(), radix_digits<U, Order>, size, validity.is_present(), job.nulls_first,
                          starts.data(), route.data()},
                1);
  if (validity.is_present()) {
    const auto valid = build_bit_counts(device, size, validity);
    launch_each_bit(device, size,
                    take_out_null<U>{arrays, validity, {valid.data()}, route.data(), size, job.out_validity});
  }
  run_radix_passes<Carries, U>(device, arrays, order, size, route.data(), starts.data());
}

}  // namespace colwarp::detail
