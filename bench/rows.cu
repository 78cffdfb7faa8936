#include "bench/random.cuh"
#include "bench/trial.hpp"

namespace colwarp::bench {
namespace {

// As many whole rows of bfloat16 as fit in 1 GiB, and room for each side's result.
struct table {
  int64_t width;
  int64_t rows = two_to(29) / width;
  device_array<uint16_t> elements = random_values<uint16_t>(rows * width, 1);
  device_array<uint16_t> results{rows * width};
  device_array<uint16_t> copy{rows * width};

  column as_matrix(const device_array<uint16_t>& bits) const {
    return bits.view().as(type_id::bfloat16).as_matrix(width);
  }
};

void require_gathered(const table& data, const int64_t* indices) {
  const uint16_t* elements = data.elements.data();
  const uint16_t* results = data.results.data();
  const int64_t width = data.width;
  require_all("element", data.results.size(), [=] __device__(int64_t element) {
    return results[element] == elements[indices[element / width] * width + element % width];
  });
}

template <int64_t Width>
void gather_random_rows(trial& times, const context& gpu) {
  const table data{Width};
  const auto picks = random_integers(data.rows, 0, data.rows - 1, 2);
  const column source = data.as_matrix(data.elements), indices = picks.view();
  const output out = data.as_matrix(data.results);
  const auto ours = [&] { return gather(gpu, source, indices, out_of_range::error, out); };
  times.race(ours, [&] { data.elements.copy_to(data.copy); }).wait();
  require_gathered(data, picks.data());
}

void copy_all_rows(trial& times, const context& gpu) {
  const table data{4096};
  const column source = data.as_matrix(data.elements), destination = data.as_matrix(data.results);
  const auto ours = [&] { return copy_rows(gpu, source, destination, 0, 0, data.rows); };
  times.race(ours, [&] { data.elements.copy_to(data.copy); }).wait();
  require_equal("element", data.results.view(), data.results.size(), data.elements);
}

}  // namespace

std::vector<row> row_operation_rows() {
  return {
      {"gather-4096", gather_random_rows<4096>},
      {"gather-1001", gather_random_rows<1001>},
      {"gather-128", gather_random_rows<128>},
      {"gather-16", gather_random_rows<16>},
      {"copy-rows", copy_all_rows},
  };
}

}  // namespace colwarp::bench
