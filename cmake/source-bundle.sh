#!/bin/sh
# Writes FOLDER/pvanalyze-VERSION-sources.tar.gz, which must be offered beside every package of a static Linux build.
# Such a build holds the GNU C Library, whose licence (LGPL 2.1, section 6) entitles users to its source, and to what
# they need to link the program anew. Run it on the Debian system that made the build.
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
"$root/cmake/apt-source.sh" --packed "$work/$name" "glibc=$(dpkg-query --show --showformat '${source:Version}' libc6-dev)"
tar -czf "$1/$name.tar.gz" -C "$work" "$name"
