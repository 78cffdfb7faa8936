// A kernel of your own. A plain compiler tests it in the emulator, and nvcc runs the same source on CUDA.
#include <cstdlib>
#include <iostream>
#include <vector>

#ifdef __CUDACC__
#include "colwarp/typed/cuda.hpp"
#else
#include "colwarp/typed/cpu.hpp"
#include "colwarp/typed/emulator.hpp"
#endif

using colwarp::i64;
using colwarp::u64;

// Counts the rows that are higher than the row before.
struct count_rises {
  static constexpr colwarp::launch_shape shape{.threads = 256, .items = 4};
  template <colwarp::block B>
  struct shared {
    int rises[B::warps];
  };

  colwarp::span<const float> prices;
  u64* total;

  template <colwarp::block B>
  COLWARP_DEVICE void operator()(B block, shared<B>& storage) const {
    int rises = 0;
    for (int item = 0; item < B::items; ++item) {
      const i64 row = block.index() * B::tile + item * B::threads + block.thread();
      // A lane past the end votes too, since all lanes must reach a ballot.
      rises += block.count_ones(block.ballot(row > 0 && row < prices.size && prices[row] > prices[row - 1]));
    }
    if (block.lane() == 0) storage.rises[block.warp()] = rises;
    block.sync();
    if (block.thread() != 0) return;
    u64 in_block = 0;
    for (const int in_warp : storage.rises) in_block += in_warp;
    block.atomic_add(total, in_block, colwarp::scope::device);
  }
};

template <colwarp::executor E>
bool counts_right(const char* where, E&& device) {
  std::vector<float> prices(100'003);
  u64 expected = 0;
  for (std::size_t row = 0; row < prices.size(); ++row) {
    prices[row] = static_cast<float>(row * row % 1009);
    expected += row > 0 && prices[row] > prices[row - 1] ? 1 : 0;
  }

  const auto input = colwarp::to_device(device, prices);
  const auto total = colwarp::to_device(device, std::vector<u64>{0});
  const int tile = count_rises::shape.tile();
  device.launch(count_rises{{input.data(), input.size()}, total.data()}, (input.size() + tile - 1) / tile);
  const u64 found = colwarp::to_host(device, total)[0];
  std::cout << where << ": " << found << " rises, " << (found == expected ? "right" : "wrong") << '\n';
  return found == expected;
}

int main() try {
#ifdef __CUDACC__
  const bool is_right = counts_right("cuda", colwarp::cuda::executor());
#else
  const bool is_right = counts_right("warps of 32", colwarp::emulator::executor<32>()) &&
                        counts_right("waves of 64", colwarp::emulator::executor<64>()) &&
                        counts_right("cpu", colwarp::cpu::executor());
#endif
  return is_right ? EXIT_SUCCESS : EXIT_FAILURE;
} catch (const std::exception& failure) {
  std::cerr << failure.what() << '\n';
  return EXIT_FAILURE;
}
