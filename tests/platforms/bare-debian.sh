#!/bin/bash
# Runs the README's commands on a fresh clone of HEAD, in a minimal Debian 12 that has nothing installed, not even git.
# It needs root. FOLDER keeps the untouched system for the next run, and the used one for a look after a failure.
#
#   tests/platforms/bare-debian.sh FOLDER
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
folder=$(realpath "${1:?usage: $0 FOLDER}")
pristine=$folder/debian-pristine
system=$folder/debian-used

if [[ ! -d $pristine ]]; then
  "$root/cmake/apt-install.sh" debootstrap
  rm -rf --one-file-system "$pristine.partial"
  debootstrap --variant=minbase bookworm "$pristine.partial" >/dev/null
  mv "$pristine.partial" "$pristine"
fi
rm -rf --one-file-system "$system"
cp -a "$pristine" "$system"
cp /etc/hosts /etc/resolv.conf "$system/etc"
git clone --quiet "file://$root" "$system/root/pvanalyze"

# The mounts are in a namespace of their own, and so end with the command.
inside() {
  # shellcheck disable=SC2016  # The inner shell expands these.
  unshare --mount sh -ec 'mount --rbind /dev "$0/dev"; mount -t proc proc "$0/proc"
    exec chroot "$0" env -i HOME=/root PATH=/usr/sbin:/usr/bin:/sbin:/bin sh -ec "$1"' "$system" "$1"
}

inside 'cd ~/pvanalyze; ./cmake/quickstart.sh'
inside 'if ldd ~/pvanalyze/build/pvanalyze | grep -vE "lib[cm][.]so|linux"; then exit 1; fi' # It needs only the C library.
inside 'cd ~/pvanalyze; cmake --install build --prefix ~/.local'
inside 'cd ~/pvanalyze; ./cmake/quickstart.sh test'
inside 'cd; mv pvanalyze/testdata/gc-net10.nettrace .; rm -r pvanalyze; .local/bin/pvanalyze gcstats gc-net10.nettrace' |
  grep 'Total GCs: *86$'
rm -rf --one-file-system "$system"
