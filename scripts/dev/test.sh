#!/bin/sh
# Runs busted on each of the given directories and files of specs, JOBS at a time, and adds up the counts.
set -eu
results=$(mktemp -d)
trap 'rm -r "$results"' EXIT
export results

# DRIVER_CACHE_BUILD names another build directory, whose earlier run has already compiled the kernels.
# pocl's cache is not safe to share, so each run has its own. A run that crashes counts as a failure.
# shellcheck disable=SC2016
printf '%s\n' "$@" | xargs -P "${JOBS:-$(nproc)}" -I {} sh -c '
  name=$(echo "$1" | tr / _)
  cache=$(realpath "$BUILD")/cache/${CACHE_NAME:-test}/$name
  driver_cache=$(realpath "${DRIVER_CACHE_BUILD:-$BUILD}")/cache/${CACHE_NAME:-test}/$name/pocl
  mkdir -p "$cache" "$driver_cache"
  log=$results/$name
  POCL_CACHE_DIR=$driver_cache XDG_CACHE_HOME=$cache "$LUA" "$(command -v busted)" "$1" >"$log" 2>&1 ||
    grep -Eq "^[0-9]+ passed, [1-9]" "$log" || printf "\n%s ended abnormally\n0 passed, 1 failed\n" "$1" >>"$log"
  grep -Ev "^([0-9]+ passed, .*|[0-9]+ (error|warning)s? generated.)?$" "$log"
' sh {}

cat "$results"/* | awk '
  /^[0-9]+ passed, / { passed += $1; failed += $3; skipped += $5 }
  END {
    printf "\n%d passed, %d failed%s\n", passed, failed, skipped ? ", " skipped " skipped" : ""
    exit failed || !passed
  }'
