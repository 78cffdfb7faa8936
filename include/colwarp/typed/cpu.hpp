// The typed API with colwarp::cpu::executor, which runs kernels on the host's threads.
#pragma once

#include "backends/cpu/executor.hpp"
#include "colwarp/typed/operations.hpp"
