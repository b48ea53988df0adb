#!/bin/sh
# Installs those of the named Debian packages that are missing. With none missing it needs no rights.
set -eu

missing=
for package in "$@"; do
  dpkg-query --show --showformat '${Status}' "$package" 2>/dev/null | grep -q 'ok installed' ||
    missing="$missing $package"
done
[ -n "$missing" ] || exit 0

as_root() {
  if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

echo "Installing$missing"
# One unreachable source fails the update, though the others may have all that is needed.
as_root apt-get update -qq || echo "Not every package list could be updated; going on with what there is." >&2
# shellcheck disable=SC2086  # The list is meant to be split.
as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq --yes --no-install-recommends $missing >/dev/null
