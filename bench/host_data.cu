// Pageable host data, beside a plain copy of the same bytes.
#include "bench/exact_sum.cuh"
#include "bench/random.cuh"
#include "bench/trial.hpp"

namespace colwarp::bench {
namespace {

constexpr int64_t host_rows = two_to(27);

struct pageable_floats {
  void copy_up() const {
    check(cudaMemcpyAsync(on_device.data(), on_host.data(), on_device.bytes(), cudaMemcpyHostToDevice,
                          stream()));
    wait_for_stream();
  }

  void require_sum(const scalar& sum) const {
    if (sum.as<double>() != exact_sum(on_device)) detail::fail(error_kind::value, "check", "the sum differs");
  }

  device_array<double> on_device = random_floats<double>(host_rows, 1);
  std::vector<double> on_host = on_device.to_host();
};

void upload(trial& times, const context& gpu) {
  const pageable_floats values;
  const column copy = times.race([&] { return gpu.upload(column::view(values.on_host)).wait(); },
                                 [&] { values.copy_up(); }, timer::wall);
  values.require_sum(reduce(gpu, copy, agg::sum).get());
}

void sum(trial& times, const context& gpu) {
  const pageable_floats values;
  values.require_sum(times.race([&] { return reduce(gpu, column::view(values.on_host), agg::sum).get(); },
                                [&] { values.copy_up(); }, timer::wall));
}

void grouped_sum(trial& times, const context& gpu) {
  const pageable_floats values;
  const auto keys = random_integers(host_rows, 0, 999, 2);
  const std::vector<int64_t> host_keys = keys.to_host();
  const auto ours = [&] {
    grouped_accumulator totals(gpu, {type_id::int64}, {{agg::sum, type_id::float64}});
    totals.update({column::view(host_keys)}, {column::view(values.on_host)});
    return totals.result().aggregates[0].wait();
  };
  const auto peer = [&] {
    check(cudaMemcpyAsync(keys.data(), host_keys.data(), keys.bytes(), cudaMemcpyHostToDevice, stream()));
    values.copy_up();
  };
  const column sums = times.race(ours, peer, timer::wall);
  const column whole = group_by(gpu, {keys.view()}, {{values.on_device.view(), agg::sum}}).aggregates[0];
  if (sums.to_vector<double>() != whole.to_vector<double>())
    detail::fail(error_kind::value, "check", "the sums differ");
}

void rolling_maximum(trial& times, const context& gpu) {
  const pageable_floats values;
  std::vector<double> out(host_rows);
  const auto ours = [&] {
    return rolling(gpu, column::view(values.on_host), agg::max, {250}, column::view(out)).wait();
  };
  const auto peer = [&] {
    values.copy_up();
    check(cudaMemcpyAsync(out.data(), values.on_device.data(), values.on_device.bytes(),
                          cudaMemcpyDeviceToHost, stream()));
    wait_for_stream();
  };
  times.race(ours, peer, timer::wall);
  if (out != rolling(gpu, values.on_device.view(), agg::max, {250}).to_vector<double>())
    detail::fail(error_kind::value, "check", "the maxima differ");
}

}  // namespace

std::vector<row> host_data_rows() {
  return {{"host-upload", upload},
          {"host-sum", sum},
          {"host-groups", grouped_sum},
          {"host-roll", rolling_maximum}};
}

}  // namespace colwarp::bench
