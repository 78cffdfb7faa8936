#pragma once

#include <cstdint>
#include <optional>

#include "colwarp/context.hpp"
#include "colwarp/table.hpp"

namespace colwarp {

// As in pandas. Exactly one of the first three is given.
struct ewm_options {
  std::optional<double> alpha = {};     // above 0, and at most 1
  std::optional<double> span = {};      // at least 1, for an alpha of 2 / (span + 1)
  std::optional<double> halflife = {};  // in rows, and above 0
  bool adjust = true;                   // divide by the weights so far, or else use the recursive form
  bool ignore_na = false;               // whether values stay as young across null rows
  std::int64_t min_periods = 1;
  bool nan_as_null = false;
  table by = {};
};

// The exponentially weighted mean, as float64. A null row repeats the mean before it.
COLWARP_API column ewm_mean(const context& on, const column& values, const ewm_options& options,
                            const output& out = {});

}  // namespace colwarp
