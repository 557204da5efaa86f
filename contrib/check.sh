#!/usr/bin/env bash
# check.sh [--thorough]: runs the linters, the checks of the tarball and the package, a short pass of the
# fuzzers, and every test. Tests marked `accuracy` run against an optimised build, and the others against
# one with ASan and UBSan. Those that read GHC's runtime run once more, on Debian 13 with its newer GHC.
# --thorough takes about twice as long. It runs all tests against the optimised build too, all that
# depend on GHC on the newer one, and more sequences of random events.
set -euo pipefail
# shellcheck source=contrib/setup.sh
. "$(dirname "$0")/setup.sh"
cd "$root"

accuracy_only=(-m accuracy)
on_newer_ghc=(cli/test_{haskell_stacks,own_code,wall,allocation,heap,rts,rts_flags,gc_trace,ghc_timings,harnesses}.py)
if [ "$*" = --thorough ]; then
    accuracy_only=()
    on_newer_ghc+=(cli/test_{profile,heap_safety,sources,explain_causes,explain_cures,tune_rts,tune_ghc,nofib,tutorial}.py)
    export GHC_PERF_SEEDS=6
elif [ $# -eq 0 ]; then
    # The older GHC cannot run this one.
    on_newer_ghc+=(cli/test_explain_causes.py::test_continuations_are_no_foreign_code)
else
    echo "Usage: $0 [--thorough]" >&2
    exit 2
fi

need_to_build git ghc ghc-prof libghc-criterion-dev cabal-install hledger pandoc libcmocka-dev locales valgrind g++ \
    chromium chromium-driver python3-selenium \
    python3-pytest python3-pytest-xdist python3-scipy python3-yaml lld hyperfine openssl zsh fish groff-base \
    slurmctld slurmd slurm-client iproute2 mmdebstrap clang-format clang-tidy shellcheck flake8 mypy
need_perf

reports=$root/build/check/reports
rm -rf "$reports"
mkdir -p "$reports"
export GHC_PERF_PROGRAMS=$root/build/test-programs
passed=0 failed=0 skipped=0

# count STATUS: counts one check, which passed if STATUS is 0.
count() {
    if [ "$1" -eq 0 ]; then passed=$((passed + 1)); else failed=$((failed + 1)); fi
}

announce() {
    say "$(printf '%d:%02d' $((SECONDS / 60)) $((SECONDS % 60))) $*"
}

# Steps run side by side, so that no core idles while one downloads or works through a single process.
declare -A process_of_step

# start NAME COMMAND...: starts a step. Its output is kept until `finish` is called for it.
start() {
    {
        # Ctrl-C is to end the step too, and the shell would have it ignored.
        trap - INT QUIT
        "${@:2}"
    } >"$reports/$1.log" 2>&1 </dev/null &
    process_of_step[$1]=$!
}

# await NAME: waits for a step, prints its output, and returns its status.
await() {
    local status=0
    wait "${process_of_step[$1]}" || status=$?
    announce "$1"
    cat "$reports/$1.log"
    return $status
}

# finish NAME...: awaits each step, and counts it as one check.
finish() {
    local name status
    for name in "$@"; do
        status=0
        await "$name" || status=$?
        count $status
    done
}

# when_idle COMMAND...: runs COMMAND at the lowest priority, in the time that the tests leave unused.
when_idle() {
    renice --priority 19 --pid "$BASHPID" >/dev/null
    "$@"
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

# make_tests BUILD TARGET PATHS [PYTEST-FLAG...]: makes TARGET in build/check/BUILD, for the tests in PATHS.
make_tests() {
    local in_system=()
    [ "$1" != newer ] || in_system=("${in_debian_13[@]}")
    "${in_system[@]}" make -s -C "build/check/$1" -j "$cores" "$2" test_paths="$3" \
        PYTEST_FLAGS="-q ${*:4} --junitxml=$reports/$1-$2.xml"
}

# count_tests BUILD TARGET STATUS: counts each test that make_tests ran, which ended with STATUS.
count_tests() {
    local report=$reports/$1-$2.xml bad=0 skips
    if [ -f "$report" ]; then
        bad=$(($(attribute failures "$report") + $(attribute errors "$report")))
        skips=$(attribute skipped "$report")
        passed=$((passed + $(attribute tests "$report") - bad - skips))
        skipped=$((skipped + skips))
    fi
    # If make failed although no test did, that counts as one failure.
    if [ "$bad" -eq 0 ] && [ "$3" -ne 0 ]; then
        bad=1
    fi
    failed=$((failed + bad))
}

# run_tests BUILD PATHS [PYTEST-FLAG...]
run_tests() {
    local status=0
    announce "Tests ($1)"
    make_tests "$1" check "${@:2}" || status=$?
    count_tests "$1" check $status
}

cores=$(nproc)
in_debian_13=(contrib/with-newer-ghc.sh env GHC_PERF_PROGRAMS="$root/build/test-programs-newer")

start "Build, with warnings as errors" build build/check/strict --enable-werror CFLAGS=-O2
finish "Build, with warnings as errors"

start clang-tidy when_idle check_tidy
start "Build, on Debian 13" when_idle "${in_debian_13[@]}" \
    bash -c '. contrib/setup.sh && build build/check/newer --enable-werror CFLAGS=-O2'

# -Og and -g1 halve the time of this build, and -no-pie shortens each start of the program.
start "Build, with sanitizers" build build/check/sanitized --enable-sanitizers CFLAGS='-Og -g1' LDFLAGS=-no-pie
start "The tarball and the package" contrib/check-install.sh
start "A short pass of each fuzzer" contrib/fuzz.sh 0
start "Tests (PMU)" make_tests strict check-pmu pmu
start clang-format check_format
start shellcheck check_shell
start flake8 /usr/bin/env flake8 contrib tests
start mypy mypy --strict --cache-dir build/check/mypy contrib
finish clang-format shellcheck flake8 mypy "Build, with sanitizers" "The tarball and the package" \
    "A short pass of each fuzzer"
pmu_status=0
await "Tests (PMU)" || pmu_status=$?
count_tests strict check-pmu $pmu_status

run_tests strict "unit cli" -n "$cores" "${accuracy_only[@]}"
# Many of these wait for daemons and timeouts, so one more worker than cores keeps those busy.
run_tests sanitized "unit cli" -n $((cores + 1)) -m "'not accuracy'"
finish clang-tidy "Build, on Debian 13"
run_tests newer "${on_newer_ghc[*]}" -n "$cores"

announce Done
printf '%d skipped\n%d passed, %d failed\n' "$skipped" "$passed" "$failed"
[ "$failed" -eq 0 ]
