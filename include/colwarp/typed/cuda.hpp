// The typed API with colwarp::cuda::executor. Compile with nvcc.
#pragma once

#include "backends/cuda/executor.hpp"
#include "colwarp/typed/operations.hpp"
