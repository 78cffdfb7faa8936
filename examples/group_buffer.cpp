// What a query engine would generate for
//
//   SELECT weekday, count(*), sum(cents), max(cents) FROM sales GROUP BY weekday
//
// It initialises a keyless buffer, aggregates into it, folds its lanes and compacts it into columns.
#include <cstdlib>
#include <iostream>

#include "examples/typed_backend.hpp"

using colwarp::i64;
using colwarp::slot_update;

struct sale {
  int weekday;
  int cents;
};

struct initialize_buffer {
  static constexpr colwarp::launch_shape shape{.threads = 64, .items = 1};
  template <colwarp::block B>
  using shared = colwarp::no_storage;

  colwarp::group_buffer_view groups;

  template <colwarp::block B>
  COLWARP_DEVICE void operator()(B block, shared<B>&) const {
    groups.initialize(block.index() * B::threads + block.thread(), block.count() * B::threads);
  }
};

struct aggregate_sales {
  static constexpr colwarp::launch_shape shape{.threads = 256, .items = 4};
  template <colwarp::block B>
  using shared = colwarp::no_storage;

  colwarp::span<const sale> sales;
  colwarp::group_buffer_view groups;

  template <colwarp::block B>
  COLWARP_DEVICE void operator()(B block, shared<B>&) const {
    for (i64 i = block.index() * B::threads + block.thread(); i < sales.size;
         i += block.count() * B::threads) {
      // Neighbours have lanes of their own, so they do not contend. With keys, this would be find_or_claim.
      const i64 row = groups.row_of(sales[i].weekday, i);
      groups.update(block, row, 0, slot_update::add, 1);
      groups.update(block, row, 1, slot_update::add, sales[i].cents);
      groups.update(block, row, 2, slot_update::max, sales[i].cents);
    }
  }
};

int main() try {
  std::vector<sale> sales(100'000);
  for (int i = 0; sale & each : sales) each = {1 + 2 * (i % 3), i % 1000}, ++i;

  backend::executor device;
  const auto rows = colwarp::to_device(device, sales);
  const auto layout = colwarp::group_layout::keyless(7, 32, {0, 0, INT64_MIN});
  const colwarp::buffer<std::byte> memory(device, layout.size_bytes());
  const auto groups = colwarp::view_group_buffer(layout, memory);

  device.launch(initialize_buffer{groups}, 4);
  const aggregate_sales aggregate{{rows.data(), rows.size()}, groups};
  device.launch(aggregate, device.resident_blocks(aggregate));
  colwarp::fold_lanes(device, groups, {slot_update::add, slot_update::add, slot_update::max});
  const auto result = colwarp::compact_group_buffer(device, groups);

  std::vector<std::vector<i64>> columns{colwarp::to_host(device, result.entries)};
  for (const auto& slot : result.slots) columns.push_back(colwarp::to_host(device, slot));
  std::cout << "weekday\tcount\tsum\tmax\n";
  for (std::size_t group = 0; group < columns[0].size(); ++group) {
    for (const auto& column : columns)
      std::cout << column[group] << (&column == &columns.back() ? '\n' : '\t');
  }
} catch (const std::exception& failure) {
  std::cerr << failure.what() << '\n';
  return EXIT_FAILURE;
}
