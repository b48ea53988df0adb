#!/bin/sh
# Unpacks the upstream source of each named Debian source package into FOLDER/PACKAGE, unless that exists. It asks the
# archives that apt is set up for, with package lists of its own, so it needs no rights and changes nothing in the system.
#
#   cmake/apt-source.sh [--packed] FOLDER PACKAGE[=VERSION]...
#
# With --packed it leaves the package's own files there, with Debian's changes, and unpacks nothing.
set -eu
packed=
[ "$1" != --packed ] || { packed=yes && shift; }
mkdir -p "$1"
folder=$(cd "$1" && pwd)
shift

missing=
for package in "$@"; do
  [ -d "$folder/$package" ] || missing="$missing $package"
done
[ -n "$missing" ] || exit 0

echo "Getting the source of$missing"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
mkdir -p sources lists/partial cache
for list in /etc/apt/sources.list /etc/apt/sources.list.d/*.list /etc/apt/sources.list.d/*.sources; do
  [ ! -f "$list" ] || sed '/^deb-src/d; s/^deb /deb-src /; s/^Types:.*/Types: deb-src/' "$list" >"sources/${list##*/}"
done

private_apt() {
  apt-get -qq -o Dir::Etc::SourceList=/dev/null -o "Dir::Etc::SourceParts=$work/sources" \
    -o "Dir::State::Lists=$work/lists" -o "Dir::Cache=$work/cache" "$@"
}

# Many archives of third parties have no sources, which fails the update though the others have what is needed.
private_apt update 2>/dev/null || true
release=$(sed -n s/^VERSION_CODENAME=//p /etc/os-release)
for package in $missing; do
  case $package in *=*) wanted=$package ;; *) wanted=$package/$release ;; esac
  package=${package%=*}
  private_apt source --download-only "$wanted" 2>errors || {
    cat errors >&2
    exit 1
  }
  if [ -n "$packed" ]; then
    mkdir "$folder/$package" && mv "${package}"_* "$folder/$package"
    continue
  fi
  mkdir "$package"
  (cd "$package" && cmake -E tar xf "$(find .. -name "${package}_*.orig.tar.*" ! -name '*.asc')")
  mv "$package"/*/ "$folder/$package"
done
