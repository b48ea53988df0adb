name: build

on:
  push:
  pull_request:

permissions:
  contents: read

jobs:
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
      - uses: actions/upload-artifact@v4
        with:
          name: linux
          path: packages/pvanalyze*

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
          pacboy: gcc:p cmake:p ninja:p
      - run: cmake --preset release -G Ninja
      - run: cmake --build build
      - run: ctest --test-dir build --parallel 4 --output-on-failure
      - run: cpack --config build/CPackConfig.cmake -B packages
      - uses: actions/upload-artifact@v4
        with:
          name: windows
          path: packages/pvanalyze*
