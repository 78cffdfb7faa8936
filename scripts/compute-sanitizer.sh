#!/usr/bin/env bash
# Runs every CUDA kernel of the build in $1 under each of compute-sanitizer's tools, side by side, and fails on
# any report. The logs go to $1/sanitize. COMPUTE_SANITIZER names the program, if it is not on the PATH.
set -uo pipefail

build=${1:-build}
logs=$build/sanitize
PATH=$PATH:/usr/local/cuda/bin
if ! sanitizer=$(command -v "${COMPUTE_SANITIZER:-compute-sanitizer}"); then
  echo "$0: there is no ${COMPUTE_SANITIZER:-compute-sanitizer}, which comes with the CUDA toolkit" >&2
  exit 1
fi
mkdir -p "$logs"
export COLWARP_REQUIRE_BACKEND=cuda COLWARP_NO_SPARE_BLOCKS=1

# What each program runs. The typed tests reach the kernels for records, comparators, group buffers and large searches.
declare -A filters=(
  [colwarp_tests]='EveryKernel.*/cuda:EveryCompiledKernel.*/cuda'
  [colwarp_typed_tests_cuda]='Ordered.*:OrderedRecords/0.*:GroupBuffers.*:PrefixSort.*:LargeSearch.Regions'
)
# Padding keeps a step past one buffer out of the next. Buffers come from a pool, so a use after their free
# shows only in the order of the stream.
declare -A options=(
  [memcheck]='--padding 256 --track-stream-ordered-races all'
  [racecheck]='--racecheck-report analysis'
  [initcheck]=''
  [synccheck]=''
)

merges='EveryKernel.Merge*/cuda'

declare -A running
# The run's name, the program, its filter, the tool and its options.
start() {
  # shellcheck disable=SC2086  # the options are several words
  "$sanitizer" --tool "$4" $5 --error-exitcode 1 --print-limit 20 "$build/bin/$2" --gtest_filter="$3" \
    >"$logs/$1.log" 2>&1 &
  running[$1]=$!
}

for program in "${!filters[@]}"; do
  for tool in "${!options[@]}"; do
    filter=${filters[$program]}
    [[ $tool != initcheck ]] || filter+=-$merges
    start "$program.$tool" "$program" "$filter" "$tool" "${options[$tool]}"
  done
done
# Initcheck does not see the copy engine's stores, so it would call a merge's result unwritten when that is
# downloaded. There it checks only what kernels read.
start merges.initcheck colwarp_tests "$merges" initcheck '--check-api-memory-access no'

status=0
for run in "${!running[@]}"; do
  log=$logs/$run.log
  # Racecheck's warnings leave the exit status alone, and a filter may match nothing.
  if wait "${running[$run]}" && grep -Eq 'SUMMARY: 0 (errors|hazards)' "$log" &&
    grep -Eq '^\[ +PASSED +\] [1-9]' "$log"; then
    echo "$run: clean"
  else
    echo "$run: FAILED, as $log says:"
    grep -Ev '^\[ +(RUN|OK) +\]|Host Frame' "$log" | head -n 30
    status=1
  fi
done
exit "$status"
