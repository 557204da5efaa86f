# shellcheck shell=bash
# Functions for the other scripts in contrib/, which install missing packages and build ghc-perf.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

library_packages=(libpfm4-dev libdw-dev libunwind-dev libjansson-dev libutf8proc-dev zlib1g-dev libyaml-dev)

say() {
    printf '\n== %s\n' "$*" >&2
}

as_root() {
    if [ "$(id -u)" -eq 0 ]; then
        "$@"
    elif command -v sudo >/dev/null; then
        sudo "$@"
    else
        echo "Run this as root, then try again: $*" >&2
        return 1
    fi
}

# logged LOG COMMAND...: runs COMMAND with its output in LOG, and shows the end of that if it fails.
logged() {
    if ! "${@:2}" >"$1" 2>&1; then
        tail -n 60 "$1" >&2
        return 1
    fi
}

# Prints the name of the host's release, such as bookworm.
host_release() {
    sed -n 's/^VERSION_CODENAME=//p' /etc/os-release
}

is_installed() {
    dpkg-query -W -f '${Status}\n' "$1" 2>/dev/null | grep -q 'ok installed'
}

# need PACKAGE...: installs the missing ones on Debian and Ubuntu; elsewhere it names them.
need() {
    if ! command -v apt-get >/dev/null || ! command -v dpkg-query >/dev/null; then
        echo "This needs your system's equivalents of these Debian packages: $*" >&2
        return
    fi
    local package missing=()
    for package in "$@"; do
        is_installed "$package" || missing+=("$package")
    done
    if [ ${#missing[@]} -gt 0 ]; then
        say "Installing ${missing[*]}"
        # Scripts that run side by side take turns, by a lock on this file.
        as_root flock "$root/contrib/setup.sh" apt-get update -qq
        as_root flock "$root/contrib/setup.sh" env DEBIAN_FRONTEND=noninteractive \
            apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
    fi
}

# need_to_build [PACKAGE...]: installs what a full build needs, and these packages too.
need_to_build() {
    need gcc libc6-dev make autoconf automake pkg-config "${library_packages[@]}" libcurl4-openssl-dev libjs-chart.js "$@"
}

# Ubuntu packages perf for each kernel; Debian has one package.
need_perf() {
    if perf --version >/dev/null 2>&1; then
        return
    elif grep -qs '^ID=ubuntu' /etc/os-release; then
        need linux-tools-generic
        PATH=$(dirname "$(find /usr/lib/linux-tools/ -name perf | sort -V | tail -n 1)"):$PATH
    else
        need linux-perf
    fi
}

# tidy COMPILER-FLAG...: runs clang-tidy on the files that standard input names. At its default depth
# the analyzer would take a quarter of the whole check.
tidy() {
    xargs -P "$(nproc)" -I FILE clang-tidy --quiet FILE -- -std=gnu11 -I"$root/include" -I"$root/src" \
        -DSOURCE_DIR='"."' -Xclang -analyzer-config -Xclang max-nodes=25000 "$@" \
        2> >(grep -v 'warnings\? generated' >&2)
}

# A tarball comes with configure, but a clone does not.
need_configure() {
    [ -f "$root/configure" ] || (cd "$root" && autoreconf --install 2>&1 | sed '/installing/d')
}

# build FOLDER [CONFIGURE-OPTION...]: builds in FOLDER, under the top of the sources. The options
# count only the first time.
build() {
    local folder=$root/$1
    shift
    need_configure
    mkdir -p "$folder"
    [ -f "$folder/Makefile" ] || (cd "$folder" && "$root/configure" --quiet "$@")
    make -s -C "$folder" -j "$(nproc)" >/dev/null
}
