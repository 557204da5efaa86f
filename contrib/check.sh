#!/usr/bin/env bash
# Runs every check: the linters, `make distcheck`, a short pass of the fuzzers, and the tests. The tests run
# against two builds, one with warnings as errors and one with ASan and UBSan. Those that depend on
# GHC run once more, on Debian 13 with its newer GHC.
set -euo pipefail
# shellcheck source=contrib/setup.sh
. "$(dirname "$0")/setup.sh"
cd "$root"

need_to_build git ghc ghc-prof libghc-criterion-dev cabal-install hledger pandoc libcmocka-dev locales valgrind g++ \
    chromium chromium-driver python3-selenium \
    python3-pytest python3-pytest-xdist python3-scipy python3-yaml lld hyperfine openssl zsh fish groff-base \
    slurmctld slurmd slurm-client iproute2 clang-format clang-tidy shellcheck flake8 mypy
need_perf

reports=$root/build/check/reports
rm -rf "$reports"
mkdir -p "$reports"
export GHC_PERF_PROGRAMS=$root/build/test-programs
passed=0 failed=0 skipped=0

# run_tests starts make with this prefix, and gives it these tests.
in_system=(env)
test_paths="unit cli"

# step NAME COMMAND...: runs COMMAND, and counts it as one check.
step() {
    say "$1"
    if "${@:2}"; then passed=$((passed + 1)); else failed=$((failed + 1)); fi
}

sources() {
    find .ci contrib include src tests -type f "$@" | sort
}

check_format() {
    sources -name '*.[ch]' | xargs clang-format --dry-run --Werror
}

# The file of another architecture needs that one's headers, so tests/pmu/build.sh checks AArch64's.
check_tidy() {
    sources -name '*.c' '(' -not -path 'src/linux/arch/*' -o -name "$(uname -m).c" ')' |
        tidy -include build/check/strict/config.h
}

check_shell() {
    { sources -name '*.sh' && echo .ci/run; } | xargs shellcheck -x
}

# attribute NAME FILE: prints one of the totals in a JUnit report.
attribute() {
    sed -n "s/.*<testsuite [^>]*\b$1=\"\([0-9]*\)\".*/\1/p" "$2"
}

# run_tests NAME TARGET [PYTEST-FLAG...]: makes TARGET in build/check/NAME, and counts each test.
run_tests() {
    say "make $2 ($1)"
    local report=$reports/$1-$2.xml status=0 bad=0 skips
    "${in_system[@]}" make -s -C "build/check/$1" -j "$(nproc)" "$2" test_paths="$test_paths" \
        PYTEST_FLAGS="-q ${*:3} --junitxml=$report" || status=$?
    if [ -f "$report" ]; then
        bad=$(($(attribute failures "$report") + $(attribute errors "$report")))
        skips=$(attribute skipped "$report")
        passed=$((passed + $(attribute tests "$report") - bad - skips))
        skipped=$((skipped + skips))
    fi
    # If make failed although no test did, that counts as one failure.
    if [ "$bad" -eq 0 ] && [ "$status" -ne 0 ]; then
        bad=1
    fi
    failed=$((failed + bad))
}

step "Build, with warnings as errors" build build/check/strict --enable-werror
step "Build, with sanitizers" build build/check/sanitized --enable-sanitizers CFLAGS='-O1 -g'
step clang-format check_format
step clang-tidy check_tidy
step shellcheck check_shell
step flake8 /usr/bin/env flake8 contrib tests
step mypy mypy --strict --cache-dir build/check/mypy contrib
step "make distcheck, and what the tarball installs" contrib/check-install.sh
step "A short pass of each fuzzer" contrib/fuzz.sh 0
run_tests strict check -n "$(nproc)"
run_tests sanitized check -n "$(nproc)" -m "'not accuracy'"
run_tests strict check-pmu

in_system=(contrib/with-newer-ghc.sh env GHC_PERF_PROGRAMS="$root/build/test-programs-newer")
test_paths=$(printf 'cli/test_%s.py ' haskell_stacks own_code wall profile rts rts_flags sources \
    allocation heap heap_safety gc_trace explain_causes explain_cures tune_rts tune_ghc nofib ghc_timings)
step "Build, on Debian 13" "${in_system[@]}" bash -c '. contrib/setup.sh && build build/check/newer --enable-werror'
run_tests newer check -n "$(nproc)"

printf '\n%d skipped\n%d passed, %d failed\n' "$skipped" "$passed" "$failed"
[ "$failed" -eq 0 ]
