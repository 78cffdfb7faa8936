// The typed API: a user's own record, comparator and aggregator in colwarp's kernels.
#include <cstdlib>
#include <iostream>
#include <vector>

#include "examples/typed_backend.hpp"

struct trade {
  int minute;
  int shares;
  double price;
};

struct by_time {
  COLWARP_DEVICE bool operator()(const trade& a, const trade& b) const { return a.minute < b.minute; }
};

// The price paid for the average share. One aggregator serves both reduce and rolling.
struct weighted_price {
  struct totals {
    double paid, shares;
  };

  COLWARP_DEVICE totals identity() const { return {0, 0}; }
  COLWARP_DEVICE totals lift(const trade& one) const { return {one.price * one.shares, double(one.shares)}; }
  COLWARP_DEVICE totals combine(totals a, totals b) const { return {a.paid + b.paid, a.shares + b.shares}; }
  COLWARP_DEVICE double finish(totals all) const { return all.paid / all.shares; }
};

int main() try {
  const std::vector<trade> london{{1, 100, 10.0}, {4, 300, 12.0}, {6, 100, 11.0}};
  const std::vector<trade> paris{{2, 100, 11.0}, {4, 200, 14.5}};

  backend::executor device;
  const auto day = colwarp::merge(device, colwarp::to_device(device, london),
                                  colwarp::to_device(device, paris), by_time{});
  const auto recent = colwarp::rolling(device, day, weighted_price{}, {.preceding = 2});
  const auto overall = colwarp::reduce(device, day, weighted_price{});

  const std::vector<trade> trades = colwarp::to_host(device, day);
  const std::vector<double> recent_prices = colwarp::to_host(device, recent.values);
  std::cout << "minute\tshares\tprice\tweighted price of the last two\n";
  for (std::size_t row = 0; row < trades.size(); ++row) {
    const auto [minute, shares, price] = trades[row];
    std::cout << minute << '\t' << shares << '\t' << price << '\t' << recent_prices[row] << '\n';
  }
  std::cout << "weighted price of the day: " << colwarp::to_host(device, overall).front() << '\n';
} catch (const std::exception& failure) {
  std::cerr << failure.what() << '\n';
  return EXIT_FAILURE;
}
