#!/bin/sh
# Installs what is missing, builds build/pvanalyze and runs it on a sample trace.
#
#   cmake/quickstart.sh [test] [CMAKE_OPTION...]
#
# With "test" it also builds and runs the tests.
set -eu
cd "$(dirname "$0")/.."

tests=OFF
if [ "${1:-}" = test ]; then
  tests=ON
  shift
fi

libraries="libcli11-dev libfmt-dev nlohmann-json3-dev robin-map-dev zlib1g-dev libminizip-dev libpugixml-dev"
libraries="$libraries libpcre2-dev libicu-dev libdw-dev libdtl-dev libtomcrypt-dev libzydis-dev"
formulae="cmake ninja cli11 fmt nlohmann-json robin-map minizip pugixml pcre2 icu4c libtomcrypt zydis"
if [ "$tests" = ON ]; then
  libraries="$libraries catch2 jq locales"
  formulae="$formulae catch2 jq"
fi

# shellcheck disable=SC2086  # The lists are meant to be split.
if command -v apt-get >/dev/null; then
  command -v cmake >/dev/null || libraries="cmake $libraries"
  cmake/apt-install.sh g++ ninja-build $libraries
  cmake/apt-source.sh build-sources zydis || echo "Without its source, the program will need the shared library Zydis." >&2
elif command -v brew >/dev/null; then
  for formula in $formulae; do
    brew list "$formula" >/dev/null 2>&1 || brew install "$formula"
  done
else
  echo "Neither apt nor Homebrew is here. CMake will fetch the libraries that it does not find." >&2
fi

# Ninja keeps more cores busy than make. A folder that is already set up keeps its generator.
if command -v ninja >/dev/null; then export CMAKE_GENERATOR=Ninja; fi
cores=$(nproc 2>/dev/null || getconf _NPROCESSORS_ONLN)
cmake --preset release "-DPVANALYZE_TESTS=$tests" "$@"
cmake --build build --parallel "$cores"
build/pvanalyze gcstats testdata/gc-net10.nettrace
if [ "$tests" = ON ]; then
  ctest --test-dir build --parallel "$cores" --output-on-failure
fi
