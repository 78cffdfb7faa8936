// A kernel that calls each member of a block with every type that it takes, and finds that it takes no other.
#include "kernels/device/block.hpp"

using namespace colwarp;

template <class B, class T>
constexpr int takers = requires(B block, T* at) {
  block.atomic_add(at, *at, scope::block);
} + requires(B block, T* at) { block.atomic_min(at, *at, scope::block); } + requires(B block, T* at) {
  block.atomic_max(at, *at, scope::block);
} + requires(B block, T* at) { block.atomic_or(at, *at, scope::block); } + requires(B block, T* at) {
  block.atomic_compare_exchange(at, *at, *at, scope::block);
} + requires(B block, T* at) { block.store_release(at, *at); } + requires(B block, T* at) {
  block.load_acquire(at);
} + requires(B block, T* at) { block.store_relaxed(at, *at); } + requires(B block, T* at) {
  block.load_relaxed(at);
} + requires(B block, T* at) { block.load_cached(at); } + requires(B block, T* at) {
  block.count_ones(*at);
} + requires(B block, T* at) { block.load_once(at); } + requires(B block, T* at) {
  block.store_once(at, *at);
} + requires(B block, T* at) { block.shuffle(*at, 0); } + requires(B block, T* at) {
  block.stage(at, at, 1);
} + requires(B block, T* at) { block.write_back(at, at, 1); };

template <class B>
concept shows_its_works = requires(B block) { block.start(); } || requires { B::all_lanes; } ||
                          requires(B block) { block.shuffle_word(0, 0); };

struct owner {
  owner(const owner&);
};

struct call_everything {
  static constexpr launch_shape shape{.threads = 64, .items = 1};
  template <block B>
  using shared = bytes16;

  void* memory;

  template <class T, block B>
  COLWARP_DEVICE static void call_with(B block, void* place, scope seen_by) {
    T* at = static_cast<T*>(place);
    const T* from = at;
    if constexpr (detail::atomic_number<T>) {
      *at = block.atomic_add(at, block.load_cached(from), seen_by);
      *at = block.atomic_min(at, block.atomic_max(at, *at, seen_by), seen_by);
      *at = block.atomic_compare_exchange(at, *at, T{1}, seen_by);
    }
    if constexpr (detail::atomic_integer<T>) {
      block.store_release(at, block.atomic_or(at, block.load_acquire(from), seen_by));
      block.store_relaxed(at, block.load_relaxed(from));
    }
    if (seen_by != scope::block) block.store_once(at + 1, block.load_once(from));
  }

  template <class... Types, block B>
  COLWARP_DEVICE void call_with_each(B block, bytes16& storage) const {
    (call_with<Types>(block, &storage, scope::block), ...);
    (call_with<Types>(block, memory, scope::device), ...);
  }

  template <block B>
  COLWARP_DEVICE void operator()(B block, bytes16& storage) const {
    static_assert(takers<B, u32> == 16 && takers<B, i64> == 15 && takers<B, float> == 10);
    static_assert(takers<B, bytes16> == 6 && takers<B, i16> == 5 && takers<B, bool> == 3);
    static_assert(takers<B, int*> == 3 && takers<B, owner> == 0 && !shows_its_works<B>);
    call_with_each<i32, u32, i64, u64, long long, unsigned long long, float, double, bytes16, char, i8, u8,
                   i16, u16>(block, storage);
    block.read_ahead(memory, 64);
  }
};

#include COLWARP_ENTRIES_HEADER
#include "backends/cpu/entry.hpp"
#include "backends/emulator/entry.hpp"

// A compiler for GPUs may build the same kernel for the host beside its own.
extern const detail::compiled_kernel compiled[] = {detail::COLWARP_ENTRIES::of<call_everything>(),
                                                   detail::cpu_entries::of<call_everything>(),
                                                   detail::emulator64_entries::of<call_everything>()};
