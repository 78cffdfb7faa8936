// A Kokkos program that hands its Views to colwarp, and goes on with the result.
#include "colwarp/kokkos.hpp"

#include <cstdlib>
#include <iostream>

namespace {

void report_smoothed_peak() {
  const int size = 100'000;
  const Kokkos::DefaultExecutionSpace space;
  const Kokkos::RangePolicy<> rows(space, 0, size);
  const Kokkos::View<double*> readings("readings", size);
  Kokkos::parallel_for(rows, KOKKOS_LAMBDA(int row) { readings(row) = row % 1000 == 999 ? 1e9 : row % 50; });

  const colwarp::context on = colwarp::kokkos::open(space);
  const colwarp::column medians =
      colwarp::rolling(on, colwarp::kokkos::column_of(readings), colwarp::agg::median, {.preceding = 5});

  const auto smoothed = colwarp::kokkos::view_of<const double*>(medians);
  double peak = 0;
  Kokkos::parallel_reduce(
      rows, KOKKOS_LAMBDA(int row, double& most) { most = most < smoothed(row) ? smoothed(row) : most; },
      Kokkos::Max<double>(peak));
  std::cout << "on " << on.device_name() << ", the peak without the spikes is " << peak << '\n';
}

}  // namespace

int main(int argc, char** argv) try {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  report_smoothed_peak();
} catch (const std::exception& failure) {
  std::cerr << failure.what() << '\n';
  return EXIT_FAILURE;
}
