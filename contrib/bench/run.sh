#!/usr/bin/env bash
# run.sh [NAME...]: runs each bench_NAME.py, or all of them. docs/performance.md has the figures.
set -euo pipefail
# shellcheck source=contrib/setup.sh
. "$(dirname "$0")/../setup.sh"

need_to_build ghc ghc-prof hledger hyperfine pandoc python3 shellcheck time
need_perf
build build
cd "$root/contrib/bench"
if [ $# -eq 0 ]; then
    for file in bench_*.py; do
        file=${file#bench_}
        set -- "$@" "${file%.py}"
    done
fi
status=0
for name in "$@"; do
    say "$name"
    python3 -B "bench_$name.py" || status=1
done
exit $status
