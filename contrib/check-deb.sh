#!/usr/bin/env bash
# check-deb.sh [PACKAGE]: tries the package, by default the one that contrib/build-deb.sh left, in a fresh
# minimal Debian of the host's release. With only its Depends it must measure, compare and profile a Haskell
# program, for a plain user. With its Recommends it must keep a history. Removing it must leave nothing.
# This needs Debian, and root or sudo.
set -euo pipefail
# shellcheck source=contrib/roots.sh
. "$(dirname "$0")/roots.sh"

package=${1:-$(echo "$root"/build/deb/ghc-perf_*.deb)}
if [ ! -f "$package" ]; then
    echo "$package is not a file; contrib/build-deb.sh builds the package." >&2
    exit 2
fi
command -v ghc >/dev/null || need ghc

system=$root/build/package-trial
scratch=$(mktemp -d)
trap 'remove_system "$system"; rm -rf "$scratch"' EXIT

inside() {
    in_system "$system" -- "${fresh_environment[@]}" DEBIAN_FRONTEND=noninteractive "$@"
}

apt_inside() {
    logged "$scratch/apt.log" inside apt-get -y --no-install-recommends -o Dpkg::Options::=--force-unsafe-io "$@"
}

do_jobs() {
    inside setpriv --reuid=nobody --regid=nogroup --clear-groups env -C /trial HOME=/trial ./jobs.sh "$@"
}

# The program is linked statically, so that the system needs no library for its sake.
ghc -v0 -O -optl-static -optl-pthread -outputdir "$scratch" -o "$scratch/Known" "$root/tests/package/Known.hs"
make_system "$system" "$(host_release)"
as_root install -d -o nobody "$system/trial"
as_root install -m 755 "$scratch/Known" "$root/tests/package/jobs.sh" "$system/trial"
as_root install -m 644 "$package" "$system/trial/package.deb"

say "With the package's Depends"
apt_inside install /trial/package.deb
do_jobs manual examples run ab profile heap page

say "With its Recommends"
apt_inside satisfy "$(dpkg-deb --field "$package" Recommends)"
do_jobs libraries history dashboard

say "Removing it"
apt_inside remove ghc-perf
leftovers=$(inside find /etc /usr /var -name '*ghc-perf*')
if grep . <<<"$leftovers"; then
    echo "Removing the package left the files above." >&2
    exit 1
fi
echo "nothing is left"
