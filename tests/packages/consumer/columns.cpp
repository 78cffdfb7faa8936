#include <colwarp/reduce.hpp>
#include <iostream>

int main() {
  const std::vector<double> values{1e100, 1, -1e100};
  for (const std::string& backend : colwarp::backends()) {
    const auto on = colwarp::context::open(backend);
    std::cout << backend << ' '
              << reduce(on, colwarp::column::view(values), colwarp::agg::sum).get().as<double>() << '\n';
  }
  try {
    colwarp::context::open("metal");
  } catch (const colwarp::error&) {
    std::cout << "caught\n";
  }
}
