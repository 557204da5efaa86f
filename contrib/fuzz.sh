#!/usr/bin/env bash
# fuzz.sh [SECONDS [TARGET...]]: fuzzes each parser under ASan and UBSan, for 300 seconds by default.
# With 0 it makes a short pass that is the same every time. Inputs that fail are left in build/fuzz/.
set -euo pipefail
# shellcheck source=contrib/setup.sh
. "$(dirname "$0")/setup.sh"

need_to_build clang libclang-rt-dev python3
# An empty array is NULL, and only clang's sanitizer objects to adding 0 to NULL, so that check is off.
build build/fuzz CC=clang --enable-werror --enable-sanitizers \
    CFLAGS='-O1 -g -fsanitize=fuzzer-no-link -fno-sanitize=pointer-overflow'
make -s -C "$root/build/fuzz" fuzzer >/dev/null
cd "$root/build/fuzz"

seconds=${1:-300}
targets=("${@:2}")
if [ ${#targets[@]} -eq 0 ]; then
    targets=(results reports elf zcode ring stg notes blocks suite heap hp eventlog makefile timings)
fi
if [ "$seconds" -gt 0 ]; then
    limits=(-max_total_time="$seconds")
else
    limits=(-seed=1 -runs=5000)
    rm -rf corpus
fi

status=0
for target in "${targets[@]}"; do
    python3 -B "$root/tests/fuzz/seed.py" "$target" "corpus/$target"
    FUZZ_TARGET=$target ./fuzzer "${limits[@]}" -max_len=4096 -timeout=20 -artifact_prefix="$target-" \
        "corpus/$target" 2>"$target.log" || { status=1 && tail -n 40 "$target.log"; }
    echo "$target: $(tail -n 1 "$target.log")"
done
exit $status
