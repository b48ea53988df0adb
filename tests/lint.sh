#!/bin/bash
# Checks the format, the lint and the types of all source, tests included.
# It needs the libraries that cmake/quickstart.sh installs.
set -euo pipefail
cd "$(dirname "$0")/.."

files() { git ls-files --cached --others --exclude-standard "$@"; }

cmake/apt-install.sh git clang clang-format clang-tidy catch2 jq shellcheck flake8 mypy
command -v npm >/dev/null || cmake/apt-install.sh npm

files '*.cpp' '*.h' | xargs clang-format --dry-run --Werror
if grep -rn --include='*.cpp' 'TEST_CASE("-' tests; then
  echo "CTest passes a test's name as an argument, so one that starts with a dash is taken for an option." >&2
  exit 1
fi
files '*.sh' .ci/run | xargs shellcheck
files '*.py' | xargs /usr/bin/flake8 --max-line-length 110
# Each folder is a program of its own, and some have files of the same name.
files '*.py' | xargs dirname | sort -u | while read -r folder; do
  /usr/bin/mypy --strict --cache-dir build/mypy "$folder"/*.py
done

tests/browser/check.sh lint

# clang-tidy spends most of its time in the libraries' headers, so it gets the large units of a unity build, and one
# more that holds all the small programs, each with its entry point under a name of its own.
cmake --preset asan --log-level WARNING >/dev/null
files src/main.cpp 'tests/bench/*.cpp' 'tests/fuzz/*.cpp' 'tests/tools/*.cpp' | while read -r program; do
  for entry in main LLVMFuzzerTestOneInput; do
    printf '#undef %s\n#define %s %s\n' $entry $entry "${entry,,}_of_$(basename "$program" .cpp)"
  done
  echo "#include \"$PWD/$program\""
done >build-asan/programs.cxx
{
  jq --raw-output '.[].file' build-asan/compile_commands.json | grep -E '_(readers|core|tests|support)\.dir/Unity/' | xargs ls -S
  echo build-asan/programs.cxx -- -std=c++20 "-I$PWD/include" "-I$PWD/tests"
} | xargs -L 1 -P "$(nproc)" clang-tidy -p build-asan --config-file .clang-tidy --quiet 2> >(grep -v 'generated\.$' >&2)

# The Windows files need that system's headers.
cmake/apt-install.sh g++-mingw-w64-x86-64-posix
mingw=$(dirname "$(x86_64-w64-mingw32-g++-posix -print-libgcc-file-name)")/include/c++
printf '#include "%s"\n' "$PWD"/src/base/windows/*.cpp >build-asan/windows.cxx
clang-tidy --quiet --config-file src/base/windows/.clang-tidy build-asan/windows.cxx -- -std=c++20 -Iinclude \
  --target=x86_64-w64-mingw32 -isystem "$mingw" -isystem "$mingw/x86_64-w64-mingw32"
