#include "bench/trial.hpp"
#include "bench/window_checks.cuh"

namespace colwarp::bench {
namespace {

constexpr int64_t rows = two_to(27);

struct window_lengths {
  int64_t longest;
  const int64_t* of_row = nullptr;  // none: every window is the longest

  __device__ int64_t at(int64_t row) const { return min(of_row != nullptr ? of_row[row] : longest, row + 1); }
};

template <class T>
void require_windows(const column& result, const column& input, agg aggregate, window_lengths lengths) {
  const device_rows<T> actual(result);
  const device_rows<T> values(input);
  require_sampled_windows(result, rows, lengths.longest, [=] __device__(int64_t row) {
    window_sum sum;
    double largest = -HUGE_VAL;
    for (int64_t member = row + 1 - lengths.at(row); member <= row; ++member) {
      const double value = values[member];
      if (!values.is_valid(member)) continue;
      sum.add(value);
      largest = fmax(largest, value);
    }
    if (actual.is_valid(row) != (sum.count > 0)) return false;
    if (sum.count == 0) return actual[row] == 0;
    if (aggregate == agg::max) return actual[row] == largest;
    return aggregate == agg::mean ? sum.has_mean(actual[row]) : sum.has_total(actual[row]);
  });
}

template <class T, agg Aggregate, int64_t Length>
void fixed_windows(trial& times, const context& gpu) {
  const auto values = random_floats<T>(rows, 1);
  const device_array<T> results(rows), copy(rows);
  const column input = values.view();
  const output out = results.view();
  const column result = times.race([&] { return rolling(gpu, input, Aggregate, {.preceding = Length}, out); },
                                   [&] { values.copy_to(copy); });
  require_windows<T>(result, input, Aggregate, {Length});
}

void mean_with_nulls(trial& times, const context& gpu) {
  constexpr int64_t length = 250;
  const auto values = random_floats<double>(rows, 1);
  const auto validity = random_validity(rows, 2);
  const device_array<double> copy(rows);
  const column input = values.view(validity);
  const column result = times.race([&] { return rolling(gpu, input, agg::mean, {.preceding = length}); },
                                   [&] { values.copy_to(copy); });
  require_windows<double>(result, input, agg::mean, {length});
}

// It walks back from the row, so that the lanes of a warp read neighbouring values.
void loop_per_row(const double* values, window_lengths lengths, double* sums) {
  for_each_index(rows, [=] __device__(int64_t row) {
    const int length = static_cast<int>(lengths.at(row));
    double sum = 0;
    for (int back = 0; back < length; ++back) sum += values[row - back];
    sums[row] = sum;
  });
}

enum class per_row_peer { loop, copy };

template <int64_t Longest, per_row_peer Peer>
void per_row_windows(trial& times, const context& gpu) {
  const auto values = random_floats<double>(rows, 1);
  const auto preceding = random_integers(rows, 1, Longest, 2);
  const window_lengths lengths{Longest, preceding.data()};
  const device_array<double> peer_out(rows);
  const auto peer = [&] {
    if (Peer == per_row_peer::loop) return loop_per_row(values.data(), lengths, peer_out.data());
    values.copy_to(peer_out);
  };
  const column input = values.view();
  const window frame{.preceding = preceding.view()};
  const column result = times.race([&] { return rolling(gpu, input, agg::sum, frame); }, peer);
  require_windows<double>(result, input, agg::sum, lengths);
}

// Past a few thousand rows the loop would take seconds.
void beside_the_loop(trial& times, const context& gpu, int64_t length) {
  const auto values = random_floats<double>(rows, 1);
  const device_array<double> peer_out(rows);
  const column input = values.view();
  const auto ours = [&] { return rolling(gpu, input, agg::sum, {.preceding = length}); };
  const column result =
      length > 5000 ? times.alone(ours)
                    : times.race(ours, [&] { loop_per_row(values.data(), {length}, peer_out.data()); });
  require_windows<double>(result, input, agg::sum, {length});
}

}  // namespace

std::vector<row> rolling_rows() {
  std::vector<row> all{
      {"roll-sum-3", fixed_windows<double, agg::sum, 3>},
      {"roll-sum-256", fixed_windows<double, agg::sum, 256>},
      {"roll-sum-4099", fixed_windows<double, agg::sum, 4099>},
      {"roll-sum-1m", fixed_windows<double, agg::sum, 1'000'003>},
      {"roll-max-250", fixed_windows<float, agg::max, 250>},
      {"roll-mean-nulls", mean_with_nulls},
      {"roll-per-row", per_row_windows<4096, per_row_peer::loop>},
      {"roll-per-row-64", per_row_windows<64, per_row_peer::copy>},
      {"roll-per-row-1m", per_row_windows<1'000'000, per_row_peer::copy>},
  };
  for (const int bits : {2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 14, 16, 18, 20}) {
    const int64_t length = two_to(bits) - 1;
    all.push_back({"sweep-window-" + std::to_string(length),
                   [=](trial& times, const context& gpu) { beside_the_loop(times, gpu, length); }});
  }
  return all;
}

}  // namespace colwarp::bench
