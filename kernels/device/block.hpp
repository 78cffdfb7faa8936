// The device interface: all that a kernel may assume of the hardware.
#pragma once

#include "kernels/device/operands.hpp"

namespace colwarp {

// A kernel's tuning. Every backend keeps the tile, and may share it out differently: a host block is one
// thread that holds all of it. So kernels read B::threads and B::items, and plans read only tile().
struct launch_shape {
  int threads;                  // a multiple of 64 up to 1024, so that every warp is whole at any width
  int items;                    // for each thread
  int min_resident = 1;         // blocks that the compiler should leave registers for on one multiprocessor
  bool copies_in_bulk = false;  // stage() and write_back() use a copy engine where the card has one

  COLWARP_DEVICE constexpr int tile() const { return threads * items; }
};

// Who sees an atomic.
enum class scope {
  block,     // for its shared storage, or memory that no other block uses
  device,    // for global memory
  executor,  // the same, if the executor allocated it. Some cards add doubles faster there
};

// The handle that a kernel is called with.
//
// All threads of the block must reach a sync() together, and all lanes of a warp must reach a sync_warp(),
// ballot(), shuffle(), match() or sum_lanes() together. Lanes cannot wait for each other in any other way, so
// there are no locks. The two syncs also order memory, for the block or the warp, and the others do not.
//
// Blocks start in any order, and may run one at a time. So a block may wait only for one that it knows has
// started, as it does if that one took an earlier number from an atomic counter.
template <class B>
concept block = requires(B handle, u32* word, u64* wide, double* real, bytes16* vector,
                         typename B::lane_mask lanes) {
  B::threads;
  B::items;
  B::tile;        // threads * items
  B::warp_width;  // 1, 32 or 64
  B::warps;

  handle.index();  // of this block, as an i64
  handle.count();  // of blocks
  handle.thread();
  handle.lane();
  handle.warp();

  handle.sync();
  handle.sync_warp();
  lanes = handle.ballot(true);     // bit n is lane n's vote
  handle.shuffle(*vector, 0);      // any trivially copyable value, from the given lane modulo the width
  lanes = handle.match(u32{}, 8);  // the lanes whose value, which has at most so many bits, equals this one's
  handle.sum_lanes(u32{});         // in every lane, modulo 2^32

  handle.count_ones(u64{});     // or u32
  handle.leading_zeros(u64{});  // 64 for zero
  // As `/` by a number from 2^-500 to 2^500, and faster on some cards. It may be off in the last bit, but
  // not for a whole number up to 2^48 and a normal quotient.
  handle.divide_by_weight(0.0, 1.0);
  handle.root_of_variance(0.0);  // as sqrt, of 0 or a number from 2^-960 up

  // These take an integer of 32 or 64 bits, a float or a double, return the old value, and order nothing.
  // Integer sums wrap, and float sums keep subnormal numbers. In min and max, -0 is below 0 and NaN above
  // all.
  handle.atomic_add(word, u32{}, scope::block);
  handle.atomic_min(real, 0.0, scope::device);
  handle.atomic_max(wide, u64{}, scope::device);
  handle.atomic_or(word, u32{}, scope::block);                        // integers only
  handle.atomic_compare_exchange(wide, u64{}, u64{}, scope::device);  // expected, then desired. By their bits
  // Such a number, which atomics may be changing. It is any value that it has had, and the fastest load.
  handle.load_cached(wide);
  handle.load_cached(vector);  // two such words, perhaps from different moments

  // Between blocks, on those integers. Whoever acquires a released value sees the writes before the release.
  handle.store_release(wide, u64{});
  handle.load_acquire(wide);
  handle.store_relaxed(wide, u64{});
  handle.load_relaxed(wide);
  handle.pause();  // in a loop that waits for another block

  // Global memory that this kernel touches once, so that caches need not keep it.
  handle.load_once(vector);              // or any number of up to 64 bits
  handle.store_once(vector, bytes16{});  // the same
  handle.copy_once(vector, vector, 16);  // one thread copies bytes at any alignment, by the end of its block
  // A hint that this thread will soon read so many bytes. A GPU hides the wait behind other warps instead.
  handle.prefetch(vector, 16);
  // One thread's hint that another block or warp will, so that a GPU's shared cache has them by then.
  handle.read_ahead(vector, 16);

  // The block starts to copy `count` trivially copyable values from global memory to its shared storage. All
  // threads pass the same arguments. The values are there after sync_staged(), which is also a sync(), and
  // not after a plain one. It is fastest where both addresses lie equally far past a multiple of 16.
  handle.stage(word, word, 1);
  handle.sync_staged();
  // The way back: a sync(), and then a copy of at most a tile from shared storage to global memory. The
  // kernel may touch neither range again.
  handle.write_back(word, word, 1);
};

// A kernel is a trivially copyable struct with
//
//   static constexpr launch_shape shape;
//   template <block B> using shared = ...;  // never constructed, and at most max_shared_bytes
//   template <block B> COLWARP_DEVICE void operator()(B block, shared<B>& storage) const;
//
// For blocks that are one thread it may also have
//
//   static constexpr int serial_tile;        // in place of the shape's, if it loops or uses launch_over
//   static constexpr bool is_compute_bound;  // true is worth a second compile for newer processors
inline constexpr int max_shared_bytes = 48 * 1024;
inline constexpr int max_threads = 1024;

struct no_storage {};

// Shared storage that may grow with the card. Its kernel has `int shared_bytes() const`, which is at most the
// executor's most_shared_bytes().
struct alignas(16) sized_storage {
  template <class T>
  COLWARP_DEVICE T* at(int byte) {
    return reinterpret_cast<T*>(reinterpret_cast<u8*>(this) + byte);
  }
};

namespace detail {

template <class Kernel>
concept sizes_its_storage = requires(const Kernel& kernel) { kernel.shared_bytes(); };

template <class Kernel>
int sized_bytes(const Kernel& kernel) {
  if constexpr (sizes_its_storage<Kernel>) {
    return kernel.shared_bytes();
  } else {
    return 0;
  }
}

// What write_back does without a copy engine. Kernels whose results others read call it themselves, since
// compute-sanitizer would take what that engine has stored for unwritten.
template <class B, class T>
COLWARP_DEVICE void write_back_by_threads(const B& block, T* to, const T* from, int count) {
  block.sync();
  COLWARP_UNROLL
  for (int i = 0; i < B::tile; i += B::threads) {
    if (i + block.thread() < count) (to + block.thread())[i] = (from + block.thread())[i];
  }
}

// The parts of a block that follow from the others. A backend's block derives from it and hides what its
// hardware does better.
template <class Block, int Threads, int Items, int WarpWidth>
struct block_defaults {
  static constexpr int threads = Threads;
  static constexpr int items = Items;
  static constexpr int tile = Threads * Items;
  static constexpr int warp_width = WarpWidth;
  static constexpr int warps = Threads / WarpWidth;
  static_assert(WarpWidth == 1 || Threads % 64 == 0, "a kernel has a multiple of 64 threads");

  COLWARP_DEVICE int lane() const { return static_cast<int>(static_cast<u32>(self().thread()) % WarpWidth); }
  COLWARP_DEVICE int warp() const { return static_cast<int>(static_cast<u32>(self().thread()) / WarpWidth); }

  template <trivially_copyable T>
  COLWARP_DEVICE T shuffle(const T& value, int from_lane) const {
    constexpr int word_count = (sizeof(T) + 3) / 4;
    u32 words[word_count] = {};
    __builtin_memcpy(words, &value, sizeof(T));
    COLWARP_UNROLL
    for (int i = 0; i < word_count; ++i) words[i] = self().shuffle_word(words[i], from_lane);
    T result = value;
    __builtin_memcpy(static_cast<void*>(&result), words, sizeof(T));
    return result;
  }

  COLWARP_DEVICE auto match(u32 value, int bits) const {
    auto peers = self().ballot(true);
    COLWARP_UNROLL
    for (int bit = 0; bit < bits; ++bit) {
      const bool set = ((value >> bit) & 1) != 0;
      const auto votes = self().ballot(set);
      peers &= set ? votes : ~votes;
    }
    return peers;
  }

  COLWARP_DEVICE u32 sum_lanes(u32 value) const {
    for (int distance = 1; distance < WarpWidth; distance *= 2)
      value += self().shuffle(value, lane() ^ distance);
    return value;
  }

  COLWARP_DEVICE double divide_by_weight(double total, double weight) const { return total / weight; }
  COLWARP_DEVICE double root_of_variance(double variance) const { return COLWARP_MATH(sqrt)(variance); }

  template <streamed_value T>
  COLWARP_DEVICE T load_once(const T* from) const {
    return *from;
  }
  template <cached_value T>
  COLWARP_DEVICE T load_cached(const T* from) const {
    return *from;
  }
  template <streamed_value T>
  COLWARP_DEVICE void store_once(T* to, T value) const {
    *to = value;
  }
  COLWARP_DEVICE void copy_once(void* to, const void* from, i64 bytes) const {
    __builtin_memcpy(to, from, bytes);
  }
  COLWARP_DEVICE void prefetch(const void*, i64) const {}
  COLWARP_DEVICE void read_ahead(const void*, int) const {}

  template <trivially_copyable T>
  COLWARP_DEVICE void stage(T* to, const T* from, int count) const {
    for (int i = self().thread(); i < count; i += Threads) to[i] = from[i];
  }
  COLWARP_DEVICE void sync_staged() const { self().sync(); }

  template <trivially_copyable T>
  COLWARP_DEVICE void write_back(T* to, const T* from, int count) const {
    write_back_by_threads(self(), to, from, count);
  }

 private:
  COLWARP_DEVICE const Block& self() const { return static_cast<const Block&>(*this); }
};

}  // namespace detail
}  // namespace colwarp
