#!/usr/bin/env bash
# Checks the release tarball in three ways:
# - `make distcheck` builds, tests, installs and cleans it, with its sources read-only.
# - The ghc-perf that it installed does each kind of job after those sources are gone.
# - A build by clang with no optional part still measures, and names each part that it lacks.
set -euo pipefail
# shellcheck source=contrib/setup.sh
. "$(dirname "$0")/setup.sh"

need_to_build clang git ghc libcmocka-dev python3-pytest
build build/check/strict --enable-werror
scratch=$(mktemp -d)
trap 'chmod -R u+w "$scratch"; rm -rf "$scratch"' EXIT
cd "$scratch"

# contrib/check.sh runs all the tests against other builds, so a few are enough here.
if ! make -C "$root/build/check/strict" -j "$(nproc)" distcheck \
    DISTCHECK_CONFIGURE_FLAGS='--enable-werror CFLAGS=-O0' COPY_INSTALLED_TO="$scratch/full" \
    test_paths='unit cli/test_format_1.py cli/test_linking.py' PYTEST_FLAGS=-q >distcheck.log 2>&1; then
    tail -n 60 distcheck.log
    exit 1
fi
test -s full/share/man/man1/ghc-perf.1
test -s full/share/bash-completion/completions/ghc-perf

mkdir source
tar -xzf "$root"/build/check/strict/ghc-perf-*.tar.gz -C source --strip-components=1
if find source | grep -E '\.(o|a|d|pyc)$|/\.deps$|_cache$|/autom4te'; then
    echo "The tarball holds the build products above." >&2
    exit 1
fi

# configure must refuse Chart.js as a module, which cannot define the global that the dashboard needs.
echo 'export class Chart {}' >chart.mjs
mkdir module-build
refusal=$(cd module-build && ! ../source/configure --quiet --with-chartjs=../chart.mjs 2>&1)
grep -q 'not the UMD build' <<<"$refusal"

mkdir bare-build
cd bare-build
../source/configure --quiet --enable-werror --prefix="$scratch/bare" CC=clang CFLAGS=-O0 \
    --without-{yaml,curl,chartjs,demangler}
make -s -j "$(nproc)" install >/dev/null
cd ..
rm -rf source ./*-build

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

# says_it_lacks PART ARGUMENT...: the bare build, given the arguments, must name PART as missing.
says_it_lacks() {
    { ../bare/bin/ghc-perf "${@:2}" 2>&1 || true; } | grep "built without $1" >/dev/null
}
../bare/bin/ghc-perf -q -o ../b.json true
says_it_lacks libyaml suite
says_it_lacks Chart.js dashboard -o ../site
says_it_lacks libcurl publish codespeed http://127.0.0.1 ../a.json
