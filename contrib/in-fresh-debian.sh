#!/usr/bin/env bash
# in-fresh-debian.sh COMMAND...: runs COMMAND at the top of a copy of the sources, in a minimal Debian of
# the host's release, to show that it installs all that it needs. The system is made afresh each time, and
# left in build/fresh-debian. This needs Debian, and root or sudo.
set -euo pipefail
# shellcheck source=contrib/roots.sh
. "$(dirname "$0")/roots.sh"

if [ $# -eq 0 ]; then
    echo "Usage: $0 COMMAND..., such as contrib/demo.sh" >&2
    exit 2
fi

# Writes the sources as a tar archive, without what .gitignore says that builds leave among them.
archive_sources() {
    if [ -e "$root/.git" ]; then
        git -C "$root" ls-files -z --cached --others --exclude-standard |
            tar -c -C "$root" --ignore-failed-read --null --files-from=-
    else
        tar -c -C "$root" --exclude=./build .
    fi
}

system=$root/build/fresh-debian
make_system "$system" "$(host_release)"
# As in a container, installing a package must not start its daemons on the host's network.
printf '#!/bin/sh\nexit 101\n' | as_root install -m 755 /dev/stdin "$system/usr/sbin/policy-rc.d"
as_root mkdir "$system/ghc-perf"
archive_sources | as_root tar -x -C "$system/ghc-perf" --no-same-owner
in_system "$system" -- "${fresh_environment[@]}" env -C /ghc-perf "$@"
