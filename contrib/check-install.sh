#!/usr/bin/env bash
# Checks the release tarball, compiling it only once and without optimisation:
# - The Debian package is built from it, with every optional part. It must satisfy lintian, and do its job
#   in a fresh system.
# - `make distcheck` builds, installs and cleans it, with no optional part and with its sources read-only.
#   What that installs must still measure after those sources are gone, and name each part that it lacks.
set -euo pipefail
# shellcheck source=contrib/setup.sh
. "$(dirname "$0")/setup.sh"

need_to_build binutils git ghc lintian python3-pytest
scratch=$(mktemp -d)
trap 'chmod -R u+w "$scratch"; rm -rf "$scratch"' EXIT

DEB_BUILD_OPTIONS=noopt "$root/contrib/build-deb.sh"
say lintian
lintian --allow-root --fail-on error,warning "$root"/build/deb/ghc-perf_*.changes
"$root/contrib/check-deb.sh"

# distcheck compiles only the files that ask which parts there are. For the rest, it is given the
# package's objects. That is right as long as no header asks.
say "make distcheck"
cd "$root"/build/deb/ghc-perf-*/build
asking=$(cd .. && grep -rl HAVE_ include src)
if grep -v '\.c$' <<<"$asking"; then
    echo "Only .c files may test a HAVE_ macro, but those above do." >&2
    exit 1
fi
mapfile -t own_sources <<<"$asking"
printf '%s\n' "${own_sources[@]/%.c/.o}" src/cli/main.o >"$scratch/own-objects"
find "$PWD/src" -name '*.o' | grep -vF -f "$scratch/own-objects" >"$scratch/objects"
# The package's build has run the unit tests, so cmocka is hidden from this one.
bare_options=(--enable-werror CFLAGS=-O0 --without-{yaml,curl,chartjs,demangler}
    ac_cv_lib_cmocka__cmocka_run_group_tests=no)
logged "$scratch/distcheck.log" make -j "$(nproc)" distcheck DISTCHECK_CONFIGURE_FLAGS="${bare_options[*]}" \
    library_sources="${own_sources[*]}" libghc_perf_a_LIBADD="\$(library_objects) @$scratch/objects" \
    COPY_INSTALLED_TO="$scratch/bare" test_paths=cli/test_linking.py PYTEST_FLAGS=-q
cd "$scratch"
test -s bare/share/man/man1/ghc-perf.1
test -s bare/share/bash-completion/completions/ghc-perf

tar -tzf "$root"/build/deb/ghc-perf_*.orig.tar.gz >distributed
if grep -E '\.(o|a|d|hi|pyc)$|/\.deps/|/dist-newstyle/|_cache_*/|/autom4te' distributed; then
    echo "The tarball holds the build products above." >&2
    exit 1
fi

# configure must refuse Chart.js as a module, which cannot define the global that the dashboard needs.
echo 'export class Chart {}' >chart.mjs
mkdir module-build
refusal=$(cd module-build && ! "$root/configure" --quiet --with-chartjs=../chart.mjs 2>&1)
grep -q 'not the UMD build' <<<"$refusal"

git init -q project
cd project
echo 'benchmarks: [{command: "true", repeat: 3}]' >ghc-perf.yaml
git add .
git -c user.name=Test -c user.email=test@example.invalid commit -q -m first

# says_it_lacks PART ARGUMENT...: the bare build, given the arguments, must name PART as missing.
says_it_lacks() {
    { ../bare/bin/ghc-perf "${@:2}" 2>&1 || true; } | grep "built without $1" >/dev/null
}
../bare/bin/ghc-perf -q -r 3 -o ../a.json true
../bare/bin/ghc-perf history add ../a.json
says_it_lacks libyaml suite
says_it_lacks Chart.js dashboard -o ../site
says_it_lacks libcurl publish codespeed http://127.0.0.1 ../a.json
