// The typed API in a host compiler, after a header that defines CUDA's qualifiers as macros.
#include <cuda_runtime_api.h>

#include <colwarp/typed/cpu.hpp>

#if defined(__x86_64__)
static_assert(COLWARP_X86_64, "the cpu backend keeps the processor's own instructions");
#endif

int main() {
  colwarp::cpu::executor device;
  return colwarp::to_device(device, std::vector<int>{1, 2, 3}).size() == 3 ? 0 : 1;
}
