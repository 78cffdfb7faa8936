#!/usr/bin/env bash
# Runs the C++ tests, in $1 parallel jobs, and then the Python tests, even if the first fail.
set -uo pipefail

status=0
ctest --preset test --parallel "$1" || status=1

# CTest counts programs. Its log has the tests inside each, and the reasons for skips.
awk '
  /^[0-9]+\/[0-9]+ Test: / { name = $3 }
  /^\[ +(PASSED|SKIPPED|FAILED) +\] [0-9]+ test/ { print name ": " $4 " " tolower($2) }
  after_skip && !seen[name, $0]++ { print name ": " $0 }
  { after_skip = /: Skipped$/ }
' build/Testing/Temporary/LastTest.log

PYTHONPATH=build/python .venv/bin/pytest tests/layering tests/python || status=1
exit "$status"
