// Source text for the tests of user functions. Each costs a compile on each backend, so they are few.
#pragma once

#include "colwarp/user_function.hpp"

namespace colwarp::test {

// A polynomial hash modulo 2^64, which shows any row that is missing, repeated or out of order.
inline user_aggregator ordered_hash(std::uint64_t base) {
  return {R"(
    struct hash {
      uint64_t base;
      struct state { uint64_t value, power; };
      state identity() const { return {0, 1}; }
      state lift(int value) const { return {static_cast<uint64_t>(value), base}; }
      state combine(state a, state b) const { return {a.value * b.power + b.value, a.power * b.power}; }
      uint64_t finish(state all, long count) const { return all.value + count; }
    };)",
          "hash",
          type_id::uint64,
          {{type_id::uint64, base}}};
}

// The same hash over the rows where a flag is set, each with a whole number added.
inline window_function flagged_hash(std::uint64_t base, float step) {
  return {R"(
    template <class Values, class Flags, class Extras>
    __device__ uint64_t hash(Values values, Flags flags, Extras extras, uint64_t base, float step) {
      uint64_t hash = values.count;
      for (long i = 0; i < values.size; ++i) {
        if (!values.is_valid(i) || !flags.is_valid(i) || !extras.is_valid(i) || !flags[i]) continue;
        hash = hash * base + values[i] + static_cast<int64_t>(floorf(extras[i] * step));
      }
      return hash;
    })",
          "hash",
          type_id::uint64,
          {{type_id::uint64, base}, {type_id::float32, double{step}}}};
}

inline window_function cudf_style_maximum() {
  return {.source = R"(
    template <typename OutType, typename InType>
    __device__ void CUDA_GENERIC_AGGREGATOR(OutType* ret, InType* in_col, cudf::size_type start, cudf::size_type count) {
      OutType best = in_col[start];
      for (cudf::size_type i = 1; i < count; i++) best = max(best, in_col[start + i]);
      *ret = best;
    })",
          .name = "CUDA_GENERIC_AGGREGATOR",
          .result = type_id::int64,
          .signature = window_signature::cudf};
}

}  // namespace colwarp::test
