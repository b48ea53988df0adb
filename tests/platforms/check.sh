#!/bin/bash
# Builds and runs pvanalyze for other platforms and against other libraries, and tries its packages.
# It needs Debian on x64, and root for the chroot and the .deb.
#
#   tests/platforms/check.sh [CHECK...]
#
# The checks: static deb dotnet_tool windows arm64 libcxx current_libraries git_url bare_debian completions workflow
# files_alone source_bundle.
# The default is all. Downloads are kept in build-platforms/, and a second run builds only what has changed.
#
#   NATIVE=FILE    a finished build of the same code, to hold the others against; else build/pvanalyze is made
#   OPTIMIZE=-O0   compiles faster; static, windows and bare_debian stay as they are shipped
set -euo pipefail
cd "$(dirname "$0")/../.."
root=$PWD
work=$root/build-platforms
mkdir -p "$work"
export WINEDEBUG=-all WINEPREFIX=$work/wine TZ=UTC LANG=C.UTF-8 CMAKE_GENERATOR=Ninja
native=$(realpath --canonicalize-missing "${NATIVE:-build/pvanalyze}")
optimize="-DCMAKE_CXX_FLAGS_RELEASE=${OPTIMIZE:--O2} -DNDEBUG"

build() {
  local preset=$1
  shift
  cmake --preset "$preset" -DPVANALYZE_WERROR=ON "$@"
  cmake --build "build-$preset" --parallel "$(nproc)"
}

need_native() {
  [[ -n ${NATIVE:-} ]] || cmake/quickstart.sh >/dev/null
}

build_static() {
  cmake/apt-source.sh build-sources zydis
  build static
}

# Debian has the libraries only for the host. A cross build gets copies of those that are just headers, and the
# sources of the others, as if it had fetched them. Sets `sources` and `headers` to the options for that.
prepare_libraries() {
  local folder=$work/libraries-for-cross package
  cmake/apt-source.sh "$folder" fmtlib zlib pugixml pcre2 libtomcrypt
  cmake/apt-source.sh build-sources zydis
  mkdir -p "$folder"/{include,share/cmake}
  cp -rp /usr/include/{CLI,nlohmann,tsl,unicode,dtl,Zycore} "$folder/include"
  cp -rp /usr/share/cmake/{CLI11,nlohmann_json,tsl-robin-map} "$folder/share/cmake"
  sources=("-DFETCHCONTENT_SOURCE_DIR_FMT=$folder/fmtlib" "-DFETCHCONTENT_SOURCE_DIR_ZLIB=$folder/zlib")
  sources+=("-DFETCHCONTENT_SOURCE_DIR_PUGIXML=$folder/pugixml" "-DFETCHCONTENT_SOURCE_DIR_PCRE2=$folder/pcre2")
  sources+=("-DFETCHCONTENT_SOURCE_DIR_LIBTOMCRYPT=$folder/libtomcrypt")
  headers=(-D{ICU,DTL,ZYCORE}"_HEADER_FOLDER=$folder/include")
  for package in CLI11 nlohmann_json tsl-robin-map; do headers+=("-D${package}_DIR=$folder/share/cmake/$package"); done
}

conda_prefix() {
  local name=$1
  shift
  [[ -d $work/$name ]] || micromamba create --quiet --yes --prefix "$work/$name" --channel conda-forge "$@" >&2
  echo "$work/$name"
}

answer_of() {
  "$@" --format json 2>&1 | tr -d "${ignored:-}"
}

# Makes the program build-platforms/NAME, which runs the rest of the arguments, and requires the native answers of it.
# The characters in `ignored` may differ.
same_answers() {
  local program=$work/$1 trace command
  shift
  printf '#!/bin/sh\nexec %s"$@"\n' "$(printf '%q ' "$@")" >"$program"
  chmod +x "$program"
  for trace in gc-net10.nettrace eventsource-net10.nettrace web-attach-net10.nettrace.gz synthetic-machine.etl; do
    for command in info summary "gcstats --details" "cpustacks --hide ^System" calltree alloc jitstats contention \
      timeline events requests threadpool; do
      # shellcheck disable=SC2086  # The command is meant to be split.
      diff --text --unified --label "$command $trace" <(answer_of "$native" $command "testdata/$trace") \
        --label "$program" <(answer_of "$program" $command "testdata/$trace")
    done
  done
}

# Runs an installed binary far from the checkout.
works_elsewhere() {
  local folder
  folder=$(mktemp -d)
  cp testdata/gc-net10.nettrace "$folder"
  (cd "$folder" && "$1" gcstats gc-net10.nettrace) | grep 'Total GCs: *86$'
  rm -r "$folder"
}

check_static() {
  need_native
  build_static
  (($(stat --format %s build-static/pvanalyze) < 12000000))
  rm -rf "$work/empty"
  mkdir "$work/empty"
  cp build-static/pvanalyze testdata/gc-net10.nettrace "$work/empty"
  chroot "$work/empty" /pvanalyze gcstats gc-net10.nettrace | grep 'Total GCs: *86$'
  chroot "$work/empty" /pvanalyze gcstats - <testdata/datas-net10.nettrace.gz | grep 'Total GCs: *811$'
  same_answers static "$root/build-static/pvanalyze"
}

check_windows() {
  need_native
  cmake/apt-install.sh g++-mingw-w64-x86-64-posix wine wine64 unzip jq
  # The server must outlast the build. Else each run starts one, whose own programs share that run's output.
  mkdir -p "$WINEPREFIX"
  wineserver --persistent=900 || true
  wineboot --init
  prepare_libraries
  # Without optimisation the objects have so many sections that MinGW's tools take longer than optimising does.
  build windows "${sources[@]}" "${headers[@]}"
  # Suggested commands are quoted for that system's shells.
  ignored="'\"\\\\" same_answers windows wine "$root/build-windows/pvanalyze.exe"

  local name="$work/Größe 注文 😀.nettrace" packed=testdata/datas-net10.nettrace.gz
  cp testdata/gc-net10.nettrace "$name"
  "$work/windows" info "$name" --output "$name.txt"
  grep 'Analyzing: Größe 注文 😀.nettrace$' "$name.txt"
  cmp <(gzip -dc $packed | "$work/windows" gcstats - --timeline) <("$native" gcstats $packed --timeline)
  # `script` gives it a terminal, which Wine turns into a console.
  script --quiet --return --command "$work/windows calltree testdata/cpu-net10.nettrace --hot-path" /dev/null |
    grep -a 'Größe'
  # The cross build has no tests, so the stand-in is compiled here.
  printf '#include "%s.cpp"\n' tools/stand_in support/{definitions,runtime_trace,trace_builder} >"$work/stand_in.cpp"
  x86_64-w64-mingw32-g++-posix -std=c++20 -static -DFMT_HEADER_ONLY -Iinclude -Itests \
    -isystem "$work/libraries-for-cross/include" -isystem "$work/libraries-for-cross/fmtlib/include" \
    -o "$work/stand_in.exe" "$work/stand_in.cpp" build-windows/{src/,,_deps/pcre2-build/}*.a
  x86_64-w64-mingw32-g++-posix -std=c++20 -static -o "$work/wpr.exe" tests/tools/wpr_stand_in.cpp
  tests/platforms/live_windows.sh build-windows/pvanalyze.exe "$work/stand_in.exe" "$native" "$work/wpr.exe"
  (cd build-windows && cpack && unzip -l ./*.zip | grep 'bin/pvanalyze.exe')
  wineserver --kill # Only that of this prefix.
}

check_arm64() {
  need_native
  cmake/apt-install.sh g++-aarch64-linux-gnu qemu-user
  prepare_libraries
  build arm64 "$optimize" "${sources[@]}" "${headers[@]}"
  same_answers arm64 qemu-aarch64 "$root/build-arm64/pvanalyze"
}

check_libcxx() {
  need_native
  cmake/apt-install.sh clang libc++-dev libc++abi-dev catch2 jq locales
  prepare_libraries
  build libcxx "$optimize" -DCMAKE_UNITY_BUILD=ON "${sources[@]}"
  ctest --test-dir build-libcxx --parallel "$(nproc)" --output-on-failure
  same_answers libcxx "$root/build-libcxx/pvanalyze"
}

check_current_libraries() {
  local prefix
  prefix=$(conda_prefix libraries cli11 fmt nlohmann_json tsl_robin_map icu 'catch2>=3' cxx-compiler)
  prepare_libraries
  cmake --preset release -B build-current -DPVANALYZE_WERROR=ON "$optimize" "-DCMAKE_PREFIX_PATH=$prefix" "${sources[@]}" \
    "-DCMAKE_C_COMPILER=$prefix/bin/cc" "-DCMAKE_CXX_COMPILER=$prefix/bin/c++" -DCMAKE_IGNORE_PREFIX_PATH='/usr;/'
  grep -cE "^(CLI11|fmt|nlohmann_json|tsl-robin-map|Catch2)_DIR:PATH=$prefix" build-current/CMakeCache.txt |
    grep -x 5
  cmake --build build-current --parallel "$(nproc)"
  ctest --test-dir build-current --parallel "$(nproc)" --output-on-failure
}

check_deb() {
  cmake/apt-install.sh dpkg-dev file man-db
  build_static
  (cd build-static && cpack)
  tar -tf build-static/pvanalyze-*-linux-*.tar.gz | grep share/man/man1/pvanalyze.1
  dpkg --path-include '/usr/share/*' --install build-static/pvanalyze_*.deb
  works_elsewhere /usr/bin/pvanalyze
  diff --recursive cmake/notices /usr/share/doc/pvanalyze/notices
  man --warnings pvanalyze 2>"$work/man-warnings" | grep -- '--fail-if CONDITION'
  [[ ! -s $work/man-warnings ]]
  dpkg --purge pvanalyze
}

check_source_bundle() {
  cmake/source-bundle.sh "$work"
  tar -tf "$work"/pvanalyze-*-sources.tar.gz | grep 'glibc_.*\.orig\.tar'
}

check_dotnet_tool() {
  build_static
  tests/platforms/dotnet-tool.sh build-static/pvanalyze
}

check_git_url() {
  local folder
  folder=$(mktemp -d)
  git clone --quiet "file://$root" "$folder/source"
  "$folder/source/cmake/quickstart.sh" "$optimize" >/dev/null
  cmake --install "$folder/source/build" --prefix "$folder/prefix"
  rm -rf "$folder/source"
  works_elsewhere "$folder/prefix/bin/pvanalyze"
  rm -r "$folder"
}

check_bare_debian() {
  tests/platforms/bare-debian.sh "$work"
}

# shellcheck disable=SC2016  # The other shells expand these.
check_completions() {
  need_native
  cmake/apt-install.sh zsh fish
  local -x PATH=$work/bin:$PATH
  mkdir -p "$work/bin"
  ln -sf "$native" "$work/bin/pvanalyze"
  fish -c 'pvanalyze completions fish | source; complete -C "pvanalyze cpustacks --group-by na"' | grep ^namespace
  zsh -f tests/platforms/complete.zsh 'pvanalyze cpustacks --group-by na' | grep -a mespace
  DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1 "$(conda_prefix powershell powershell)/bin/pwsh" -NoProfile -Command '
    pvanalyze completions powershell | Out-String | Invoke-Expression
    $line = "pvanalyze cpustacks --group-by na"
    (TabExpansion2 $line $line.Length).CompletionMatches.CompletionText' | grep namespace
}

check_files_alone() {
  cmake/apt-install.sh python3 clang catch2
  tests/compile_alone.py
}

check_workflow() {
  "$(conda_prefix actionlint actionlint)/bin/actionlint" .github/workflows/*.yml
}

(($# > 0)) ||
  set -- static deb dotnet_tool windows arm64 libcxx current_libraries git_url bare_debian completions workflow files_alone \
    source_bundle
for check in "$@"; do
  echo "=== $check"
  "check_$check"
  echo "=== $check passed"
done
