// A plain compiler builds the typed examples for the cpu backend, and nvcc builds them for cuda.
#pragma once

#ifdef __CUDACC__
#include "colwarp/typed/cuda.hpp"
namespace backend = colwarp::cuda;
#else
#include "colwarp/typed/cpu.hpp"
namespace backend = colwarp::cpu;
#endif
