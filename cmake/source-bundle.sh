#!/bin/sh
# Writes FOLDER/pvanalyze-VERSION-sources.tar.gz, which must be offered beside every package for Linux. A static build
# holds the GNU C Library, and one for x64 holds elfutils. Their licences (LGPL 2.1 and 3) entitle users to their source,
# and to what they need to link the program anew. Run it on the Debian system that made the build.
#
#   cmake/source-bundle.sh FOLDER
set -eu
root=$(cd "$(dirname "$0")/.." && pwd)
name=pvanalyze-$(sed -n 's/^  VERSION //p' "$root/CMakeLists.txt")-sources
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

mkdir -p "$1" "$work/$name/pvanalyze"
git -C "$root" archive HEAD | tar -x -C "$work/$name/pvanalyze"
# shellcheck disable=SC2016  # dpkg-query expands it.
"$root/cmake/apt-source.sh" --packed "$work/$name" "glibc=$(dpkg-query --show --showformat '${source:Version}' libc6-dev)" \
  "elfutils=$(dpkg-query --show --showformat '${source:Version}' libdw-dev)"
tar -czf "$1/$name.tar.gz" -C "$work" "$name"
