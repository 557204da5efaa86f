#!/usr/bin/env bash
# with-newer-ghc.sh COMMAND...: runs COMMAND in Debian 13, whose GHC is 9.6. That system is installed in
# build/debian-13 the first time, apart from the host's packages. This needs Debian, and root or sudo.
set -euo pipefail
# shellcheck source=contrib/roots.sh
. "$(dirname "$0")/roots.sh"

system=$root/build/debian-13
packages=(ghc ghc-prof libghc-criterion-dev cabal-install gcc g++ libc6-dev make pkg-config binutils lld valgrind
    linux-perf procps locales git hledger pandoc shellcheck python3-pytest python3-pytest-xdist python3-scipy python3-yaml
    "${library_packages[@]}")

# The system is installed afresh when the list above has changed.
if [ "$(cat "$system/packages" 2>/dev/null)" != "${packages[*]}" ]; then
    make_system "$system" trixie "${packages[@]}"
    echo "${packages[*]}" | as_root tee "$system/packages" >/dev/null
fi
in_system "$system" /tmp "$root" -- env -C "$PWD" "$@"
