#!/usr/bin/env bash
# usage: run-fuzzers.sh BUILD SECONDS [TARGET...]
# Runs each target, or all of them, for so many seconds. Their corpora and any finding stay in the build folder.
set -euo pipefail

build=$1
seconds=$2
shift 2
program=$build/bin/colwarp_fuzz
targets=("$@")
((${#targets[@]} > 0)) || mapfile -t targets < <(env -u COLWARP_FUZZ_TARGET "$program")

# A vast allocation must fail as it does without AddressSanitizer, and so be an ordinary error.
export ASAN_OPTIONS=allocator_may_return_null=1:max_allocation_size_mb=256
for target in "${targets[@]}"; do
  corpus=$build/corpus/$target
  mkdir -p "$corpus"
  if ! COLWARP_FUZZ_TARGET=$target COLWARP_FUZZ_SEEDS=$corpus "$program" -max_total_time="$seconds" -timeout=10 \
    -max_len=2048 -artifact_prefix="$build/$target-" "$corpus" 2>"$corpus.log"; then
    tail -n 80 "$corpus.log" >&2
    echo "To replay it: COLWARP_FUZZ_TARGET=$target $program FILE. The whole log is $corpus.log" >&2
    exit 1
  fi
  echo "$target: $(tail -n 1 "$corpus.log")"
done
