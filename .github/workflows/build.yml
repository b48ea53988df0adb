name: build

on:
  push:
  pull_request:

permissions:
  contents: read

jobs:
  sanitizers:
    runs-on: ubuntu-latest
    container: debian:12
    steps:
      - run: apt-get update && apt-get install --yes git ca-certificates
      - uses: actions/checkout@v4
      - run: cmake/quickstart.sh test
      - run: tests/sanitizers.sh

  linux:
    runs-on: ubuntu-latest
    container: debian:12
    steps:
      - run: apt-get update && apt-get install --yes git ca-certificates
      - uses: actions/checkout@v4
      - run: git config --global safe.directory "$GITHUB_WORKSPACE"
      - run: .ci/run
      - name: Package
        run: |
          cmake/apt-install.sh dpkg-dev file
          cmake --preset static
          cmake --build build-static --parallel 4
          cpack --config build-static/CPackConfig.cmake -B packages
          cmake/source-bundle.sh packages
      - uses: actions/upload-artifact@v4
        with:
          name: linux
          path: packages/pvanalyze*
      - uses: actions/upload-artifact@v4
        with:
          name: binary-linux-x64
          path: build-static/pvanalyze

  linux-arm64:
    if: startsWith(github.ref, 'refs/tags/v')
    runs-on: ubuntu-24.04-arm
    container: debian:12
    steps:
      - run: apt-get update && apt-get install --yes git ca-certificates
      - uses: actions/checkout@v4
      - run: git config --global safe.directory "$GITHUB_WORKSPACE"
      - run: cmake/quickstart.sh test
      - name: Package
        run: |
          cmake/apt-install.sh dpkg-dev file
          cmake --preset static
          cmake --build build-static --parallel 4
          cpack --config build-static/CPackConfig.cmake -B packages
          cmake/source-bundle.sh packages
      - uses: actions/upload-artifact@v4
        with:
          name: linux-arm64
          path: packages/pvanalyze*
      - uses: actions/upload-artifact@v4
        with:
          name: binary-linux-arm64
          path: build-static/pvanalyze

  macos:
    runs-on: macos-latest
    steps:
      - uses: actions/checkout@v4
      - run: cmake/quickstart.sh test
      - run: cpack --config build/CPackConfig.cmake -B packages
      - uses: actions/upload-artifact@v4
        with:
          name: macos
          path: packages/pvanalyze*
      - name: Check that it runs without Homebrew
        if: startsWith(github.ref, 'refs/tags/v')
        run: if otool -L build/pvanalyze | grep /opt/homebrew; then exit 1; fi
      - uses: actions/upload-artifact@v4
        with:
          name: binary-osx-arm64
          path: build/pvanalyze

  windows:
    runs-on: windows-latest
    defaults:
      run:
        shell: msys2 {0}
    steps:
      - uses: actions/checkout@v4
      - uses: msys2/setup-msys2@v2
        with:
          msystem: ucrt64
          install: git
          pacboy: gcc:p cmake:p ninja:p icu:p
      - run: cmake --preset release -G Ninja
      - run: cmake --build build
      - run: ctest --test-dir build --parallel 4 --output-on-failure
      - run: cpack --config build/CPackConfig.cmake -B packages
      - uses: actions/upload-artifact@v4
        with:
          name: windows
          path: packages/pvanalyze*
      - uses: actions/upload-artifact@v4
        with:
          name: binary-win-x64
          path: build/pvanalyze.exe

  dotnet-tool:
    if: startsWith(github.ref, 'refs/tags/v')
    needs: [linux, linux-arm64, macos, windows]
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-dotnet@v4
        with:
          dotnet-version: 10.0.x
      - uses: actions/download-artifact@v4
        with:
          pattern: binary-*
      - run: tests/platforms/dotnet-tool.sh binary-linux-x64/pvanalyze
      - name: Package
        run: |
          cmake/dotnet-tool.sh packages linux-x64=binary-linux-x64/pvanalyze linux-arm64=binary-linux-arm64/pvanalyze \
            osx-arm64=binary-osx-arm64/pvanalyze win-x64=binary-win-x64/pvanalyze.exe
          # The tag must be the version in CMakeLists.txt.
          test -f "packages/pvanalyze-native.${GITHUB_REF_NAME#v}.nupkg"
      - uses: actions/upload-artifact@v4
        with:
          name: dotnet-tool
          path: packages/*.nupkg
