#!/bin/bash
# Fuzzes under ASan and UBSan, on one core. It needs Linux, and the libraries that `cmake/quickstart.sh test` installs.
#
#   tests/fuzz/run.sh [SECONDS [TARGET...]]
#
# Each target runs for that much CPU time, 600 seconds by default, however busy the machine is. A target is the NAME of a
# tests/fuzz/NAME_fuzz.cpp, which runs one parser, or "commands", which runs whole command lines. Without any, each
# gets its turn. docs/architecture.md says what to do with a finding.
set -euo pipefail
shopt -s nullglob
cd "$(dirname "$0")/../.."
seconds=${1:-600}
targets=("${@:2}")
if ((${#targets[@]} == 0)); then
  for source in tests/fuzz/*_fuzz.cpp; do targets+=("$(basename "$source" _fuzz.cpp)"); done
  targets+=(commands)
fi

# Both are for speed. Run the program on a finding alone to get the whole report.
export ASAN_OPTIONS=malloc_context_size=0:quarantine_size_mb=32

# A long input takes long, and for these two parsers it adds little that a short one cannot hold.
declare -A most_bytes=([etl]=2048 [names]=256)

fuzz() {
  local target=$1 seeds=tests/fuzz/seeds/$1 log=build-fuzz/$1.log
  cmake --build build-fuzz --target "${target}_fuzz"
  mkdir -p "build-fuzz/corpus/$target"
  if [[ $target == commands ]]; then
    cmake --build build-fuzz --target pvanalyze_traces
    build-fuzz/pvanalyze_traces seeds build-fuzz/corpus/commands
    seeds=tests/fuzz/corpus
  fi
  local commit
  commit=$(git describe --always --dirty)

  # libFuzzer counts the time on the wall. So it only notes slow inputs, which are tried again under a limit of CPU time.
  "build-fuzz/${target}_fuzz" "build-fuzz/corpus/$target" "$seeds" "-artifact_prefix=build-fuzz/$target-" \
    "-max_len=${most_bytes[$target]:-16384}" -timeout=300 -report_slow_units=5 -malloc_limit_mb=256 -entropic=0 \
    -print_funcs=0 -print_final_stats=1 2>"$log" &
  local fuzzer=$! used=0
  while used=$(ps -o times= -p "$fuzzer") && ((used < seconds)); do sleep 2; done
  kill -USR1 "$fuzzer" 2>/dev/null || true # It then ends after the current input.
  if ! wait "$fuzzer"; then
    tail -n 60 "$log"
    exit 1
  fi
  for slow in "build-fuzz/$target"-slow-unit-*; do
    (ulimit -t 5 && "build-fuzz/${target}_fuzz" "$slow")
    rm "$slow"
  done

  local inputs edges
  inputs=$(sed -n 's/^stat::number_of_executed_units: *//p' "$log")
  edges=$(grep -o 'cov: [0-9]*' "$log" | tail -n 1)
  echo "$target at $commit: $((used)) s of CPU, $inputs inputs, $((inputs / used)) a second, ${edges#cov: } edges"
}

trap 'jobs -p | xargs -r kill' EXIT
cmake/apt-install.sh clang libclang-rt-dev procps
cmake --preset fuzz --log-level WARNING >/dev/null
for target in "${targets[@]}"; do fuzz "$target"; done
