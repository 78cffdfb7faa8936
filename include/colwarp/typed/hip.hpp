// The typed API with colwarp::hip::executor. Compile as HIP.
#pragma once

#include "backends/hip/executor.hpp"
#include "colwarp/typed/operations.hpp"
