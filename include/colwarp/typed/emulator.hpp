// The typed API with colwarp::emulator::executor<32> and <64>. Link colwarp::emulator.
#pragma once

#include "backends/emulator/executor.hpp"
#include "colwarp/typed/operations.hpp"
