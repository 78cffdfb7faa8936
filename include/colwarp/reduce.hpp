#pragma once

#include <functional>

#include "colwarp/aggregate.hpp"
#include "colwarp/context.hpp"

namespace colwarp {

// A value that the device may still be working on.
class pending_scalar {
 public:
  explicit pending_scalar(std::function<scalar()> read) : read_(std::move(read)) {}
  // Waits, and throws any error in the data.
  scalar get() const { return read_(); }

 private:
  std::function<scalar()> read_;
};

// Aggregates the non-null rows. Sums and means are exact, and rounded once.
COLWARP_API pending_scalar reduce(const context& on, const column& values, agg aggregate,
                                  aggregate_options options = {});

}  // namespace colwarp
