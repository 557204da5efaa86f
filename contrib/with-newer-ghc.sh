#!/usr/bin/env bash
# with-newer-ghc.sh COMMAND...: runs COMMAND in Debian 13, whose GHC is 9.6. That system is installed in
# build/debian-13 the first time, apart from the host's packages. This needs Debian, and root or sudo.
set -euo pipefail
# shellcheck source=contrib/setup.sh
. "$(dirname "$0")/setup.sh"

system=$root/build/debian-13
packages=(ghc ghc-prof cabal-install gcc g++ libc6-dev make pkg-config binutils lld valgrind linux-perf procps locales git
    hledger pandoc shellcheck python3-pytest python3-pytest-xdist python3-scipy python3-yaml "${library_packages[@]}")

install_system() {
    local mirror
    need mmdebstrap
    # shellcheck disable=SC2016 # apt expands this itself.
    mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | head -n 1)
    say "Installing Debian 13 in $system"
    mkdir -p "$root/build"
    as_root rm -rf --one-file-system "$system.new"
    as_root mmdebstrap --quiet --variant=apt --include="${packages[*]}" trixie "$system.new" ${mirror:+"$mirror"}
    as_root mv "$system.new" "$system"
}

# The mounts are made in a namespace of their own, so they end with the command.
enter_system() {
    local folder
    for folder in /proc /dev /sys /tmp; do
        mount --rbind "$folder" "$system$folder"
    done
    mkdir -p "$system$root"
    mount --bind "$root" "$system$root"
    exec chroot "$system" env -C "$PWD" "$@"
}

if [ "${1-}" = --enter ]; then
    shift
    enter_system "$@"
fi
[ -d "$system" ] || install_system
as_root unshare --mount --propagation private "$root/contrib/with-newer-ghc.sh" --enter "$@"
