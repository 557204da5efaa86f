#!/usr/bin/env bash
# Installs from the tarball, deletes the sources, and does each job. Then builds it with clang and
# no optional part, which must each be missed in plain words.
set -euo pipefail
# shellcheck source=contrib/setup.sh
. "$(dirname "$0")/setup.sh"

need_to_build clang git
build build/check/strict --enable-werror
scratch=$(mktemp -d)
trap 'chmod -R u+w "$scratch"; rm -rf "$scratch"' EXIT
make -s -C "$root/build/check/strict" distdir distdir="$scratch/source"
cd "$scratch"

install_as() {
    mkdir "$1-build"
    (cd "$1-build" && ../source/configure --quiet --enable-werror --prefix="$scratch/$1" CFLAGS=-O0 "${@:2}" &&
        make -s -j "$(nproc)" install >/dev/null)
}
# A module cannot define the global that the dashboard needs.
echo 'export class Chart {}' >chart.mjs
mkdir module-build
refusal=$(cd module-build && ! ../source/configure --quiet --with-chartjs=../chart.mjs 2>&1)
grep -q 'not the UMD build' <<<"$refusal"
install_as full
install_as bare CC=clang --without-{yaml,curl,chartjs,demangler}
rm -rf source ./*-build
test -s full/share/man/man1/ghc-perf.1 -a -s full/share/bash-completion/completions/ghc-perf

git init -q project
cd project
echo 'benchmarks: [{command: "true", repeat: 3}]' >ghc-perf.yaml
git add .
git -c user.name=Test -c user.email=test@example.invalid commit -q -m first
full=../full/bin/ghc-perf
$full suite -q -o ../a.json
$full history measure -q HEAD
$full dashboard -o ../site 2>/dev/null
$full compare --format html ../a.json ../a.json 2>/dev/null | grep '</html>' >/dev/null
$full publish lnt http://127.0.0.1 --dry-run ../a.json 2>/dev/null | grep execution_time >/dev/null

misses() {
    { ../bare/bin/ghc-perf "${@:2}" 2>&1 || true; } | grep "built without $1" >/dev/null
}
../bare/bin/ghc-perf -q -o ../b.json true
misses libyaml suite
misses Chart.js dashboard -o ../site
misses libcurl publish codespeed http://127.0.0.1 ../a.json
