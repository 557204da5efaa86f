#!/usr/bin/env bash
# build-deb.sh [TARBALL]: builds the Debian package in build/deb/ from a release's tarball, which is made
# from these sources if none is given. Root or sudo is needed only to install what is missing.
# DEB_BUILD_OPTIONS='noopt nocheck' gives a quick build, without optimisation or the unit tests.
set -euo pipefail
# shellcheck source=contrib/setup.sh
. "$(dirname "$0")/setup.sh"

output=$root/build/deb

fail() {
    echo "$*" >&2
    exit 2
}

# Makes the tarball of these sources in the folder $1.
make_tarball() {
    say "Making the tarball"
    need_configure
    (cd "$1" && "$root/configure" --quiet && make -s dist >/dev/null)
}

# The changelog has one entry. Its date is that of the newest source, so that the same tarball gives
# the same package.
write_changelog() {
    local maintainer newest release
    maintainer=$(sed -n 's/^Maintainer: //p' debian/control)
    newest=$(find . -path ./debian -prune -o -type f -printf '%Ts\n' | sort -n | tail -n 1)
    release=$(host_release)
    printf 'ghc-perf (%s-1) %s; urgency=medium\n\n  * Package release %s.\n\n -- %s  %s\n' \
        "$version" "${release:-unstable}" "$version" "$maintainer" \
        "$(date --utc --rfc-email --date="@${SOURCE_DATE_EPOCH:-$newest}")" >debian/changelog
}

[ $# -le 1 ] || fail "Usage: $0 [TARBALL]"
[ $# -eq 0 ] || [ -f "$1" ] || fail "$1 is not a file. Usage: $0 [TARBALL]"
command -v dpkg >/dev/null || fail "A Debian package can only be built on Debian or a system derived from it."
need_to_build build-essential debhelper pkgconf libcmocka-dev

# The tarball is copied aside first, since it may lie in the folder that is about to be emptied.
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
if [ $# -eq 1 ]; then
    cp "$1" "$scratch/ghc-perf-given.tar.gz"
else
    make_tarball "$scratch"
fi
tarball=$(echo "$scratch"/ghc-perf-*.tar.gz)
version=$(tar -tzf "$tarball" | sed -n 's|^ghc-perf-\([^/]*\)/contrib/debian/control$|\1|p') || true
[ -n "$version" ] || fail "${1-$tarball} is not the tarball of ghc-perf 0.2.0 or later."

say "Building the package of ghc-perf $version"
rm -rf "$output"
mkdir -p "$output"
cd "$output"
mv "$tarball" "ghc-perf_$version.orig.tar.gz"
tar -xzf "ghc-perf_$version.orig.tar.gz" --no-same-owner
cd "ghc-perf-$version"
cp -R contrib/debian debian
write_changelog
logged "$output/build.log" dpkg-buildpackage --no-sign
ls "$output"/ghc-perf_*.deb
