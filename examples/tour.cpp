// A step from each family of operations, on the best backend here. COLWARP_BACKEND picks another.
#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <iostream>
#include <optional>
#include <random>
#include <string>
#include <vector>

#include "colwarp/colwarp.hpp"
#include "tour_table.hpp"

namespace {

namespace cw = colwarp;

// The reference's plain loops would take long over many more.
constexpr std::int64_t rows = 1 << 19;

template <class T, class Distribution>
std::vector<T> draw(std::int64_t count, Distribution distribution, std::mt19937_64& random) {
  std::vector<T> values(static_cast<std::size_t>(count));
  std::ranges::generate(values, [&] { return distribution(random); });
  return values;
}

// A tenth of them are missing.
cw::column random_prices(std::mt19937_64& random) {
  auto prices = draw<std::optional<double>>(rows, std::uniform_real_distribution(90.0, 110.0), random);
  for (auto& price : prices) {
    if (random() % 10 == 0) price.reset();
  }
  return cw::column::of(prices);
}

// A float sum is exact, so it has the same bits on every backend and in any batches.
void reduce(tour_table& table, const cw::column& prices) {
  const auto total = [](const cw::context& on, const cw::column& values) {
    return cw::reduce(on, values, cw::agg::sum).get();
  };
  table.add({"reduce", "exact sum of float64 with nulls"}, total, prices);

  const auto mean_in_batches = [](const cw::context& on, const cw::column& values) {
    constexpr std::int64_t batch_rows = 1 << 16;
    cw::accumulator mean(on, cw::agg::mean, values.type());
    for (std::int64_t first = 0; first < values.size(); first += batch_rows) {
      mean.update(values.slice(first, batch_rows));
    }
    return mean.result();
  };
  table.add({"reduce", "exact mean, accumulated in batches"}, mean_in_batches, prices);
}

// A window with fewer than min_periods values gives null.
void rolling(tour_table& table, const cw::column& prices) {
  const auto moving_average = [](const cw::context& on, const cw::column& values) {
    return cw::rolling(on, values, cw::agg::mean, {.preceding = 20, .min_periods = 15});
  };
  table.add({"rolling", "mean of the last 20 rows", /*relative_tolerance=*/1e-14}, moving_average, prices);

  const auto local_peak = [](const cw::context& on, const cw::column& values) {
    return cw::rolling(on, values, cw::agg::max, {.preceding = 6, .following = 5});
  };
  table.add({"rolling", "maximum of a centred 11 rows"}, local_peak, prices);
}

// The parts of a query. Groups come in the order of their first rows, and joined rows in that of the left
// side.
void query(tour_table& table, const cw::column& prices, std::mt19937_64& random) {
  constexpr std::int32_t shop_count = 1000;
  std::vector<std::string> names;
  names.reserve(shop_count);
  for (std::int32_t shop = 0; shop < shop_count; ++shop) names.push_back("shop " + std::to_string(shop));
  const auto choices = draw<std::int32_t>(rows, std::uniform_int_distribution(0, shop_count - 1), random);
  const cw::column shops = cw::column::of(names);
  const cw::column sellers = cw::gather(cw::context::open("cpu"), shops, cw::column::view(choices));

  const auto with_tax = [](const cw::context& on, const cw::column& price) {
    return cw::evaluate(on, {{"price", price}}, cw::col("price") * 1.19 + 4.5);
  };
  table.add({"expression", "price * 1.19 + 4.5"}, with_tax, prices);

  const auto takings = [](const cw::context& on, const cw::column& seller, const cw::column& price) {
    return cw::group_by(on, {seller}, {{price, cw::agg::sum}}).aggregates[0];
  };
  table.add({"group by", "exact sums by 1,000 text keys"}, takings, sellers, prices);

  const auto find_shop = [](const cw::context& on, const cw::column& seller, const cw::column& shop) {
    return cw::join_indices(on, {seller}, {shop}).right;
  };
  table.add({"join", "on those keys"}, find_shop, sellers, shops);

  const auto cheapest_first = [](const cw::context& on, const cw::column& price) {
    return cw::sort(on, price);
  };
  table.add({"sort", "float64 with nulls"}, cheapest_first, prices);
}

// The empty table that a query engine aggregates into: here one 8-byte key, a count and a maximum.
void group_buffer(tour_table& table) {
  const auto layout = cw::group_layout::row_wise(rows, 1, 8, {0, INT64_MIN});
  const auto empty_table = [&](const cw::context& on) { return cw::init_group_buffer(on, layout); };
  table.add({"group buffer", "initialise entries of 24 bytes"}, empty_table);
}

void merge_and_search(tour_table& table, std::mt19937_64& random) {
  const std::uniform_int_distribution<std::int64_t> microsecond_of_day(0, 86'400'000'000);
  auto buy_times = draw<std::int64_t>(rows / 2, microsecond_of_day, random);
  auto sell_times = draw<std::int64_t>(rows / 2, microsecond_of_day, random);
  const auto moments = draw<std::int64_t>(rows, microsecond_of_day, random);
  std::ranges::sort(buy_times);
  std::ranges::sort(sell_times);

  const auto timeline = [](const cw::context& on, const cw::column& buys, const cw::column& sells) {
    return cw::merge(on, buys, sells);
  };
  table.add({"merge", "two sorted columns of int64"}, timeline, cw::column::view(buy_times),
            cw::column::view(sell_times));

  const auto buys_before = [](const cw::context& on, const cw::column& buys, const cw::column& queries) {
    return cw::lower_bound(on, buys, queries);
  };
  table.add({"search", "lower bound of random queries"}, buys_before, cw::column::view(buy_times),
            cw::column::view(moments));
}

// An embedding lookup. A matrix is a column whose rows hold several values.
void gather(tour_table& table, std::mt19937_64& random) {
  constexpr std::int32_t vocabulary = 50'000;
  constexpr std::int64_t width = 32;
  const auto bits =
      draw<std::uint16_t>(vocabulary * width, std::uniform_int_distribution<std::uint16_t>(), random);
  const auto tokens = draw<std::int32_t>(rows, std::uniform_int_distribution(0, vocabulary - 1), random);
  const cw::column embeddings = cw::column::view(bits).as(cw::type_id::bfloat16).as_matrix(width);

  const auto embed = [](const cw::context& on, const cw::column& matrix, const cw::column& indices) {
    return cw::gather(on, matrix, indices);
  };
  table.add({"rows", "gather rows of 32 bfloat16"}, embed, embeddings, cw::column::view(tokens));
}

}  // namespace

int main() try {
  tour_table table(cw::context::open(), rows);
  std::mt19937_64 random(1);
  const cw::column prices = random_prices(random);

  reduce(table, prices);
  rolling(table, prices);
  query(table, prices, random);
  group_buffer(table);
  merge_and_search(table, random);
  gather(table, random);
  return table.all_match() ? EXIT_SUCCESS : EXIT_FAILURE;
} catch (const std::exception& failure) {
  std::cerr << failure.what() << '\n';
  return EXIT_FAILURE;
}
