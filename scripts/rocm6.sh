#!/usr/bin/env bash
# Builds the hip plug-in against ROCm 6 for gfx942 and gfx1100, in build/rocm6, and tests all that needs no card.
# It takes the core and the tests from build/.
set -euo pipefail

build=$PWD/build/rocm6
rocm=$build/conda

# conda-forge has ROCm 6's runtime, CMake package, device libraries and hipRTC, but neither its headers nor its
# clang. The distribution's stand in for those.
if [[ ! -e $rocm/bin/clang++ ]]; then
  micromamba create --quiet --yes --prefix "$rocm" --channel conda-forge hip-runtime-amd=6.3 rocm-device-libs=6.4
  ln -s /usr/include/hip "$rocm/include/hip"
  ln -s /usr/share/hip "$rocm/share/hip"
  ln -s "$(command -v clang++-19)" "$rocm/bin/clang++"
fi

# conda-forge's runtime needs the C++ library that comes with it.
ROCM_PATH=$rocm LDFLAGS=-L$rocm/lib cmake -S . -B "$build" -DCOLWARP_CUDA=OFF -DCOLWARP_EMULATOR=OFF \
  -DCOLWARP_HIP=ON '-DGPU_TARGETS=gfx942;gfx1100' -DCOLWARP_KERNEL_BATCHES=1 \
  '-DCMAKE_HIP_FLAGS_RELEASE=-O3 -Xarch_host -O0'
cmake --build "$build" --target colwarp_hip

COLWARP_REQUIRE_COMPILERS=1 COLWARP_TEST_HIP_PLUGIN=$build/lib/libcolwarp_hip.so PYTHONPATH=build/python \
  .venv/bin/pytest --quiet tests/backends/hip/test_resources.py

# The core takes its plug-ins from beside the path that it was loaded from. Nothing names ROCm here, so the plug-in
# must find it alone.
ln -sf "$PWD/build/lib/libcolwarp.so" "$build/lib"
with_rocm6() {
  env -u ROCM_PATH LD_LIBRARY_PATH="$build/lib" LD_PRELOAD="$rocm/lib/libstdc++.so.6" "$@"
}
# The check fails for want of a card, but only after the runtime has given its version.
with_rocm6 build/bin/colwarp_check hip | tee "$build/report.txt" || true
grep --quiet '^  runtime 6[.]' "$build/report.txt"

with_rocm6 COLWARP_REQUIRE_COMPILERS=1 COLWARP_HIPRTC="$rocm/lib/libhiprtc.so" COLWARP_TEST_WAVE64=gfx942 \
  COLWARP_TEST_WAVE32=gfx1100 build/bin/colwarp_tests --gtest_filter='CompilingForDevices.Hiprtc*'
