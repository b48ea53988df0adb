#!/bin/bash
# Runs the tests under sanitizers. It needs the build that `cmake/quickstart.sh test` makes.
#
#   tests/sanitizers.sh [readers] [address] [threads]
#
#   readers   ASan and UBSan in the readers and the recorder. It rebuilds only those, in build/, so it suits .ci/run.
#   address   ASan and UBSan in everything
#   threads   TSan in everything
#
# The default is the last two, each of which is a whole build with clang.
set -euo pipefail
cd "$(dirname "$0")/.."

# The tests of size would take as long as all the rest, and run the same code as smaller ones. A sanitizer needs more
# memory than the tests that set a ulimit allow.
left_out='a trace may have|the address space|refused without the memory|a thread that cannot be started'

run_tests() {
  ctest --test-dir "$1" --parallel "$(nproc)" --output-on-failure --exclude-regex "$left_out"
}

build_with_clang() {
  cmake/apt-install.sh clang libclang-rt-dev
  cmake --preset "$1"
  cmake --build "build-$1" --parallel "$(nproc)"
}

(($# > 0)) || set -- address threads
for kind in "$@"; do
  case $kind in
    readers)
      trap 'cmake -B build -DPVANALYZE_SANITIZE_READERS=OFF >/dev/null' EXIT
      cmake -B build -DPVANALYZE_SANITIZE_READERS=ON >/dev/null
      cmake --build build --parallel "$(nproc)"
      run_tests build
      ;;
    address)
      build_with_clang asan
      run_tests build-asan
      ;;
    threads)
      build_with_clang tsan
      run_tests build-tsan
      ;;
    *)
      echo "error: '$kind' is none of readers, address and threads" >&2
      exit 1
      ;;
  esac
done
