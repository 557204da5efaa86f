#!/usr/bin/env bash
# build.sh FOLDER: cross-builds ghc-perf for AArch64, and leaves there a kernel and a root file
# system that hold it. Debian's arm64 packages are fetched with an apt state of their own.
set -euo pipefail
# shellcheck source=contrib/setup.sh
. "$(dirname "$0")/../../contrib/setup.sh"

mkdir -p "$1"
cd "$1"
here=$PWD
need_to_build qemu-system-arm gcc-aarch64-linux-gnu libc6-dev-arm64-cross cpio clang-tidy

arm_apt() {
    "$1" -qq -o APT::Architecture=arm64 -o APT::Architectures::=arm64 -o Debug::NoLocking=true \
        -o APT::Sandbox::User="$(id -un)" -o Dir::Log="$here/apt" -o Dir::State="$here/apt" \
        -o Dir::State::status="$here/apt/status" -o Dir::Cache="$here/apt" "${@:2}"
}

fetch() {
    say "Fetching Debian's arm64 kernel and libraries"
    rm -rf apt sysroot
    mkdir -p apt/lists/partial apt/archives/partial sysroot
    : >apt/status
    arm_apt apt-get update
    arm_apt apt-get install -y --download-only --no-install-recommends "$@" >/dev/null
    local kernel package
    kernel=$(arm_apt apt-cache depends linux-image-cloud-arm64 | awk '/Depends: linux-image/ { print $2; exit }')
    (cd apt/archives && arm_apt apt-get download "$kernel")
    for package in apt/archives/*.deb; do
        dpkg-deb -x "$package" sysroot
    done
    cp sysroot/boot/vmlinuz-* kernel
    rm -rf apt
    echo "$*" >fetched
}

packages=(busybox-static "${library_packages[@]}")
[ "$(cat fetched 2>/dev/null)" = "${packages[*]}" ] || { rm -rf cross && fetch "${packages[@]}"; }

libraries=$here/sysroot/usr/lib/aarch64-linux-gnu
headers=(-idirafter "$here/sysroot/usr/include" -idirafter "$here/sysroot/usr/include/aarch64-linux-gnu")
mkdir -p cross
(
    cd cross
    unset MAKEFLAGS MAKELEVEL
    [ -f Makefile ] || "$root/configure" --quiet --enable-werror --host=aarch64-linux-gnu --without-{curl,chartjs,demangler} \
        CFLAGS=-O2 PKG_CONFIG=pkg-config PKG_CONFIG_LIBDIR="$libraries/pkgconfig" \
        CPPFLAGS="${headers[*]}" \
        LDFLAGS="-L$libraries -Wl,--sysroot=$here/sysroot -Wl,-rpath-link,$libraries:$here/sysroot/lib/aarch64-linux-gnu"
    make -s -j "$(nproc)" >/dev/null
)
echo "$root/src/linux/arch/aarch64.c" |
    tidy --target=aarch64-linux-gnu --sysroot="$here/sysroot" -include cross/config.h "${headers[@]}"

# Copies the libraries that FILE needs, and theirs.
copy_needed() {
    local name
    for name in $(aarch64-linux-gnu-readelf -d "$1" | sed -n 's/.*NEEDED.*\[\(.*\)\]/\1/p'); do
        if [ ! -e "root/lib/$name" ]; then
            cp -L "$(find sysroot -path "*/aarch64-linux-gnu/$name" -print -quit)" "root/lib/$name"
            copy_needed "root/lib/$name"
        fi
    done
}

rm -rf root
mkdir -p root/{bin,lib,etc,proc,sys,dev,tmp}
cp "$(find sysroot -name busybox -path '*/bin/*' -print -quit)" root/bin/
aarch64-linux-gnu-strip -o root/bin/ghc-perf cross/ghc-perf
copy_needed root/bin/ghc-perf
for name in loop fragile restless; do
    aarch64-linux-gnu-gcc -O2 -static -pthread -D_GNU_SOURCE "$root/tests/programs/$name.c" -o "root/bin/$name"
done
install -m 755 "$root/tests/pmu/guest.sh" root/init
printf 'root:x:0:0::/:/bin/sh\nuser:x:1000:1000::/tmp:/bin/sh\n' >root/etc/passwd
chmod -R a+rX root
(cd root && find . | cpio --quiet -o -H newc -R 0:0) >initrd
