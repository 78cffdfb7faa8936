// What stands between the kernels and a user's source text. Each adapter has one layout whatever that text
// is, so the host can fill in a kernel's arguments without having compiled it.
#pragma once

#include "kernels/rolling/whole_windows.hpp"

namespace colwarp {
namespace detail {

template <bool IsBrainFloat>
struct short_float {
  u16 bits;

  COLWARP_DEVICE operator float() const {
    return static_cast<float>(float_reader<u16>({2, true, IsBrainFloat ? 7 : 10})(bits));
  }
};

inline constexpr int most_parameters = 16;

// Floats are held as doubles, and integers in 64 bits.
struct user_parameters {
  u64 words[most_parameters];

  template <class Parameter>
  COLWARP_DEVICE auto get() const {
    using T = typename Parameter::type;
    if constexpr (is_same<T, float> || is_same<T, double>) {
      return static_cast<T>(bit_cast<double>(words[Parameter::index]));
    } else {
      return static_cast<T>(words[Parameter::index]);
    }
  }
};

// Lets a double set a float member, which braces would refuse.
template <class T>
struct convertible {
  T value;

  template <class Member>
  COLWARP_DEVICE operator Member() const {
    return static_cast<Member>(value);
  }
};

template <class Source, class Result, class... Parameters>
struct user_fold {
  using state = state_of<Source>;
  static_assert(__is_trivially_copyable(state), "the aggregator's state must be trivially copyable");
  static_assert(sizeof(state) <= 1024, "the aggregator's state must be at most 1 KiB");
  static_assert(
      !requires { Source{convertible<typename Parameters::type>{}..., convertible<int>{}}; },
      "the aggregator needs a parameter for each of its data members");
  static constexpr bool commutes = detail::commutes<Source>;
  user_parameters given;

  COLWARP_DEVICE Source source() const {
    return Source{convertible<typename Parameters::type>{given.get<Parameters>()}...};
  }
  COLWARP_DEVICE state identity() const { return source().identity(); }
  template <class T>
  COLWARP_DEVICE state lift(T value) const {
    return source().lift(value);
  }
  COLWARP_DEVICE state combine(const state& a, const state& b) const { return source().combine(a, b); }
  COLWARP_DEVICE Result finish(const state& all, i64 count) const {
    return static_cast<Result>(detail::finish(source(), all, count));
  }
};

// Call is a struct that passes its arguments on to the user's function.
template <class Call, class Result, class... Parameters>
struct user_view_function {
  static constexpr int unrolled_length = unrolled_length_of<Call>;
  user_parameters given;

  template <class... Views>
  COLWARP_DEVICE Result operator()(const Views&... views) const {
    return static_cast<Result>(Call{}(views..., given.get<Parameters>()...));
  }
};

// A function of a pointer, a start and a count, the last two in 32 bits.
template <class Call, class Result, class... Parameters>
struct user_pointer_function {
  static constexpr bool reads_whole_column = true;
  user_parameters given;
  fault* too_long;

  template <block B, class T>
  COLWARP_DEVICE Result operator()(B block, i64 row, row_range window, const T* column) const {
    constexpr i64 most = 0x7fffffff;
    Result result{};
    const i64 base = window.end > most ? window.begin : 0;
    if (window.size() > most) {
      too_long->record(block, row, window.size());
    } else {
      Call{}(&result, const_cast<T*>(column + base), static_cast<int>(window.begin - base),
             static_cast<int>(window.size()), given.get<Parameters>()...);
    }
    return result;
  }
};

}  // namespace detail

using float16 = detail::short_float<false>;
using bfloat16 = detail::short_float<true>;

}  // namespace colwarp
