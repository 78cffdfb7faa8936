#!/usr/bin/env bash
# Runs the C++ tests of cuda on this machine's card as older ones would: with the kernels compiled through their PTX,
# and under their limits on shared memory. $1 is the number of jobs, and the rest are cards. The logs go to
# build/older-cards/logs.
set -uo pipefail

jobs=$1
shift
(($# > 0)) || set -- sm_75 sm_80 sm_86
# A default build gives sm_86 the code of sm_80.
declare -A ptx=([sm_75]=compute_75 [sm_80]=compute_80 [sm_86]=compute_80)
for card; do
  [[ -v ptx[$card] ]] || { echo "$0: '$card' is not one of sm_75, sm_80 and sm_86" >&2 && exit 2; }
done
if ! capability=$(nvidia-smi --query-gpu=compute_cap --format=csv,noheader --id=0); then
  echo "$0: this needs an NVIDIA card" >&2
  exit 1
fi

build=build/older-cards
mkdir -p $build/logs
export COLWARP_REQUIRE_BACKEND=cuda COLWARP_CACHE_DIR=$PWD/$build/compile_cache

# The PTX becomes this card's machine code during the build, on all cores. The driver would do the same on one.
build_through() {
  cmake --preset older-cards -DCMAKE_CUDA_ARCHITECTURES=OFF \
    "-DCMAKE_CUDA_FLAGS=-gencode=arch=$1,code=sm_${capability/./}" &&
    cmake --build --preset older-cards --parallel "$jobs"
}

status=0
# The run's name, and then the program and its arguments.
run() {
  local log=$build/logs/$1.log
  if "$build/bin/$2" "${@:3}" >"$log" 2>&1; then
    echo "$1: $(grep -E '^(\[ +PASSED|cuda: [0-9])' "$log")"
  else
    echo "$1: FAILED, as $log says:"
    grep -Ev '^(\[ +(RUN|OK) +\]|\[-+\]|$)' "$log" | head -n 40
    status=1
  fi
}

for card; do
  log=$build/logs/$card.build.log
  build_through "${ptx[$card]}" >"$log" 2>&1 || { tail -n 30 "$log" && exit 1; }

  export COLWARP_ACT_AS=$card
  run "$card.check" colwarp_check cuda
  run "$card.typed" colwarp_typed_tests_cuda
  # A build from raw flags has no list of its cards, so it opens a context to learn that it can run.
  # The tests that no context is open cannot pass then.
  run "$card.columns" colwarp_tests --gtest_filter='*/cuda-CardsDeathTest.*'
done
exit "$status"
