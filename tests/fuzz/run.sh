#!/bin/sh
# Fuzzes every command under ASan and UBSan, on one core. It needs the libraries that cmake/quickstart.sh installs.
#
#   tests/fuzz/run.sh [SECONDS]
#
# What it learns stays in build-fuzz/corpus for the next run. An input that fails is left in build-fuzz/;
# once the fault is fixed, put it in tests/fuzz/corpus, which the ordinary tests replay.
set -eu
cd "$(dirname "$0")/../.."
cmake/apt-install.sh clang libclang-rt-dev
cmake --preset fuzz
cmake --build build-fuzz --parallel "$(nproc)"
build-fuzz/pvanalyze_traces seeds build-fuzz/corpus
export ASAN_OPTIONS=malloc_context_size=0 # It is much faster without; rerun a finding to get the whole report.
build-fuzz/pvanalyze_fuzz build-fuzz/corpus tests/fuzz/corpus -artifact_prefix=build-fuzz/ \
  -max_total_time="${1:-1200}" -max_len=16384 -timeout=5 -malloc_limit_mb=256 -print_final_stats=1
