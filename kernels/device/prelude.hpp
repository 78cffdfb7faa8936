// What device code has in place of the standard library.
#pragma once

// Every compiler for GPUs defines these two qualifiers as macros.
#if defined(__host__) && defined(__device__)
#define COLWARP_DEVICE __host__ __device__ inline __attribute__((always_inline))
#else
#define COLWARP_DEVICE inline
#endif

// This compiler only warns of a call from device code to a host function, and then drops the code around it.
#if defined(__NVCC_DIAG_PRAGMA_SUPPORT__)
#pragma nv_diag_error 20011, 20013, 20014, 20015
#endif

// Unrolling keeps a thread's arrays in registers. A host block's one thread holds a whole tile, so it never
// unrolls. COLWARP_LOOP keeps a long body from being repeated.
//
// COLWARP_MATH names a function of the C library. Compilers for GPUs declare their own, and kernels include
// no standard header. The qualifiers above do not tell those compilers from a host's that read a GPU header.
#if defined(__CUDACC__) || defined(__HIP__)
#define COLWARP_UNROLL _Pragma("unroll")
#define COLWARP_LOOP _Pragma("unroll 1")
#define COLWARP_MATH(name) ::name
#else
#define COLWARP_UNROLL
#define COLWARP_LOOP
#define COLWARP_MATH(name) __builtin_##name
#endif

namespace colwarp {

using i8 = signed char;
using i16 = short;
using i32 = int;
using i64 = long;
using u8 = unsigned char;
using u16 = unsigned short;
using u32 = unsigned;
using u64 = unsigned long;
static_assert(sizeof(i64) == 8, "colwarp needs an LP64 platform");

template <class T>
struct span {
  T* data = nullptr;
  i64 size = 0;

  COLWARP_DEVICE T& operator[](i64 index) const { return data[index]; }
  COLWARP_DEVICE span slice(i64 first, i64 count) const { return {data + first, count}; }
};

// Room for N values that runs no constructor, for registers and shared memory.
template <class T, int N>
struct uninitialized {
  union {
    T values[N];
  };

  COLWARP_DEVICE uninitialized() {}  // NOLINT(modernize-use-equals-default): that would construct the values
  COLWARP_DEVICE T& operator[](int index) { return values[index]; }
  COLWARP_DEVICE const T& operator[](int index) const { return values[index]; }
};

// The widest load and store.
struct alignas(16) bytes16 {
  u64 low, high;
};

namespace detail {

template <class T, class U>
inline constexpr bool is_same = false;
template <class T>
inline constexpr bool is_same<T, T> = true;

template <bool Condition, class IfTrue, class IfFalse>
struct choice {
  using type = IfTrue;
};
template <class IfTrue, class IfFalse>
struct choice<false, IfTrue, IfFalse> {
  using type = IfFalse;
};
template <bool Condition, class IfTrue, class IfFalse>
using choose = typename choice<Condition, IfTrue, IfFalse>::type;

template <class T>
T declared();

template <class T>
COLWARP_DEVICE constexpr T min(T a, T b) {
  return b < a ? b : a;
}

template <class T>
COLWARP_DEVICE constexpr T max(T a, T b) {
  return a < b ? b : a;
}

template <class T>
COLWARP_DEVICE constexpr T clamp(T value, T lowest, T highest) {
  return min(max(value, lowest), highest);
}

COLWARP_DEVICE constexpr i64 divide_up(i64 value, i64 divisor) { return (value + divisor - 1) / divisor; }
COLWARP_DEVICE constexpr i64 round_up(i64 value, i64 multiple) {
  return divide_up(value, multiple) * multiple;
}

template <class To, class From>
COLWARP_DEVICE To bit_cast(const From& from) {
  static_assert(sizeof(To) == sizeof(From));
  uninitialized<To, 1> to;
  __builtin_memcpy(static_cast<void*>(to.values), &from, sizeof(To));
  return to[0];
}

COLWARP_DEVICE u64 address_of(const void* pointer) { return reinterpret_cast<u64>(pointer); }

}  // namespace detail
}  // namespace colwarp
